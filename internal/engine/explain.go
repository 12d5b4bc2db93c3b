package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/secret"
	"compressor/packer"
)

// An Explanation is the history as the model saw it, or would see it.
type Explanation struct {
	Ask     string        `json:"ask,omitempty"`
	Tokens  int           `json:"tokens"`
	Budget  int           `json:"budget"`
	Rebuild packer.Reason `json:"rebuild,omitempty"` // set if this is what the next request would be rebuilt to
	packer.Explanation
}

// Explain returns what the epoch sends, or with a question what the next
// request would. It changes nothing.
func (e *Engine) Explain(ctx context.Context, ref Ref, ask string, now time.Time) (out Explanation, err error) {
	if len(ask) > maxEntryBytes {
		return out, errors.New("the question is longer than 16 MiB")
	}
	err = e.with(ctx, ref, func(s *session) error {
		plan, r := s.preview(secret.Mask(chat.Typed(ask)), now)
		out = Explanation{Ask: r.Prompt, Tokens: plan.Size, Budget: r.Budget, Rebuild: plan.Rebuild}
		s.steered(func() { out.Explanation = s.Explain(plan.Epoch, r) })
		return nil
	})
	return out, err
}

// preview returns the plan for a prompt. Without one it is the epoch as it
// stands, unless that cannot be sent.
func (s *session) preview(prompt string, now time.Time) (packer.Plan, packer.Request) {
	r := s.next(now)
	r.Prompt, r.Further = prompt, prompt == ""
	if r.End == 0 && len(s.Pins) == 0 {
		return packer.Plan{}, r
	}
	if prompt == "" && r.Force == "" && len(s.turns) > 0 && s.epoch.At <= r.End && !s.repinned(s.epoch) {
		return packer.Plan{Epoch: s.epoch, Size: s.Size(s.epoch, r)}, r
	}
	return s.Pack(s.epoch, r), r
}

// ErrLookup reports a search that makes no sense.
var ErrLookup = errors.New("cannot search")

// Found is the recall tool's answer.
type Found struct {
	Found bool          `json:"found"`
	Text  string        `json:"text"`
	Lines []packer.Line `json:"lines"` // of a search, each with its source
}

// Search is [Engine.Recall] for people and scripts: a lookup that makes no
// sense is an error, and the answer says whether anything was found.
func (e *Engine) Search(ctx context.Context, ref Ref, l Lookup) (Found, error) {
	if _, fault := l.search(); fault != "" && l.Handle == "" {
		return Found{}, fmt.Errorf("%w: %s", ErrLookup, fault)
	}
	text, err := e.Recall(ctx, ref, l)
	out := Found{Found: strings.HasPrefix(text, "#"), Text: text, Lines: []packer.Line{}}
	if l.Handle == "" {
		out.Lines = append(out.Lines, packer.Lines(text)...)
		out.Lines = slices.DeleteFunc(out.Lines, func(l packer.Line) bool { return strings.IndexAny(l.Text, ">*") != 0 })
		out.Found = len(out.Lines) > 0
	}
	return out, err
}
