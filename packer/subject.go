package packer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// The packer does not try to understand that "paid him" ends "I owe Sam 45".
// It only makes sure that whoever reads the one also reads the other: a quote
// brings the later statements about the same thing, and a reply brings what it
// replies to. A link too many costs a line, and one too few serves a stale value as current.

const (
	maxSequels = 3   // of one statement
	maxChain   = 8   // statements that one can bring, those that its sequels bring included
	maxScanned = 600 // of the newest spans that hold a term
	longSpan   = 20  // terms
	rareTerm   = 6   // spans that hold a term which alone shows the subject
	// leastKeep is the score below which a later message is taken for chat, and not for news.
	leastKeep = 0.3
)

// A sequel is a person's later span that may be about the same thing as a statement.
type sequel struct {
	graph.Extent
	// close says that the two share at least half of the shorter one's words, and not only a rare one.
	// A long span must also be largely made of them, as it can hold any few words by chance.
	close bool
}

// sequels returns those of a person's words, oldest first.
func (p *pack) sequels(e graph.Extent) (all []sequel) {
	terms := slices.DeleteFunc(graph.TermsOf(p.g.Quote(e)), rank.IsSmallTalk)
	links := p.linksTo(terms, int32(p.g.FirstSpan(int(e.Message)+1)))
	isClose := func(l link) bool {
		later := int(p.g.Spans[l.span].Terms)
		return 2*l.shared >= min(len(terms), later) && (later <= longSpan || 3*l.shared >= later)
	}
	links = slices.DeleteFunc(links, func(l link) bool { return !l.rare && !isClose(l) })
	slices.SortFunc(links, func(a, b link) int { return cmp.Or(b.shared-a.shared, cmp.Compare(b.span, a.span)) })

	forbids := isBan(p.scoreOf(e))
	for _, l := range links {
		extent := p.g.Spans[l.span].Extent
		// One prohibition never lifts another.
		if later := p.scoreOf(extent); later.Keep.Float() < leastKeep || forbids && isBan(later) {
			continue
		}
		if all = append(all, sequel{extent, isClose(l)}); len(all) == maxSequels {
			break
		}
	}
	slices.SortFunc(all, func(a, b sequel) int { return cmp.Or(cmp.Compare(a.Message, b.Message), cmp.Compare(a.Start, b.Start)) })
	return all
}

// A link says what a span has in common with a statement.
type link struct {
	span   int32
	shared int  // terms
	rare   bool // one of them is
}

// linksTo returns a link for each of people's statements, from span first on, that holds any of some terms.
func (p *pack) linksTo(terms []text.Term, first int32) (links []link) {
	var found []int32 // each is twice a span's number, and odd if the term is rare
	for _, term := range terms {
		spans := p.statedWith(term)
		from, _ := slices.BinarySearch(spans, first)
		rare := int32(0)
		if len(p.g.SpansWith(term)) <= rareTerm {
			rare = 1
		}
		for _, n := range spans[from:] {
			found = append(found, 2*n+rare)
		}
	}
	slices.Sort(found)
	for _, f := range found {
		if len(links) == 0 || links[len(links)-1].span != f/2 {
			links = append(links, link{span: f / 2})
		}
		last := &links[len(links)-1]
		last.shared, last.rare = last.shared+1, f%2 == 1
	}
	return links
}

// statedWith returns the newest spans in which a person states something with a term, in order.
func (p *pack) statedWith(term text.Term) []int32 {
	stated, known := p.stated[term]
	if !known {
		spans := p.g.SpansWith(term)
		for _, n := range spans[max(len(spans)-maxScanned, 0):] {
			if span := &p.g.Spans[n]; span.Origin.Person() && !span.Asks && int(span.Message) < p.End {
				stated = append(stated, n)
			}
		}
		p.stated[term] = stated
	}
	return stated
}

// scoreOf returns the statement in an extent that is likeliest to be needed.
func (p *pack) scoreOf(e graph.Extent) (best graph.Statement) {
	for _, s := range p.statementsOf(int(e.Message)) {
		if e.Overlap(s.Extent) > 0 && s.Keep >= best.Keep {
			best = s
		}
	}
	return best
}

func isBan(s graph.Statement) bool { return s.Ban.Float() > 0.5 }

func (p *pack) statementsOf(at int) []graph.Statement {
	return p.g.Statements[p.g.FirstStatement(at):p.g.FirstStatement(at+1)]
}

