package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

var buildLog = strings.Repeat("compiled one more unit of the build\r\n", 900)

// storeThreeDays stores two sessions, each with a message on three days of March 2025 and one shrunk result.
func storeThreeDays(t *testing.T) {
	t.Helper()
	t.Setenv(settings.Env, fmt.Sprintf(`{"stateDir": %q}`, t.TempDir()))
	cfg, err := settings.Load()
	if err != nil {
		t.Fatal(err)
	}
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer e.Close()
	for _, name := range []string{"main", "other"} {
		ref, feed := store.Ref{Agent: "main", ID: "id-" + name, Key: "agent:main:" + name}, &engine.Feed{Cursor: "end"}
		for day := 1; day <= 3; day++ {
			said := time.Date(2025, 3, day, 23, 59, 0, 0, time.Local).UnixMilli()
			feed.Entries = append(feed.Entries, engine.Entry{
				ID: fmt.Sprint(name, day), JSON: fmt.Sprintf(`{"role":"user","content":"Day %d at Quokka Lane.","timestamp":%d}`, day, said),
			})
		}
		if _, err := e.Ingest(t.Context(), ref, feed); err != nil {
			t.Fatal(err)
		}
		arrival := engine.Arrival{Call: chat.Call{ID: "../call-" + name, Name: "exec"}, Text: buildLog, Room: 300, Recall: true}
		if _, _, err := e.Shrink(t.Context(), ref, arrival); err != nil {
			t.Fatal(err)
		}
	}
}

func TestForgetShowsAsksAndRemoves(t *testing.T) {
	storeThreeDays(t)
	for _, step := range []struct {
		args, stdin string
		status      int
		want        string
	}{
		{"forget", "y\n", exitUsage, "name a session"},
		{"forget main --phrase= --yes", "", exitUsage, "blank"},
		{"forget --since 03/02/2025", "", exitUsage, "write a time as"},
		{"forget main --since 2025-03-03T23:58 --until 2025-03-04T00:00", "no\n", exitFault, "messages: 1, originals: 0"},
		{"forget --since 2025-03-03 --until 2025-03-02", "", exitUsage, "--since is after --until"},
		{"forget nobody --yes", "", exitFault, "cannot find the session"},
		{"forget main", "", exitFault, "nothing was forgotten"},
		{"forget main", "no\n", exitFault, "messages: 3, originals: 1, pins: 0\n    the first begins \"Day 1 at Quokka Lane.\"\n" + otherCopies},
		{"forget main --since 2025-03-02 --until 2025-03-02", " Y\r\n", exitOK, "Forgotten:\n  \"agent:main:main\"  messages: 1, originals: 0"},
		{"forget --phrase QUOKKA --yes --json", "", exitOK, `"messages": 2`},
		{"forget --phrase quokka --yes", "", exitOK, "nothing that is stored matches"},
		{"forget other --yes", "", exitOK, "messages: 3, originals: 1, pins: 0\n" + otherCopies},
		{"forget other --yes", "", exitFault, "cannot find the session"},
	} {
		status, stdout, stderr := execute(t, step.stdin, strings.Fields(step.args)...)
		if status != step.status || !strings.Contains(stdout+stderr, step.want) {
			t.Errorf("compressor %s: status %d, %q; want %d, %q", step.args, status, stdout+stderr, step.status, step.want)
		}
	}
}

func TestOriginalsComeBackAsFilesOrJSON(t *testing.T) {
	storeThreeDays(t)
	t.Chdir(t.TempDir())
	_, printed, _ := execute(t, "", "originals", "other", "--json")
	if all := gjson.Parse(printed).Array(); len(all) != 1 || all[0].Get("toolCallId").Str != "../call-other" || all[0].Get("text").Str != buildLog {
		t.Errorf("originals --json printed %.300s", printed)
	}
	for _, step := range []struct {
		args   string
		status int
	}{{"originals", exitUsage}, {"originals main --all", exitUsage}, {"originals --all", exitOK}, {"originals main", exitFault}} {
		if status, _, stderr := execute(t, "", strings.Fields(step.args)...); status != step.status {
			t.Errorf("compressor %s: status %d, %q; want %d", step.args, status, stderr, step.status)
		}
	}
	read := func(name string) string {
		path := filepath.Join(originalsDir, name)
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Fatalf("%s is missing or not private: %v", path, err)
		}
		data, _ := os.ReadFile(path)
		return string(data)
	}
	index := gjson.Parse(read("index.json"))
	for _, name := range []string{"main", "other"} {
		entry := index.Get(`#(sessionId=="id-` + name + `")`)
		if entry.Get("toolCallId").Str != "../call-"+name || read(entry.Get("file").Str) != buildLog {
			t.Errorf("the original of %s is wrong; its entry is %s", name, entry)
		}
	}
}
