package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/vault"
	"compressor/packer"
)

// DefaultBudget stands in where no host has named one. It is about what a
// window of 200,000 tokens leaves for history.
const DefaultBudget = 170_000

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
	before, turn := s.Size(s.epoch, r), turnOf(r)
	if c.Overflow { // whatever we counted, it was too much
		r.Force, r.Budget = packer.OverBudget, min(r.Budget, before)
	}
	plan := s.Pack(s.epoch, r)
	news := slices.ContainsFunc(s.Graph.Messages[min(s.epoch.At, r.End):], isReal)
	out := s.outcome(plan, before, news || c.Focus != "" || c.Overflow)
	if !out.Done {
		return out, nil
	}
	return out, s.adoptUndoably(ctx, plan, turn, packer.HostCut)
}

// Checkpoint starts a new epoch behind the host's back, which so keeps all its
// messages. A dry run only returns what it would be.
func (e *Engine) Checkpoint(ctx context.Context, ref Ref, depth Depth, dryRun bool, now time.Time) (out Compacted, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		r := s.next(now)
		r.Force = packer.Asked
		plan := s.packAt(depth, r)
		out = s.outcome(plan, s.Size(s.epoch, r), dryRun || plan.Checkpoint != s.epoch.Checkpoint)
		if !out.Done || dryRun {
			return nil
		}
		return s.adoptUndoably(ctx, plan, turnOf(r), packer.Asked)
	})
	return out, err
}

func (s *session) packAt(depth Depth, r packer.Request) packer.Plan {
	usual, cfg := s.Pack(s.epoch, r), s.Settings
	if depth == Balanced {
		return usual
	}
	defer func() { s.Settings = cfg }()
	s.Settings.WorkingSetTokens = cfg.WorkingSetTokens * int(depth) / 100
	s.Settings.KeepRecentTokens = cfg.KeepRecentTokens * int(depth) / 100
	plan := s.Pack(s.epoch, r)
	plan.Allowance = usual.Allowance // or the planner would grow a brief checkpoint back at once
	return plan
}

func turnOf(r packer.Request) ledger.Turn {
	return ledger.Turn{At: r.End, Time: r.Now.UnixMilli(), Budget: r.Budget}
}

func (s *session) outcome(plan packer.Plan, before int, wanted bool) Compacted {
	if plan.Checkpoint == "" || plan.Tail == 0 || !wanted {
		return Compacted{Before: before, After: before}
	}
	messages, k := s.Graph.Messages, plan.Kept
	out := Compacted{
		Done: true, Checkpoint: plan.Checkpoint, Before: before, After: plan.Size,
		Scope: Scope{plan.Tail, messages[0].Time, messages[plan.Tail-1].Time, map[string]int{}},
		Kept: fmt.Sprintf("Kept %s, %s, %s, %s and the last %s. The rest stays searchable.", counted(k.Rules, "rule"),
			counted(k.Notes, "note"), counted(k.Files, "file"), counted(k.Requests, "earlier request"), counted(len(messages)-plan.Tail, "message")),
	}
	for _, step := range s.Graph.Steps(0, plan.Tail) {
		out.Scope.Tools[step.Tool]++
	}
	if plan.Tail < len(messages) {
		out.FirstKept = messages[plan.Tail].ID
	}
	return out
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// undoScope holds the epoch that the last compaction replaced, and one turn:
// the compaction's, with HostCut for its reason if the host dropped messages.
// As a conversation of its own it is reset, deleted and forgotten with the rest.
func (s *session) undoScope() vault.Scope {
	return vault.Scope{Session: s.head.ID, Conversation: s.head.Conversation + " before compaction"}
}

func (s *session) adoptUndoably(ctx context.Context, plan packer.Plan, turn ledger.Turn, how packer.Reason) error {
	turn.Tokens = plan.Size
	record := turn
	record.Rebuild = string(how)
	if err := s.vault.Replace(ctx, s.undoScope(), vault.State{Epoch: s.epoch, Turns: []ledger.Turn{record}}); err != nil {
		return err
	}
	return s.adopt(ctx, plan, turn)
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
func (e *Engine) Undo(ctx context.Context, ref Ref, now time.Time) (out Undone, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		saved, err := s.vault.Load(ctx, s.undoScope())
		if err != nil {
			return err
		}
		if len(saved.Turns) == 0 {
			return errors.New("there is no compaction to undo")
		}
		r := s.next(now)
		if at := saved.Turns[0].At; s.epoch.At != at || at > r.End || s.repinned(s.epoch) {
			return errors.New(`a later rebuild or change has replaced that compaction; "compressor search" still finds all that it dropped`)
		}
		out = Undone{Before: s.Size(s.epoch, r), Exact: saved.Turns[0].Rebuild != string(packer.HostCut)}
		if out.Exact {
			s.epoch = saved.Epoch
			r = s.next(now)
		} else {
			s.epoch, out.Quoted, out.Left = s.Restore(s.epoch, r, saved.Epoch.Tail)
		}
		out.After = s.Size(s.epoch, r)
		turn := turnOf(r)
		turn.Tokens = out.After
		if err := s.adopt(ctx, packer.Plan{Epoch: s.epoch, Rebuild: packer.Changed}, turn); err != nil {
			return err
		}
		return s.vault.Replace(ctx, s.undoScope(), vault.State{})
	})
	return out, err
}
