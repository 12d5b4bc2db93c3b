package chat

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parseNested(t *testing.T, tool, input, result string) Message {
	t.Helper()
	m, err := Parse("e", `{"role":"custom","customType":"`+nestedCall+`","content":"","timestamp":5,"details":{"toolCallId":"n1",
		"toolName":"`+tool+`","input":`+input+`,"result":{"content":[{"type":"text","text":"`+result+`"}]},"isError":false}}`)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestANestedCallAnswersItself(t *testing.T) {
	want := Message{ID: "e", Origin: Tool, Time: 5, Text: "alpha", CallID: "n1", Tool: "read", Calls: []Call{{"n1", "read", `{"path":"a"}`}}}
	if diff := cmp.Diff(want, parseNested(t, "read", `{"path":"a"}`, "alpha")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	checkPassages(t, parseNested(t, "message", `{"action":"send","message":"Hi."}`, "ok"), []Passage{{"Hi.", Model, "sent"}, {"ok", Tool, ""}})
}

func TestWhatTheHostLeftOutOfANestedCall(t *testing.T) {
	call := parseNested(t, "write", `"[Nested tool input omitted]"`, "Successfully wrote 9000 bytes to my notes.md").Calls[0]
	if diff := cmp.Diff([]Action{{Op: Create, Tool: "write", Path: "my notes.md"}}, ActionsOf(call.Name, call.Args)); diff != "" {
		t.Errorf("a long write (-want +got):\n%s", diff)
	}
	call = parseNested(t, "write", `"[Nested tool input omitted]"`, omittedResult).Calls[0]
	if !ActionsOf(call.Name, call.Args)[0].Writes().Include("a") {
		t.Error("a write to an unknown file counts as harmless")
	}
	if m := parseNested(t, "exec", `{"command":"make"}`, omittedResult); m.Text != "" || m.Outcome() != Unclear {
		t.Errorf("a long output has the text %q and the outcome %d", m.Text, m.Outcome())
	}
}

func TestACutResultIsTakenFromItsDetails(t *testing.T) {
	m, _ := Parse("", `{"role":"custom","customType":"`+nestedCall+`","details":{"toolCallId":"n1","toolName":"exec","input":{"command":"make"},
		"result":{"content":[{"type":"text","text":"a\n`+cutResult+`"}],"details":{"aggregated":"a\nb\n\n(Command exited with code 2)"}}}}`)
	if m.Text != "a\nb\n\n(Command exited with code 2)" || m.Outcome() != Failed {
		t.Errorf("the text is %q and the outcome %d", m.Text, m.Outcome())
	}
}

func TestAScriptSaysWhatItPrintedAndReturned(t *testing.T) {
	const head = `{"status":"completed","telemetry":{"callCount":1},`
	for rest, want := range map[string]string{
		`"output":[{"type":"text","text":"a\nb"},{"type":"json","value":[1]}],"value":null}`: "a\nb\n[1]",
		`"output":[],"value":{"kind":"text","content":"a\nb"}}`:                              "a\nb",
		`"output":[],"value":{"port":80}}`:                                                   `{"port":80}`,
		`"output":[],"error":"x is not defined"}`:                                            "x is not defined",
		`"output":[],"value":"cut sho`:                                                       head + `"output":[],"value":"cut sho`,
	} {
		checkPassages(t, resultOf("exec", head+rest), []Passage{{want, Tool, ""}})
	}
}

func TestACallThroughToolSearchCountsOnce(t *testing.T) {
	for caller, want := range map[Call]Origin{
		{Name: "tool_call", Args: `{"id":"openclaw:core:message","args":{"message":"Hi."}}`}: Noise,
		{Name: "exec", Args: `{"code":"await message({message: 'Hi.'})"}`}:                   Tool,
	} {
		m := parseNested(t, "message", `{"message":"Hi."}`, "ok")
		if m.MuteIfRepeated(Message{Calls: []Call{caller}}); m.Origin != want || m.IsNested() != (want == Tool) {
			t.Errorf("after %s the nested call is %+v", caller.Name, m)
		}
	}
}
