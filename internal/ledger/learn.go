package ledger

import (
	"time"

	"compressor/graph"
)

const (
	window     = 200  // messages that Learn looks back on
	minStep    = 100  // tokens; smaller steps are mostly framing
	minSample  = 1000 // tokens of steps that make a scale believable
	maxScale   = 3
	cacheable  = 4096 // tokens from which every provider caches
	minMisses  = 4    // requests that show there is no cache
	longestTTL = time.Hour
)

// A Provider is what is known of the model that serves a session.
type Provider struct {
	Prices
	// Scale is the number of its tokens to one of ours, and at least 1.
	Scale float64
}

// Learn returns a model's list prices, corrected by the session's recent usage.
// If model is empty it is the one that answered last.
//
// The scale compares how much requests grew by the provider's count and by
// ours, which cancels the host's fixed prompt.
func Learn(model string, messages []graph.Message, turns []Turn) Provider {
	from := max(len(messages)-window, 0)
	for i := len(messages) - 1; i >= from && model == ""; i-- {
		model = messages[i].Model
	}
	var retention string // under which the cache was last written
	for i := len(turns) - 1; i >= 0 && retention == "" && i >= len(turns)-window; i-- {
		retention = turns[i].Retention
	}
	p := Provider{Prices: listPrices(model, retention, messages[from:]), Scale: 1}
	var (
		before       request
		ours, theirs int
		hits, misses int
	)
	for r := range requests(messages, turns, from) {
		if r.Usage.Sent() == 0 || !sameModel(r.Model, model) {
			before = request{}
			continue
		}
		if before.Message != nil && r.extends {
			// The first turn that we see the start of changes what tokens counts from.
			step, grown := r.tokens-before.tokens, r.Usage.Sent()-before.Usage.Sent()
			if (before.turn != Turn{} || r.turn == Turn{}) && step >= minStep && grown > 0 && grown <= maxScale*step {
				ours, theirs = ours+step, theirs+grown
			}
			switch {
			case r.Usage.CacheRead+r.Usage.CacheWrite > 0:
				hits++
				// The fixed prompt may be kept warm by other sessions, so only a full hit counts.
				if r.pause > p.Lifetime && r.Usage.CacheRead > before.Usage.Sent()*9/10 {
					p.Lifetime = min(2*r.pause, max(longestTTL, r.pause))
				}
			case r.pause < p.Lifetime && before.Usage.Sent() >= cacheable:
				misses++
			}
		}
		before = r
	}
	if ours >= minSample {
		p.Scale = max(float64(theirs)/float64(ours), 1)
	}
	if hits == 0 && misses >= minMisses {
		p.Read, p.Write = 1, 1
	}
	return p
}
