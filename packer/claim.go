package packer

import (
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
	"compressor/internal/worth"
)

// A Claim is a whole short message of the owner's, with what became of it.
type Claim struct {
	graph.Statement
	Words string // on one line
	// Later holds the owner's later words that may have changed or ended it.
	Later []graph.Extent
}

// Certain returns the label that can be put on the claim. There is none if later
// words concern it. Nor is there for something to do, since people report that
// as done in words that nothing links to it, or do not report it at all.
func (c Claim) Certain() worth.Kind {
	if len(c.Later) > 0 || c.Label == worth.OpenItem {
		return worth.None
	}
	return c.Label
}

// Rules returns the owner's standing instructions, oldest first.
func (s *Session) Rules() []Claim {
	return s.claims(0, func(s graph.Statement) bool { return s.Label == worth.Rule })
}

// Wishes returns the rules, and with them the owner's short messages that probably hold one, oldest first.
func (s *Session) Wishes() []Claim {
	const probable = 0.5
	return s.claims(0, func(s graph.Statement) bool { return s.Label == worth.Rule || s.Rule.Float() >= probable })
}

// Lasting returns the owner's short messages, from one on, that will very likely be needed later. The oldest comes first.
func (s *Session) Lasting(from int) []Claim {
	const likely = 0.8
	return s.claims(from, func(s graph.Statement) bool { return s.Label != worth.None || s.Keep.Float() >= likely })
}

// claims leaves out those that were lifted, and all but the last of those that repeat.
func (s *Session) claims(from int, wanted func(graph.Statement) bool) (all []Claim) {
	p, said := s.newPack(Request{End: len(s.Graph.Messages)}), map[string]bool{}
	for _, statement := range slices.Backward(p.ownersStatements(min(from, p.End), wanted)) {
		if claim, stands := p.claim(statement); stands && !said[strings.ToLower(claim.Words)] {
			all, said[strings.ToLower(claim.Words)] = append(all, claim), true
		}
	}
	slices.Reverse(all)
	return all
}

func (p *pack) ownersStatements(from int, wanted func(graph.Statement) bool) (all []graph.Statement) {
	for _, s := range p.g.Statements[p.g.FirstStatement(from):p.g.FirstStatement(p.End)] {
		if s.Origin == chat.Owner && s.Form == graph.Whole && wanted(s) {
			all = append(all, s)
		}
	}
	return all
}

func (p *pack) labelledAs(label worth.Kind) []graph.Statement {
	return p.ownersStatements(0, func(s graph.Statement) bool { return s.Label == label })
}

// claim fetches a statement, and reports whether it still stands. It does not if
// any of it was lifted: the rest is still quoted, but the score was for the whole.
func (p *pack) claim(s graph.Statement) (Claim, bool) {
	c := Claim{Statement: s, Words: text.OneLine(p.g.Quote(s.Extent))}
	if text.OneLine(p.words(s.Extent)) != c.Words {
		return c, false
	}
	if next, ok := p.afterthought(s.Extent); ok {
		c.Later = append(c.Later, next)
	}
	for _, later := range p.sequels(s.Extent) {
		// One rare word in common is too little to put a rule in doubt.
		if (later.close || s.Label != worth.Rule) && !slices.Contains(c.Later, later.Extent) {
			c.Later = append(c.Later, later.Extent)
		}
	}
	c.Later = slices.DeleteFunc(c.Later, func(e graph.Extent) bool { return e.Origin != chat.Owner || p.words(e) == "" })
	return c, true
}

// LaterOn returns the later messages that a person's message must be read with, oldest first.
func (s *Session) LaterOn(at int) (later []int) {
	p := s.newPack(Request{End: len(s.Graph.Messages)})
	for _, statement := range p.statementsOf(at) {
		for _, e := range p.sequels(statement.Extent) {
			later = append(later, int(e.Message))
		}
	}
	slices.Sort(later)
	return slices.Compact(later)
}
