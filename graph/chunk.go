package graph

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode"

	"compressor/internal/chat"
	"compressor/internal/parallel"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
	"compressor/internal/worth"
)

// The index is stored in chunks, each of a run of messages, so that a session
// opens without reading any text. A chunk is derived and can be lost: one that
// another version of the analysis made is made again from the messages.

// analysisVersion must be raised with every change to what a chunk holds or to
// how that is found. TestAnalysisVersion fails until it is.
const analysisVersion = 4

// Options say how messages are analysed.
type Options struct {
	IndexToolResults bool // whether search can find them
}

// version identifies the analysis that these options and this build give.
func (o Options) version() uint32 { return checksum(fmt.Sprint(analysisVersion, worth.Version(), o)) }

// Version identifies the analysis. Spans and statements keep their numbers for as long as it stays the same.
func (g *Graph) Version() uint32 { return g.options.version() }

func checksum(s string) uint32 { return crc32.ChecksumIEEE([]byte(s)) }

// A chunk is the index of a run of messages.
type chunk struct {
	Messages   []Message
	Spans      []Span
	Statements []Statement
	Steps      []Step

	// Postings has a list for each of Terms. A list is the gaps between the
	// numbers of the term's spans, as varints, and then a 0. The numbers count
	// from 1 within the chunk: spans 1, 2 and 7 are written 1, 1, 5, 0.
	Terms    []text.Term
	Postings []byte
}

// A posting is a term in the upper half, and the number of a span within its chunk in the lower.
type posting uint64

func postingOf(term text.Term, span int) posting { return posting(term)<<32 | posting(span) }

func (c *chunk) setPostings(all []posting) {
	slices.Sort(all)
	all = slices.Compact(all)
	last := -1
	for i, p := range all {
		term, span := text.Term(p>>32), int(uint32(p))
		c.Postings, last = binary.AppendUvarint(c.Postings, uint64(span-last)), span
		if i+1 == len(all) || text.Term(all[i+1]>>32) != term {
			c.Terms, c.Postings, last = append(c.Terms, term), append(c.Postings, 0), -1
		}
	}
}

// join returns the chunks as one. Postings gives those of the ith, numbered within it.
func join(chunks []chunk, postings func(i int) []posting) *chunk {
	var (
		whole chunk
		all   []posting
	)
	for i, c := range chunks {
		for _, p := range postings(i) {
			all = append(all, p+posting(len(whole.Spans)))
		}
		whole.Messages = append(whole.Messages, c.Messages...)
		whole.Spans = append(whole.Spans, c.Spans...)
		whole.Statements = append(whole.Statements, c.Statements...)
		whole.Steps = append(whole.Steps, c.Steps...)
	}
	whole.setPostings(all)
	return &whole
}

// merge returns stored chunks as one.
func merge(chunks []chunk) *chunk {
	return join(chunks, func(i int) (all []posting) {
		var spans []int32
		packed := chunks[i].Postings
		for _, term := range chunks[i].Terms {
			spans, packed = unpackSpans(spans[:0], packed, 0)
			for _, span := range spans {
				all = append(all, postingOf(term, int(span)))
			}
		}
		return all
	})
}

// analyse returns the chunk of the records that follow the graph's end.
func (g *Graph) analyse(records []Record) *chunk {
	parts, postings := make([]chunk, len(records)), make([][]posting, len(records))
	parallel.For(len(records), func(i int) { parts[i], postings[i] = analyseOne(&records[i], len(g.Messages)+i, g.options) })

	// A result is also found by the file or command that it comes from.
	calls := map[uint32]*Step{}
	for i, part := range parts {
		for n, step := range slices.Backward(part.Steps) {
			calls[step.CallID] = &part.Steps[n]
		}
		id := part.Messages[0].CallID
		if step := cmp.Or(calls[id], g.steps.waitingFor(id)); id != 0 && step != nil && len(part.Spans) > 0 {
			for _, term := range text.Terms(step.Path + " " + step.Target) {
				postings[i] = append(postings[i], postingOf(term, 0))
			}
		}
	}
	return join(parts, func(i int) []posting { return postings[i] })
}

