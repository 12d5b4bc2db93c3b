package packer

import "slices"

// Written returns the lines of an epoch's checkpoint and of its blocks.
func (e Epoch) Written() []Line {
	lines := slices.Clone(e.Lines)
	for _, b := range e.Blocks {
		lines = append(lines, b.Lines...)
	}
	return lines
}

// A Miss is a line that an epoch came close to showing.
type Miss struct {
	Line
	Why string
}

// Missed returns the rules that an epoch shows nowhere, and the best hits for the
// request's prompt that it does not show. Without a prompt, it takes the last in the tail.
func (s *Session) Missed(e Epoch, r Request) (missed []Miss) {
	const mostHits = 5
	r.Handles = true
	p, shown := s.newPack(r), e.shownSpans()
	for _, claim := range s.Rules() {
		if at := int(claim.Message); at < e.Tail && !shown[p.spanAt(claim.Extent)] && e.Kept.RulesLeftOut > 0 {
			line := p.quote(at, p.Who(at), claim.Words)
			line.Section = Rules
			missed = append(missed, Miss{line, "a rule for which there was no room"})
		}
	}

	if last := p.g.LastPrompt(r.End, min(e.Tail, r.End)); r.Prompt == "" && last < r.End {
		p.End, p.Prompt = last, p.g.Record(last).Text
	}
	worthy, limit := len(p.search(p.Prompt)), len(missed)+mostHits
	for i, h := range p.Index.Search(p.query(p.Prompt)) {
		span := p.g.Spans[h.Span]
		if int(span.Message) >= e.Tail || shown[h.Span] {
			continue
		}
		why := "repeats another line, or the block had no room left"
		switch {
		case p.words(span.Extent) == "":
			why = "taken out with unpin"
		case i >= worthy:
			why = "scored too low to be worth its tokens"
		case p.isOutdated(int(span.Message)):
			why = "out of date, or the result of an earlier search"
		}
		line := p.quote(int(span.Message), p.speaker(span.Extent), p.g.Quote(span.Extent))
		line.Section, line.Score, line.Parts = Ranked, h.Score, new(h.Parts)
		if missed = append(missed, Miss{line, why}); len(missed) == limit {
			break
		}
	}
	return missed
}
