package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/internal/text"
)

// A query is the terms of what someone searches for, each once.
type query []text.Term

func queryOf(words string) query {
	terms := text.Terms(words)
	slices.Sort(terms)
	return slices.Compact(terms)
}

// count returns how many of its terms a text has.
func (q query) count(s string) (n int) {
	for _, term := range queryOf(s) {
		if _, found := slices.BinarySearch(q, term); found {
			n++
		}
	}
	return n
}

// bestSentence returns the first of a text's sentences with the most of its terms.
func (q query) bestSentence(s string) (best string) {
	most := -1
	for start, end := range text.Sentences(s) {
		if n := q.count(s[start:end]); n > most {
			best, most = s[start:end], n
		}
	}
	return strings.Trim(best, "… ") // a quote marks its gaps so
}

// A Piece is a stretch of text that either is a match or has none.
type Piece struct {
	Text  string
	Match bool
}

// Mark cuts a text into pieces, so that the words which a search finds stand alone.
func Mark(s, search string) (pieces []Piece) {
	q, done := queryOf(search), 0
	endsWord := func(r rune) bool { return !text.IsSpacedLetter(r) && r != '_' }
	for start := 0; start < len(s) && len(q) > 0; {
		size := strings.IndexFunc(s[start:], endsWord)
		if size < 0 {
			size = len(s) - start
		} else if size == 0 { // in a script without spaces, each character is a term
			_, size = utf8.DecodeRuneInString(s[start:])
		}
		if end := start + size; q.count(s[start:end]) > 0 {
			pieces, done = append(pieces, Piece{s[done:start], false}, Piece{s[start:end], true}), end
		}
		start += size
	}
	return append(pieces, Piece{s[done:], false})
}

// around returns at most some bytes of a text, from a little before its first match.
func around(s, search string, most int) string {
	if lead := Mark(s, search)[0].Text; len(s) > most && len(lead) > most/2 && len(lead) < len(s) {
		s = "…" + strings.ToValidUTF8(s[len(lead)-most/4:], "")
	}
	if head := text.Clip(s, most); len(head) < len(s) {
		return head + " …"
	}
	return s
}
