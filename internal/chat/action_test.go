package chat

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOf(t *testing.T) {
	for _, tt := range []struct {
		name, args string
		want       Action
	}{
		{"read", `{"path":"a.go"}`, Action{Op: Read, Tool: "read", Path: "a.go", Offset: 1}},
		{"Read", `{"file_path":"a.go","offset":40}`, Action{Op: Read, Tool: "Read", Path: "a.go", Offset: 40, Partial: true}},
		{"read", `{"path":"a.go","limit":5}`, Action{Op: Read, Tool: "read", Path: "a.go", Offset: 1, Partial: true}},
		{"write", `{"path":"a","content":"x\n"}`, Action{Op: Create, Tool: "write", Path: "a", Changes: []Change{{New: "x\n"}}}},
		{"edit", `{"path":"a","edits":[{"oldText":"x","newText":"y"},{"oldText":"z","newText":""}]}`, Action{Op: Edit, Tool: "edit", Path: "a", Changes: []Change{{"x", "y"}, {"z", ""}}}},
		{"Edit", `{"file_path":"a","old_string":"x","new_string":"y"}`, Action{Op: Edit, Tool: "Edit", Path: "a", Changes: []Change{{"x", "y"}}}},
		{"EXEC", `{"command":"make"}`, Action{Op: Run, Tool: "EXEC", Target: "make"}},
		{"process", `{"action":"poll","sessionId":"s1"}`, Action{Op: Run, Tool: "process", Target: "poll s1", Job: "s1"}},
		{"Grep", `{"pattern":"x+","path":"src"}`, Action{Op: Search, Tool: "Grep", Path: "src", Target: "x+"}},
		{"browser", `{"action":"open","targetUrl":"https://example.com"}`, Action{Op: Fetch, Tool: "browser", Target: "https://example.com"}},
		{"tool_call", `{"id":"openclaw:core:web_search","args":{"query":"tides"}}`, Action{Op: Search, Tool: "web_search", Target: "tides"}},
		{"tool_call", `{"id":"recall","handle":"#3"}`, Action{Op: Recall, Tool: "recall", Target: "#3"}},
		{"tool_call", `{}`, Action{Tool: "tool_call"}},
		{"TaskCreate", `{"subject":"Port it\nsoon"}`, Action{Op: Plan, Tool: "TaskCreate", Target: "Port it", Items: []PlanItem{{Text: "Port it\nsoon"}}}},
		{"sessions_spawn", `{"task":"Survey"}`, Action{Op: Delegate, Tool: "sessions_spawn", Target: "Survey"}},
		{"exec", `{"code":"return 1"}`, Action{Op: Code, Tool: "exec", Target: "return 1"}},
		{"exec", `{"command":"make","workdir":"/w"}`, Action{Op: Run, Tool: "exec", Target: "make", Dir: "/w"}},
		{"bash", `{"command":"/bin/zsh -lc \"echo \\\"a\\\" | wc\"","cwd":"/w"}`, Action{Op: Run, Tool: "bash", Target: `echo "a" | wc`, Dir: "/w"}},
		{"bash", `{"command":"/bin/bash -lc 'cat s/tidy/SKILL.md'"}`, Action{Op: Run, Tool: "bash", Target: "cat s/tidy/SKILL.md", Skill: "tidy"}},
		{"read", `{"path":"~/s/tidy/SKILL.md"}`, Action{Op: Read, Tool: "read", Path: "~/s/tidy/SKILL.md", Offset: 1, Skill: "tidy"}},
		{"Skill", `{"skill":"tidy"}`, Action{Tool: "Skill", Target: "tidy", Skill: "tidy"}},
		{"message", `{"action":"send","target":"Bo","path":"a.png"}`, Action{Op: Send, Tool: "message", Target: "Bo"}},
		{"message", `{"action":"react","target":"Bo"}`, Action{Tool: "message", Target: "react"}},
		{"ask_user", `{"questions":[{"question":"When?"}]}`, Action{Op: Ask, Tool: "ask_user", Target: "When?"}},
		{"subagents", `{"action":"cancel","taskId":"t1"}`, Action{Op: Delegate, Tool: "subagents", Target: "cancel", Job: "t1"}},
		{"wiki__read", `{"path":"/Home","title":"Home"}`, Action{Tool: "wiki__read", Target: "Home"}},
		{"apply_patch", `not JSON`, Action{Op: Edit, Tool: "apply_patch"}},
	} {
		if diff := cmp.Diff([]Action{tt.want}, ActionsOf(tt.name, tt.args)); diff != "" {
			t.Errorf("ActionsOf(%s, %s) (-want +got):\n%s", tt.name, tt.args, diff)
		}
	}
}

