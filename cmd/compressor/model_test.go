package main

import (
	"strings"
	"testing"

	"compressor/internal/embed/embedtest"
)

func TestModelFetch(t *testing.T) {
	t.Setenv("OPENCLAW_STATE_DIR", t.TempDir())
	t.Setenv("COMPRESSOR_SETTINGS", "{}")
	if status, out, errs := execute(t, "", "model", "fetch", embedtest.Folder(t, "pet dog", "car")); status != exitOK || !strings.Contains(out, "3 words") {
		t.Fatalf("from a folder: status %d, %q, %q", status, out, errs)
	}
	if status, _, errs := execute(t, "", "model", "fetch", t.TempDir()); status != exitFault || !strings.Contains(errs, "vocab.txt") {
		t.Errorf("from an empty folder: status %d, %q", status, errs)
	}
	if status, out, errs := execute(t, "", "model", "fetch", "--json"); status != exitOK || !strings.Contains(out, `"words": 3`) {
		t.Errorf("the installed model was not kept: status %d, %q, %q", status, out, errs)
	}
}
