package report

import (
	"database/sql"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

func TestReadFixedPrompt(t *testing.T) {
	const entry = `{"systemPromptReport": {
		"systemPrompt": {"chars": 4000},
		"injectedWorkspaceFiles": [{"name": "AGENTS.md", "rawChars": 9000, "injectedChars": 800}],
		"skills": {"entries": [{"name": "weather", "blockChars": 400}]},
		"tools": {"entries": [{"name": "exec", "summaryChars": 40, "schemaChars": 360}]}}}`
	dir := filepath.Join(t.TempDir(), "my state #1")
	if _, ok := readFixedPrompt(t.Context(), dir, "main", "k"); ok {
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
	if _, err := conn.Exec("CREATE TABLE session_nodes AS SELECT 'k' AS session_key, ? AS entry_json UNION SELECT 'unused', '{}'", entry); err != nil {
		t.Fatal(err)
	}
	want := fixedPrompt{
		System: 700,
		Files:  []promptItem{{Name: "AGENTS.md", Tokens: 200}},
		Skills: []promptItem{{Name: "weather", Tokens: 100}},
		Tools:  []promptItem{{Name: "exec", Tokens: 100}},
	}
	if got, ok := readFixedPrompt(t.Context(), dir, "main", "k"); !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("readFixedPrompt = %+v, %t; want %+v", got, ok, want)
	}
	for _, key := range []string{"unused", "unknown"} {
		if got, ok := readFixedPrompt(t.Context(), dir, "main", key); ok {
			t.Errorf("session %s had the report %+v", key, got)
		}
	}
}