const patchArgs = `{"input":"*** Begin Patch\r\n*** Add File: a\n+1\n+2\n*** Add File: empty\n*** Update File: b\n@@ func\n keep\n-x\n+y\n@@\n+z\n` +
	`*** End of File\n*** Update File: c\n*** Move to: d\n@@\n-p\n+q\n*** Delete File: e\n*** End Patch\n"}`

func TestPatch(t *testing.T) {
	const tool = "apply_patch"
	want := []Action{
		{Op: Create, Tool: tool, Path: "a", Changes: []Change{{New: "1\n2\n"}}},
		{Op: Create, Tool: tool, Path: "empty", Changes: []Change{{}}},
		{Op: Edit, Tool: tool, Path: "b", Changes: []Change{{"keep\nx\n", "keep\ny\n"}, {"", "z\n"}}},
		{Op: Delete, Tool: tool, Path: "c"},
		{Op: Edit, Tool: tool, Path: "d", Changes: []Change{{"p\n", "q\n"}}},
		{Op: Delete, Tool: tool, Path: "e"},
	}
	if diff := cmp.Diff(want, ActionsOf(tool, patchArgs)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCodexPatch(t *testing.T) {
	const tool, args = "apply_patch", `{"changes":[
		{"path":"a","kind":{"type":"add"},"diff":"1\n"},
		{"path":"b","kind":{"type":"update","move_path":"c"},"diff":"@@ -1,2 +1,2 @@\n keep\n-x\n+y\n"},
		{"path":"d","kind":"update","diff":"@@ -1 +1 @@\n-x\n","diffTruncated":true},
		{"path":"e","kind":"delete","diff":"1\n"}]}`
	want := []Action{
		{Op: Create, Tool: tool, Path: "a", Changes: []Change{{New: "1\n"}}},
		{Op: Delete, Tool: tool, Path: "b"},
		{Op: Edit, Tool: tool, Path: "c", Changes: []Change{{"keep\nx\n", "keep\ny\n"}}},
		{Op: Edit, Tool: tool, Path: "d"},
		{Op: Delete, Tool: tool, Path: "e"},
	}
	if diff := cmp.Diff(want, ActionsOf(tool, args)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSource(t *testing.T) {
	for _, tt := range []struct {
		line   string
		number int
		text   string
	}{
		{"    12→\tx := 1", 12, "\tx := 1"},
		{"123456→", 123456, ""},
		{"     7\tx", 7, "x"},
		{"7\tplums", 0, "7\tplums"},
		{"  → next", 0, "  → next"},
		{"  12 apples", 0, "  12 apples"},
	} {
		if number, text := NumberedLine(tt.line); number != tt.number || text != tt.text {
			t.Errorf("NumberedLine(%q) = %d, %q; want %d, %q", tt.line, number, text, tt.number, tt.text)
		}
	}
}

func TestIsFailure(t *testing.T) {
	for line, want := range map[string]bool{
		"--- FAIL: TestPool (0.01s)":             true,
		"panic: nil map":                         true,
		"Traceback (most recent call last):":     true,
		"KeyError: 'id'":                         true,
		"a.ts(3,1): error TS2304: no name":       true,
		"error[E0308]: mismatched types":         true,
		"pool.go:3:14: undefined: x":             true,
		"thread 'main' panicked at a.rs:2:5:":    true,
		"fatal: not a git repository":            true,
		"make[1]: *** [all] Error 2":             true,
		"not ok 3 - adds":                        true,
		"  ✗ adds":                               true,
		"** (ArgumentError) bad":                 true,
		"sh: plum: command not found":            true,
		"ok  \tpool\t0.1s":                       false,
		"func Close() error {":                   false,
		"0 errors, 0 warnings":                   false,
		"--- PASS: TestFailsOnBadInput (0.00s)":  false,
		"the failure of one test is not an omen": false,
	} {
		if got := IsFailureLine(line); got != want {
			t.Errorf("IsFailureLine(%q) = %t", line, got)
		}
	}
}

func FuzzOf(f *testing.F) {
	f.Add("apply_patch", patchArgs)
	f.Add("tool_call", `{"id":"edit","args":{"edits":[1]}}`)
	f.Fuzz(func(t *testing.T, name, args string) {
		if len(ActionsOf(name, args)) == 0 {
			t.Error("no action")
		}
	})
}
