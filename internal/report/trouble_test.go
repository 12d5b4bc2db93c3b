package report_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"compressor/internal/report"
	"compressor/internal/store"
	"compressor/internal/store/sqlite"
)

func TestTroubleIsToldAndTheRestIsShown(t *testing.T) {
	garble := func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("garbage "), 4096), 0o600) }
	upgrade := func(path string) error {
		db, err := sqlite.OpenExisting(path, store.Format)
		if err != nil {
			return err
		}
		defer db.Close()
		return db.Script("PRAGMA user_version = 99")
	}
	for _, tt := range []struct {
		name   string
		files  []string
		harm   func(path string) error
		want   string
		mended bool
	}{
		{"a damaged session", []string{"sessions/*.sqlite"}, garble, "1 damaged file", true},
		{"a damaged catalog", []string{"catalog.sqlite"}, garble, "1 damaged file", true},
		{"both", []string{"catalog.sqlite", "sessions/*.sqlite"}, garble, "2 damaged files", true},
		{"a newer catalog", []string{"catalog.sqlite"}, upgrade, `agent "ill" cannot be read.` + "\nNothing was deleted", false},
		{"a newer session", []string{"sessions/*.sqlite"}, upgrade, "Upgrade the plugin", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := newTalk(t)
			c.beside("ill", "agent:ill:main").turn("A heron.", "Noted.")
			c.turn("Another heron.", "Noted.")
			c.restart(func() {
				for _, pattern := range tt.files {
					paths, _ := filepath.Glob(filepath.Join(c.Settings.StateDir, "agent-ill.store", pattern))
					c.must(tt.harm(paths[0]))
				}
			})
			o := c.overview()
			text := report.Style{Zone: time.UTC}.Overview(o)
			if len(o.Troubles) != 1 || (o.Err() == nil) != tt.mended || !strings.Contains(text, tt.want) || !strings.Contains(text, c.ref.Key) {
				t.Errorf("the overview has the error %v, and reads:\n%s", o.Err(), text)
			}
			if results := c.search("heron", store.Ref{}); len(results.Troubles) != 1 || len(results.Hits) == 0 {
				t.Errorf("a search gives %+v", results)
			}
			if troubles := c.status().Troubles; len(troubles) > 0 {
				t.Errorf("the sound session has the troubles %+v", troubles)
			}
		})
	}
}
