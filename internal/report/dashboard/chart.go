package dashboard

import (
	"slices"
	"time"

	"compressor/internal/ledger"
	"compressor/internal/report"
)

// maxPoints is about as many as a chart has pixels.
const maxPoints = 600

// A chart is what page.ts draws: a figure under both engines, at some points.
type chart struct {
	Bars    bool    `json:"bars"`
	Dollars bool    `json:"dollars"` // or else tokens
	Points  []point `json:"points"`
	// Rest is what the legend shows while the pointer is elsewhere.
	Rest point `json:"rest"`
}

type point struct {
	Label   string  `json:"label"`
	Ours    float64 `json:"ours"`
	Builtin float64 `json:"builtin"`
	Rebuild string  `json:"rebuild,omitempty"`
}

// costPoint returns a tally as a point of a chart in dollars, or in tokens.
func costPoint(label string, t ledger.Tally, dollars bool) point {
	if dollars {
		return point{Label: label, Ours: t.Dollars, Builtin: t.BuiltinDollars}
	}
	return point{Label: label, Ours: t.Cost, Builtin: t.BuiltinCost}
}

// Daily charts the cost of history on each day of the last week, or as far back as there are bills, up to a quarter.
func (o overview) Daily() chart {
	const leastDays, mostDays = 7, 90
	c, days := chart{Bars: true, Dollars: o.Total.IsPriced()}, map[string]ledger.Tally{}
	for _, d := range o.Days {
		days[d.Day] = d.Tally
	}
	var sum ledger.Tally
	for ago := mostDays - 1; ago >= 0; ago-- {
		day := o.now.AddDate(0, 0, -ago)
		t := days[day.Format(time.DateOnly)]
		if sum = sum.Plus(t); sum.Requests > 0 || ago < leastDays {
			c.Points = append(c.Points, costPoint(day.Format("2 Jan"), t, c.Dollars))
		}
	}
	c.Rest = costPoint("in all", sum, c.Dollars)
	return c
}

// Costs charts the cost of history so far. It has a step for each request, as
// pauses would crowd a scale of time into a few spikes.
func (s session) Costs() chart {
	c := chart{Dollars: s.IsPriced()}
	steps := slices.Clone(s.Past)
	for _, e := range s.Series {
		steps = append(steps, ledger.Period{Time: e.Time, Tally: e.Tally()})
	}
	var sum ledger.Tally
	for run := range slices.Chunk(steps, len(steps)/maxPoints+1) {
		sum = sum.Plus(ledger.Sum(run))
		c.Points = append(c.Points, costPoint(s.clock(run[len(run)-1].Time), sum, c.Dollars))
	}
	c.Rest = costPoint("in all", sum, c.Dollars)
	return c
}

// Sizes charts the size of each request, or of the largest where several share a point.
func (s session) Sizes() (c chart) {
	rebuilds := 0
	for run := range slices.Chunk(s.Series, len(s.Series)/maxPoints+1) {
		p := point{Label: s.clock(run[0].Time)}
		for _, e := range run {
			c.Rest = point{Label: "the last", Ours: float64(e.Ours.Tokens), Builtin: float64(e.Builtin.Tokens)}
			if p.Ours, p.Builtin = max(p.Ours, c.Rest.Ours), max(p.Builtin, c.Rest.Builtin); e.Rebuild != "" {
				p.Rebuild = e.Rebuild
				rebuilds++
			}
		}
		c.Points = append(c.Points, p)
	}
	c.Rest.Rebuild = "×" + report.Comma(rebuilds)
	return c
}

func (s session) clock(ms int64) string { return time.UnixMilli(ms).In(s.zone).Format("2 Jan, 15:04") }