// withSequels returns an extent, and if a person stated something in it, its
// sequels and theirs, as far as they come before message end.
func (p *pack) withSequels(e graph.Extent, end int) []graph.Extent {
	chain := []graph.Extent{e}
	for i := 0; i < len(chain) && len(chain) < maxChain; i++ {
		if !chain[i].Origin.Person() || p.scoreOf(chain[i]).Keep.Float() < leastKeep {
			continue
		}
		later := p.sequels(chain[i])
		if next, ok := p.afterthought(chain[i]); ok {
			later = append(later, sequel{Extent: next})
		}
		for _, s := range later {
			if int(s.Message) < end && !slices.Contains(chain, s.Extent) {
				chain = append(chain, s.Extent)
			}
		}
	}
	return chain
}

// afterthought returns a person's next message if it states something but has too
// few words to have a subject of its own: "scratch that", or after a number "no, make it 20".
func (p *pack) afterthought(e graph.Extent) (graph.Extent, bool) {
	const longest, fewTerms, fewBesideNumber = 80, 2, 4 // bytes, terms, terms
	next := p.g.NextPrompt(int(e.Message), p.End)
	if next >= p.End || !p.g.Messages[next].Origin.Person() || p.g.FirstSpan(next+1) != p.g.FirstSpan(next)+1 {
		return graph.Extent{}, false
	}
	span := p.g.Spans[p.g.FirstSpan(next)]
	if span.Len() > longest || span.Terms > fewBesideNumber || span.Asks || p.scoreOf(span.Extent).Keep.Float() < leastKeep {
		return graph.Extent{}, false
	}
	hasNumber := func(e graph.Extent) bool { return strings.ContainsFunc(p.g.Quote(e), unicode.IsDigit) }
	return span.Extent, span.Terms <= fewTerms || hasNumber(e) && hasNumber(span.Extent)
}

// repliedTo returns the list and the question in the answer before a person's
// short message, if that message reads as a reply to them: it has hardly any
// words of its own, or names a number or a word of the list.
func (p *pack) repliedTo(reply graph.Extent) (offered []graph.Statement) {
	const longestReply, fewTerms = 240, 3 // bytes, terms
	answer := p.answerBefore(int(reply.Message))
	if answer < 0 || reply.Len() > longestReply {
		return nil
	}
	all, asks := p.statementsOf(answer), false
	for i, s := range all {
		closing := i >= len(all)-2 && text.IsQuestion(p.g.Quote(s.Extent))
		if asks = asks || closing; closing || s.Form == graph.Numbered {
			offered = append(offered, s)
		}
	}
	if len(offered) == 0 {
		return nil
	}
	words := p.g.Quote(reply)
	terms := slices.DeleteFunc(graph.TermsOf(words), rank.IsSmallTalk)
	if text.IsQuestion(words) && !asks || len(terms) > fewTerms && !asks && !choosesByNumber.MatchString(words) {
		return nil
	}
	return offered
}

// choosesByNumber matches a small number or a letter that stands alone, as in "do 1 and 3" and "B, please".
var choosesByNumber = regexp.MustCompile(`(^|[\s#(,])[1-9B-F]($|[\s),.:])`)

// answerBefore returns the assistant's message that ended the turn before a prompt, or -1.
func (p *pack) answerBefore(prompt int) int {
	for at := prompt - 1; at >= 0; at-- {
		switch m := p.g.Messages[at]; {
		case m.Origin == chat.Model && p.g.FirstSpan(at) < p.g.FirstSpan(at+1):
			return at
		case m.Origin != chat.Noise && m.Origin != chat.Tool:
			return -1
		}
	}
	return -1
}

// answerTo returns the assistant's message that ended a prompt's turn, or -1.
func (p *pack) answerTo(prompt int) int { return p.answerBefore(p.g.NextPrompt(prompt, p.End)) }

// shortAnswerTo returns the answer to a question, if it is so short that the two belong together.
func (p *pack) shortAnswerTo(prompt int) []graph.Statement {
	const longest = 160 // bytes
	answer := p.answerTo(prompt)
	if answer < 0 || !text.IsQuestion(p.g.Record(prompt).Text) {
		return nil
	}
	all := p.statementsOf(answer)
	if len(all) == 0 || all[len(all)-1].End > longest {
		return nil
	}
	return all
}
