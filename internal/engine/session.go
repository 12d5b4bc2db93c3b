package engine

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/rank"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/packer"
)

// DefaultBudget stands in where no host has named one. It is about what a
// window of 200,000 tokens leaves for history.
const DefaultBudget = 170_000

// A Session is a stored session with what the engine derives from it. It may be used only inside [Engine.With].
type Session struct {
	*store.Session
	Settings settings.Settings
	Epoch    packer.Epoch
	Vectors  *gist.Vectors

	index      *rank.Index
	generation int // of the stored session, when the three above were derived
	model      *gist.Model
	shortened  map[string]string // the shorter texts that wait to become stubs, by call id
}

func (s *Session) transact(key string, fn func(*Session) error) error {
	return s.Transact(key, func() error {
		if err := s.refresh(); err != nil {
			return err
		}
		return fn(s)
	})
}

// refresh renews the index and the epoch if the stored session was loaded or rewritten since they were derived.
func (s *Session) refresh() error {
	if s.generation == s.Generation {
		return nil
	}
	var epoch packer.Epoch
	sound, err := s.Document(store.Checkpoint, &epoch)
	blocks, blocksErr := s.Documents(store.Block)
	if err := cmp.Or(err, blocksErr); err != nil {
		return err
	}
	epoch.Blocks = make([]packer.Block, len(blocks))
	for i, block := range blocks {
		sound = sound && json.Unmarshal(block, &epoch.Blocks[i]) == nil
	}
	if !sound || !epoch.IsSound() { // that costs one rebuild
		epoch = packer.Epoch{}
	}
	s.Vectors, s.shortened = s.model.Vectors(s.Graph, s.Session), map[string]string{}
	s.Epoch, s.index, s.generation = epoch, rank.New(s.Graph, s.Vectors), s.Generation
	if s.Ephemeral() && s.Generation == 1 {
		return s.BorrowPins()
	}
	return nil
}

// Packer returns the session as the packer reads it.
func (s *Session) Packer() *packer.Session {
	p := &packer.Session{Agent: s.Agent, Graph: s.Graph, Index: s.index, Pins: s.Pins}
	if s.Settings.Notes {
		// Notes that cannot be read leave a checkpoint without them, which is no reason to fail the turn.
		book, _ := s.Notes()
		p.Notes = book.Of(s.Graph.Messages).Notes
	}
	return p
}

// request returns a request for messages [first, first+len(sent)), narrowed to those that may be sent.
func (s *Session) request(first int, sent []int, budget int, now time.Time) packer.Request {
	cfg, messages := s.Settings, s.Graph.Messages
	r := packer.Request{
		Sizes: packer.Sizes{
			WorkingSetTokens: cfg.WorkingSetTokens, KeepRecentTokens: cfg.KeepRecentTokens,
			ForwardBudget: cfg.ForwardBudget, HotSetMaxChars: cfg.HotSetMaxChars,
		},
		End: first + len(sent), Budget: s.Capped(budget), Now: now, OnlyWhenNeeded: !cfg.AutoCompact,
	}
	// The host's copy of a forgotten message still has what ours lacks, so only those after it may be sent.
	r.First = r.End
	for r.First > first && !messages[r.First-1].Forgotten {
		r.First--
	}
	// The host merges a user's messages, also across its own replies to commands,
	// which it never sends. So the next may carry the forgotten one.
	merges := func(m graph.Message) bool { return m.Role == chat.User || strings.HasPrefix(m.Model, "openclaw/") }
	for r.First > first && r.First < r.End && merges(messages[r.First-1]) && merges(messages[r.First]) {
		r.First++
	}
	r.Sent = sent[r.First-first:]
	if r.First > max(first, s.Epoch.Tail) || s.needsCheckpoint(r.End) {
		r.Force = packer.Changed
	}
	return r
}

// needsCheckpoint reports whether the epoch has no checkpoint although a message before end is forgotten.
// Without one the host's own summary is sent too, and that may quote the message.
func (s *Session) needsCheckpoint(end int) bool {
	return !s.Epoch.Rebuilt && slices.ContainsFunc(s.Graph.Messages[:end], func(m graph.Message) bool { return m.Forgotten })
}

// Capped returns a budget, lowered to the user's own limit if there is one.
func (s *Session) Capped(budget int) int {
	return min(budget, cmp.Or(s.Settings.MaxContextTokens, budget))
}

// NextRequest returns the request that the host is likely to make next, without
// its prompt. The host is taken to have what the epoch sends, and no more.
func (s *Session) NextRequest(now time.Time) packer.Request {
	first := min(s.Epoch.Tail, len(s.Graph.Messages))
	var sent []int
	for _, m := range s.Graph.Messages[first:] {
		sent = append(sent, m.Tokens)
	}
	r := s.request(first, sent, cmp.Or(s.LastTurn().Budget, DefaultBudget), now)
	r.Prices, r.Handles = s.Prices(), s.Epoch.Handles || !s.Epoch.Rebuilt
	return r
}

// Prices returns those of the model that answered last.
func (s *Session) Prices() ledger.Prices { return ledger.Learn("", s.Graph.Messages, s.Turns).Prices }

// Adopt makes a plan the session's own, and records its turn in the ledger.
func (s *Session) Adopt(plan packer.Plan, turn ledger.Turn) error {
	turn.Rebuild = string(plan.Rebuild)
	err, from := s.AddTurn(turn), turn.At
	if plan.Rebuild != "" || plan.Rebuilt != s.Epoch.Rebuilt || len(plan.Stubs) != len(s.Epoch.Stubs) {
		err, from = cmp.Or(err, s.PutDocument(store.Checkpoint, 0, plan.Epoch)), 0
	}
	err = cmp.Or(err, s.RemoveDocuments(store.Block, from))
	for _, b := range plan.Blocks {
		if b.At >= from {
			err = cmp.Or(err, s.PutDocument(store.Block, b.At, b))
		}
	}
	s.Epoch = plan.Epoch
	return err
}
