package gist

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"compressor/gist/encoder"
	"compressor/graph"
	"compressor/internal/chat"
)

// vectorsVersion must be raised with every change to which spans are encoded, or how.
const vectorsVersion = 1

// A group is the messages that are encoded alike. Tools' output is in none:
// it is most of a session's text, and is looked for by its names.
type group int

const (
	people group = iota
	assistant
	groups
)

// limits bound the spans that get vectors, and so the work and the memory. A vector takes 384 bytes with
// the known models. The assistant writes most of a chat, and more than its openings gained nothing on BEAM.
var limits = [groups]struct{ perMessage, perSession int }{
	people:    {16, 50_000},
	assistant: {4, 25_000},
}

// A Shelf keeps a session's vectors between runs. It drops those of a message that changes or goes.
type Shelf interface {
	// StoredVectors yields what was put under a tag. It may leave out what it cannot read.
	StoredVectors(tag string) iter.Seq2[int, []byte]
	StoreVectors(message int, tag string, data []byte) error
}

// Vectors holds the vectors of a graph's spans. The graph may grow, but must not change
// otherwise. Vectors is not safe for concurrent use.
type Vectors struct {
	model *Model
	g     *graph.Graph
	shelf Shelf

	encoder *encoder.Encoder
	table   *encoder.Table // nil until the shelf was read
	spans   []int32        // of each row of the table
	rows    []int32        // of each span, counted from 1; 0 for none
	cosines []float32      // a buffer

	seen    int           // the messages before this one have vectors, wait for them, or get none
	waiting [groups][]int // messages, in order

	legible bool
	judged  int // the number of messages when legible was set
}

// Vectors returns those of a graph. It reads nothing until they are used.
func (m *Model) Vectors(g *graph.Graph, shelf Shelf) *Vectors {
	return &Vectors{model: m, g: g, shelf: shelf}
}

// Behind reports whether there may be messages to encode. It does no work.
func (v *Vectors) Behind() bool { return v.seen < len(v.g.Messages) || v.Waiting() > 0 }

// Waiting returns the number of messages that are known to wait for their vectors.
func (v *Vectors) Waiting() int { return len(v.waiting[people]) + len(v.waiting[assistant]) }

func (v *Vectors) tag() string { return fmt.Sprintf("%s-%d", v.encoder.ID(), vectorsVersion) }

// mark opens what is stored of a message. It is a checksum of where the spans lie, so
// that a new analysis has only those messages encoded again which it cuts differently.
func (v *Vectors) mark(at int) []byte {
	_, first, n := v.spansOf(at)
	var sum uint32
	for _, s := range v.g.Spans[first : first+n] {
		sum = ((sum*31+uint32(s.Passage))*31+uint32(s.Start))*65599 + uint32(s.End)
	}
	return binary.BigEndian.AppendUint32(nil, sum)
}

// spansOf returns a message's group, and the first and the number of its spans that get vectors.
func (v *Vectors) spansOf(at int) (_ group, first, n int) {
	first = v.g.FirstSpan(at)
	switch origin, all := v.g.Messages[at].Origin, v.g.FirstSpan(at+1)-first; {
	case origin.Person():
		return people, first, min(all, limits[people].perMessage)
	case origin == chat.Model:
		return assistant, first, min(all, limits[assistant].perMessage)
	}
	return people, first, 0
}

// usable catches up with the graph, and reports whether the session can go by meaning.
func (v *Vectors) usable() bool {
	if v.encoder = v.model.ready(); v.encoder == nil || !v.isLegible() {
		return false
	}
	const slack = 5000 // vectors beyond the limits, at which the oldest are let go
	if v.table == nil || len(v.spans) > limits[people].perSession+limits[assistant].perSession+slack {
		v.load()
	}
	v.rows = append(v.rows, make([]int32, len(v.g.Spans)-len(v.rows))...)
	for ; v.seen < len(v.g.Messages); v.seen++ {
		if kind, _, n := v.spansOf(v.seen); n > 0 {
			v.waiting[kind] = append(v.waiting[kind], v.seen)
		}
	}
	return true
}

