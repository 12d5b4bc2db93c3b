package ledger

import (
	"strings"
	"time"
)

// Prices are what a provider charges for input, as multiples of an uncached token.
type Prices struct {
	Read     float64       `json:"read"`  // a token that its cache held
	Write    float64       `json:"write"` // any other token
	Lifetime time.Duration `json:"-"`     // of a cache entry since its last use
}

// Cached reports whether the provider has a cache that pays.
func (p Prices) Cached() bool { return p.Read < p.Write }

// Cost returns the price of a request of which the cache held a part.
func (p Prices) Cost(tokens, cached int) float64 {
	return float64(cached)*p.Read + float64(tokens-cached)*p.Write
}

// ListPrices returns the published prices of a model, named "provider/model".
// An unknown model is taken to cache as most do, until its usage says otherwise.
func ListPrices(model string) Prices {
	const short, long = 5 * time.Minute, 30 * time.Minute
	name := strings.ReplaceAll(strings.ToLower(model), ".", "-")
	for _, row := range []struct {
		family string
		Prices
	}{
		{"fable-5-1", Prices{0.025, 1.25, short}},
		{"opus-5-5", Prices{0.05, 1.25, short}},
		{"claude", Prices{0.1, 1.25, short}},
		{"gpt-5-6", Prices{0.1, 1.25, long}},
		{"gpt", Prices{0.1, 1, short}},
		{"gemini", Prices{0.1, 1, short}},
	} {
		if strings.Contains(name, row.family) {
			return row.Prices
		}
	}
	return Prices{0.1, 1.25, short}
}
