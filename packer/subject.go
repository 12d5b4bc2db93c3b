package packer

import (
	"cmp"
	"maps"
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
	rareTerm   = 6   // spans that hold a term which alone shows the subject
	// leastKeep is the score below which a later message is taken for chat, and not for news.
	leastKeep = 0.3
)

// A sequel is a person's later span that may be about the same thing as a statement.
type sequel struct {
	graph.Extent
	// close says that the two share at least half of the shorter one's words, and not only a rare one.
	close bool
}

// sequels returns those of a person's words, oldest first.
func (p *pack) sequels(e graph.Extent) []sequel {
	type evidence struct {
		shared int
		rare   bool
	}
	found, first := map[int32]evidence{}, int32(p.g.FirstSpan(int(e.Message)+1))
	terms := slices.DeleteFunc(graph.TermsOf(p.g.Quote(e)), rank.IsSmallTalk)
	for _, term := range terms {
		spans := p.g.SpansWith(term)
		from, _ := slices.BinarySearch(spans, first)
		for _, n := range spans[max(from, len(spans)-maxScanned):] {
			if span := p.g.Spans[n]; span.Origin.Person() && !span.Asks && int(span.Message) < p.End {
				found[n] = evidence{found[n].shared + 1, found[n].rare || len(spans) <= rareTerm}
			}
		}
	}
	isClose := func(n int32) bool { return 2*found[n].shared >= min(len(terms), int(p.g.Spans[n].Terms)) }
	forbids := isBan(p.scoreOf(e))
	maps.DeleteFunc(found, func(n int32, ev evidence) bool {
		if !ev.rare && !isClose(n) {
			return true
		}
		later := p.scoreOf(p.g.Spans[n].Extent)
		return later.Keep.Float() < leastKeep || forbids && isBan(later) // one prohibition never lifts another
	})

	best := slices.SortedFunc(maps.Keys(found), func(a, b int32) int { return cmp.Or(found[b].shared-found[a].shared, cmp.Compare(b, a)) })
	best = best[:min(len(best), maxSequels)]
	slices.Sort(best)
	all := make([]sequel, len(best))
	for i, n := range best {
		all[i] = sequel{p.g.Spans[n].Extent, isClose(n)}
	}
	return all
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
	if text.IsQuestion(words) && !asks || len(terms) > fewTerms && !(asks || choosesByNumber.MatchString(words)) {
		return nil
	}
	return offered
}

// choosesByNumber matches a small number that stands alone, as in "do 1 and 3".
var choosesByNumber = regexp.MustCompile(`(^|[\s#(,])[1-9]($|[\s),.:])`)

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
