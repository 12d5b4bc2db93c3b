package packer

// A rebuild makes the request smaller, but the provider must then write all of
// it to its cache again. The planner treats that as renting against buying: it
// carries the excess until that has cost as much as a rebuild would. With
// 16,000 tokens after a rebuild, 20,000 of excess, reads at 0.1 and writes at 1.25:
//
//	rebuilding costs   16,000 × (1.25 − 0.1) = 18,400, once
//	carrying costs     20,000 × 0.1          =  2,000 a request
//
// so it rebuilds at the start of the turn that is likely to hold the tenth such
// request. Once the cache has expired a rebuild costs nothing extra.

import (
	"time"

	"compressor/internal/chat"
)

const (
	// ShortSession is the size in tokens below which a history is left whole.
	ShortSession = 20_000
	// minExcess is the share by which a request must exceed the next checkpoint and tail for a rebuild to be weighed.
	minExcess = 0.25
	// growthPercent is how much of new history the next checkpoint is taken to quote.
	growthPercent = 15
	// patience is the cost of carrying, in rebuilds, at which one is made. At 0.6
	// the bill is the same and the agent has to look more things up again.
	patience = 1
)

// A Reason says why an epoch ended.
type Reason string

// Reasons for a rebuild.
const (
	Priced     Reason = "price"   // carrying the excess has cost what a rebuild does
	Expired    Reason = "expired" // the cache had expired, or there is none
	OverBudget Reason = "budget"  // the request would not fit
	Regrown    Reason = "room"    // the budget has grown since a lean checkpoint
	HostCut    Reason = "host"    // the host no longer has the tail
	Asked      Reason = "asked"   // by /compact
	Changed    Reason = "changed" // the owner changed what is remembered, or the recall tool went

	// Cleared stands among the reasons in the ledger, where stubs broke the cache and the epoch went on.
	Cleared Reason = "cleared"
)

// reasonToRebuild returns the reason to rebuild now, if there is one.
func (p *pack) reasonToRebuild(e Epoch) Reason {
	size := p.size(e)
	switch {
	case p.Force != "":
		return p.Force
	case !p.IsCurrent(e):
		return Changed
	case p.lost(e.Tail):
		return HostCut
	case size > p.Budget:
		return OverBudget
	case p.MidTurn || e.At == p.End:
		return ""
	case e.Handles && !p.Handles:
		return Changed
	case p.OnlyWhenNeeded:
		return ""
	case e.Rebuilt && 2*e.Allowance < p.allowance(p.blockShare()):
		return Regrown
	}

	// The next checkpoint is likely to be the last one, and a part of what has come since.
	target := max(e.OpeningSize, min(p.allowance(p.blockShare()), e.OpeningSize+(size-e.OpeningSize)*growthPercent/100))
	if !e.Rebuilt && size < ShortSession || float64(size) < (1+minExcess)*float64(target) {
		return ""
	}
	return p.reasonByPrice(size, target, p.carried(e, size, target), p.idle())
}

// reasonByPrice returns the reason to cut a request from size to target tokens now,
// if that pays, given the excess that requests have carried and the pause since the last.
func (p *pack) reasonByPrice(size, target int, carried float64, pause time.Duration) Reason {
	switch {
	case !p.Prices.Cached() || pause > p.Prices.Lifetime:
		return Expired
	case p.isSlowToRepay(size, target):
	case carried*p.Prices.Read >= patience*float64(target)*(p.Prices.Write-p.Prices.Read):
		return Priced
	}
	return ""
}

// isSlowToRepay reports whether giving up a warm cache would take more than a few
// requests to pay for itself. The session may end first, with less history and a
// higher bill. Where reads are very cheap, history thus stays until the cache expires
// or the budget is reached. On eight coding sessions with reads at 0.008, a limit of
// 20 requests left one above the built-in engine's bill, and 10 left none.
func (p *pack) isSlowToRepay(size, target int) bool {
	const requests = 10
	return requests*float64(size-target)*p.Prices.Read < float64(target)*(p.Prices.Write-p.Prices.Read)
}

// lost reports whether the host has dropped any real message from tail on.
func (p *pack) lost(tail int) bool {
	for i := tail; i < p.First; i++ {
		if p.g.Messages[i].Origin != chat.Noise {
			return true
		}
	}
	return false
}

// idle returns the time since the last request.
func (p *pack) idle() time.Duration {
	last := p.g.Messages[p.End-1].Time
	if last == 0 {
		return 0
	}
	return p.Now.Sub(time.UnixMilli(last))
}

// carried returns the tokens beyond target that the epoch's requests have read
// from the cache, and that those of the coming turn are likely to.
func (p *pack) carried(e Epoch, size, target int) float64 {
	const recent = 200 // messages that tell how many requests a turn takes
	var requests, turns float64
	for _, m := range p.g.Messages[max(p.End-recent, 0):p.End] {
		switch m.Role {
		case chat.Assistant:
			requests++
		case chat.User:
			turns++
		default:
		}
	}
	sum := float64(size-target) * requests / max(turns, 1)

	// Going back a turn at a time, size is that of the history before it.
	blocks, inTurn := e.Blocks, 0
	for i := p.End - 1; i >= max(e.At, p.First) && size > target; i-- {
		stub, _ := e.StubOf(i)
		size -= p.sizeOf(i, e.At) - stub.Saved
		switch p.g.Messages[i].Role {
		case chat.Assistant:
			inTurn++
		case chat.User:
			sum += float64(max(size-target, 0) * inTurn)
			inTurn = 0
		default:
		}
		if n := len(blocks) - 1; n >= 0 && blocks[n].At == i {
			size, blocks = size-blocks[n].Tokens, blocks[:n]
		}
	}
	return sum
}

// blockShare returns the most that a block may take. Under a small budget
// that is nearly all: what the prompt asks about outranks what it does not.
func (p *pack) blockShare() int { return max(min(p.ForwardBudget, p.Budget*95/100), 0) }

// allowance returns the tokens for a new checkpoint and its tail, beside a
// reserve for the block. It leaves the epoch room to grow.
func (p *pack) allowance(reserve int) int {
	return max(min(p.fullAllowance(), (p.Budget-reserve)*6/10), 0)
}

// between returns talk for a session of talk alone, work for one in which the
// agent is busy with tools, and a value between them for a mix.
func (p *pack) between(talk, work int) int {
	const recent, busy = 200, 40 // messages, and the steps among them that make a session busy
	steps := min(len(p.g.Steps(max(p.End-recent, 0), p.End)), busy)
	return talk + (work-talk)*steps/busy
}

// fullAllowance is the allowance where the budget is no object.
func (p *pack) fullAllowance() int {
	const charsPerToken = 2 // with the labels
	return p.WorkingSetTokens + p.KeepRecentTokens + p.HotSetMaxChars/charsPerToken
}
