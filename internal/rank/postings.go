package rank

import (
	"math/rand/v2"

	"compressor/internal/text"
)

// postings lists, for each term, the spans that hold it, in order.
//
// It is a hash table with open addressing. A term is a hash already, and a slot
// holds all that adding needs, so adding costs one cache miss where a map of
// slices costs three. That is most of the time that a long session takes to load.
type postings struct {
	slots []posting // a power of two, at most half in use
	terms int
	seed  uint64 // odd; keeps a web page from choosing words that collide
}

type posting struct {
	term  text.Term
	last  int32   // the last of spans
	spans []int32 // nil in a free slot
}

func newPostings() postings { return postings{slots: make([]posting, 1024), seed: rand.Uint64() | 1} }

// find returns a term's slot, or the free one where it belongs.
func (p *postings) find(t text.Term) *posting {
	mask := len(p.slots) - 1
	for i := int(uint64(t) * p.seed >> 32); ; i++ {
		if s := &p.slots[i&mask]; s.term == t || s.spans == nil {
			return s
		}
	}
}

// list returns the spans that hold a term.
func (p *postings) list(t text.Term) []int32 { return p.find(t).spans }

// add lists a span, which must be the newest, under each of some terms.
func (p *postings) add(span int32, found []text.Term) {
	for _, t := range found {
		s := p.find(t)
		if s.spans != nil && s.last == span {
			continue
		}
		s.term, s.last, s.spans = t, span, append(s.spans, span)
		if len(s.spans) == 1 {
			if p.terms++; 2*p.terms > len(p.slots) {
				p.grow()
			}
		}
	}
}

func (p *postings) grow() {
	old := p.slots
	p.slots = make([]posting, 2*len(old))
	for _, s := range old {
		if s.spans != nil {
			*p.find(s.term) = s
		}
	}
}
