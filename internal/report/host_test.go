package report

import (
	"database/sql"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestReadingTheHostsStore(t *testing.T) {
	const entry = `{"systemPromptReport": {
		"systemPrompt": {"chars": 4000},
		"injectedWorkspaceFiles": [{"name": "AGENTS.md", "rawChars": 9000, "injectedChars": 800}],
		"skills": {"entries": [{"name": "weather", "blockChars": 400}]},
		"tools": {"entries": [{"name": "exec", "summaryChars": 40, "schemaChars": 360}]}}}`
	dir := filepath.Join(t.TempDir(), "my state #1")
	t.Setenv("OPENCLAW_STATE_DIR", dir)
	if _, ok := readFixedPrompt(t.Context(), "main", "k"); ok {
		t.Error("a host without a store had a report")
	}

	folder := filepath.Join(dir, "agents", "main", "agent")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	conn, err := sql.Open("sqlite", filepath.Join(folder, "openclaw-agent.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Exec(`CREATE TABLE session_nodes (session_key, entry_json, label, display_name);
		INSERT INTO session_nodes VALUES ('k', ?, 'Tax return', 'Generated'), ('unused', '{}', NULL, 'A group'),
		('secret', '{}', NULL, 'POSTGRES_PASSWORD: Xk93hfPq72Lm')`, entry); err != nil {
		t.Fatal(err)
	}
	sessions := []Summary{{Agent: "main", Key: "k"}, {Agent: "main", Key: "unused"}, {Agent: "other", Key: "k"}, {Agent: "main", Key: "secret"}}
	setTitles(t.Context(), sessions)
	for i, want := range []string{"Tax return", "A group", ""} {
		if sessions[i].Title != want {
			t.Errorf("session %d has the title %q, want %q", i, sessions[i].Title, want)
		}
	}
	if title := sessions[3].Title; !strings.HasPrefix(title, "POSTGRES_PASSWORD") || strings.Contains(title, "Xk93hfPq72Lm") {
		t.Errorf("the title %q is not masked", title)
	}
	want := fixedPrompt{
		System: 700,
		Files:  []promptItem{{Name: "AGENTS.md", Tokens: 200}},
		Skills: []promptItem{{Name: "weather", Tokens: 100}},
		Tools:  []promptItem{{Name: "exec", Tokens: 100}},
	}
	if got, ok := readFixedPrompt(t.Context(), "main", "k"); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("readFixedPrompt = %+v, %t; want %+v", got, ok, want)
	}
	for _, key := range []string{"unused", "unknown"} {
		if got, ok := readFixedPrompt(t.Context(), "main", key); ok {
			t.Errorf("session %s had the report %+v", key, got)
		}
	}
}
