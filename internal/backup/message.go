package backup

import (
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// The names of roles and origins, by their values.
var (
	roles   = []string{chat.Other: "other", chat.User: "user", chat.Assistant: "assistant", chat.ToolResult: "toolResult"}
	origins = []string{chat.Noise: "noise", chat.Owner: "owner", chat.Guest: "guest", chat.Model: "model", chat.Tool: "tool", chat.Program: "program"}
)

// A message is a [graph.Message] as a backup has it.
type message struct {
	ID        string `json:"id,omitempty"`
	Role      string `json:"role"`
	Origin    string `json:"origin"`
	Time      int64  `json:"time"`
	Sender    string `json:"sender,omitempty"`
	SenderID  string `json:"senderId,omitempty"`
	Text      string `json:"text"`
	Calls     []call `json:"calls,omitempty"`
	CallID    string `json:"callId,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
	Forgotten bool   `json:"forgotten,omitempty"`
	Images    int    `json:"images,omitempty"`
	Tokens    int    `json:"tokens"`
	Thinking  int    `json:"thinking,omitempty"`
	Saved     int    `json:"saved,omitempty"`
	Model     string `json:"model,omitempty"`
	Usage     usage  `json:"usage,omitzero"`
}

type call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Args string `json:"args"`
}

type usage struct {
	Input      int `json:"input"`
	CacheRead  int `json:"cacheRead"`
	CacheWrite int `json:"cacheWrite"`
	Output     int `json:"output"`
}

func messageOf(m graph.Message) *message {
	out := &message{
		ID: m.ID, Role: roles[m.Role], Origin: origins[m.Origin], Time: m.Time, Sender: m.Sender, SenderID: m.SenderID,
		Text: m.Text, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed, Forgotten: m.Forgotten, Images: m.Images,
		Tokens: m.Tokens, Thinking: m.Thinking, Saved: m.Saved, Model: m.Model, Usage: usage(m.Usage),
	}
	for _, c := range m.Calls {
		out.Calls = append(out.Calls, call(c))
	}
	return out
}

func (m *message) parse() (graph.Message, error) {
	role, origin := slices.Index(roles, m.Role), slices.Index(origins, m.Origin)
	if role < 0 || origin < 0 || min(m.Tokens, m.Thinking, m.Saved) < 0 {
		return graph.Message{}, fmt.Errorf("the message's role %q, origin %q or size is wrong", m.Role, m.Origin)
	}
	out := graph.Message{Saved: m.Saved, Forgotten: m.Forgotten, Message: chat.Message{
		ID: m.ID, Role: chat.Role(role), Origin: chat.Origin(origin), Time: m.Time, Sender: m.Sender, SenderID: m.SenderID,
		Text: m.Text, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed, Images: m.Images,
		Tokens: m.Tokens, Thinking: m.Thinking, Model: m.Model, Usage: chat.Usage(m.Usage),
	}}
	for _, c := range m.Calls {
		out.Calls = append(out.Calls, chat.Call(c))
	}
	return out, nil
}
