package packer

// A long turn is mostly its own tool results. Clearing puts a stub in the place
// of those that the model has seen:
//
//	[Cleared to save room: 212 lines, seen earlier. To see again: recall #38]
//
// Like a rebuild, that makes the provider write the request to its cache again,
// so it is done in batches and by the planner's rule. The newest results stay,
// and so does what the task stands on (spare.go). A call's arguments are never
// touched: a model that finds a stub in its own call will write one into a file.

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// smallestCleared is the size, in tokens, below which a result is not worth a stub.
const smallestCleared = 200

// Sizes in the provider's tokens.
const (
	// So much of the newest results stays, and so much of those that are spared.
	// With none of either, ten coding sessions billed 3% less and lost 5% of what they needed.
	newestTokens, sparedTokens = 4000, 8000
	// No less is cleared at a time. A warm cache is given up only for a large
	// batch, as most turns end before a small one has paid.
	// A batch of 24,000 saved those sessions no more, and they had to fetch more again.
	smallestBatch, smallestPricedBatch = 2000, 30_000
)

// A Stub is sent in the place of a tool result's text, until the next rebuild.
type Stub struct {
	At    int    `json:"at"` // the result
	Text  string `json:"text"`
	Saved int    `json:"saved"` // tokens
	Mark  uint32 `json:"mark"`  // by which a rewritten history is noticed
}

// StubOf returns the stub that is sent for a message, if there is one.
func (e Epoch) StubOf(at int) (Stub, bool) {
	i, found := slices.BinarySearchFunc(e.Stubs, at, func(s Stub, at int) int { return s.At - at })
	if !found {
		return Stub{}, false
	}
	return e.Stubs[i], true
}

// Saved returns the tokens that stubs take off messages [from, to).
func (e Epoch) Saved(from, to int) (tokens int) {
	for _, s := range e.Stubs {
		if from <= s.At && s.At < to {
			tokens += s.Saved
		}
	}
	return tokens
}

// with returns the epoch with more stubs.
func (e Epoch) with(stubs ...Stub) Epoch {
	e.Stubs = slices.SortedFunc(slices.Values(slices.Concat(e.Stubs, stubs)), func(a, b Stub) int { return a.At - b.At })
	return e
}

// A Turn is a turn under way. The [Request] that goes with it ends with the turn's newest message.
type Turn struct {
	Start int     // its prompt
	Scale float64 // the provider's tokens to one of ours
	// Bare says that no message in the user's role comes before the prompt.
	Bare bool
	// Shortened has, by call id, texts for results that the model has yet to see.
	Shortened map[string]string
}

// A Clearing is an epoch with the stubs for a turn's next request.
type Clearing struct {
	Epoch
	Size   int    // of the request, the turn included
	Reason Reason // empty if nothing more was cleared
	// Clearable is the tokens that clearing could still free, once the model has seen all that is there.
	Clearable int
}

// preface opens a turn that has stubs and no history. The plugin needs a
// message of ours in a request, to tell it from those of other sessions.
const preface = "[To save room, some tool results below are shortened. Each says so.]"

// Clear replaces tool results with stubs if that pays, or if the request would not fit its budget.
func (s *Session) Clear(e Epoch, r Request, t Turn) Clearing {
	p := s.newPack(r)
	e.Stubs = p.validStubs(e)
	e = e.with(p.stubsForForgotten(e, t.Start)...)
	whole := p.wholeResults(e)
	n, _ := slices.BinarySearch(whole, p.lastAnswer())
	seen, unseen := whole[:n], whole[n:]
	for _, at := range unseen {
		if shorter, ok := t.Shortened[p.g.Record(at).CallID]; ok {
			e = e.with(p.stub(at, shorter))
		}
	}

	batch, reason := p.nextBatch(e, seen, t.Scale)
	if reason != "" {
		e = e.with(batch...)
		e.ClearedAt = p.End
	}
	if t.Bare && len(e.Stubs) > 0 && len(e.Blocks) == 0 {
		lines := []Line{frame(preface)}
		e.Blocks = []Block{{At: t.Start, Lines: lines, Tokens: tokensOf(lines), Prompt: checksum(p.Prompt)}}
	}

	c := Clearing{Epoch: e, Size: p.size(e), Reason: reason}
	for _, at := range p.wholeResults(e) {
		if at >= t.Start {
			c.Clearable += p.g.Messages[at].Tokens - smallestCleared
		}
	}
	return c
}

