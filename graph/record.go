package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/secret"
	"compressor/internal/store/sqlite"
)

// A Record is a message as it is stored.
type Record struct {
	chat.Message

	// Saved is the number of tokens that shrinking took off a tool result. Text
	// is then the original, Shrunk the host's copy, and Tokens the size of that.
	Saved  int
	Shrunk string // empty if the message is forgotten, or was stored in format 1

	// Forgotten marks a message of which the user had some or all erased. The
	// host's copy still has it, and so must never be sent.
	Forgotten bool
}

// mask replaces the secrets in a record's text and calls.
func (r *Record) mask() {
	r.Text, r.Shrunk, r.Calls = secret.Mask(r.Text), secret.Mask(r.Shrunk), slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].Args = secret.Mask(r.Calls[i].Args)
	}
}

// Matches reports whether m is this message, read from the host's transcript
// again. The host may have given it another id, and cut a tool result's text.
func (r *Record) Matches(m chat.Message) bool {
	if r.Role != m.Role || r.Time != m.Time || r.CallID != m.CallID {
		return false
	}
	return r.Role == chat.ToolResult || r.Tokens == m.Tokens && (r.Forgotten || r.Text == m.Text || r.Text == secret.Mask(m.Text))
}

// recordJSON is the form of a record in the store and in a backup. Its names
// are part of both formats, and so must not change.
type recordJSON struct {
	ID        string     `json:"id,omitempty"`
	Role      string     `json:"role"`
	Origin    string     `json:"origin"`
	Time      int64      `json:"time"`
	Sender    string     `json:"sender,omitempty"`
	SenderID  string     `json:"senderId,omitempty"`
	Text      string     `json:"text"`
	Calls     []callJSON `json:"calls,omitempty"`
	CallID    string     `json:"callId,omitempty"`
	Tool      string     `json:"tool,omitempty"`
	Failed    bool       `json:"failed,omitempty"`
	Forgotten bool       `json:"forgotten,omitempty"`
	Images    int        `json:"images,omitempty"`
	Tokens    int        `json:"tokens"`
	Thinking  int        `json:"thinking,omitempty"`
	Saved     int        `json:"saved,omitempty"`
	Shrunk    string     `json:"shrunk,omitempty"`
	Model     string     `json:"model,omitempty"`
	Usage     usageJSON  `json:"usage,omitzero"`
}

type callJSON struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Args string `json:"args"`
}

type usageJSON struct {
	Input      int `json:"input"`
	CacheRead  int `json:"cacheRead"`
	CacheWrite int `json:"cacheWrite"`
	Output     int `json:"output"`

	Rates chat.Rates `json:"rates,omitzero"`
}

// The stored names of roles and origins, by their values.
var (
	roleNames   = []string{chat.Other: "other", chat.User: "user", chat.Assistant: "assistant", chat.ToolResult: "toolResult"}
	originNames = []string{chat.Noise: "noise", chat.Owner: "owner", chat.Guest: "guest", chat.Model: "model", chat.Tool: "tool", chat.Program: "program"}
)

// MarshalJSON writes the record on one line.
func (r Record) MarshalJSON() ([]byte, error) {
	out := recordJSON{
		ID: r.ID, Role: roleNames[r.Role], Origin: originNames[r.Origin], Time: r.Time, Sender: r.Sender, SenderID: r.SenderID,
		Text: r.Text, CallID: r.CallID, Tool: r.Tool, Failed: r.Failed, Forgotten: r.Forgotten, Images: r.Images,
		Tokens: r.Tokens, Thinking: r.Thinking, Saved: r.Saved, Shrunk: r.Shrunk, Model: r.Model, Usage: usageJSON(r.Usage),
	}
	for _, c := range r.Calls {
		out.Calls = append(out.Calls, callJSON(c))
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(out)
	return line.Bytes(), err
}

// UnmarshalJSON reads what [Record.MarshalJSON] wrote.
func (r *Record) UnmarshalJSON(data []byte) error {
	var in recordJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	role, origin := slices.Index(roleNames, in.Role), slices.Index(originNames, in.Origin)
	if role < 0 || origin < 0 || min(in.Tokens, in.Thinking, in.Saved) < 0 {
		return fmt.Errorf("the message's role %q, origin %q or size is wrong", in.Role, in.Origin)
	}
	*r = Record{Saved: in.Saved, Shrunk: in.Shrunk, Forgotten: in.Forgotten, Message: chat.Message{
		ID: in.ID, Role: chat.Role(role), Origin: chat.Origin(origin), Time: in.Time, Sender: in.Sender, SenderID: in.SenderID,
		Text: in.Text, CallID: in.CallID, Tool: in.Tool, Failed: in.Failed, Images: in.Images,
		Tokens: in.Tokens, Thinking: in.Thinking, Model: in.Model, Usage: chat.Usage(in.Usage),
	}}
	for _, c := range in.Calls {
		r.Calls = append(r.Calls, chat.Call(c))
	}
	return nil
}

// encode returns the body of a record's row: a zstd frame that holds a line of
// JSON and then the text, which is thus spared escaping.
func (r Record) encode() []byte {
	said := r.Text
	r.Text = ""
	line, _ := r.MarshalJSON() // strings and whole numbers always encode
	return sqlite.Compress(append(line, said...))
}

func decodeRecord(body []byte) (r Record, err error) {
	data, err := sqlite.Expand(body)
	if err != nil {
		return r, err
	}
	line, said, _ := bytes.Cut(data, []byte("\n"))
	if err := r.UnmarshalJSON(line); err != nil {
		return r, fmt.Errorf("%w: %w", sqlite.ErrDamaged, err)
	}
	r.Text = string(said)
	return r, nil
}

// Lost returns the record that keeps the place of one that can no longer be read.
func Lost() Record {
	return Record{Message: chat.Message{Text: "(this message was lost when its store was damaged)"}}
}
