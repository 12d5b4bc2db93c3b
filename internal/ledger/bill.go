package ledger

import (
	"compressor/graph"
	"compressor/internal/chat"
)

// The built-in engine sends the whole history until it no longer fits. Then a
// model summarises all but the newest part.
const (
	builtinKeep    = 20_000 // tokens
	builtinSummary = 1500   // tokens
	outputPrice    = 5      // as a multiple of input
)

// A Bill is a session's account. Costs are in uncached input tokens, and leave
// out the host's fixed prompt and the model's answers, which no engine changes.
type Bill struct {
	Prices   Prices         `json:"prices"`
	Rebuilds map[string]int `json:"rebuilds"` // the requests that paid for one, by its reason
	Shrunk   int            `json:"shrunk"`   // tokens taken off tool results on arrival

	// Reported sums the provider's own figures, the fixed prompt included.
	Reported Reported `json:"reported"`

	// Ours and Builtin are estimates, summed over the requests that we assembled.
	Ours    Estimate `json:"estimate"`
	Builtin Estimate `json:"builtinEstimate"`

	Notes    Spent   `json:"notes"` // apart from Ours
	Requests []Entry `json:"-"`
}

// Reported is usage in the provider's own tokens.
type Reported struct {
	Sent       int `json:"sent"`
	CacheRead  int `json:"cacheRead"`
	CacheWrite int `json:"cacheWrite"`
}

// An Estimate is the size of requests, and what that costs with the cache counted.
type Estimate struct {
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost"`
}

func (e *Estimate) add(o Estimate) { e.Tokens, e.Cost = e.Tokens+o.Tokens, e.Cost+o.Cost }

// An Entry is one request under both engines.
type Entry struct {
	Time    int64    `json:"time"`
	Ours    Estimate `json:"estimate"`
	Builtin Estimate `json:"builtinEstimate"`
	Rebuild string   `json:"rebuild,omitempty"`
}

// Saving returns the share of the built-in engine's cost that was saved. A
// loss is negative.
func (b *Bill) Saving() float64 {
	if b.Builtin.Cost == 0 {
		return 0
	}
	return 1 - b.Ours.Cost/b.Builtin.Cost
}

// Compare draws up a session's bill.
func Compare(messages []graph.Message, turns []Turn, p Prices) Bill {
	bill := Bill{Prices: p, Rebuilds: map[string]int{}}
	other := builtin{messages: messages, prices: p}
	sent := 0
	for r := range requests(messages, turns, 0) {
		if r.turn == (Turn{}) {
			continue
		}
		entry := Entry{Time: r.Time, Builtin: other.send(r), Rebuild: r.rebuild}
		if r.rebuild != "" {
			bill.Rebuilds[r.rebuild]++
		}
		if !r.extends || r.pause > p.Lifetime {
			sent = 0
		}
		entry.Ours = Estimate{r.tokens, p.Cost(r.tokens, min(sent, r.tokens))}
		sent = r.tokens

		bill.Requests = append(bill.Requests, entry)
		bill.Ours.add(entry.Ours)
		bill.Builtin.add(entry.Builtin)
		bill.Reported.Sent += r.Usage.Sent()
		bill.Reported.CacheRead += r.Usage.CacheRead
		bill.Reported.CacheWrite += r.Usage.CacheWrite
	}
	for _, m := range messages {
		bill.Shrunk += m.Saved
	}
	return bill
}

// builtin models OpenClaw's own engine on the same messages, none of them shrunk.
type builtin struct {
	messages   []graph.Message
	prices     Prices
	start, end int // the messages in its context
	tokens     int // of those and the summary
	summary    int // tokens
	sent       int // the size of its last request
}

func (b *builtin) send(r request) Estimate {
	size := func(i int) int { return b.messages[i].Tokens + b.messages[i].Saved }
	first := b.end == 0
	for ; b.end < r.at; b.end++ {
		b.tokens += size(b.end)
	}
	var e Estimate
	if b.tokens > r.turn.Budget {
		cut, kept := r.turn.At, 0
		for cut > b.start && kept+size(cut-1) <= min(builtinKeep, r.turn.Budget/2) {
			cut--
			kept += size(cut)
		}
		for cut < r.turn.At && b.messages[cut].Role == chat.ToolResult {
			cut++
		}
		if cut > b.start {
			dropped := b.summary
			for ; b.start < cut; b.start++ {
				dropped += size(b.start)
			}
			b.tokens, b.summary, b.sent = b.tokens-dropped+builtinSummary, builtinSummary, 0
			if !first { // history from before our time was summarised at no cost to this bill
				e.Cost = float64(dropped + outputPrice*builtinSummary)
			}
		}
	}
	if r.pause > b.prices.Lifetime {
		b.sent = 0
	}
	e.add(Estimate{b.tokens, b.prices.Cost(b.tokens, b.sent)})
	b.sent = b.tokens
	return e
}
