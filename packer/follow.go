package packer

import (
	"cmp"
	"regexp"
	"slices"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// A hit alone can mislead: it may have been corrected since, or be a question
// whose answer is what matters. This file finds what must be read with it.

// shortRemark is the most bytes of a message that is taken to have one subject.
const shortRemark = 240

// isFollowed reports whether the hit in some place, from 0, brings its later words and its exchange.
// Further down, those would cost more than the hits that they push out.
func isFollowed(place int, hit rank.Hit) bool {
	const always, ifClose = 3, 8
	return hit.Parts.Words+hit.Parts.Meaning > 0 && (place < always || place < ifClose && hit.Fit == rank.Close)
}

// withLatestWord returns a span with what people said later on its subject, as far
// as that comes before message end: in its own words, or by the model in others.
func (p *pack) withLatestWord(span, end int) []graph.Extent {
	chain := []int{span}
	for i := 0; i < len(chain) && len(chain) < maxChain; i++ {
		later := p.laterInWords(chain[i])
		if i == 0 {
			later = append(later, p.laterInMeaning(span, end)...)
		}
		for _, n := range later {
			if int(p.g.Spans[n].Message) < end && !slices.Contains(chain, n) {
				chain = append(chain, n)
			}
		}
	}
	group := make([]graph.Extent, len(chain))
	for i, n := range chain {
		group[i] = p.g.Spans[n].Extent
	}
	return group
}

// states reports whether a span is a person's, and says something that later words could change.
func (p *pack) states(span int) bool {
	e := p.g.Spans[span].Extent
	return e.Origin.Person() && p.scoreOf(e).Keep.Float() >= leastKeep
}

// laterInWords returns a span's sequels and its afterthought. One rare word in common
// is weak evidence, so it counts only for a short message, and not if the model finds the two unrelated.
func (p *pack) laterInWords(span int) (later []int) {
	const leastRelated = 0.2 // closeness
	if !p.states(span) {
		return nil
	}
	e := p.g.Spans[span].Extent
	for _, s := range p.sequels(e) {
		n := p.spanAt(s.Extent)
		unrelated := slices.ContainsFunc(p.Index.Like(span, []int32{int32(n)}), func(m gist.Match) bool { return m.Closeness < leastRelated })
		if s.close || max(e.Len(), s.Len()) <= shortRemark && !unrelated {
			later = append(later, n)
		}
	}
	if next, ok := p.afterthought(e); ok {
		later = append(later, p.spanAt(next))
	}
	return later
}

// laterInMeaning returns the later statements that are closest in meaning to a person's.
// An update is seldom very close: "doc upped me to 100" is at 0.5 from "GP put me on sertraline 50mg".
func (p *pack) laterInMeaning(span, end int) (spans []int) {
	const (
		mostCompared         = 2000 // of the newest statements
		leastNews            = 0.5  // of their score; it is higher than for a sequel, as no word links the two
		leastCloseness, most = 0.4, 2
	)
	if !p.states(span) {
		return nil
	}
	var later []int32
	from := p.g.FirstStatement(int(p.g.Spans[span].Message) + 1)
	for _, other := range slices.Backward(p.g.Statements[from:max(from, p.g.FirstStatement(end))]) {
		if other.Form != graph.Whole || !other.Origin.Person() || other.Keep.Float() < leastNews {
			continue
		}
		if n := p.spanAt(other.Extent); n >= 0 && !p.g.Spans[n].Asks {
			if later = append(later, int32(n)); len(later) == mostCompared {
				break
			}
		}
	}
	alike := slices.DeleteFunc(p.Index.Like(span, later), func(m gist.Match) bool { return m.Closeness < leastCloseness })
	slices.SortStableFunc(alike, func(a, b gist.Match) int { return cmp.Compare(b.Closeness, a.Closeness) })
	for _, m := range alike[:min(len(alike), most)] {
		spans = append(spans, int(m.Span))
	}
	return spans
}

// restOfExchange returns what a span replies to and what replies to it, as far as that comes before message end.
func (p *pack) restOfExchange(span graph.Span, end int) (rest []graph.Extent) {
	at := int(span.Message)
	switch {
	case span.Origin.Person():
		rest = p.offeredTo(span)
		if answer := p.answerTo(at); answer >= 0 {
			choice := p.choiceFrom(answer, end)
			if rest = append(rest, choice...); len(choice) == 0 && span.Asks {
				rest = append(rest, p.openingOf(answer)...)
			}
		}
	case span.Origin == chat.Model:
		rest = p.choiceFrom(at, end)
	}
	return slices.DeleteFunc(rest, func(e graph.Extent) bool { return int(e.Message) >= end })
}

// offeredTo returns the list or question that a person's message replies to, if the message
// makes no sense without it. Assistants end on a question so often that one alone shows little.
func (p *pack) offeredTo(reply graph.Span) []graph.Extent {
	const fewTerms = 2
	if !reply.Origin.Person() {
		return nil
	}
	words := p.g.Quote(reply.Extent)
	if len(slices.DeleteFunc(graph.TermsOf(words), rank.IsSmallTalk)) > fewTerms && !choosesByNumber.MatchString(words) {
		return nil
	}
	return extentsOf(p.repliedTo(reply.Extent))
}

// openingOf returns the first sentences of an answer.
func (p *pack) openingOf(answer int) []graph.Extent {
	all := p.statementsOf(answer)
	if n := slices.IndexFunc(all, func(s graph.Statement) bool { return s.End > shortRemark || s.Passage != all[0].Passage }); n >= 0 {
		all = all[:n]
	}
	return extentsOf(all)
}

// choiceFrom returns the numbered list in an answer, with the words by which a
// person chose from it and any later ones about that. It returns nothing if nobody chose.
func (p *pack) choiceFrom(answer, end int) []graph.Extent {
	var (
		list    []graph.Extent
		choices []int
	)
	for _, s := range p.statementsOf(answer) {
		if s.Form == graph.Numbered {
			list, choices = append(list, s.Extent), append(choices, p.namings(s.Extent, end)...)
		}
	}
	if next := p.g.NextPrompt(answer, end); len(list) > 0 && next < end && p.g.FirstSpan(next+1) == p.g.FirstSpan(next)+1 {
		if reply := p.g.Spans[p.g.FirstSpan(next)]; !reply.Asks && len(p.offeredTo(reply)) > 0 {
			choices = append(choices, p.g.FirstSpan(next))
		}
	}
	if len(choices) == 0 {
		return nil
	}
	slices.Sort(choices)
	for _, choice := range choices[max(len(choices)-maxSequels, 0):] {
		list = append(list, p.withLatestWord(choice, end)...)
	}
	return list
}

// itemName matches the few words that open a list's item, if they stand apart from the rest of it.
var itemName = regexp.MustCompile(`^[#*\s]*\(?\w{1,2}[.):][*\s]*([^*,:(.–—]{2,32})(?:[*,:(.–—]|$)`)

// namings returns the spans in which a person later names an item of a list, as "let's go with Lisbon" does.
func (p *pack) namings(item graph.Extent, end int) (spans []int) {
	const rare = 12 // spans that hold a term which can tell the item
	match := itemName.FindStringSubmatch(p.g.Quote(item))
	if match == nil {
		return nil
	}
	name := graph.TermsOf(match[1])
	if len(name) == 0 {
		return nil
	}
	rarest := p.g.SpansWith(slices.MinFunc(name, func(a, b text.Term) int { return len(p.g.SpansWith(a)) - len(p.g.SpansWith(b)) }))
	if len(rarest) > rare {
		return nil
	}
	for _, n := range rarest {
		s := p.g.Spans[n]
		lacks := func(t text.Term) bool { return !slices.Contains(graph.TermsOf(p.g.Quote(s.Extent)), t) }
		if s.Message > item.Message && int(s.Message) < end && !s.Asks && s.Len() <= shortRemark && p.states(int(n)) && !slices.ContainsFunc(name, lacks) {
			spans = append(spans, int(n))
		}
	}
	return spans
}

func extentsOf(statements []graph.Statement) (all []graph.Extent) {
	for _, s := range statements {
		all = append(all, s.Extent)
	}
	return all
}
