package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"compressor/internal/settings"
)

func TestDoctor(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "openclaw.json")
	t.Setenv("OPENCLAW_STATE_DIR", dir)
	t.Setenv("OPENCLAW_CONFIG_PATH", path)
	t.Setenv(settings.Env, "")
	selectEngine := func(id string) {
		if err := os.WriteFile(path, []byte("{plugins: {slots: {contextEngine: '"+id+"'}}}"), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	selectEngine("compressor")
	status, stdout, _ := execute(t, "", "doctor", "--json")
	if status != exitOK || !gjson.Get(stdout, "ok").Bool() || gjson.Get(stdout, `findings.#(check=="sidecar").status`).Str != "ok" {
		t.Errorf("a fresh install gives status %d and %s, want no fault and a sidecar that answers", status, stdout)
	}

	selectEngine("legacy")
	status, stdout, stderr := execute(t, "", "doctor")
	if status != exitFault || !strings.Contains(stdout, "-> Run `openclaw config set") || stderr != "" {
		t.Errorf("another engine gives status %d, %q and %q, want a fault with its remedy", status, stdout, stderr)
	}
}
