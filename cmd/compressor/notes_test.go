package main

import (
	"strings"
	"testing"
)

func TestNotesCommands(t *testing.T) {
	useNewStore(t)
	r := startRun(t, "one", "agent:main:main")
	for range 3 {
		r.turn("Build it again.", 100)
		r.ask("Build it again.")
	}
	if status, _, stderr := execute(t, "", "notes", "observe", "main"); status != exitFault || !strings.Contains(stderr, `"openclaw compressor notes observe"`) {
		t.Errorf("without the host: status %d, %q; want to be sent to it", status, stderr)
	}

	t.Setenv(zoneEnv, "Asia/Tokyo")
	for _, step := range []struct {
		args, result string
		status       int
		want         string
	}{
		{"notes observe main", "", exitFault, "reach the host's model"},
		{"notes observe main", `{"error":"401 no key","status":401}`, exitFault, "401 no key"},
		{"notes show main", "", exitOK, "of no use: the model call failed: 401"},
		{"notes observe main", `{"text":"2026-03-02 critical: \u001b[2JIt builds.\nEND","inputTokens":1200,"dollars":0.25}`, exitOK, `critical    \u001b[2JIt builds.`},
		{"notes reflect main", "", exitOK, "It builds."},
		{"notes summarize main --replace", `{"text":"Done: the build.\nEND"}`, exitOK, "Done: the build.\nThe session goes on"},
		{"explain main", "", exitOK, "Model's hand-over"},
		{"compact main --undo", "", exitOK, ""},
		{"status main", "", exitOK, "notes: 3 (1 failed), with 1,200 tokens in and 0 out, for $0.2500"},
		{"notes observ main", "", exitUsage, "observ"},
	} {
		status, stdout, stderr := execute(t, step.result+"\n", strings.Fields(step.args)...)
		if status != step.status || !strings.Contains(stdout+stderr, step.want) {
			t.Errorf("compressor %s: status %d, %.600q, %q; want %d, %q", step.args, status, stdout, stderr, step.status, step.want)
		}
	}
}
