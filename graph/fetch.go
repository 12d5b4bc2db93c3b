package graph

import (
	"cmp"
	"iter"

	"compressor/internal/chat"
)

// maxFetchedBytes bounds the text that is held for the rest of a call once it was fetched.
const maxFetchedBytes = 8 << 20

type fetched struct {
	Record
	passages []chat.Passage
}

func (g *Graph) fetch(at int) *fetched {
	if f := g.fetched[at]; f != nil {
		return f
	}
	records, err := g.readRecords(at, at+1, false)
	if err != nil {
		g.err = cmp.Or(g.err, err)
		return &fetched{}
	}
	if g.fetchedBytes += len(records[0].Text); g.fetchedBytes > maxFetchedBytes {
		g.Release()
	}
	g.fetched[at] = &fetched{Record: records[0]}
	return g.fetched[at]
}

// Record fetches a message. The caller must not change it.
func (g *Graph) Record(at int) *Record { return &g.fetch(at).Record }

// Passage fetches the passage that an extent lies in.
func (g *Graph) Passage(e Extent) chat.Passage {
	f := g.fetch(int(e.Message))
	if f.passages == nil {
		f.passages = f.Passages()
	}
	if int(e.Passage) >= len(f.passages) {
		return chat.Passage{}
	}
	return f.passages[e.Passage]
}

// Quote fetches the text of an extent.
func (g *Graph) Quote(e Extent) string {
	if s := g.Passage(e).Text; int(e.End) <= len(s) {
		return s[e.Start:e.End]
	}
	return ""
}

// Records yields messages [from, to) with their indexes. It holds only a batch of them in memory.
func (g *Graph) Records(from, to int) iter.Seq2[int, Record] {
	return func(yield func(int, Record) bool) {
		for at := from; at < to; {
			records := []Record{}
			if g.db == nil {
				records = append(records, *g.Record(at))
			} else if records, g.err = g.nextBatch(at, to); g.err != nil {
				return
			}
			for _, r := range records {
				if !yield(at, r) {
					return
				}
				at++
			}
		}
	}
}

func (g *Graph) nextBatch(from, to int) ([]Record, error) {
	const maxTokens = 1 << 20
	end := from
	for size := 0; end < min(to, from+batch) && size < maxTokens; end++ {
		size += g.Messages[end].Tokens + g.Messages[end].Saved
	}
	records, err := g.readRecords(from, end, false)
	return records, cmp.Or(g.err, err)
}

// Err returns the first failure to fetch a message. Any result made since then may lack text.
func (g *Graph) Err() error { return g.err }

// Release lets go of the text that was fetched.
func (g *Graph) Release() {
	if g.db != nil {
		g.fetched, g.fetchedBytes = map[int]*fetched{}, 0
	}
}
