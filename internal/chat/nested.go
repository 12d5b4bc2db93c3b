package chat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Under Code Mode the model calls one tool, "exec", with a script, and the script
// calls the real tools. The host records each of those calls, with its result, as
// a custom message that it never sends to the model:
//
//	{"role": "custom", "customType": "openclaw.nested-tool.v1", "content": "", "details": {
//	  "toolCallId": "...", "toolName": "read", "input": {"path": "a.go"},
//	  "result": {"content": [{"type": "text", "text": "package a"}]}, "isError": false}}
//
// The host cuts the result's text at 8,000 characters, though the details of a read
// or a command hold all of it. It puts a remark in place of an input over 8 KiB or a
// result over 32 KiB.
const (
	nestedCall    = "openclaw.nested-tool.v1"
	omittedResult = "[Nested tool output omitted: exceeds display limit]"
	cutResult     = "…(truncated)…"
)

// written finds the file in the result of the host's write and edit tools.
var written = regexp.MustCompile(`^Successfully (?:wrote \d+ bytes to (.+)|replaced \d+ block\(s\) in (.+)\.)$`)

// readNestedCall makes m a message that holds both a call and its result.
func (m *Message) readNestedCall(details fields) {
	result := details["result"]
	m.readContent(result.Get("content"))
	m.Origin, m.Tokens, m.Thinking, m.Images = Tool, 0, 0, 0
	m.CallID, m.Tool, m.Failed = details.text("toolCallId"), details.text("toolName"), details["isError"].Bool()
	if m.Text == omittedResult {
		m.Text = ""
	} else if whole := outputOf(result.Get("details")); whole != "" && strings.HasSuffix(m.Text, cutResult) {
		m.Text = whole
	}
	call := Call{ID: m.CallID, Name: m.Tool, Args: "{}"}
	if input := details["input"]; input.IsObject() {
		call.Args = input.Raw
	} else if match := written.FindStringSubmatch(m.Text); match != nil {
		call.Args = `{"path":` + string(gjson.AppendJSONString(nil, match[1]+match[2])) + "}"
	}
	m.Calls = []Call{call}
}

// IsNested reports whether the message is a nested call with its result.
func (m *Message) IsNested() bool { return m.Role == Other && len(m.Calls) > 0 }

// MuteIfRepeated makes Noise of a nested call that says nothing new, given the
// assistant's last message before it. The host also records a call through tool
// search as a nested one, although the transcript has that call and its result.
func (m *Message) MuteIfRepeated(caller Message) {
	isSame := func(call Call) bool {
		tool, _ := unwrapCall(call.Name, call.Args)
		return call.Name == toolSearch && tool == m.Tool
	}
	if m.IsNested() && slices.ContainsFunc(caller.Calls, isSame) {
		m.Origin, m.Calls = Noise, nil
	}
}

// outputOf returns the text in the object that a command or a read gives to a script, or "".
func outputOf(value gjson.Result) string {
	if !value.IsObject() {
		return ""
	}
	f := fieldsOf(value)
	if f["kind"].Exists() {
		return f.text("content")
	}
	return f.text("aggregated")
}

// isScriptResult reports whether "exec" answered for a script rather than for a command.
func isScriptResult(body fields) bool { return body["status"].Exists() && body["telemetry"].Exists() }

// scriptOutput returns what a script printed, returned or threw, as plain text.
// The host sends that as one line of JSON, behind some 200 characters of counters.
func scriptOutput(body fields) string {
	var parts []string
	add := func(value gjson.Result) {
		if value.Type != gjson.Null {
			parts = append(parts, cmp.Or(textOf(value), outputOf(value), value.Raw))
		}
	}
	for _, item := range body["output"].Array() {
		add(item.Get("text"))
		add(item.Get("value"))
	}
	add(body["value"])
	add(body["error"])
	return strings.Join(parts, "\n")
}
