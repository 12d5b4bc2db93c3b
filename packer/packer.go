// Package packer is P_t: from a session's state, a prompt and a budget to what
// the model sees.
//
//	checkpoint   one message, frozen until the next rebuild
//	tail         whole recent messages, with earlier blocks where they were
//	block        spans for this prompt, if older history has something to add
//
// Start with [Session.Pack]. It does no I/O, the same input gives the same
// bytes, and its result never exceeds the budget. Between rebuilds each result
// begins with the one before, so the provider's cache holds.
//
// The pack only quotes. Its own lines start in the first column, and quoted
// text never does, so no message can pass for a heading or for another speaker.
package packer

import (
	"hash/crc32"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/internal/rank"
	"compressor/internal/settings"
)

// A Session is the state that a pack is made from. It is not safe for concurrent use.
type Session struct {
	Agent    string
	Graph    *graph.Graph
	Index    *rank.Index
	Pins     []Pin
	Notes    notes.Book // model-written
	Settings settings.Settings

	lexicon lexicon
}

// A Pin is a text that the owner wants in every request.
type Pin struct {
	Text    string
	Time    int64 // Unix ms
	Message int   // the handle of the pinned message, or 0 for a rule that was typed
}

// An Epoch is the stretch from one rebuild to the next. The zero Epoch passes
// the whole history through.
type Epoch struct {
	Rebuilt    bool
	Checkpoint string
	Tokens     int     // of the checkpoint, as a message
	At         int     // the number of messages at the rebuild; they lose their thinking
	Tail       int     // the first message that is sent whole
	Quoted     []int   // spans that the checkpoint holds
	Allowance  int     // tokens that the budget left for it and its tail
	Opening    int     // tokens that they took
	Mark       uint32  // of message At-1, by which a rewritten history is noticed
	Pins       uint32  // the caller's mark of the pins that it was built with
	Handles    bool    // it offers handles
	Kept       Kept    // what it holds
	Blocks     []Block `json:"-"`
}

// Kept counts what a checkpoint holds.
type Kept struct {
	Rules, RulesLeftOut, Notes, Files, Requests int
}

// A Block is the [RANKED] message of one turn.
type Block struct {
	At     int // the message that it goes before
	Text   string
	Tokens int    // as a message
	Quoted []int  // spans
	Prompt uint32 // a checksum of the prompt that it answers
}

// A Request is the host's side of one call.
type Request struct {
	// The history is messages [0, End). The host can still send those from
	// First on, and Sizes has their tokens as it would send them.
	First, End int
	Sizes      []int
	Lead       int // tokens of the host's own messages before First, which a checkpoint replaces

	Prompt  string
	Budget  int
	Now     time.Time // in the user's zone
	Prices  ledger.Prices
	Handles bool // the model can open handles
	Further bool // the turn is under way, so only the budget can cause a rebuild

	// Force, if set, is the reason to rebuild whatever the price. Focus then
	// names what the checkpoint should be sure to hold.
	Force Reason
	Focus string
}

// A Plan is what the model sees: the epoch's checkpoint, tail and blocks.
type Plan struct {
	Epoch
	Size    int    // tokens in all
	Rebuild Reason // empty if the epoch goes on
}

// pack is one call of Pack.
type pack struct {
	*Session
	Request
	g *graph.Graph
}

// Pack continues an epoch, or starts the next.
func (s *Session) Pack(e Epoch, r Request) Plan {
	p := &pack{s, r, s.Graph}
	if limit := s.Settings.MaxContextTokens; limit > 0 {
		p.Budget = min(p.Budget, limit)
	}
	e, answered := p.resume(e)
	p.Further = answered // a turn that has its plan keeps it
	reason := p.plan(e)
	if reason == "" && (answered || !e.Rebuilt) {
		return Plan{e, p.size(e), ""}
	}

	hits := p.search(p.Prompt)
	reserve := 0
	if len(hits) > 0 {
		reserve = p.rankedShare()
	}
	var block Block
	if reason == "" && (e.At < p.End || e.Allowance > p.allowance(reserve)) { // a rebuild could make room
		if block = p.ranked(e, hits, reserve); p.size(e)+block.Tokens > p.Budget {
			reason = OverBudget
		}
	}
	if reason != "" {
		e = p.rebuild(p.allowance(reserve))
	}
	if e.At == p.End && e.Allowance <= p.allowance(reserve) {
		block = p.ranked(e, hits, min(reserve, p.Budget-p.size(e)))
	}
	if block.Text != "" {
		e.Blocks = append(slices.Clip(e.Blocks), block)
	}
	return Plan{e, p.size(e), reason}
}

// resume returns what still holds of an epoch, and whether it has this
// prompt's block already. The block of an abandoned turn goes.
func (p *pack) resume(e Epoch) (_ Epoch, answered bool) {
	if e.At > p.End || e.Mark != p.mark(e.At) {
		return Epoch{}, false
	}
	for n := len(e.Blocks); n > 0 && e.Blocks[n-1].At >= p.End; n-- {
		if last := e.Blocks[n-1]; last.At == p.End && (p.Prompt == "" || last.Prompt == checksum(p.Prompt)) {
			return e, true
		}
		e.Blocks = e.Blocks[:n-1]
	}
	return e, p.Further
}

// mark identifies the history of n messages by its last.
func (p *pack) mark(n int) uint32 {
	if n == 0 {
		return 0
	}
	m := p.g.Messages[n-1]
	return checksum(m.CallID) ^ uint32(m.Time) ^ uint32(m.Role)
}

func checksum(s string) uint32 { return crc32.ChecksumIEEE([]byte(s)) }

// size returns the tokens of all that an epoch sends.
func (p *pack) size(e Epoch) int {
	n := e.Tokens
	if !e.Rebuilt {
		n = p.Lead
	}
	for i := max(e.Tail, p.First); i < p.End; i++ {
		n += p.sizeOf(i, e.At)
	}
	for _, b := range e.Blocks {
		n += b.Tokens
	}
	return n
}

// sizeOf returns the tokens of message i in an epoch that began at message at.
func (p *pack) sizeOf(i, at int) int {
	size := p.Sizes[i-p.First]
	if i < at && size > 0 {
		size = max(size-p.g.Messages[i].Thinking, chat.Framing)
	}
	return size
}

// Size returns the tokens that an epoch sends if it goes on unchanged.
func (s *Session) Size(e Epoch, r Request) int {
	p := &pack{s, r, s.Graph}
	e, _ = p.resume(e)
	return p.size(e)
}
