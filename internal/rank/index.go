// Package rank finds the spans of a session that bear on a prompt.
//
// An [Index] follows one graph. [Index.Search] scores a span by its own words
// and by its place in the session, and every [Hit] lists the parts of its
// score. The work of a search is bounded, so it does not grow with the session.
package rank

import (
	"math"
	"slices"
	"strings"
	"time"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/text"
)

// pause is the silence after which a turn is taken to open a new episode.
const pause = 2 * time.Hour

// Options shape the gist.
type Options struct {
	Rows         int     // at most
	Ema          float64 // see [gist.New]
	SpansPerTurn int     // that go into a turn's row

	// Protect names what keeps a row from being pooled early: "path",
	// "identifier", or a kind of node such as "decision".
	Protect []string
}

// An Index is an inverted index over a graph's spans, which it numbers in
// order from 0. It is not safe for concurrent use.
type Index struct {
	Gist    *gist.Matrix
	Weights Weights

	g        *graph.Graph
	options  Options
	postings postings
	spans    []entry
	first    []int32 // each message's first span, and the number of spans last
	stated   []bool  // whether each message holds a node
	nodes    int     // taken in so far
	length   int     // of all spans, in terms
	speakers speakers

	turn      gist.Row // the turn in progress
	turnSpans int

	scratch scratch
}

// An entry is what scoring needs of a span, packed to stay in the CPU's cache.
type entry struct {
	message int32
	length  uint16
	speaker uint16
	origin  chat.Origin
	news    uint8 // terms that no earlier span has
}

// New returns an index of g.
func New(g *graph.Graph, o Options) *Index {
	x := &Index{
		Gist:     gist.New(o.Rows, o.Ema),
		Weights:  DefaultWeights(),
		g:        g,
		options:  o,
		postings: newPostings(),
		first:    []int32{0},
		turn:     gist.Row{Vector: gist.NewVector()},
	}
	x.Update()
	return x
}

// Update takes in the messages that the graph has gained.
func (x *Index) Update() {
	for at := len(x.first) - 1; at < len(x.g.Messages); at++ {
		m := x.g.Messages[at]
		speaker := x.speakers.add(m)
		for i, s := range m.Spans {
			span, known := int32(len(x.spans)), x.postings.terms
			x.postings.add(span, s.Terms)
			news := uint8(min(x.postings.terms-known, math.MaxUint8))
			if step, ok := x.g.StepOf(at); ok && i == 0 {
				x.postings.add(span, text.Terms(step.Path+" "+step.Target))
			}
			x.length += len(s.Terms)
			x.spans = append(x.spans, entry{int32(at), uint16(len(s.Terms)), speaker, m.Origin, news})
		}
		x.first = append(x.first, int32(len(x.spans)))
		from := x.nodes
		for x.nodes < len(x.g.Nodes) && x.g.Nodes[x.nodes].Message == at {
			x.nodes++
		}
		x.stated = append(x.stated, x.nodes > from)
		x.addToGist(at, x.g.Nodes[from:x.nodes])
	}
}

func (x *Index) addToGist(at int, nodes []graph.Node) {
	m := x.g.Messages[at]
	if m.Role == chat.User && x.turnSpans > 0 {
		x.turn.To = at
		x.Gist.Add(x.turn)
		clear(x.turn.Vector)
		rested := time.Duration(m.Time-x.g.Messages[at-1].Time)*time.Millisecond > pause
		x.turn, x.turnSpans = gist.Row{Vector: x.turn.Vector, From: at, Pause: rested}, 0
	}
	spans := m.Spans
	if m.Role == chat.ToolResult { // a long result would drown the talk about it
		spans = spans[:min(len(spans), 1)]
	}
	for _, s := range spans[:min(len(spans), x.options.SpansPerTurn-x.turnSpans)] {
		x.encode(x.turn.Vector, s.Terms)
		x.turnSpans++
	}
	x.turn.Protected = x.turn.Protected || slices.ContainsFunc(x.options.Protect, func(kind string) bool { return x.holds(at, nodes, kind) })
}

// holds reports whether a message has a protected kind of content.
func (x *Index) holds(at int, nodes []graph.Node, kind string) bool {
	switch m := x.g.Messages[at]; kind {
	case "path":
		step, ok := x.g.StepOf(at)
		return ok && len(step.Changes) > 0
	case "identifier":
		return m.Origin.Person() && strings.ContainsAny(m.Text, "`_")
	default:
		return slices.ContainsFunc(nodes, func(n graph.Node) bool { return kindName(n.Kind) == kind })
	}
}

func kindName(k extract.Kind) string {
	return [...]string{
		extract.Rule: "rule", extract.OpenItem: "openItem", extract.Decision: "decision",
		extract.Fact: "fact", extract.Preference: "preference",
	}[k]
}

func (x *Index) encode(v gist.Vector, found []text.Term) {
	for _, t := range found {
		v.Add(t, rarity(len(x.postings.list(t)), len(x.spans)))
	}
}

// rarity is BM25's inverse document frequency of a term in n of all spans.
func rarity(n, all int) float32 {
	return float32(math.Log(1 + (float64(all-n)+0.5)/(float64(n)+0.5)))
}

// Spans returns the numbers [from, to) of a message's spans. For the index past
// the last message, both are the number of spans.
func (x *Index) Spans(message int) (from, to int) {
	return int(x.first[message]), int(x.first[min(message+1, len(x.stated))])
}

// Span returns a span and its message's index.
func (x *Index) Span(n int) (message int, span graph.Span) {
	message = int(x.spans[n].message)
	return message, x.g.Messages[message].Spans[n-int(x.first[message])]
}

// Typical returns the span, of those that people typed in a row's stretch, that
// is most like the row. It looks only at the end of a long stretch.
func (x *Index) Typical(row gist.Row) (span int, ok bool) {
	const window = 400 // spans
	var best float32
	v := gist.NewVector()
	for n := max(int(x.first[row.From]), int(x.first[row.To])-window); n < int(x.first[row.To]); n++ {
		if !x.spans[n].origin.Person() {
			continue
		}
		_, s := x.Span(n)
		clear(v)
		x.encode(v, s.Terms)
		if likeness := gist.Similarity(v, row.Vector); likeness > best {
			best, span = likeness, n
		}
	}
	return span, best > 0
}
