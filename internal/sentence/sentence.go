// Package sentence cuts text into the sentences and lines that may be quoted alone.
package sentence

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// All yields the start and end offsets of each sentence, without the space
// around it. The end of a line also ends a sentence.
func All(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		at := 0
		for line := range strings.Lines(text) {
			for start, end := range inLine(line) {
				if start, end = trim(line, start, end); start < end && !yield(at+start, at+end) {
					return
				}
			}
			at += len(line)
		}
	}
}

// inLine follows Unicode's rules, but goes on after a title or a list's
// number, and inside a word such as an address with a query.
func inLine(line string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		if mayBreak(line) {
			for it := sentences.FromString(line); it.Next() && it.End() < len(line); {
				if !ends(line[start:it.End()]) {
					continue
				}
				if !yield(start, it.End()) {
					return
				}
				start = it.End()
			}
		}
		yield(start, len(line))
	}
}

// mayBreak spares the segmenter the lines of code and logs, most of which are
// ASCII with no stop before a space.
func mayBreak(line string) bool {
	for i := range len(line) - 1 {
		switch c := line[i]; {
		case c >= utf8.RuneSelf:
			return true
		case c == '.' || c == '!' || c == '?':
			if strings.IndexByte(` "')`, line[i+1]) >= 0 {
				return true
			}
		}
	}
	return false
}

// ends reports whether the segmenter's break after s is one that a reader would make.
func ends(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(s)
	if last < utf8.RuneSelf && !unicode.IsSpace(last) {
		return false
	}
	s = strings.TrimSpace(s)
	switch s[strings.LastIndexByte(s, ' ')+1:] {
	case "Dr.", "Mr.", "Mrs.", "Ms.", "Prof.", "St.", "Sr.", "Sra.", "vs.", "e.g.", "i.e.", "z.B.":
		return false
	}
	return strings.Trim(s, "0123456789#*. ") != ""
}

func trim(s string, start, end int) (int, int) {
	rest := strings.TrimLeftFunc(s[start:end], unicode.IsSpace)
	start = end - len(rest)
	return start, start + len(strings.TrimRightFunc(rest, unicode.IsSpace))
}

// Clip returns the longest start of text that has at most limit bytes and ends
// at the end of a sentence, else of a word, else of a character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	limit = max(limit, 0)
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	cut := 0
	for _, end := range All(text[:min(len(text), limit+utf8.UTFMax)]) {
		if end <= limit {
			cut = end
		}
	}
	if cut < limit/2 {
		cut = strings.LastIndexFunc(text[:limit], unicode.IsSpace)
	}
	if cut < limit/2 || cut <= 0 {
		cut = limit
	}
	return strings.TrimRightFunc(text[:cut], unicode.IsSpace)
}
