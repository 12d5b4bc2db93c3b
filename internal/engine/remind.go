package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/packer"
)

// A Prompt is a turn on a runtime that keeps a thread of its own.
type Prompt struct {
	Host
	Feed *Feed // to take in first, if any
	Text string
	// CompactedAt is when the runtime last compacted its thread or began a new one, in Unix ms, or 0.
	CompactedAt int64
	// Given is that of the last [Reminder] that reached the thread.
	Given string
}

// A Reminder is what to put before a prompt.
type Reminder struct {
	Text string // empty if the thread lacks nothing
	// Given records what the thread has, once it has Text too. The caller keeps
	// it, as only the caller learns whether the prompt was sent.
	Given string
}

// given is the content of [Reminder.Given]. It holds for one thread of one conversation.
type given struct {
	Session, Conversation string
	CompactedAt           int64
	Told                  packer.Told
}

// Remind returns what a runtime's thread lacks before a prompt. The same prompt gets the same reminder.
func (e *Engine) Remind(ctx context.Context, ref store.Ref, p Prompt) (out Reminder, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		if err := s.ingest(p.Feed); err != nil {
			return err
		}
		var before given
		now := given{Session: s.ID, Conversation: s.Conversation, CompactedAt: p.CompactedAt}
		if json.Unmarshal([]byte(p.Given), &before) == nil &&
			before.Session == now.Session && before.Conversation == now.Conversation && before.CompactedAt == now.CompactedAt {
			now.Told = before.Told
		}

		// On Codex the transcript already ends in the prompt itself.
		end := answered(s.Graph.Messages)
		r := s.request(end, nil, DefaultBudget, p.Now)
		r.Prompt, r.Prices, r.Handles = secret.Mask(chat.Typed(p.Text)), s.Prices(), p.Recall
		var parts [][]packer.Line
		parts, now.Told = s.Packer().Remind(now.Told, answeredBefore(s.Graph.Messages, p.CompactedAt), r)

		texts := make([]string, len(parts))
		for i, lines := range parts {
			texts[i] = packer.Print(lines)
		}
		record, err := json.Marshal(now)
		out = Reminder{strings.Join(texts, "\n"), string(record)}
		return err
	})
	return out, err
}

// answered returns the number of messages up to the model's last answer.
func answered(messages []graph.Message) int {
	for i, m := range slices.Backward(messages) {
		if m.Origin == chat.Model {
			return i + 1
		}
	}
	return 0
}

// answeredBefore is like answered, for the messages from before a time. The host
// stamps a turn's messages at its end, so a turn in which the runtime compacted is not among them.
func answeredBefore(messages []graph.Message, unixMilli int64) int {
	end := len(messages)
	for end > 0 && messages[end-1].Time >= unixMilli {
		end--
	}
	return answered(messages[:end])
}
