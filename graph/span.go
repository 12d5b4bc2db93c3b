package graph

import "compressor/internal/terms"

// A Span is the unit that is ranked and quoted: a short message, or a few
// sentences or lines of a long one.
type Span struct {
	Start, End int32 // offsets into the message's text
	Tokens     int32
	Terms      []terms.Term
}
