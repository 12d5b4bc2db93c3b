package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"compressor/internal/ledger"
)

// Totals are the bills of some sessions, summed.
type Totals struct {
	Total ledger.Tally `json:"total"`
	Days  []Day        `json:"days"` // those with requests, oldest first
	Spans []Span       `json:"-"`    // today, the last week and month, and all time
}

// A Day is the bill of one day in the user's zone.
type Day struct {
	Day string `json:"day"` // 2026-03-02
	ledger.Tally
}

func totalsOf(sessions []Summary, now time.Time) Totals {
	totals, days := Totals{Days: []Day{}}, map[string]ledger.Tally{}
	for _, s := range sessions {
		totals.Total = totals.Total.Plus(s.Tally)
		for _, p := range s.periods {
			day := time.UnixMilli(p.Time).In(now.Location()).Format(time.DateOnly)
			days[day] = days[day].Plus(p.Tally)
		}
	}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		totals.Days = append(totals.Days, Day{day, days[day]})
	}
	last := func(name string, days int) Span {
		span, first := Span{Name: name}, now.AddDate(0, 0, 1-days).Format(time.DateOnly)
		for _, d := range totals.Days {
			if d.Day >= first {
				span.Tally = span.Plus(d.Tally)
			}
		}
		return span
	}
	totals.Spans = []Span{last("Today", 1), last("7 days", 7), last("30 days", 30), {"All time", totals.Total}}
	return totals
}

// A Span is the bill of a stretch of time that ends now.
type Span struct {
	Name string
	ledger.Tally
}

// unknown stands for a figure that there is nothing to compute from.
const unknown = "-"

// leastSaving is the difference, in uncached tokens, below which the engines count as
// even: beside a history of a few words, our constant note alone looks like a tenfold loss.
const leastSaving = 2000

// Money is a tally in words. Amounts are in dollars where the host knows a price, and else in uncached tokens.
type Money struct {
	Billed        string // by the host, for whole requests and their answers
	Cost, Builtin string // of the history, under each engine
	// Saved is the difference between those two, and Share its part of Builtin.
	// Neither has a sign. Both are empty if the two are about even.
	Saved, Share string
	IsLoss       bool
}

// MoneyOf writes a tally.
func MoneyOf(t ledger.Tally) Money {
	m := Money{Billed: unknown, Cost: unknown, Builtin: unknown}
	write := Dollars
	if !t.IsPriced() {
		write = func(n float64) string { return Comma(int(math.Round(n))) + " tokens" }
	}
	if t.Billed > 0 {
		m.Billed = Dollars(t.Billed)
	}
	ours, builtin := t.Amounts()
	if t.Requests > 0 {
		m.Cost, m.Builtin = write(ours), write(builtin)
	}
	if math.Abs(t.BuiltinCost-t.Cost) >= leastSaving {
		m.Saved, m.Share, m.IsLoss = write(math.Abs(builtin-ours)), Percent(math.Abs(t.SavedShare())), ours > builtin
	}
	return m
}

// Verdict is "saving" or "loss".
func (m Money) Verdict() string {
	if m.IsLoss {
		return "loss"
	}
	return "saving"
}

// Saving writes what was saved for a table: "$1.20 (40%)", or "lost $0.30 (23%)".
func (m Money) Saving() string {
	switch {
	case m.Saved == "":
		return unknown
	case m.IsLoss:
		return fmt.Sprintf("lost %s (%s)", m.Saved, m.Share)
	}
	return fmt.Sprintf("%s (%s)", m.Saved, m.Share)
}

// Dollars writes an amount to the cent.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	return "$" + humanize.FormatFloat("#,###.##", amount)
}

// Unpriced says which requests a tally's dollars leave out, if any.
func Unpriced(t ledger.Tally) string {
	if t.Unpriced == 0 || !t.IsPriced() {
		return ""
	}
	return fmt.Sprintf("The dollars leave out %s of the %s requests, for which OpenClaw knows no price.", Comma(t.Unpriced), Comma(t.Requests))
}