// nextBatch returns the stubs that are due for some results, and the reason, which is empty if none are.
func (p *pack) nextBatch(e Epoch, seen []int, scale float64) ([]Stub, Reason) {
	ours := func(tokens float64) int { return int(tokens / max(scale, 1)) }
	batch := p.stubsFor(seen, min(ours(newestTokens), p.Budget/8), min(ours(sparedTokens), p.Budget/4))
	size, saved := p.size(e), Epoch{Stubs: batch}.Saved(0, p.End)
	switch {
	case len(seen) == 0:
		return nil, ""
	case size-saved > p.Budget:
		return p.stubsFor(seen, 0, 0), OverBudget
	case size > p.Budget:
		return batch, OverBudget
	case p.OnlyWhenNeeded || !p.Handles || saved < ours(smallestBatch):
		return nil, ""
	}
	reason := p.reasonByPrice(size, size-saved, p.carriedInTurn(e, batch), p.pause())
	if reason == Priced && saved < ours(smallestPricedBatch) {
		return nil, ""
	}
	return batch, reason
}

// validStubs returns an epoch's stubs, less those whose messages are no longer there.
func (p *pack) validStubs(e Epoch) []Stub {
	return slices.DeleteFunc(slices.Clone(e.Stubs), func(s Stub) bool {
		return s.At < 0 || s.At >= len(p.g.Messages) || s.Mark != p.historyMark(s.At+1)
	})
}

// stubsForForgotten returns the stubs that an epoch lacks for the forgotten results of a turn.
// The host's copies still have the text, so neither size nor price counts.
func (p *pack) stubsForForgotten(e Epoch, start int) (stubs []Stub) {
	for at := start; at < p.End; at++ {
		m := &p.g.Messages[at]
		if _, cleared := e.StubOf(at); cleared || !m.Forgotten || m.Role != chat.ToolResult {
			continue
		}
		words := "[The user had some or all of this result forgotten.]"
		if p.Handles {
			words = fmt.Sprintf("[The user had some or all of this result forgotten. To see what is left: recall%s]", p.handle(at))
		}
		stubs = append(stubs, p.stub(at, words))
	}
	return stubs
}

// wholeResults returns the results that an epoch sends whole, and that are worth a stub.
func (p *pack) wholeResults(e Epoch) (results []int) {
	for at := max(e.Tail, p.First); at < p.End; at++ {
		m := &p.g.Messages[at]
		_, cleared := e.StubOf(at)
		if !cleared && m.Role == chat.ToolResult && m.Origin == chat.Tool && m.Tokens >= smallestCleared && p.g.Record(at).Images == 0 {
			results = append(results, at)
		}
	}
	return results
}

// lastAnswer returns the newest message of the model, which has seen all before it, or -1.
func (p *pack) lastAnswer() int {
	at := p.End - 1
	for at >= 0 && (p.g.Messages[at].Origin != chat.Model || p.g.Messages[at].BrokeOff) {
		at--
	}
	return at
}

// pause returns the time since the turn's last request.
func (p *pack) pause() time.Duration {
	if at := p.lastAnswer(); at > 0 && p.g.Messages[at-1].Time > 0 {
		return p.Now.Sub(time.UnixMilli(p.g.Messages[at-1].Time))
	}
	return 0
}

// stubsFor returns stubs for some results, but for the newest and for those
// that the task stands on. Each of the two may keep a number of tokens.
func (p *pack) stubsFor(results []int, newest, spared int) (stubs []Stub) {
	for room := purse(newest); len(results) > 0 && room.pay(p.g.Messages[results[len(results)-1]].Tokens); {
		results = results[:len(results)-1]
	}
	for _, at := range p.withoutSpared(results, purse(spared)) {
		stubs = append(stubs, p.stub(at, p.note(at)))
	}
	return stubs
}

// note says what stood in a result, and how to get it back. It quotes none of it.
func (p *pack) note(at int) string {
	what := text.Counted(strings.Count(strings.TrimRight(p.g.Record(at).Text, "\n"), "\n")+1, "line")
	if p.g.Messages[at].Outcome == chat.Failed {
		what += " on a failure"
	}
	if !p.Handles {
		return fmt.Sprintf("[Cleared to save room: %s, seen earlier.]", what)
	}
	return fmt.Sprintf("[Cleared to save room: %s, seen earlier. To see again: recall%s]", what, p.handle(at))
}

func (p *pack) stub(at int, words string) Stub {
	return Stub{At: at, Text: words, Saved: p.g.Messages[at].Tokens - chat.Framing - text.Tokens(words), Mark: p.historyMark(at + 1)}
}

// carriedInTurn returns the tokens that some stubs would have saved the
// requests since the epoch's last change, and the coming one.
func (p *pack) carriedInTurn(e Epoch, stubs []Stub) (sum float64) {
	since, requests := max(e.At, e.ClearedAt), 1
	for at := p.End - 1; len(stubs) > 0; at-- {
		if last := stubs[len(stubs)-1]; last.At == at {
			sum, stubs = sum+float64(last.Saved*requests), stubs[:len(stubs)-1]
		} else if at >= since && p.g.Messages[at].Role == chat.Assistant {
			requests++
		}
	}
	return sum
}
