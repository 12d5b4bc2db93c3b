package graph

import (
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/internal/text"
)

const (
	// Short is the length, in characters, up to which a message is quoted whole or not at all.
	Short = 600
	// spanBytes is the size that the spans of a longer message grow to.
	spanBytes = 480
)

// A Span is the unit that search ranks: a short message, or a few sentences or lines of a long one.
type Span struct {
	Extent
	Terms    uint16 // the number of different terms in it
	NewTerms uint8  // those of them that no earlier span has
	Asks     bool   // it holds a question
}

// IsShort reports whether s has at most [Short] characters.
func IsShort(s string) bool {
	return len(s) <= Short || len(s) <= Short*utf8.UTFMax && utf8.RuneCountInString(s) <= Short
}

// A stretch is the bytes [start, end) of a text.
type stretch struct{ start, end int }

func sentencesOf(s string) (all []stretch) {
	for start, end := range text.Sentences(s) {
		all = append(all, stretch{start, end})
	}
	return all
}

// cutSpans groups the sentences of s into spans.
func cutSpans(s string, sentences []stretch) (spans []stretch) {
	limit := spanBytes
	if IsShort(s) {
		limit = len(s)
	}
	for _, next := range sentences {
		if n := len(spans) - 1; n >= 0 && next.end-spans[n].start <= limit {
			spans[n].end = next.end
			continue
		}
		for next.end-next.start > 2*limit { // a sentence without end, such as minified code
			size := max(len(text.Clip(s[next.start:next.end], limit)), 1)
			spans = append(spans, stretch{next.start, next.start + size})
			next.start += size
		}
		spans = append(spans, next)
	}
	return slices.DeleteFunc(spans, func(span stretch) bool { return isEncoded(s[span.start:span.end]) })
}

// isEncoded reports whether s is a long run of base64 or hex. Nobody searches
// for its fragments, and each of them would be a new term in the index.
func isEncoded(s string) bool {
	const long = 200 // bytes
	return len(s) >= long && !strings.ContainsFunc(s, func(r rune) bool {
		return uint32(r|0x20-'a') >= 26 && uint32(r-'0') >= 10 && !strings.ContainsRune("+/=\r\n", r)
	}) && strings.ContainsAny(s, "0123456789")
}

// TermsOf returns the different terms of s, sorted.
func TermsOf(s string) []text.Term {
	terms := text.Terms(s)
	slices.Sort(terms)
	return slices.Compact(terms)
}
