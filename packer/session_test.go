package packer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"compressor/graph/graphtest"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/rank"
	"compressor/internal/settings"
	"compressor/internal/text"
)

// A script plays a made-up session, a minute to a message.
type script struct {
	Session
	Sizes
	epoch  Epoch
	now    time.Time
	prices ledger.Prices
	budget int
}

func newScript() *script {
	cfg, g := settings.Default(), graphtest.New()
	return &script{
		Session: Session{Agent: "main", Graph: g, Index: rank.New(g, nil)},
		Sizes:   Sizes{cfg.WorkingSetTokens, cfg.KeepRecentTokens, cfg.ForwardBudget, cfg.HotSetMaxChars},
		now:     time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC),
		prices:  ledger.UsualPrices(),
		budget:  170_000,
	}
}

func (s *script) add(m chat.Message) {
	s.now = s.now.Add(time.Minute)
	m.Time, m.Tokens = s.now.UnixMilli(), m.Tokens+text.Tokens(m.Text)+chat.Framing
	graphtest.Append(s.Graph, m)
}

func (s *script) user(text string) {
	s.add(chat.Message{Role: chat.User, Origin: chat.Owner, Text: text})
}

func (s *script) answer(text string) {
	s.add(chat.Message{Role: chat.Assistant, Origin: chat.Model, Text: text})
}

func (s *script) exchange(prompt, answer string) {
	s.user(prompt)
	s.answer(answer)
}

type args map[string]any

// call plays a tool call and its result, which failed if it starts with "Error".
func (s *script) call(tool string, a args, result string) {
	id := fmt.Sprint("call", len(s.Graph.Messages))
	data, _ := json.Marshal(a)
	s.add(chat.Message{Role: chat.Assistant, Origin: chat.Model, Calls: []chat.Call{{ID: id, Name: tool, Args: string(data)}}})
	s.add(chat.Message{Role: chat.ToolResult, Origin: chat.Tool, CallID: id, Tool: tool, Text: result, Failed: strings.HasPrefix(result, "Error")})
}

// chatter plays exchanges of about 500 tokens each on nothing in particular.
func (s *script) chatter(exchanges int) {
	for range exchanges {
		n := len(s.Graph.Messages)
		s.exchange(fmt.Sprintf("Describe garden plot %d.", n), strings.Repeat(fmt.Sprintf("Plot %d grows beans beside a low wall. ", n), 50))
	}
}

func (s *script) request(prompt string) Request {
	r := Request{Sizes: s.Sizes, End: len(s.Graph.Messages), Prompt: prompt, Budget: s.budget, Now: s.now, Prices: s.prices, Handles: true}
	for _, m := range s.Graph.Messages {
		r.Sent = append(r.Sent, m.Tokens)
	}
	return r
}

func (s *script) pack(r Request) Plan {
	plan := s.Pack(s.epoch, r)
	s.epoch = plan.Epoch
	return plan
}

// compact returns the checkpoint of a forced rebuild.
func (s *script) compact() string {
	r := s.request("")
	r.Force = Asked
	return s.pack(r).Checkpoint()
}

// block returns the block for a prompt, or "".
func (s *script) block(prompt string) string {
	plan := s.pack(s.request(prompt))
	if n := len(plan.Blocks); n > 0 && plan.Blocks[n-1].At == len(s.Graph.Messages) {
		return plan.Blocks[n-1].Text()
	}
	return ""
}

// wantInOrder fails unless text holds the parts, one after another.
func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, ok := strings.Cut(rest, part)
		if !ok {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
		rest = after
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}
