package transcript

// This file reads records that hold a role and a content: those of OpenClaw, pi
// and Claude Code, and the messages of OpenAI's, Anthropic's and Gemini's APIs.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// messageIn returns the message that a record holds or is.
func messageIn(record gjson.Result) gjson.Result {
	if inner := record.Get("message"); inner.IsObject() {
		return inner
	}
	return record
}

func roleIn(record gjson.Result) gjson.Result {
	return first(messageIn(record), "role", "sender", "from")
}

func holdsMessage(record gjson.Result) bool { return roleIn(record).Exists() }

// A converter turns records into drafts.
type converter struct {
	drafts  []*draft
	answers map[string]*draft // by id, as Claude Code writes each block of an answer as a record
	tools   map[string]string // names by call
}

func convert(records []gjson.Result) ([]*draft, error) {
	c := converter{answers: map[string]*draft{}, tools: map[string]string{}}
	for _, record := range records {
		var err error
		if holdsMessage(record) {
			err = c.add(record)
		} else if first(record, "content", "parts", "text").Exists() && !record.Get("type").Exists() || record.Get("message.content").Exists() {
			err = errors.New(`it has no "role"`)
		}
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", len(c.drafts)+1, err)
		}
	}
	return c.drafts, nil
}

func (c *converter) add(record gjson.Result) error {
	m := messageIn(record)
	d, err := c.draftOf(record, m)
	if err != nil {
		return err
	}
	answer, merged := m.Get("id").Str, false
	if answer != "" && record.Get("uuid").Exists() {
		if merged = c.answers[answer] != nil; merged {
			d = c.answers[answer]
		}
		c.answers[answer] = d
	}

	content := first(m, "content", "parts", "text", "value", "message")
	if role := d.fields["role"]; !content.Exists() && !m.Get("content").Exists() && !m.Get("tool_calls").Exists() && (role == user || role == assistant) {
		return errors.New(`it has no "content", "parts" or "text"`)
	}
	before := len(c.drafts)
	for _, block := range content.Array() {
		c.addBlock(d, block)
	}
	for _, call := range m.Get("tool_calls").Array() {
		c.call(d, call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").String())
	}
	// A message that held nothing but results is no message of its own.
	if !merged && (len(c.drafts) == before || len(d.content) > 0) {
		c.drafts = append(c.drafts, d)
	}
	return nil
}

func (c *converter) addBlock(d *draft, block gjson.Result) {
	result := func(id string, failed bool, content ...any) {
		r := newResult(id, c.tools[id], failed, content...)
		r.fields["timestamp"] = d.fields["timestamp"]
		if d.id != "" {
			r.id = d.id + "/" + id
		}
		c.drafts = append(c.drafts, r)
	}
	call, response := first(block, "functionCall", "function_call"), first(block, "functionResponse", "function_response")
	switch kind := block.Get("type").Str; {
	case kind == "tool_use":
		c.call(d, block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw)
	case kind == "tool_result":
		result(block.Get("tool_use_id").Str, block.Get("is_error").Bool(), blocks(block.Get("content"))...)
	case call.Exists(): // Gemini's calls need have no id.
		c.call(d, first(call, "id", "name").Str, call.Get("name").Str, call.Get("args").Raw)
	case response.Exists():
		result(first(response, "id", "name").Str, false, response.Get("response").String())
	default:
		d.content = append(d.content, blocks(block)...)
	}
}

func (c *converter) call(d *draft, id, tool, arguments string) {
	c.tools[id] = tool
	d.call(id, tool, arguments)
}

// draftOf takes all but the content from the message m of a record.
func (c *converter) draftOf(record, m gjson.Result) (*draft, error) {
	role, err := roleOf(roleIn(record).String())
	if err != nil {
		return nil, err
	}
	at, err := timeOf(m)
	if err == nil && at == 0 {
		at, err = timeOf(record)
	}
	if err != nil {
		return nil, err
	}
	d := &draft{id: strings.TrimSpace(cmp.Or(record.Get("uuid").Str, record.Get("id").Str)), fields: object{}}
	for name, value := range m.Map() {
		d.fields[name] = json.RawMessage(value.Raw)
	}
	d.fields["role"], d.fields["timestamp"] = role, at
	if id := m.Get("tool_call_id").Str; id != "" {
		d.fields["toolCallId"], d.fields["toolName"] = id, c.tools[id]
	}
	if record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() {
		d.markInjected()
	}
	if u := m.Get("usage"); u.Get("input_tokens").Exists() {
		d.fields["usage"] = object{
			"input": u.Get("input_tokens").Int(), "output": u.Get("output_tokens").Int(),
			"cacheRead": u.Get("cache_read_input_tokens").Int(), "cacheWrite": u.Get("cache_creation_input_tokens").Int(),
		}
	}
	return d, nil
}