func analyseOne(r *Record, at int, o Options) (c chunk, postings []posting) {
	c.Messages, c.Steps = []Message{summarise(r)}, stepsOf(r, at)
	for n, p := range r.Passages() {
		if p.Origin == chat.Tool && !o.IndexToolResults || n > math.MaxUint16 {
			continue
		}
		place := func(e Extent) Extent {
			e.Message, e.Passage, e.Origin = int32(at), uint16(n), p.Origin
			return e
		}
		sentences := sentencesOf(p.Text)
		for _, s := range cutSpans(p.Text, sentences) {
			words := p.Text[s.start:s.end]
			terms := TermsOf(words)
			for _, term := range terms {
				postings = append(postings, postingOf(term, len(c.Spans)))
			}
			extent := place(Extent{Start: int32(s.start), End: int32(s.end)})
			c.Spans = append(c.Spans, Span{Extent: extent, Terms: uint16(len(terms)), Asks: text.IsQuestion(words)})
		}
		if p.Origin == chat.Tool { // most output is never quoted, so Graph.StatementsIn scores it when asked
			continue
		}
		for _, s := range statementsOf(p, sentences) {
			if s.Extent = place(s.Extent); r.Role != chat.User { // an answer through a tool means nothing without its question
				s.Label = worth.None
			}
			c.Statements = append(c.Statements, s)
		}
	}
	return c, postings
}

func summarise(r *Record) Message {
	m := Message{
		Time: r.Time, Tokens: r.Tokens, Thinking: r.Thinking, Saved: r.Saved, Role: r.Role, Origin: r.Origin,
		HasCalls: len(r.Calls) > 0, BrokeOff: r.Failed && r.Role == chat.Assistant, Forgotten: r.Forgotten,
		Outcome: r.Outcome(), CallID: checksum(r.CallID), Speaker: r.Sender, Model: r.Model, Usage: r.Usage,
	}
	if r.Origin == chat.Tool {
		m.IsProse = isProse(r.Text)
	} else if m.Speaker == "" && r.Origin != chat.Noise {
		m.Speaker = SpeakerLabel(r.Text)
	}
	return m
}

// SpeakerLabel returns the few words before a colon that opens s, if there is one.
func SpeakerLabel(s string) string {
	const longest = 32 // bytes
	head := s[:min(len(s), longest)]
	end := strings.IndexAny(head, ":：")
	if end < 0 || strings.Count(head[:end], " ") > 2 ||
		strings.ContainsFunc(head[:end], func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) }) {
		return ""
	}
	return head[:end]
}

// encode returns two gob values: the chunk's outline, and the chunk less the terms and postings.
func (c *chunk) encode(first int) []byte {
	var data bytes.Buffer
	rest, encoder := *c, gob.NewEncoder(&data)
	rest.Terms, rest.Postings = nil, nil
	_ = cmp.Or(encoder.Encode(c.outline(first)), encoder.Encode(rest)) // plain structs always encode
	return sqlite.Compress(data.Bytes())
}

func (c *chunk) decode(blob []byte) error {
	var o outline
	if err := decodeValues(blob, &o, c); err != nil {
		return err
	}
	c.Terms, c.Postings = make([]text.Term, len(o.Terms)), o.Postings
	for i, term := range o.Terms {
		c.Terms[i] = text.Term(term)
	}
	return nil
}

// decodeValues reads the first values of an encoded chunk.
func decodeValues(blob []byte, values ...any) error {
	data, err := sqlite.Expand(blob)
	if err != nil {
		return err
	}
	decoder := gob.NewDecoder(bytes.NewReader(data))
	for _, value := range values {
		if err := decoder.Decode(value); err != nil {
			return fmt.Errorf("%w: %w", sqlite.ErrDamaged, err)
		}
	}
	return nil
}
