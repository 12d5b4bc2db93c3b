package main

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// emptyWorkspace makes a host without a config, and returns its workspace.
func emptyWorkspace(t *testing.T) string {
	t.Helper()
	state := t.TempDir()
	t.Setenv("OPENCLAW_STATE_DIR", state)
	for _, name := range []string{"OPENCLAW_CONFIG_PATH", "OPENCLAW_WORKSPACE_DIR", settings.Env} {
		t.Setenv(name, "")
	}
	dir := filepath.Join(state, "workspace")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFileCommands(t *testing.T) {
	t.Chdir(emptyWorkspace(t))
	if err := os.WriteFile("MEMORY.md", []byte("- **Rule:** Never deploy on Fridays.\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	log := strings.Repeat("INFO polling the queue\r\n", 200) + "ERROR disk full\r\n"
	for _, test := range []struct {
		stdin, args string
		status      int
		want        string // on stdout if the status is 0, and else on stderr
	}{
		{"\ufeffhello world", "count", exitOK, " 2  -\nExact tokens: o200k_base"},
		{"hello world", "count --model openai/GPT-4-turbo", exitOK, "Exact tokens: cl100k_base"},
		{"hello world", "count --model gemma3", exitOK, "Estimated tokens"},
		{"hi", "count MEMORY.md --diff -", exitOK, "9 -> 1 tokens, 8 saved"},
		{"a\x00", "count", exitFault, "not text"},
		{log, "shrink --tokens 80", exitOK, "ERROR disk full\r\n"},
		{"", "shrink --ratio 25", exitUsage, "share to keep"},
		{"", "shrink --ratio 0.5 --tokens 9", exitUsage, "not both"},
		{"", "workspace adit", exitUsage, `"adit"`},
		{"", "workspace audit nowhere", exitFault, "no workspace at nowhere"},
		{"", "workspace audit --agent ops", exitFault, `no agent "ops"`},
		{"", "workspace audit", exitOK, "compressible: MEMORY.md"},
		{"", "workspace compress", exitOK, "+- Rule: Never deploy on Fridays.\n"},
		{"", "workspace restore", exitFault, "no backup"},
		{"", "workspace compress --write", exitOK, "Written."},
		{"", "workspace restore", exitOK, "Restored 1 file."},
		{"", "workspace tiers --tokens 50", exitOK, "- **Rule:** Never deploy on Fridays.\n"},
		{"", "workspace observe", exitFault, "name transcript files"},
		{"", "workspace observe --since 1/2/26", exitUsage, "such as 2026-03-01"},
		{"User: Always answer in English.", "workspace observe - --since 2999-01-01", exitOK, "New notes: 0,"},
		{"User: Always answer in English.", "workspace observe -", exitOK, "New notes: 1,"},
		{"User: Always answer in English.", "workspace observe -", exitOK, "New notes: 0,"},
	} {
		status, got, stderr := execute(t, test.stdin, strings.Fields(test.args)...)
		if status != exitOK {
			got = stderr
		}
		if status != test.status || !strings.Contains(got, test.want) {
			t.Errorf("compressor %s: status %d, %q; want %d, %q", test.args, status, got, test.status, test.want)
		}
	}
	for _, args := range []string{"count", "shrink", "workspace audit", "workspace compress --write", "workspace restore", "workspace tiers", "workspace observe -"} {
		if status, got, _ := execute(t, "User: hi", append(strings.Fields(args), "--json")...); status != exitOK || !json.Valid([]byte(got)) {
			t.Errorf("compressor %s --json: status %d, %q", args, status, got)
		}
	}
}

func TestObserveReadsOnlyPrivateChats(t *testing.T) {
	dir := emptyWorkspace(t)
	cfg, err := settings.Load()
	if err != nil {
		t.Fatal(err)
	}
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	for key, rule := range map[string]string{
		"agent:main:main": "Never deploy on Fridays.", "agent:main:discord:channel:9": "Never mention the group.", "agent:ops:main": "Never mention ops.",
	} {
		entry := engine.Entry{ID: "1", JSON: `{"role":"user","timestamp":1772452800000,"content":"` + rule + `"}`}
		ref := store.Ref{Agent: strings.Split(key, ":")[1], ID: key, Key: key}
		_, failure := e.Ingest(t.Context(), ref, &engine.Feed{Restart: true, Cursor: "1", Entries: []engine.Entry{entry}})
		err = errors.Join(err, failure)
	}
	if err := errors.Join(err, e.Close()); err != nil {
		t.Fatal(err)
	}
	_, _, stderr := execute(t, "", "workspace", "observe")
	days, _ := filepath.Glob(filepath.Join(dir, "memory", "*.md"))
	if len(days) != 1 {
		t.Fatalf("files %v; %s", days, stderr)
	}
	if got, _ := os.ReadFile(days[0]); !strings.Contains(string(got), "Fridays") || strings.Contains(string(got), "mention") {
		t.Errorf("the notes are\n%s", got)
	}
}
