package ledger

import "time"

// A Tally sums some requests. It holds no text, and so can outlive their messages.
type Tally struct {
	Requests int `json:"requests"`
	Unpriced int `json:"unpricedRequests"` // those of them that the dollars leave out

	// The estimates for history, in uncached tokens and in money.
	Cost           float64 `json:"cost"`
	BuiltinCost    float64 `json:"builtinCost"`
	Dollars        float64 `json:"dollars"`
	BuiltinDollars float64 `json:"builtinDollars"`

	// Billed is what the host billed for the whole requests and their answers, in dollars.
	Billed float64 `json:"billedDollars"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(o Tally) Tally {
	return Tally{
		t.Requests + o.Requests, t.Unpriced + o.Unpriced,
		t.Cost + o.Cost, t.BuiltinCost + o.BuiltinCost, t.Dollars + o.Dollars, t.BuiltinDollars + o.BuiltinDollars, t.Billed + o.Billed,
	}
}

// IsPriced reports whether the host knows the price of any of the requests.
func (t Tally) IsPriced() bool { return t.Unpriced < t.Requests }

// Amounts returns both estimates in dollars, or if there is no price in uncached tokens.
func (t Tally) Amounts() (ours, builtin float64) {
	if t.IsPriced() {
		return t.Dollars, t.BuiltinDollars
	}
	return t.Cost, t.BuiltinCost
}

// SavedShare returns the share of the built-in engine's amount that was saved. A loss is negative.
func (t Tally) SavedShare() float64 {
	ours, builtin := t.Amounts()
	if builtin == 0 {
		return 0
	}
	return 1 - ours/builtin
}

// Tally returns the one request as a tally.
func (e Entry) Tally() Tally {
	t := Tally{Requests: 1, Cost: e.Ours.Cost, BuiltinCost: e.Builtin.Cost, Dollars: e.Ours.Dollars, BuiltinDollars: e.Builtin.Dollars, Billed: e.Billed}
	if t.Dollars == 0 {
		t.Unpriced = 1
	}
	return t
}

// A Period is the requests of a quarter of an hour, which lies within one day in every time zone.
type Period struct {
	Time int64 `json:"time"` // its start, in Unix ms
	Tally
}

// Periods returns the bill over time.
func (b *Bill) Periods() (periods []Period) {
	for _, e := range b.Requests {
		start := time.UnixMilli(e.Time).Truncate(15 * time.Minute).UnixMilli()
		if n := len(periods); n == 0 || periods[n-1].Time != start {
			periods = append(periods, Period{Time: start})
		}
		last := &periods[len(periods)-1]
		last.Tally = last.Plus(e.Tally())
	}
	return periods
}

// Sum adds up some periods.
func Sum(periods []Period) (sum Tally) {
	for _, p := range periods {
		sum = sum.Plus(p.Tally)
	}
	return sum
}
