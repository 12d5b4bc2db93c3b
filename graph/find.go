package graph

import (
	"bytes"
	"errors"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

// An outline is what it takes to find a chunk's messages by their words. It is
// stored ahead of the rest, so that a search of many sessions need not load
// them, which took four times as long.
type outline struct {
	Terms    []uint32 // gob reads the plain type faster
	Postings []byte

	// Of each message.
	Spans    []int32 // their number
	Times    []int64
	IsOutput []bool
}

// outline returns that of a chunk which begins at the message first.
func (c *chunk) outline(first int) outline {
	o, spans := outline{Postings: c.Postings}, c.Spans
	for _, term := range c.Terms {
		o.Terms = append(o.Terms, uint32(term))
	}
	for i, m := range c.Messages {
		n := 0
		for n < len(spans) && int(spans[n].Message) == first+i {
			n++
		}
		spans = spans[n:]
		o.Spans, o.Times, o.IsOutput = append(o.Spans, int32(n)), append(o.Times, m.Time), append(o.IsOutput, m.Origin == chat.Tool)
	}
	return o
}

// A Match is a message that holds some of the terms that were looked for.
type Match struct {
	At       int
	Terms    int // how many
	Time     int64
	IsOutput bool // of a tool
}

// ErrUnindexed reports stored messages that only [Load] can analyse.
var ErrUnindexed = errors.New("the index does not cover the messages")

// Find returns the stored messages that hold any of some different terms, in order.
func Find(db *sqlite.Conn, o Options, terms []text.Term) (matches []Match, err error) {
	rows, err := readChunkRows(db, o, 0)
	end := 0
	for _, row := range rows {
		var outline outline
		if err := decodeValues(row.data, &outline); err != nil {
			return nil, err
		}
		matches, end = append(matches, outline.find(terms, row.first)...), row.stop
	}
	stored, storedErr := countMessages(db)
	if err = errors.Join(err, storedErr); err == nil && stored != end {
		err = ErrUnindexed
	}
	return matches, err
}

// Find is the function of that name for a graph that is loaded.
func (g *Graph) Find(terms []text.Term) ([]Match, error) { return Find(g.db, g.options, terms) }

func (o *outline) find(terms []text.Term, first int) (matches []Match) {
	lists := make([][]int32, len(terms))
	for i, term := range terms {
		if n, found := slices.BinarySearch(o.Terms, uint32(term)); found {
			packed := o.Postings
			for range n { // only the end of a list has a byte of 0
				packed = packed[bytes.IndexByte(packed, 0)+1:]
			}
			lists[i], _ = unpackSpans(nil, packed, 0)
		}
	}
	end := int32(0) // of the message's spans
	for at, spans := range o.Spans {
		end += spans
		m := Match{At: first + at, Time: o.Times[at], IsOutput: o.IsOutput[at]}
		for i, list := range lists {
			if n, _ := slices.BinarySearch(list, end); n > 0 {
				m.Terms, lists[i] = m.Terms+1, list[n:]
			}
		}
		if m.Terms > 0 {
			matches = append(matches, m)
		}
	}
	return matches
}
