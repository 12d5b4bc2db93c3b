package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/packer"
)

// errNoTurn reports a turn that the session does not hold, or that a compaction has cut into.
// The caller goes on with the stubs that it has.
var errNoTurn = errors.New("the turn's start is not in the present epoch")

// A Round is a request that a turn is about to make.
type Round struct {
	Host
	Feed   *Feed // to take in first, if any
	Prompt string
	Start  int // the [Plan.End] of the turn's plan
	Budget int // in the provider's tokens, for the history and the turn together
	// OnlyWhenNeeded says that an edit costs more than the provider's cache.
	OnlyWhenNeeded bool
	Bare           bool // as in [packer.Turn]
}

// Cleared says what a turn's next request leaves out. Sizes are in the provider's tokens.
type Cleared struct {
	Stubs     []Stub // all those of the turn's own results
	Tokens    int    // of the turn so far, less its prompt and without stubs
	Clearable int    // as in [packer.Clearing]
	Replan    bool   // the history has changed too
}

// A Stub is sent in the place of a tool result's text.
type Stub struct {
	Position int    // in the view, for a result of the history
	Entry    string // the host's id, for one of the turn
	Text     string
	Saved    int
}

// Clear decides which tool results a turn's next request does without.
func (e *Engine) Clear(ctx context.Context, ref store.Ref, round Round) (out Cleared, err error) {
	var refusal error // the feed is kept all the same
	err = e.With(ctx, ref, func(s *Session) error {
		if err := s.ingest(round.Feed); err != nil {
			return err
		}
		if refusal = errNoTurn; s.Epoch.At <= round.Start && round.Start < len(s.Graph.Messages) {
			refusal = nil
			out, err = s.clear(round)
		}
		return err
	})
	return out, cmp.Or(err, refusal)
}

func (s *Session) clear(round Round) (out Cleared, err error) {
	messages, start := s.Graph.Messages, round.Start
	provider := ledger.Learn(round.Model, messages, s.Turns)
	scaled := func(tokens int) int { return int(float64(tokens) * provider.Scale) }
	r := s.NextRequest(round.Now)
	for ; r.First > start; r.First-- { // the host sends all of the turn, whatever is forgotten in it
		r.Sent = slices.Insert(r.Sent, 0, messages[r.First-1].Tokens)
	}
	r.Budget = s.Capped(int(float64(round.Budget)/provider.Scale)) + messages[start].Tokens // the host has deducted the prompt
	r.Prompt, r.Prices, r.Handles = secret.Mask(chat.Typed(round.Prompt)), provider.Prices, round.Recall
	r.OnlyWhenNeeded = r.OnlyWhenNeeded || round.OnlyWhenNeeded
	c := s.Packer().Clear(s.Epoch, r, packer.Turn{Start: start, Scale: provider.Scale, Bare: round.Bare, Shortened: s.shortened})
	clear(s.shortened)

	out = Cleared{
		Tokens: scaled(s.tokensFrom(start + 1)), Clearable: scaled(c.Clearable),
		Replan: c.Saved(0, start) != s.Epoch.Saved(0, start) || len(c.Blocks) != len(s.Epoch.Blocks),
	}
	for _, stub := range c.Stubs {
		if stub.At >= start {
			out.Stubs = append(out.Stubs, Stub{Entry: s.Graph.Record(stub.At).ID, Text: stub.Text, Saved: scaled(stub.Saved)})
		}
	}
	plan, edited := packer.Plan{Epoch: c.Epoch}, c.Reason != "" || out.Replan
	// Forgetting drops the epoch, but the caller still holds a plan that may quote what was forgotten.
	out.Replan = out.Replan || s.needsCheckpoint(start)
	if edited {
		plan.Rebuild = packer.Cleared
	} else if len(c.Stubs) == len(s.Epoch.Stubs) {
		return out, nil
	}
	turn := s.LastTurn()
	turn.At, turn.Time, turn.Tokens = r.End, r.Now.UnixMilli(), c.Size
	return out, s.Adopt(plan, turn)
}

// tokensFrom returns the size of the messages from one on, as the host has them.
func (s *Session) tokensFrom(at int) (tokens int) {
	for _, m := range s.Graph.Messages[at:] {
		tokens += m.Tokens
	}
	return tokens
}
