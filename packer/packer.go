// Package packer is P_t: it decides what the model sees of a session, given a prompt and a budget.
//
//	checkpoint   one message that stands for the older history, frozen until the next rebuild
//	tail         whole recent messages, with earlier blocks where they were
//	block        older passages that bear on this prompt, if there are any
//
// Start with [Session.Pack]. It gives typed [Line]s, which [Print] turns into
// text. It writes nothing, the same input gives the same bytes, and its result
// never exceeds the budget. Between rebuilds each result begins with the one
// before, so the provider's cache holds.
//
// The pack selects and quotes. It labels a line only with what is certain, or
// nearly so. Its own lines start in the first column and quoted text never does,
// so no message can pass for a heading or for another speaker.
package packer

import (
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// A Session is what a pack is made from. It is not safe for concurrent use.
type Session struct {
	Agent string
	Graph *graph.Graph
	Index *rank.Index
	Pins  []graph.Pin
	Notes []notes.Note // written by a model; empty unless they are to be shown
}

// Sizes say how much a pack may hold. The settings of the same names describe them.
type Sizes struct {
	WorkingSetTokens, KeepRecentTokens, ForwardBudget, HotSetMaxChars int
}

// A Request is one call for a pack.
type Request struct {
	Sizes

	// The history is messages [0, End). The host can still send those from
	// First on, and Sent has their tokens as it would send them.
	First, End int
	Sent       []int
	// HostPreamble is the tokens of the host's own messages before First, such as
	// its summary. A checkpoint replaces them.
	HostPreamble int

	Prompt  string
	Budget  int
	Now     time.Time // in the user's zone
	Prices  ledger.Prices
	Handles bool // the model can open handles
	MidTurn bool // the turn is under way, so only the budget can cause a rebuild
	// OnlyWhenNeeded says not to rebuild merely because that is cheaper.
	OnlyWhenNeeded bool

	// Force, if set, is the reason to rebuild whatever the price.
	Force Reason
	// Percent, unless it is 0, scales the working set and the tail of this one rebuild.
	Percent int
	// Handover, if set, is a model's text that this rebuild has in place of the working set.
	Handover []string
}

// A Plan is what the model sees: the epoch's checkpoint, tail and blocks.
type Plan struct {
	Epoch
	Size    int    // tokens in all
	Rebuild Reason // empty if the epoch goes on
}

// pack is one call of the packer.
type pack struct {
	*Session
	Request
	Quoter
	g      *graph.Graph
	writes map[[2]int]chat.Writes // what the commands that were parsed may have changed
	stated map[text.Term][]int32  // see statedWith
}

func (s *Session) newPack(r Request) *pack {
	return &pack{s, r, NewQuoter(s.Graph, r.Now.Location(), r.Handles), s.Graph, map[[2]int]chat.Writes{}, map[text.Term][]int32{}}
}

// Pack continues an epoch, or starts the next.
func (s *Session) Pack(e Epoch, r Request) Plan {
	p := s.newPack(r)
	e, answered := p.resume(e)
	p.MidTurn = answered // a turn that has its plan keeps it
	reason := p.reasonToRebuild(e)
	if reason == "" && (answered || !e.Rebuilt) {
		return Plan{e, p.size(e), ""}
	}

	hits := p.search(p.Prompt)
	reserve := 0
	if len(hits) > 0 {
		reserve = p.blockShare()
	}
	var block Block
	if reason == "" && (e.At < p.End || e.Allowance > p.allowance(reserve)) { // a rebuild could make room
		if block = p.block(e, hits, reserve); p.size(e)+block.Tokens > p.Budget {
			reason = OverBudget
		}
	}
	if reason != "" {
		ofTurn := slices.DeleteFunc(e.Stubs, func(s Stub) bool { return s.At < p.End })
		e = p.rebuild(p.allowance(reserve))
		e.Stubs = ofTurn
	}
	if e.At == p.End && e.Allowance <= p.allowance(reserve) {
		block = p.block(e, hits, min(reserve, p.Budget-p.size(e)))
	}
	if len(block.Lines) > 0 {
		e.Blocks = append(slices.Clip(e.Blocks), block)
	}
	return Plan{e, p.size(e), reason}
}

// resume returns what still holds of an epoch, and whether it has this
// prompt's block already. The block of an abandoned turn goes.
func (p *pack) resume(e Epoch) (_ Epoch, answered bool) {
	if e.At > p.End || e.History != p.historyMark(e.At) {
		return Epoch{}, false
	}
	e.Stubs = p.validStubs(e)
	for n := len(e.Blocks); n > 0 && e.Blocks[n-1].At >= p.End; n-- {
		if last := e.Blocks[n-1]; last.At == p.End && (p.Prompt == "" || last.Prompt == checksum(p.Prompt)) {
			return e, true
		}
		e.Blocks = e.Blocks[:n-1]
	}
	return e, p.MidTurn
}

// historyMark identifies the history of n messages by its last.
func (p *pack) historyMark(n int) uint32 {
	if n == 0 {
		return 0
	}
	m := p.g.Messages[n-1]
	return m.CallID ^ uint32(m.Time) ^ uint32(m.Role)
}

// inputsMark identifies all that a checkpoint depends on besides the messages.
func (s *Session) inputsMark() uint32 {
	return checksum(fmt.Sprint(checkpointVersion, s.Graph.Version(), s.Pins))
}

// IsCurrent reports whether an epoch was built with the present pins, by the present analysis.
func (s *Session) IsCurrent(e Epoch) bool {
	if !e.Rebuilt {
		return len(s.Pins) == 0
	}
	return e.Inputs == s.inputsMark()
}

func checksum(s string) uint32 { return crc32.ChecksumIEEE([]byte(s)) }

// size returns the tokens of all that an epoch sends.
func (p *pack) size(e Epoch) int {
	n := e.Tokens
	if !e.Rebuilt {
		n = p.HostPreamble
	}
	for i := max(e.Tail, p.First); i < p.End; i++ {
		n += p.sizeOf(i, e.At)
	}
	for _, b := range e.Blocks {
		n += b.Tokens
	}
	return n - e.Saved(max(e.Tail, p.First), p.End)
}

// sizeOf returns the tokens of message i in an epoch that began at message at.
func (p *pack) sizeOf(i, at int) int {
	size := p.Sent[i-p.First]
	if i < at && size > 0 {
		size = max(size-p.g.Messages[i].Thinking, chat.Framing)
	}
	return size
}

// Size returns the tokens that an epoch sends if it goes on unchanged.
func (s *Session) Size(e Epoch, r Request) int {
	p := s.newPack(r)
	e, _ = p.resume(e)
	return p.size(e)
}
