package ledger

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
)

// Prices are what a provider charges, as multiples of an uncached input token.
type Prices struct {
	Read     float64       `json:"read"`  // a token that its cache held
	Write    float64       `json:"write"` // any other token of a request
	Output   float64       `json:"output"`
	Lifetime time.Duration `json:"-"` // of a cache entry since its last use

	// Dollars is the price of a million uncached input tokens, or 0 if the host knows none.
	Dollars float64 `json:"dollarsPerMillion"`
}

// Cached reports whether the provider has a cache that pays.
func (p Prices) Cached() bool { return p.Read < p.Write }

// Cost returns the price of a request of which the cache held a part.
func (p Prices) Cost(tokens, cached int) float64 {
	return float64(cached)*p.Read + float64(tokens-cached)*p.Write
}

// UsualPrices returns those of most models. They stand in for what the host has not priced yet.
func UsualPrices() Prices {
	return Prices{Read: 0.1, Write: 1.25, Output: 5, Lifetime: 5 * time.Minute}
}

const (
	// longRetention is the value of the host's cacheRetention that asks for a longer lifetime.
	longRetention = "long"
	// hourWrite is what Claude charges for a write that lasts an hour.
	hourWrite = 2
)

// listPrices returns a model's prices by the host's catalogue. Plugins cannot read
// that, but the host prices each answer from it, with the user's own rates and the
// tier of the request's size. So the newest rate of each kind holds.
func listPrices(model, retention string, messages []graph.Message) Prices {
	var r chat.Rates
	for i := range slices.Backward(messages) {
		if m := &messages[i]; m.Usage.Rates != (chat.Rates{}) && sameModel(m.Model, model) {
			older := m.Usage.Rates
			r = chat.Rates{
				Input: cmp.Or(r.Input, older.Input), Output: cmp.Or(r.Output, older.Output),
				CacheRead: cmp.Or(r.CacheRead, older.CacheRead), CacheWrite: cmp.Or(r.CacheWrite, older.CacheWrite),
			}
		}
	}
	p := UsualPrices()
	if r.Input > 0 {
		share := func(rate float32) float64 { return round(float64(rate / r.Input)) }
		p.Dollars, p.Output = round(float64(r.Input)), cmp.Or(share(r.Output), p.Output)
		// A provider that bills no writes bills those tokens as input.
		p.Read, p.Write = cmp.Or(share(r.CacheRead), p.Read), cmp.Or(share(r.CacheWrite), 1)
	}

	// The catalogue has no lifetimes, so these are the providers' published ones.
	switch name, long := strings.ToLower(model), retention == longRetention; {
	case strings.Contains(name, "claude") && (long || p.Write >= hourWrite):
		p.Write, p.Lifetime = hourWrite, time.Hour
	case strings.Contains(name, "deepseek"):
		p.Lifetime = 3 * time.Hour
	case newerGPT.MatchString(name):
		p.Lifetime = 30 * time.Minute
	case strings.Contains(name, "gpt-5") && long:
		p.Lifetime = 24 * time.Hour
	}
	return p
}

// newerGPT matches GPT-5.6 and later.
var newerGPT = regexp.MustCompile(`gpt-(5[.-][6-9]|[6-9])\b`)

// round takes off the error that dividing a cost by its tokens leaves.
func round(x float64) float64 { return math.Round(x*1e5) / 1e5 }

// sameModel compares two names, either of which may lack its provider.
func sameModel(a, b string) bool {
	return a[strings.LastIndexByte(a, '/')+1:] == b[strings.LastIndexByte(b, '/')+1:]
}