// load reads from the shelf the vectors of each group's newest messages. Those that are not there wait.
func (v *Vectors) load() {
	v.table, v.spans, v.rows = encoder.NewTable(v.encoder.Dimensions()), nil, make([]int32, len(v.g.Spans))
	v.seen, v.waiting = len(v.g.Messages), [groups][]int{}
	var counts [groups]int
	lacking := make([]bool, v.seen)
	for at := range slices.Backward(v.g.Messages) {
		kind, _, n := v.spansOf(at)
		counts[kind] += n
		lacking[at] = n > 0 && counts[kind] <= limits[kind].perSession
	}
	for at, data := range v.shelf.StoredVectors(v.tag()) {
		if at >= 0 && at < len(lacking) && lacking[at] {
			lacking[at] = !v.add(at, data)
		}
	}
	for at, lacks := range lacking {
		if kind, _, _ := v.spansOf(at); lacks {
			v.waiting[kind] = append(v.waiting[kind], at)
		}
	}
}

// add takes a message's stored vectors into the table, and reports whether they are
// those of its spans. They lie end to end after the mark, with zeros for a span that has none.
func (v *Vectors) add(at int, data []byte) bool {
	_, span, n := v.spansOf(at)
	data, marked := bytes.CutPrefix(data, v.mark(at))
	if !marked || len(data) != n*v.encoder.Dimensions() {
		return false
	}
	for vector := range slices.Chunk(data, v.encoder.Dimensions()) {
		if row := len(v.spans); v.table.Set(row, vector) == nil && v.table.Has(row) {
			v.spans, v.rows[span] = append(v.spans, int32(span)), int32(row+1)
		}
		span++
	}
	return true
}

// A batch is some messages that are being encoded.
type batch struct {
	of       *Vectors
	messages []int
	spans    []int // those of their spans that the model can read
	texts    []string
}

// nextBatch returns the messages to encode next: people's first, and of those the newest.
func (v *Vectors) nextBatch() batch {
	const enough = 16 // spans, which take at most a quarter of a second
	b := batch{of: v}
	if !v.usable() {
		return b
	}
	taken := 0
	for _, waiting := range v.waiting {
		for _, at := range slices.Backward(waiting) {
			if taken >= enough {
				return b
			}
			_, first, n := v.spansOf(at)
			b.messages, taken = append(b.messages, at), taken+n
			for span := first; span < first+n; span++ {
				if words := v.g.Quote(v.g.Spans[span].Extent); canRead(v.encoder, words) {
					b.spans, b.texts = append(b.spans, span), append(b.texts, words)
				}
			}
		}
	}
	return b
}

// store keeps the vectors of a batch's texts.
func (v *Vectors) store(b batch, vectors [][]float32) error {
	if !v.usable() {
		return nil
	}
	size := v.encoder.Dimensions()
	for _, at := range b.messages {
		kind, first, n := v.spansOf(at)
		place, waits := slices.BinarySearch(v.waiting[kind], at)
		if !waits {
			continue
		}
		data := make([]byte, n*size)
		for i, span := range b.spans {
			if span >= first && span < first+n {
				copy(data[(span-first)*size:], encoder.Quantize(vectors[i]))
			}
		}
		data = append(v.mark(at), data...)
		if err := v.shelf.StoreVectors(at, v.tag(), data); err != nil {
			return err
		}
		v.add(at, data)
		v.waiting[kind] = slices.Delete(v.waiting[kind], place, place+1)
	}
	return nil
}

// A Match is a span, and how close it is in meaning to something. Closeness is the
// cosine on a scale that is the same for all models: of unrelated texts, about
// 1 pair in 20 is above 0, and 1 in 1,000 above 1.
type Match struct {
	Span      int32
	Closeness float32
}

func (v *Vectors) closeness(cosine float32) float32 {
	model := v.encoder.Model()
	return (cosine - model.Weak) / (model.Strong - model.Weak)
}

// Near returns the spans whose closeness to a text is above 0, in no order.
func (v *Vectors) Near(text string) (matches []Match) {
	if !v.usable() || len(v.spans) == 0 || isForeign(v.encoder, text) {
		return nil
	}
	query := v.model.encode(v.encoder, text)
	if query == nil {
		return nil
	}
	v.cosines = v.table.Cosines(query[0], v.cosines)
	weak := v.encoder.Model().Weak
	for row, cosine := range v.cosines {
		if cosine > weak {
			matches = append(matches, Match{v.spans[row], v.closeness(cosine)})
		}
	}
	return matches
}

// Like returns those of some spans that have vectors, with their closeness to another. If that has none, it returns nil.
func (v *Vectors) Like(span int, among []int32) (matches []Match) {
	if !v.usable() || v.rows[span] == 0 {
		return nil
	}
	for _, other := range among {
		if row := v.rows[other]; row != 0 {
			matches = append(matches, Match{other, v.closeness(v.table.Cosine(int(v.rows[span]-1), int(row-1)))})
		}
	}
	return matches
}
