// Package rank finds the spans of a session that bear on a prompt.
//
// An [Index] searches one graph. [Index.Search] scores a span by its words, its meaning
// and its place in the session, and every [Hit] lists the parts of its
// score. The work of a search is bounded, so it does not grow with the session.
package rank

import (
	"math"

	"compressor/graph"
)

// An Index ranks the spans of a graph, which may grow between searches. It is not safe for concurrent use.
type Index struct {
	Weights Weights

	g        *graph.Graph
	meaning  Meaning
	speakers speakers
	speaker  []uint16 // of each message
	scratch  scratch
}

// New returns an index of g. If meaning is nil, it goes by words alone.
func New(g *graph.Graph, meaning Meaning) *Index {
	return &Index{Weights: DefaultWeights(), g: g, meaning: meaning}
}

// catchUp takes in the messages that the graph has gained.
func (x *Index) catchUp() {
	for _, m := range x.g.Messages[len(x.speaker):] {
		x.speaker = append(x.speaker, x.speakers.add(m.Speaker))
	}
	s := &x.scratch
	s.spans = append(s.spans, make([]spanMatch, len(x.g.Spans)-len(s.spans))...)
	s.messages = append(s.messages, make([]messageMatch, len(x.g.Messages)-len(s.messages))...)
}

// rarity is BM25's inverse document frequency of a term in n of all spans.
func rarity(n, all int) float32 {
	return float32(math.Log(1 + (float64(all-n)+0.5)/(float64(n)+0.5)))
}
