package workspace

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

const ownLine = "- The agent's own line on Quokka Lane.\n"

// notedStore stores two sessions that spoke in the same minutes, and notes them in the default workspace.
func notedStore(t *testing.T) (st *store.Store, dayFile string) {
	t.Helper()
	host := t.TempDir()
	t.Setenv("OPENCLAW_STATE_DIR", host)
	t.Setenv("OPENCLAW_CONFIG_PATH", filepath.Join(host, "openclaw.json"))
	dir := filepath.Join(host, "workspace")
	config := fmt.Sprintf(`{agents: {defaults: {workspace: %q, userTimezone: "UTC"}}}`, dir)
	dayFile = filepath.Join(dir, "memory", "2025-03-03.md")
	for name, content := range map[string]string{filepath.Join(host, "openclaw.json"): config, dayFile: "# Monday\n\n" + ownLine} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	cfg := settings.Default()
	cfg.StateDir = t.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { e.Close() })
	for id, prompts := range map[string][]string{
		"home": {`We moved to "12 Quokka Lane" <b>today</b>.`, "Ann cannot come."},
		"work": {"The audit is in May.", "Book room four."},
	} {
		ref, feed := store.Ref{Agent: "main", ID: id}, &engine.Feed{Cursor: "end"}
		for i, prompt := range prompts {
			said := time.Date(2025, 3, 3, 9+i, 15, 30, 0, time.UTC).UnixMilli()
			feed.Entries = append(feed.Entries, engine.Entry{ID: fmt.Sprint(i), JSON: fmt.Sprintf(`{"role":"user","content":%q,"timestamp":%d}`, prompt, said)})
		}
		if _, err := e.Ingest(t.Context(), ref, feed); err != nil {
			t.Fatal(err)
		}
		if err := e.With(t.Context(), ref, func(s *engine.Session) error {
			_, err := AppendNotes(t.Context(), dir, Story(s.Packer(), time.Now().UTC()))
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	return e.Store, dayFile
}

func TestForgettingReachesOurNotesAndNoOtherLine(t *testing.T) {
	home := store.Ref{Agent: "main", ID: "home"}
	ten := time.Date(2025, 3, 3, 10, 0, 0, 0, time.UTC)
	for name, tc := range map[string]struct {
		store.Forgetting
		notes      int
		gone, kept []string
	}{
		"a phrase":          {store.Forgetting{Phrase: "12 quokka lane"}, 1, []string{"12 Quokka"}, []string{`\"[forgotten]\" &lt;b>today`, "Ann cannot"}},
		"a word":            {store.Forgetting{Phrase: "ann"}, 1, []string{"Ann "}, []string{"cannot come"}},
		"another's phrase":  {store.Forgetting{Session: home, Phrase: "audit"}, 1, []string{"audit"}, []string{"is in May"}},
		"an earlier phrase": {store.Forgetting{Session: home, Phrase: "audit", Since: ten}, 0, nil, []string{"audit"}},
		"another agent's":   {store.Forgetting{Session: store.Ref{Agent: "other", ID: "home"}, Phrase: "audit"}, 0, nil, []string{"audit"}},
		"a session":         {store.Forgetting{Session: home}, 2, []string{"12 Quokka", "cannot"}, []string{"audit", "room four"}},
		"a time":            {store.Forgetting{Since: ten}, 2, []string{"cannot", "room four"}, []string{"12 Quokka", "audit"}},
		"a dry run":         {store.Forgetting{Session: home, DryRun: true}, 2, nil, []string{"12 Quokka", "cannot"}},
	} {
		t.Run(name, func(t *testing.T) {
			st, dayFile := notedStore(t)
			got, err := Forget(t.Context(), st, tc.Forgetting)
			if err != nil || got.Notes != tc.notes {
				t.Errorf("Forget reached %d notes, %v; want %d", got.Notes, err, tc.notes)
			}
			data, _ := os.ReadFile(dayFile)
			file := strings.ReplaceAll(string(data), `\[`, "[")
			for _, words := range tc.gone {
				if strings.Contains(file, words) {
					t.Errorf("%q is still in:\n%s", words, file)
				}
			}
			for _, words := range append(tc.kept, ownLine) {
				if !strings.Contains(file, words) {
					t.Errorf("%q is missing from:\n%s", words, file)
				}
			}
		})
	}
}
