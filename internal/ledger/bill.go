package ledger

import (
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// The built-in engine sends the whole history until it no longer fits. Then a
// model summarises all but the newest part.
const (
	builtinKeep    = 20_000 // tokens
	builtinSummary = 1500   // tokens
)

// A Bill is a session's account. Costs are in uncached input tokens, and leave
// out the host's fixed prompt and the model's answers, which no engine changes.
type Bill struct {
	Prices   Prices         `json:"prices"`   // of the model that answered last
	Rebuilds map[string]int `json:"rebuilds"` // the requests that paid for one, by its reason
	Shrunk   int            `json:"shrunk"`   // tokens taken off tool results on arrival

	// Reported sums the provider's own figures, the fixed prompt included.
	Reported Reported `json:"reported"`

	// Ours and Builtin are estimates, summed over the requests that we assembled,
	// those of the host's own runs included.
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
	// Dollars is what the host billed for the requests and their answers.
	Dollars float64 `json:"dollars"`
}

// An Estimate is the size of requests, and what that costs with the cache counted.
type Estimate struct {
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost"`
	// Dollars is the cost in money, or 0 if the host knows no price.
	Dollars float64 `json:"dollars"`
}

func (e *Estimate) add(o Estimate) {
	*e = Estimate{e.Tokens + o.Tokens, e.Cost + o.Cost, e.Dollars + o.Dollars}
}

// An Entry is one request under both engines.
type Entry struct {
	Time    int64    `json:"time"`
	Ours    Estimate `json:"estimate"`
	Builtin Estimate `json:"builtinEstimate"`
	Billed  float64  `json:"billedDollars"` // by the host, for all of it and its answer
	Rebuild string   `json:"rebuild,omitempty"`
	Run     string   `json:"run,omitempty"` // the kind of [Run] that made it, if one did
}

// Saving returns the share of the built-in engine's cost that was saved. A
// loss is negative.
func (b *Bill) Saving() float64 {
	if b.Builtin.Cost == 0 {
		return 0
	}
	return 1 - b.Ours.Cost/b.Builtin.Cost
}

// Compare draws up a session's bill. Each request has the prices of its own model.
func Compare(messages []graph.Message, turns []Turn, runs []Run) Bill {
	a := account{Bill: Bill{Prices: Learn("", messages, turns).Prices, Rebuilds: map[string]int{}}, builtin: builtin{messages: messages}}
	providers := providersOf(messages, turns)
	for r := range requests(messages, turns, 0) {
		for ; len(runs) > 0 && runs[0].At <= r.at; runs = runs[1:] {
			a.addRun(runs[0], messages)
		}
		if r.turn != (Turn{}) {
			a.addRequest(r, providers[r.Model])
		}
	}
	for _, run := range runs {
		a.addRun(run, messages)
	}
	for _, m := range messages {
		a.Shrunk += m.Saved
	}
	return a.Bill
}

// providersOf returns what is known of each model that has answered, as of its last answer.
func providersOf(messages []graph.Message, turns []Turn) map[string]Provider {
	providers := map[string]Provider{}
	for i := range slices.Backward(messages) {
		m := &messages[i]
		if _, known := providers[m.Model]; !known && m.Role == chat.Assistant {
			providers[m.Model] = Learn(m.Model, messages[:i+1], turns)
		}
	}
	return providers
}

// An account is a bill that is being drawn up, a request at a time.
type account struct {
	Bill
	builtin  builtin
	last     request  // the session's own last request
	provider Provider // that served it
	cached   int      // the size of our last request
}

func (a *account) addRequest(r request, p Provider) {
	// No model reads another's cache.
	expired := r.pause > p.Lifetime || a.last.Message != nil && a.last.Model != r.Model
	a.last, a.provider = r, p
	if !r.extends {
		a.cached = 0
	}
	if r.rebuild != "" {
		a.Rebuilds[r.rebuild]++
	}
	a.send(Entry{Time: r.Time, Billed: r.Usage.Dollars(), Rebuild: r.rebuild}, r, expired)
	a.Reported.Sent += r.Usage.Sent()
	a.Reported.CacheRead += r.Usage.CacheRead
	a.Reported.CacheWrite += r.Usage.CacheWrite
	a.Reported.Dollars += r.Usage.Dollars()
}

// addRun bills the history in a run's requests. Under either engine it is that
// of the last request and the messages since.
func (a *account) addRun(run Run, messages []graph.Message) {
	r := a.last
	if r.Message == nil || run.At < r.at || run.At > len(messages) {
		return // it read a history that we did not assemble, or that was rewritten since
	}
	for ; r.at < run.At; r.at++ {
		r.tokens += messages[r.at].Tokens
	}
	r.tokens = min(r.tokens, run.Tokens)
	// The host gives a run its own system prompt, so it neither reads the session's cache nor adds to it.
	cached, builtin := a.cached, a.builtin
	for i := range run.Requests {
		a.send(Entry{Time: run.Time, Run: run.Kind}, r, i == 0)
	}
	a.cached, a.builtin = cached, builtin
}

// send prices one request under both engines.
func (a *account) send(entry Entry, r request, expired bool) {
	p := a.provider
	if expired {
		a.cached, a.builtin.cached = 0, 0
	}
	entry.Ours = p.estimate(r.tokens, p.Cost(r.tokens, min(a.cached, r.tokens)))
	entry.Builtin = a.builtin.send(r, p)
	a.cached = r.tokens
	a.Requests = append(a.Requests, entry)
	a.Ours.add(entry.Ours)
	a.Builtin.add(entry.Builtin)
}

func (p Provider) estimate(tokens int, cost float64) Estimate {
	return Estimate{tokens, cost, cost * p.Scale * p.Dollars / 1e6}
}

// builtin models OpenClaw's own engine on the same messages, none of them shrunk.
type builtin struct {
	messages   []graph.Message
	start, end int // the messages in its context
	tokens     int // of those and the summary
	summary    int // tokens
	cached     int // the size of its last request
}

func (b *builtin) send(r request, p Provider) Estimate {
	size := func(i int) int { return b.messages[i].Tokens + b.messages[i].Saved }
	first := b.end == 0
	for ; b.end < r.at; b.end++ {
		b.tokens += size(b.end)
	}
	var summarising float64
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
			b.tokens, b.summary, b.cached = b.tokens-dropped+builtinSummary, builtinSummary, 0
			if !first { // history from before our time was summarised at no cost to this bill
				summarising = float64(dropped) + p.Output*builtinSummary
			}
		}
	}
	cost := summarising + p.Cost(b.tokens, b.cached)
	b.cached = b.tokens
	return p.estimate(b.tokens, cost)
}
