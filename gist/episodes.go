package gist

import (
	"math"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/worth"
)

// pause is the silence after which a turn is taken to open a new episode.
const pause = 2 * time.Hour

// Options shape the matrix. The settings kMax, poolEma, chunksPerTurn and protectKinds describe them.
type Options struct {
	Rows         int
	Ema          float64
	SpansPerTurn int
	Protect      []string
}

// Episodes returns the rows of a session's matrix, each with its topic.
func Episodes(g *graph.Graph, o Options) []Row {
	const readTurns = 1000 // the newest, whose words are fetched; older ones are pooled by time alone
	var starts []int
	for at := 0; at < len(g.Messages); at = g.NextPrompt(at, len(g.Messages)) {
		starts = append(starts, at)
	}
	m, vector := New(o.Rows, o.Ema), NewVector()
	for i, from := range starts {
		row := Row{Vector: vector, From: from, To: g.NextPrompt(from, len(g.Messages))}
		row.Pause = from > 0 && time.Duration(g.Messages[from].Time-g.Messages[from-1].Time)*time.Millisecond > pause
		row.Protected = slices.ContainsFunc(o.Protect, func(kind string) bool { return holds(g, row, kind) })
		clear(vector)
		if spans := g.Spans[g.FirstSpan(from):g.FirstSpan(from+1)]; i >= len(starts)-readTurns {
			for _, span := range spans[:min(len(spans), o.SpansPerTurn)] {
				addWords(g, vector, span)
			}
		}
		m.Add(row)
	}
	for i := range m.Rows {
		m.Rows[i].Topic = topicOf(g, m.Rows[i])
	}
	return m.Rows
}

func addWords(g *graph.Graph, v Vector, span graph.Span) {
	for _, term := range graph.TermsOf(g.Quote(span.Extent)) {
		v.Add(term, float32(math.Log1p(float64(len(g.Spans))/float64(1+len(g.SpansWith(term))))))
	}
}

// holds reports whether a row's messages have a protected kind of content.
func holds(g *graph.Graph, row Row, kind string) bool {
	if kind == "path" {
		return slices.ContainsFunc(g.Steps(row.From, row.To), func(s graph.Step) bool { return s.Changes() })
	}
	return slices.ContainsFunc(g.Statements[g.FirstStatement(row.From):g.FirstStatement(row.From+1)], func(s graph.Statement) bool {
		switch kind {
		case "rule":
			return s.Label == worth.Rule
		case "decision":
			return s.Label == worth.Decision
		case "openItem":
			return s.Label == worth.OpenItem
		}
		return s.Keep.Float() > 0.9 // a fact, a preference or an identifier
	})
}

// topicOf returns the span, of the last that people typed in a row's stretch, that is most like the row.
func topicOf(g *graph.Graph, row Row) (topic *graph.Span) {
	const candidates = 16
	best, v := float32(-1), NewVector()
	for n, tried := g.FirstSpan(row.To)-1, 0; n >= g.FirstSpan(row.From) && tried < candidates; n-- {
		if span := &g.Spans[n]; span.Origin.Person() {
			tried++
			clear(v)
			addWords(g, v, *span)
			if likeness := Similarity(v, row.Vector); likeness > best {
				best, topic = likeness, span
			}
		}
	}
	return topic
}
