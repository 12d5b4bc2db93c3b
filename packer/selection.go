package packer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/text"
)

// A selection is a set of extents that is being chosen within a budget. It
// prints in time order, with one quote for each passage and the gaps marked:
//
//	2026-03-04
//	> #39 user: the totals are off
//	> #40 assistant: … 1. Money as integer pence … 3. Proper CSV parsing
type selection struct {
	*pack
	chosen map[passageKey][]graph.Extent
	days   map[string]bool
	groups [][]graph.Extent // in the order that they were taken
	spent  int              // by estimate
}

type passageKey struct {
	message int32
	passage uint16
}

func keyOf(e graph.Extent) passageKey { return passageKey{e.Message, e.Passage} }

func (p *pack) newSelection() *selection {
	return &selection{pack: p, chosen: map[passageKey][]graph.Extent{}, days: map[string]bool{}}
}

// covers reports whether nearly all of an extent is chosen.
func (s *selection) covers(e graph.Extent) bool {
	shown := 0
	for _, other := range s.chosen[keyOf(e)] {
		shown += e.Overlap(other)
	}
	return 10*shown >= 9*e.Len()
}

// take adds a group of extents, if the room pays for all of them.
func (s *selection) take(room *purse, group ...graph.Extent) bool {
	const gapTokens = 1
	var (
		fresh []graph.Extent
		cost  int
		days  []string
	)
	for _, e := range group {
		if s.covers(e) || slices.Contains(fresh, e) {
			continue
		}
		words := s.words(e)
		if words == "" {
			continue
		}
		cost += text.Tokens(indent(words)) + gapTokens
		if key := keyOf(e); len(s.chosen[key]) == 0 && !slices.ContainsFunc(fresh, func(f graph.Extent) bool { return keyOf(f) == key }) {
			cost += text.Tokens(s.quote(int(e.Message), s.speaker(e), "").Text) - 2*gapTokens
		}
		if day := s.Day(int(e.Message)); !s.days[day] && !slices.Contains(days, day) {
			cost, days = cost+text.Tokens(frame(day).Text), append(days, day)
		}
		fresh = append(fresh, e)
	}
	if !room.pay(cost) {
		return false
	}
	for _, e := range fresh {
		s.chosen[keyOf(e)] = append(s.chosen[keyOf(e)], e)
	}
	for _, day := range days {
		s.days[day] = true
	}
	s.groups, s.spent = append(s.groups, fresh), s.spent+cost
	return true
}

// finish returns the lines, and settles their exact price with the room. Where
// the estimates were too low, the groups that were taken last go.
func (s *selection) finish(room *purse) []Line {
	*room += purse(s.spent)
	for s.spent = 0; ; {
		lines, cost := s.lines(), 0
		for _, l := range lines {
			cost += text.Tokens(l.Text)
		}
		if len(lines) == 0 || room.pay(cost) {
			return lines
		}
		for excess := cost - int(*room); excess > 0 && len(s.groups) > 0; s.groups = s.groups[:len(s.groups)-1] {
			for _, e := range s.groups[len(s.groups)-1] {
				s.chosen[keyOf(e)] = slices.DeleteFunc(s.chosen[keyOf(e)], func(other graph.Extent) bool { return other == e })
				excess -= text.Tokens(s.words(e))
			}
		}
	}
}

func (s *selection) lines() (lines []Line) {
	keys := slices.SortedFunc(maps.Keys(s.chosen), func(a, b passageKey) int {
		return cmp.Or(cmp.Compare(a.message, b.message), cmp.Compare(a.passage, b.passage))
	})
	lastDay := ""
	for _, key := range keys {
		if len(s.chosen[key]) == 0 {
			continue
		}
		if day := s.Day(int(key.message)); day != lastDay {
			lines, lastDay = append(lines, frame(day)), day
		}
		lines = append(lines, s.quotePassage(s.chosen[key]))
	}
	return lines
}

// onlyLayout matches what lies between statements and says nothing: space, fences and rules.
var onlyLayout = regexp.MustCompile("^(?:\\s|```\\w*|[-=|:*_#])*$")

// quotePassage quotes some extents of one passage.
func (p *pack) quotePassage(extents []graph.Extent) Line {
	slices.SortFunc(extents, func(a, b graph.Extent) int { return cmp.Compare(a.Start, b.Start) })
	whole := p.g.Passage(extents[0]).Text
	var (
		b       strings.Builder
		done    int32
		partial bool
	)
	skipTo := func(at int32) {
		if between := whole[min(int(done), len(whole)):min(int(at), len(whole))]; onlyLayout.MatchString(between) {
			b.WriteString(between)
		} else {
			b.WriteString(" " + gap + " ")
			partial = true
		}
	}
	for _, e := range extents {
		if e.Start = max(e.Start, done); e.Start < e.End {
			skipTo(e.Start)
			b.WriteString(p.words(e))
			done = e.End
		}
	}
	skipTo(int32(len(whole)))
	l := p.quote(int(extents[0].Message), p.speaker(extents[0]), strings.TrimSpace(b.String()))
	l.Partial = partial
	return l
}

// spans returns the numbers of the spans that it covers.
func (s *selection) spans() (covered []int) {
	for key := range s.chosen {
		at := int(key.message)
		for n := s.g.FirstSpan(at); n < s.g.FirstSpan(at+1); n++ {
			if span := s.g.Spans[n]; span.Passage == key.passage && s.covers(span.Extent) {
				covered = append(covered, n)
			}
		}
	}
	slices.Sort(covered)
	return covered
}
