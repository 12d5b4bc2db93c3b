package transcript

import (
	"cmp"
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

// convert rewrites the records that hold messages, and leaves out side chains.
func convert(records []gjson.Result) []*draft {
	var drafts []*draft
	answers := map[string]*draft{} // Claude Code writes each block of an answer as a record
	tools := map[string]string{}   // names by call
	for _, record := range records {
		m := record
		if inner := record.Get("message"); inner.IsObject() {
			m = inner
		}
		if m.Get("role").Str == "" || record.Get("isSidechain").Bool() {
			continue
		}
		d := newDraft(record, m, tools)
		answer, merged := m.Get("id").Str, false
		if answer != "" && record.Get("uuid").Exists() {
			if merged = answers[answer] != nil; merged {
				d = answers[answer]
			}
			answers[answer] = d
		}
		call := func(id, name, args string) {
			if !json.Valid([]byte(args)) {
				args = "{}"
			}
			tools[id] = name
			d.content = append(d.content, object{"type": "toolCall", "id": id, "name": name, "arguments": json.RawMessage(args)})
		}
		before := len(drafts)
		for _, block := range m.Get("content").Array() {
			switch block.Get("type").Str {
			case "tool_use":
				call(block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw)
			case "tool_result":
				id := block.Get("tool_use_id").Str
				result := &draft{id: strings.TrimPrefix(d.id+"/"+id, "/"), fields: object{
					"role": "toolResult", "toolCallId": id, "toolName": tools[id],
					"isError": block.Get("is_error").Bool(), "timestamp": d.fields["timestamp"],
				}}
				for _, part := range block.Get("content").Array() {
					result.content = append(result.content, json.RawMessage(part.Raw))
				}
				drafts = append(drafts, result)
			case "image_url":
				d.content = append(d.content, object{"type": "image"})
			default:
				d.content = append(d.content, json.RawMessage(block.Raw))
			}
		}
		for _, c := range m.Get("tool_calls").Array() {
			call(c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").String())
		}
		if !merged && (len(drafts) == before || len(d.content) > 0) {
			drafts = append(drafts, d)
		}
	}
	return drafts
}

// newDraft takes all but the content from the message m of a record.
func newDraft(record, m gjson.Result, tools map[string]string) *draft {
	f := object{}
	for name, value := range m.Map() {
		f[name] = json.RawMessage(value.Raw)
	}
	f["role"] = roleOf(m.Get("role").Str)
	if at := record.Get("timestamp").Time(); m.Get("timestamp").Type != gjson.Number && !at.IsZero() {
		f["timestamp"] = at.UnixMilli()
	}
	if id := m.Get("tool_call_id").Str; id != "" {
		f["toolCallId"], f["toolName"] = id, tools[id]
	}
	if record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() {
		f["provenance"] = object{"kind": "internal_system"}
	}
	if u := m.Get("usage"); u.Get("input_tokens").Exists() {
		f["usage"] = object{
			"input": u.Get("input_tokens").Int(), "output": u.Get("output_tokens").Int(),
			"cacheRead": u.Get("cache_read_input_tokens").Int(), "cacheWrite": u.Get("cache_creation_input_tokens").Int(),
		}
	}
	return &draft{id: cmp.Or(record.Get("uuid").Str, record.Get("id").Str), fields: f}
}
