// Package chat models the messages of a session, apart from any host's format.
//
// Start with [Parse], which separates what a person typed from what programs
// wrapped around it. The rest is derived from the stored [Message], so that old
// sessions gain from every improvement: [Message.Passages] says who really spoke,
// since the role alone does not, [ActionsOf] says what a tool call does, and
// [Message.Outcome] says how it went.
package chat

import "strings"

// Role is a message's place in the exchange with the model.
type Role uint8

// Roles. Their values are stored.
const (
	Other Role = iota // a role that only the host knows
	User
	Assistant
	ToolResult
)

// RoleOf returns the role that the host calls name.
func RoleOf(name string) Role {
	switch name {
	case "user":
		return User
	case "assistant":
		return Assistant
	case "toolResult":
		return ToolResult
	}
	return Other
}

// Origin says whose words a message holds, and so what authority they have.
type Origin uint8

// Origins. Their values are stored.
const (
	// Noise is no part of the conversation: the host's own replies, slash
	// commands, idle heartbeats, failed answers without content.
	Noise Origin = iota
	// Owner is the person whom the agent works for.
	Owner
	// Guest is any other person.
	Guest
	// Model is the assistant.
	Model
	// Tool is a tool's output, web pages included.
	Tool
	// Program wrote in the user's role: cron, another session, a subagent's
	// report, a notice of the user's client.
	Program
	// Relayed marks someone else's words inside a message: a forward, a quotation,
	// an attachment, what an image shows. Only a [Passage] has this origin.
	Relayed
)

// Person reports whether a person typed the words.
func (o Origin) Person() bool { return o == Owner || o == Guest }

// Framing is the number of tokens that a provider spends around each message.
const Framing = 4

// A Message is one entry of a transcript.
type Message struct {
	ID     string // the host's entry id, if any
	Role   Role
	Origin Origin
	Time   int64 // the message's own timestamp in Unix ms, or 0

	// Heartbeat marks the Noise that is a heartbeat poll or an idle answer to
	// one. A caller that keeps heartbeats changes its Origin to Program.
	Heartbeat bool

	// Sender is the display name of a person in a group, and SenderID tells
	// apart two of one name. Both are empty where the host names no sender.
	Sender, SenderID string

	// Text is what was typed, said or returned, as valid UTF-8. It leaves out
	// thinking, channel metadata, injected memory and our own packs.
	Text string

	Calls []Call // the tools that an assistant message calls

	// CallID and Tool name the call that a tool result answers. A call that a script
	// made under Code Mode answers itself: one message has both the call and its result.
	CallID, Tool string
	Failed       bool // the tool reported an error, or the answer broke off

	Images int // number of images

	// Tokens is the size of the whole message as the host sends it, with
	// Framing and all that Text leaves out. Thinking is its thinking blocks' part.
	Tokens, Thinking int

	Model string // "provider/model" of an assistant message
	Usage Usage
}

// WithCalls returns the message's text, and then each of its calls on a line.
func (m *Message) WithCalls() string {
	lines := []string{m.Text}
	for _, call := range m.Calls {
		lines = append(lines, "call "+call.Name+" "+call.Args)
	}
	return strings.Join(lines, "\n")
}

// A Call is an assistant's use of a tool.
type Call struct {
	ID, Name string
	Args     string // a JSON object
}

// Usage is what a provider reported for the request behind an assistant
// message, in its own tokens. Input leaves out the two cached parts.
type Usage struct {
	Input, CacheRead, CacheWrite, Output int
	Rates                                Rates
}

// Rates are the prices at which the host billed an answer's usage, in dollars for
// a million tokens. A rate is 0 if the host knows none, or no such token was used.
type Rates struct {
	Input      float32 `json:"input,omitempty"`
	CacheRead  float32 `json:"cacheRead,omitempty"`
	CacheWrite float32 `json:"cacheWrite,omitempty"`
	Output     float32 `json:"output,omitempty"`
}

// Dollars returns what the request and its answer cost.
func (u Usage) Dollars() float64 {
	cost := func(tokens int, rate float32) float64 { return float64(tokens) * float64(rate) / 1e6 }
	r := u.Rates
	return cost(u.Input, r.Input) + cost(u.CacheRead, r.CacheRead) + cost(u.CacheWrite, r.CacheWrite) + cost(u.Output, r.Output)
}

// Sent returns the size of the request, or 0 if none was reported.
func (u Usage) Sent() int { return u.Input + u.CacheRead + u.CacheWrite }
