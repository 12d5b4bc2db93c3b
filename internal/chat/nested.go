package chat

import (
	"regexp"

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
// The host puts a remark in place of an input over 8 KiB or a result over 32 KiB.
const (
	nestedCall    = "openclaw.nested-tool.v1"
	omittedResult = "[Nested tool output omitted: exceeds display limit]"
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
	}
	call := Call{ID: m.CallID, Name: m.Tool, Args: "{}"}
	if input := details["input"]; input.IsObject() {
		call.Args = input.Raw
	} else if match := written.FindStringSubmatch(m.Text); match != nil {
		call.Args = `{"path":` + string(gjson.AppendJSONString(nil, match[1]+match[2])) + "}"
	}
	m.Calls = []Call{call}
}
