package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadAgents(t *testing.T) {
	for config, want := range map[string]string{
		`{}`: "main STATE/workspace 20000;",
		`{agents: {defaults: {workspace: "/w", bootstrapMaxChars: 900}}}`:               "main /w 900;",
		`{agents: {defaults: {workspace: "/w"}, entries: {Ada: {}, main: {}}}}`:         "main /w/main 20000;ada /w/ada 20000;",
		`{agents: {entries: {main: {}, ops: {default: true, bootstrapMaxChars: 500}}}}`: "ops STATE/workspace 500;main STATE/workspace-main 20000;",
	} {
		dir := t.TempDir()
		t.Setenv("OPENCLAW_STATE_DIR", dir)
		t.Setenv("OPENCLAW_CONFIG_PATH", "")
		t.Setenv("OPENCLAW_WORKSPACE_DIR", "")
		if err := os.WriteFile(filepath.Join(dir, "openclaw.json"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		agents, err := ReadAgents()
		var got strings.Builder
		for _, a := range agents {
			fmt.Fprintf(&got, "%s %s %d;", a.ID, strings.Replace(a.Workspace, dir, "STATE", 1), a.MaxChars)
		}
		if err != nil || got.String() != want {
			t.Errorf("%s gives %q, %v; want %q", config, got.String(), err, want)
		}
	}
}
