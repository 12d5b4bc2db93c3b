package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNote(t *testing.T) {
	const old, rule = "Never use tabs in YAML files.", "Never deploy on a Friday."
	for _, tc := range []struct {
		name, key        string
		ephemeral, guest bool
		want             int
	}{
		{name: "private", key: "agent:main:main", want: 1},
		{name: "group", key: "agent:main:discord:group:7"},
		{name: "ephemeral", key: "agent:main:main", ephemeral: true},
		{name: "with a guest", key: "agent:main:main", guest: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			h, workspace := newGateway(t).thread("one", tc.key), t.TempDir()
			h.ref.Ephemeral = tc.ephemeral
			h.exchange(old, "Understood.")
			h.ask(rule)
			h.exchange(rule, "Understood.")
			h.exchange("Hello.", "Hello.", sentBy("7", "Kim", !tc.guest))
			h.ask("Go on.")
			for range 2 {
				must(t, h.Note(t.Context(), h.ref, workspace, h.now))
			}
			file, _ := os.ReadFile(filepath.Join(workspace, "memory", "2025-03-03.md"))
			if got := string(file); strings.Count(got, rule) != tc.want || strings.Contains(got, old) {
				t.Errorf("the day's file is %q, want the new rule %d times and the old one never", got, tc.want)
			}
		})
	}
}
