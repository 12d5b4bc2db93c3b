package packer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// pick chooses spans from before message tail for their value per token, and
// returns the quote of each. A span that was later corrected comes with its
// correction or not at all.
func (p *pack) pick(hits []rank.Hit, tail int, inView map[int]bool, room *purse) map[int]string {
	const maxMisses = 8 // spans that did not fit, after which the room is as good as spent
	var (
		q      = p.quoter()
		picked = map[int]string{}
		days   = map[string]bool{}
		said   [][]text.Term
		misses int
	)
	for _, n := range p.byValue(hits, tail) {
		at, span := p.Index.Span(n)
		if inView[n] || picked[n] != "" || p.outdated(at) ||
			slices.ContainsFunc(said, func(other []text.Term) bool { return repeats(span.Terms, other) }) {
			continue
		}
		quotes, headings := map[int]string{}, map[string]bool{}
		var cost strings.Builder
		for _, n := range p.withCorrections(n) {
			if at, span := p.Index.Span(n); picked[n] == "" && quotes[n] == "" {
				if day := q.Day(at); !days[day] && !headings[day] {
					headings[day] = true
					cost.WriteString(day + "\n")
				}
				quotes[n] = q.Quote(at, p.g.Messages[at].Text[span.Start:span.End])
				cost.WriteString(quotes[n])
			}
		}
		if !room.buy(cost.String()) {
			if misses++; misses == maxMisses {
				break
			}
			continue
		}
		maps.Copy(picked, quotes)
		maps.Copy(days, headings)
		said = append(said, span.Terms)
	}
	return picked
}

// byValue returns the hits' spans from before message tail, the best buy first.
func (p *pack) byValue(hits []rank.Hit, tail int) []int {
	const (
		label  = 30  // bytes, about as many as a label costs in tokens
		thrift = 0.3 // at 1, scraps crowd out the long spans that hold the answer
	)
	type offer struct {
		span  int
		value float64
	}
	offers := make([]offer, 0, len(hits))
	for _, h := range hits {
		if at, span := p.Index.Span(h.Span); at < tail {
			offers = append(offers, offer{h.Span, float64(h.Score) / math.Pow(float64(span.End-span.Start+label), thrift)})
		}
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Or(cmp.Compare(b.value, a.value), b.span-a.span) })
	spans := make([]int, len(offers))
	for i, o := range offers {
		spans[i] = o.span
	}
	return spans
}

// withCorrections returns a span and those that correct it.
func (p *pack) withCorrections(n int) []int {
	spans := []int{n}
	at, span := p.Index.Span(n)
	for _, e := range p.corrections(at, int(span.Start), int(span.End)) {
		first, _ := p.Index.Spans(e.From)
		for i, s := range p.g.Messages[e.From].Spans {
			if int(s.End) > e.Start && int(s.Start) < e.End {
				spans = append(spans, first+i)
			}
		}
	}
	return spans
}

// outdated reports whether a message is a tool result that would mislead or
// say nothing new: a file as it was before a change, or our own recall.
func (p *pack) outdated(at int) bool {
	step, ok := p.g.StepOf(at)
	if !ok || step.Op != chat.Read {
		return ok && step.Op == chat.Recall
	}
	for s := range p.g.Touches(step.Path, p.End) {
		if s.Call <= at || changes(*s) {
			return s.Call > at
		}
	}
	return false
}

// repeats reports whether a span says next to nothing that another does not.
// Both lists are sorted. Two short spans that differ in one term, such as a
// name or a value, are both kept.
func repeats(span, other []text.Term) bool {
	spare := len(span) / 10
	for _, t := range span {
		for len(other) > 0 && other[0] < t {
			other = other[1:]
		}
		if len(other) == 0 || other[0] != t {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	return true
}

// print returns quotes in time order, each under its day.
func (p *pack) print(quotes map[int]string) string {
	q := p.quoter()
	byDay := map[string][]string{}
	for _, n := range slices.Sorted(maps.Keys(quotes)) {
		at, _ := p.Index.Span(n)
		day := q.Day(at)
		byDay[day] = append(byDay[day], quotes[n])
	}
	var b strings.Builder
	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		b.WriteString(day + "\n" + strings.Join(byDay[day], ""))
	}
	return b.String()
}
