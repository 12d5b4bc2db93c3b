package chat

import (
	"errors"
	"strings"

	"compressor/internal/tokens"

	"github.com/tidwall/gjson"
)

// Typed returns the words of a prompt that a person typed.
func Typed(prompt string) string { return strings.TrimSpace(prompt) }

// Parse reads one message in the host's JSON form.
func Parse(id, json string) (Message, error) {
	v := gjson.Parse(json)
	if !v.IsObject() {
		return Message{ID: id}, errors.New("message is not a JSON object")
	}
	m := Message{ID: id, Time: v.Get("timestamp").Int(), CallID: v.Get("toolCallId").Str, Tool: v.Get("toolName").Str, Failed: v.Get("isError").Bool()}
	switch v.Get("role").Str {
	case "user":
		m.Role, m.Origin = User, Owner
	case "assistant":
		m.Role, m.Origin = Assistant, Model
	case "toolResult":
		m.Role, m.Origin = ToolResult, Tool
	}
	var texts []string
	for _, b := range v.Get("content").Array() {
		switch {
		case b.Type == gjson.String:
			texts = append(texts, b.Str)
		case b.Get("type").Str == "text":
			texts = append(texts, b.Get("text").Str)
		case b.Get("type").Str == "toolCall":
			m.Calls = append(m.Calls, Call{b.Get("id").Str, b.Get("name").Str, b.Get("arguments").Raw})
			m.Tokens += tokens.Count(b.Raw)
		}
	}
	m.Text = strings.Join(texts, "\n")
	m.Tokens += Framing + tokens.Count(m.Text)
	return m, nil
}
