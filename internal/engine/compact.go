package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/packer"
)

// DefaultBudget stands in where no host has named one. It is about what a
// window of 200,000 tokens leaves for history.
const DefaultBudget = 170_000

// A Compaction asks for a rebuild now.
type Compaction struct {
	Host
	Feed     *Feed
	Budget   int    // 0 reuses the last
	Focus    string // what to keep in mind, if anything
	Overflow bool   // the provider refused the last request as too long
}

// Compacted is the outcome of a compaction.
type Compacted struct {
	Done          bool // false if there was nothing to free
	Checkpoint    string
	FirstKept     string // the entry that opens the tail, if any
	Before, After int    // tokens
	Kept          string // one line for the user
}

// Compact starts a new epoch. It calls no model.
func (e *Engine) Compact(ctx context.Context, ref Ref, c Compaction) (out Compacted, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		if _, err := s.ingest(ctx, c.Feed, ""); err != nil {
			return err
		}
		out, err = s.compact(ctx, c)
		return err
	})
	return out, err
}

func (s *session) compact(ctx context.Context, c Compaction) (Compacted, error) {
	r := s.unseen()
	r.Budget = cmp.Or(c.Budget, s.lastTurn().Budget, DefaultBudget)
	r.Now, r.Handles, r.Force, r.Focus = c.Now, c.Recall, packer.Asked, secret.Mask(c.Focus)
	before := s.Size(s.epoch, r)
	turn := ledger.Turn{At: r.End, Time: c.Now.UnixMilli(), Budget: r.Budget}
	if c.Overflow { // whatever we counted, it was too much
		r.Force, r.Budget = packer.OverBudget, min(r.Budget, before)
	}
	plan := s.Pack(s.epoch, r)

	news := slices.ContainsFunc(s.Graph.Messages[min(s.epoch.At, r.End):], func(m *graph.Message) bool { return m.Origin != chat.Noise })
	if plan.Checkpoint == "" || plan.Tail == 0 || !news && c.Focus == "" && !c.Overflow {
		return Compacted{Before: before, After: before}, nil
	}
	out := Compacted{Done: true, Checkpoint: plan.Checkpoint, Before: before, After: plan.Size, Kept: describe(plan.Kept, r.End-plan.Tail)}
	if plan.Tail < r.End {
		out.FirstKept = s.Graph.Messages[plan.Tail].ID
	}
	turn.Tokens = plan.Size
	return out, s.adopt(ctx, plan, turn)
}

func describe(k packer.Kept, tail int) string {
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d %s", n, noun)
	}
	return fmt.Sprintf("Kept %s, %s, %s, %s and the last %s. The rest stays searchable.",
		count(k.Rules, "rule"), count(k.Notes, "note"), count(k.Files, "file"), count(k.Requests, "earlier request"), count(tail, "message"))
}
