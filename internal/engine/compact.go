package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// A Compaction is the host's call for a rebuild now. The host then drops what
// comes before the new tail.
type Compaction struct {
	Host
	Feed     *Feed
	Budget   int    // 0 reuses the last
	Focus    string // what to keep in mind, if anything
	Overflow bool   // the provider refused the last request as too long
}

// Compacted is the outcome of a compaction.
type Compacted struct {
	Done       bool   `json:"done"` // false if there was nothing to free
	Checkpoint string `json:"checkpoint"`
	FirstKept  string `json:"-"` // the entry that opens the tail, if any
	Before     int    `json:"tokensBefore"`
	After      int    `json:"tokensAfter"`
	Kept       string `json:"kept"` // one line for the user
	Scope      Scope  `json:"scope"`
}

// A Scope is the stretch of a session that a checkpoint stands for.
type Scope struct {
	Messages int            `json:"messages"` // from the first on
	From     int64          `json:"from"`     // Unix ms
	To       int64          `json:"to"`
	Tools    map[string]int `json:"tools"` // the uses of each
}

// A Depth is the size of a checkpoint and its tail, in percent of the settings'.
type Depth int

// The depths.
const (
	Brief    Depth = 25
	Balanced Depth = 100
	Full     Depth = 200
)

// Compact starts a new epoch for the host. It calls no model.
func (e *Engine) Compact(ctx context.Context, ref store.Ref, c Compaction) (out Compacted, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		if err := cmp.Or(s.ingest(c.Feed), s.setFocus(c.Focus, c.Now)); err != nil {
			return err
		}
		r := s.NextRequest(c.Now)
		r.Budget, r.Handles, r.Force = s.Capped(cmp.Or(c.Budget, r.Budget)), c.Recall, packer.Asked
		turn := turnOf(r)
		if c.Overflow { // whatever we counted, it was too much
			r.Force, r.Budget = packer.OverBudget, min(r.Budget, s.Packer().Size(s.Epoch, r))
		}
		plan := s.Packer().Pack(s.Epoch, r)
		grown := slices.ContainsFunc(s.Graph.Messages[min(s.Epoch.At, r.End):], isReal)
		if out = s.outcome(plan, r, grown || c.Focus != "" || c.Overflow); !out.Done {
			return nil
		}
		return s.adoptUndoably(plan, turn, true)
	})
	return out, err
}

// setFocus pins what a compaction is to keep in mind, in place of any earlier focus.
func (s *Session) setFocus(focus string, now time.Time) error {
	if focus = text.OneLine(secret.Mask(focus)); focus == "" {
		return nil
	}
	pins := slices.DeleteFunc(slices.Clone(s.Pins), func(p graph.Pin) bool { return p.Kind == graph.Focus })
	return s.SetPins(append(pins, graph.Pin{Kind: graph.Focus, Text: focus, Time: now.UnixMilli(), Handle: len(s.Graph.Messages)}))
}

// Checkpoint starts a new epoch without the host, which so keeps all its
// messages. A dry run only returns what it would be.
func (e *Engine) Checkpoint(ctx context.Context, ref store.Ref, depth Depth, dryRun bool, now time.Time) (out Compacted, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		r := s.NextRequest(now)
		r.Force, r.Percent = packer.Asked, int(depth)
		plan := s.Packer().Pack(s.Epoch, r)
		if out = s.outcome(plan, r, dryRun || plan.Checkpoint() != s.Epoch.Checkpoint()); !out.Done || dryRun {
			return nil
		}
		return s.adoptUndoably(plan, turnOf(r), false)
	})
	return out, err
}

func turnOf(r packer.Request) ledger.Turn {
	return ledger.Turn{At: r.End, Time: r.Now.UnixMilli(), Budget: r.Budget}
}

// outcome says what adopting a plan would do. It is not done unless it is wanted and replaces something.
func (s *Session) outcome(plan packer.Plan, r packer.Request, wanted bool) Compacted {
	before := s.Packer().Size(s.Epoch, r)
	if len(plan.Lines) == 0 || plan.Tail == 0 || !wanted {
		return Compacted{Before: before, After: before}
	}
	messages := s.Graph.Messages
	out := Compacted{
		Done: true, Checkpoint: plan.Checkpoint(), Before: before, After: plan.Size,
		Scope: Scope{plan.Tail, messages[0].Time, messages[plan.Tail-1].Time, map[string]int{}},
		Kept:  plan.Kept.Sentence(len(messages) - plan.Tail),
	}
	for _, step := range s.Graph.Steps(0, plan.Tail) {
		out.Scope.Tools[step.Tool]++
	}
	if plan.Tail < len(messages) {
		out.FirstKept = s.Graph.Record(plan.Tail).ID
	}
	return out
}

// An undoRecord is what the last compaction replaced.
type undoRecord struct {
	Epoch   packer.Epoch   `json:"epoch"`
	Blocks  []packer.Block `json:"blocks"`
	At      int            `json:"at"`      // the number of messages at the compaction
	HostCut bool           `json:"hostCut"` // the host dropped the messages before the new tail
}

func (s *Session) adoptUndoably(plan packer.Plan, turn ledger.Turn, hostCut bool) error {
	turn.Tokens = plan.Size
	return cmp.Or(s.PutDocument(store.Undo, 0, undoRecord{s.Epoch, s.Epoch.Blocks, turn.At, hostCut}), s.Adopt(plan, turn))
}

// Undone is the outcome of undoing a compaction.
type Undone struct {
	Before int `json:"tokensBefore"`
	After  int `json:"tokensAfter"`

	// Exact is false if the host has dropped messages. As many of them as fit
	// are then Quoted in the checkpoint, and the rest are Left to recall.
	Exact  bool `json:"exact"`
	Quoted int  `json:"quoted"`
	Left   int  `json:"left"`
}

// Undo brings back the view from before the last compaction, until the next rebuild.
func (e *Engine) Undo(ctx context.Context, ref store.Ref, now time.Time) (out Undone, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		var saved undoRecord
		if found, err := s.Document(store.Undo, &saved); !found {
			return cmp.Or(err, errors.New("there is no compaction to undo"))
		}
		p, r := s.Packer(), s.NextRequest(now)
		if s.Epoch.At != saved.At || saved.At > r.End || !p.IsCurrent(s.Epoch) {
			return errors.New(`a later rebuild or change has replaced that compaction; "openclaw compressor search" still finds all that it dropped`)
		}
		out = Undone{Before: p.Size(s.Epoch, r), Exact: !saved.HostCut}
		epoch := saved.Epoch
		if epoch.Blocks = saved.Blocks; saved.HostCut {
			epoch, out.Quoted, out.Left = p.Restore(s.Epoch, r, saved.Epoch.Tail)
		}
		err := cmp.Or(s.RemoveDocuments(store.Undo, 0), s.Adopt(packer.Plan{Epoch: epoch, Rebuild: packer.Changed}, turnOf(r)))
		turn := s.LastTurn()
		turn.Tokens = p.Size(epoch, s.NextRequest(now))
		out.After = turn.Tokens
		return cmp.Or(err, s.AddTurn(turn))
	})
	return out, err
}
