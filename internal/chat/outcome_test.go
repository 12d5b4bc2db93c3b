package chat

import (
	"strings"
	"testing"
)

func TestOutcome(t *testing.T) {
	for _, tt := range []struct {
		tool, text string
		want       Outcome
		job        string
	}{
		{"exec", "3 passed", Succeeded, ""},
		{"exec", "no\n\n(Command exited with code 2)", Failed, ""},
		{"bash", "no\r\n\r\nCommand exited with code 127\r\n", Failed, ""},
		{"Bash", "Exit code 1\nno", Failed, ""},
		{"exec", "sh: plum\n\nCommand not found", Failed, ""},
		{"exec", `log("Command exited with code 1")`, Succeeded, ""},
		{"exec", strings.Repeat("x", 100_000), Unclear, ""},
		{"exec", "ok\n\n[... 900 more characters truncated]", Unclear, ""},
		{"exec", "Approval required (id 1f, full 1f2e).\nHost: gateway", Unclear, ""},
		{"exec", "Warning: no PTY.\n\nCommand still running (session calm-reef, pid 7). Use process.", Running, "calm-reef"},
		{"Bash", "Command running in background with ID: b7. Output is in a file.", Running, "b7"},

		{"process", "40%\n\nProcess still running.", Running, ""},
		{"process", "done\n\nProcess exited with code 0.", Succeeded, ""},
		{"process", "\n\nProcess exited with signal SIGHUP.", Failed, ""},
		{"process", "Termination requested for session calm-reef.", Stopped, ""},
		{"process", "a page of the log", Unclear, ""},
		{"TaskOutput", "<task_id>b7</task_id>\n<status>running</status>\n<output></output>", Running, "b7"},
		{"TaskOutput", "<task_id>b7</task_id>\n<status>completed</status>\n<exit_code>2</exit_code>", Failed, "b7"},

		{"read", `{"status":"error","tool":"read","error":"ENOENT"}`, Failed, ""},
		{"read", `{"status":"error"}` + "\nCommand exited with code 1", Succeeded, ""},
		{"message", `{"ok":false}`, Failed, ""},
		{"web_fetch", `{"status":200,"text":"Hello"}`, Succeeded, ""},
		{"web_fetch", `{"status":404,"text":"Gone"}`, Unclear, ""},
		{"cron", `{"status":"queued"}`, Unclear, ""},

		{"sessions_spawn", `{"status":"accepted","childSessionKey":"agent:a:subagent:7","runId":"r"}`, Running, "agent:a:subagent:7"},
		{"sessions_spawn", `{"status":"forbidden"}`, Failed, ""},
		{"sessions_send", `{"status":"accepted","runId":"r"}`, Unclear, ""},
		{"Task", "Async agent launched successfully.\nagentId: a7 (internal)", Running, "a7"},
		{"tool_call", `{"tool":{"name":"exec"},"result":{"content":[{"type":"text","text":"(Command exited with code 1)"}]}}`, Failed, ""},

		{"exec", `{"status":"failed","error":"x is not defined","telemetry":{}}`, Failed, ""},
		{"exec", `{"status":"waiting","runId":"cm_1","telemetry":{}}`, Running, "cm_1"},
		{"wait", `{"status":"completed","value":1}`, Succeeded, ""},
	} {
		if m := resultOf(tt.tool, tt.text); m.Outcome() != tt.want || m.Job() != tt.job {
			t.Errorf("%s answered %.80q: outcome %d and job %q, want %d and %q", tt.tool, tt.text, m.Outcome(), m.Job(), tt.want, tt.job)
		}
	}
	if m := fromUser(t, "Command exited with code 1"); m.Outcome() != Unclear {
		t.Errorf("a prompt has the outcome %d", m.Outcome())
	}
}

func BenchmarkOutcome(b *testing.B) {
	m := resultOf("exec", strings.Repeat("PASS src/cart/total.test.js\n", 100))
	for b.Loop() {
		m.Outcome()
	}
}
