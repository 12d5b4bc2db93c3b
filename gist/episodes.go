package gist

import (
	"math"
	"slices"
	"time"

	"github.com/viterin/vek/vek32"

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

// Episodes returns the rows of a session's matrix, each with its topic. A
// session that has no vectors goes by its words.
func (v *Vectors) Episodes(o Options) []Row {
	const readTurns = 1000 // the newest, which are compared; older ones are pooled by time alone
	g, space := v.g, v.space()
	var starts []int
	for at := 0; at < len(g.Messages); at = g.NextPrompt(at, len(g.Messages)) {
		starts = append(starts, at)
	}
	m, vector := New(o.Rows, o.Ema), make(Vector, space.dimensions)
	for i, from := range starts {
		row := Row{Vector: vector, From: from, To: g.NextPrompt(from, len(g.Messages))}
		row.Pause = from > 0 && time.Duration(g.Messages[from].Time-g.Messages[from-1].Time)*time.Millisecond > pause
		row.Protected = slices.ContainsFunc(o.Protect, func(kind string) bool { return holds(g, row, kind) })
		clear(vector)
		if first := g.FirstSpan(from); i >= len(starts)-readTurns {
			for span := first; span < min(g.FirstSpan(from+1), first+o.SpansPerTurn); span++ {
				space.add(vector, span)
			}
		}
		m.Add(row)
	}
	for i := range m.Rows {
		m.Rows[i].Topic = topicOf(g, space, m.Rows[i])
	}
	return m.Rows
}

// A space gives spans their vectors.
type space struct {
	dimensions int
	add        func(sum Vector, span int)
}

func (v *Vectors) space() space {
	if v.usable() && len(v.spans) > 0 {
		return space{v.encoder.Dimensions(), func(sum Vector, span int) {
			if row := v.rows[span]; row != 0 {
				vek32.Add_Inplace(sum, v.table.Vector(int(row-1)))
			}
		}}
	}
	// Each term is hashed to a dimension, and to a sign so that collisions cancel out.
	const dimensions = 1024
	return space{dimensions, func(sum Vector, span int) {
		for _, term := range graph.TermsOf(v.g.Quote(v.g.Spans[span].Extent)) {
			rarity := math.Log1p(float64(len(v.g.Spans)) / float64(1+len(v.g.SpansWith(term))))
			sum[(term^term>>15)%dimensions] += float32(math.Copysign(rarity, float64(int32(term))))
		}
	}}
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
func topicOf(g *graph.Graph, space space, row Row) (topic *graph.Span) {
	const candidates = 16
	best, v := float32(-1), make(Vector, space.dimensions)
	for n, tried := g.FirstSpan(row.To)-1, 0; n >= g.FirstSpan(row.From) && tried < candidates; n-- {
		if span := &g.Spans[n]; span.Origin.Person() {
			tried++
			clear(v)
			space.add(v, n)
			if likeness := Similarity(v, row.Vector); likeness > best {
				best, topic = likeness, span
			}
		}
	}
	return topic
}
