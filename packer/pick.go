package packer

import (
	"cmp"
	"math"
	"slices"

	"compressor/graph"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// pick adds hits from before message tail to a selection, for their value per
// token. It passes over the spans that are shown already.
func (p *pack) pick(into *selection, hits []rank.Hit, tail int, shown map[int]bool, room *purse) {
	const maxMisses = 8 // hits that did not fit, after which the room is as good as spent
	var (
		said   [][]text.Term
		misses int
	)
	take := func(group ...graph.Extent) bool {
		return into.take(room, slices.DeleteFunc(group, func(e graph.Extent) bool { return int(e.Message) >= tail || shown[p.spanAt(e)] })...)
	}
	for i, hit := range p.byValue(hits, tail) {
		span, follow := p.g.Spans[hit.Span], isFollowed(i, hit)
		if p.isOutdated(int(span.Message)) || shown[hit.Span] && !follow {
			continue
		}
		terms := graph.TermsOf(p.g.Quote(span.Extent))
		if slices.ContainsFunc(said, func(other []text.Term) bool { return repeats(terms, other) }) {
			continue
		}
		group := []graph.Extent{span.Extent}
		if follow {
			group = p.withLatestWord(hit.Span, tail)
		}
		if !take(group...) {
			if misses++; misses == maxMisses {
				break
			}
			continue
		}
		if said = append(said, terms); follow {
			take(p.restOfExchange(span, tail)...)
		}
	}
}

// spanAt returns the number of the span in which an extent begins, or -1.
func (p *pack) spanAt(e graph.Extent) int {
	for n := p.g.FirstSpan(int(e.Message)); n < p.g.FirstSpan(int(e.Message)+1); n++ {
		if p.g.Spans[n].Overlap(e) > 0 {
			return n
		}
	}
	return -1
}

// byValue returns the hits from before message tail, the best buy first.
func (p *pack) byValue(hits []rank.Hit, tail int) []rank.Hit {
	const (
		label  = 30  // bytes, about as many as a label costs in tokens
		thrift = 0.3 // at 1, scraps crowd out the long spans that hold the answer
	)
	type offer struct {
		*rank.Hit
		value float64
	}
	offers := make([]offer, 0, len(hits))
	for i, h := range hits {
		if span := p.g.Spans[h.Span]; int(span.Message) < tail {
			offers = append(offers, offer{&hits[i], float64(h.Score) / math.Pow(float64(span.Len()+label), thrift)})
		}
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Or(cmp.Compare(b.value, a.value), b.Span-a.Span) })
	sorted := make([]rank.Hit, len(offers))
	for i, o := range offers {
		sorted[i] = *o.Hit
	}
	return sorted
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
