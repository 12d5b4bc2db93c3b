package transcript

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"compressor/internal/chat"
)

type object = map[string]any

// A draft is a message on its way to the host's form.
type draft struct {
	id      string
	fields  object
	content []any
}

func newDraft(role string, content ...any) *draft {
	return &draft{fields: object{"role": role}, content: content}
}

// newResult returns the draft of a tool's result.
func newResult(callID, tool string, failed bool, content ...any) *draft {
	d := newDraft(toolResult, content...)
	d.fields["toolCallId"], d.fields["toolName"], d.fields["isError"] = callID, tool, failed
	return d
}

// call adds a tool call. Arguments that are no JSON object are kept as its "input".
func (d *draft) call(id, tool, arguments string) {
	var args any = json.RawMessage(arguments)
	switch {
	case arguments == "":
		args = object{}
	case !json.Valid([]byte(arguments)) || !gjson.Parse(arguments).IsObject():
		args = object{"input": arguments}
	}
	d.content = append(d.content, object{"type": "toolCall", "id": id, "name": tool, "arguments": args})
}

// markInjected says that the user's client wrote the message, not the user.
func (d *draft) markInjected() { d.fields["provenance"] = object{"kind": "internal_system"} }

func (d *draft) parse() (chat.Message, error) {
	d.fields["content"] = d.content
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(d.fields); err != nil {
		return chat.Message{}, err
	}
	return chat.Parse(d.id, out.String())
}

// blocks returns a text, or a list of blocks of content, in the host's form.
func blocks(content gjson.Result) []any {
	var all []any
	for _, b := range content.Array() {
		switch kind := first(b, "type", "content_type").Str; {
		case strings.Contains(kind, "image"), first(b, "inlineData", "inline_data").Exists():
			all = append(all, object{"type": "image"})
		case b.Get("thought").Bool():
			all = append(all, object{"type": "thinking", "thinking": b.Get("text").Str})
		case b.Type == gjson.Number:
			all = append(all, b.Raw)
		default:
			all = append(all, json.RawMessage(b.Raw))
		}
	}
	return all
}
