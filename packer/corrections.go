package packer

// No value is shown without what later changed it. A block quotes the
// correction's own span, and a checkpoint adds a line:
//
//	* Fact: The pool size is 200. (user, 2026-03-02) #7
//	* Later: Undo that, back to 20. (user, 2026-03-02) #9

import (
	"cmp"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/extract"
)

// maxCorrections bounds a chain of values that each replaced the one before.
const maxCorrections = 4

// corrections returns the edges that supersede bytes [start, end) of a message,
// and those that supersede their messages in turn, oldest first. It leaves out
// what only says the same again, and of a long chain it keeps the newest.
func (p *pack) corrections(at, start, end int) []graph.Edge {
	edges := slices.DeleteFunc(p.g.Superseding(at, p.End), func(e graph.Edge) bool {
		return e.Node != graph.NoNode && (p.g.Nodes[e.Node].End <= start || p.g.Nodes[e.Node].Start >= end)
	})
	seen := map[int]bool{}
	for i := 0; i < len(edges); i++ {
		if from := edges[i].From; !seen[from] {
			seen[from], edges = true, append(edges, p.g.Superseding(from, p.End)...)
		}
	}
	slices.SortStableFunc(edges, func(a, b graph.Edge) int { return cmp.Or(a.From-b.From, a.Start-b.Start) })

	var kept []graph.Edge
	last := graph.Edge{From: at}
	for _, e := range edges {
		// A repeat is news if something else was said in between.
		if (e.From != last.From || p.g.Sentence(e) != p.g.Sentence(last)) && (e.To < last.From || !p.g.Repeats(e)) {
			kept, last = append(kept, e), e
		}
	}
	return kept[max(len(kept)-maxCorrections, 0):]
}

// doubts returns the corrections that may concern a node in force: those that
// lead to its message as a whole. One with a number concerns only a node with
// a number, and nothing else puts a rule in doubt.
func (p *pack) doubts(node int) []graph.Edge {
	n := p.g.Nodes[node]
	edges := p.corrections(n.Message, n.Start, n.End)
	if len(edges) == 0 {
		return nil
	}
	if valued := extract.HasValue(p.g.Sentence(edges[0])); valued && !extract.HasValue(p.g.Quote(n)) || !valued && n.Kind == extract.Rule {
		return nil
	}
	return edges
}

// later returns the lines for those corrections that are not in view.
func (c *checkpoint) later(edges []graph.Edge) string {
	var b strings.Builder
	for _, e := range edges {
		if e.From < c.tail && !c.whole[e.From] {
			b.WriteString("* Later: " + inline(c.g.Sentence(e), graph.Short) + c.source(e.From) + "\n")
		}
	}
	return b.String()
}
