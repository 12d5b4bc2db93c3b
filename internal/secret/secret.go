// Package secret masks credentials in text before it is stored.
//
// [Mask] knows a credential in three ways: by a shape that a provider gives its
// keys (rules.go), by a label such as "password" before it (labels.go,
// values.go, judge.go), or by its place in a command line, an address or a table
// (places.go, tables.go). Hashes, identifiers and source code stay.
//
// It runs on every message, so the text is only scanned for long generated
// words and for a few cue words, and patterns run near those alone.
package secret

import (
	"slices"
	"strings"
)

const placeholder = "[secret]"

// Mask replaces each credential in text with "[secret]". It keeps line breaks,
// keeps valid JSON valid, and changes nothing on a second call. Text without
// credentials is returned as it is.
func Mask(text string) string {
	// A replacement can uncover a credential that was joined to it.
	for {
		masked := maskOnce(text)
		if masked == text {
			return text
		}
		text = masked
	}
}

func maskOnce(text string) string {
	var spans []span
	if isJSON(text) {
		spans = findInJSON(text)
	} else {
		spans = find(text)
	}
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, s := range spans {
		b.WriteString(text[done:s.start])
		if s.number {
			b.WriteString(`"` + placeholder + `"`)
		} else {
			b.WriteString(placeholder)
		}
		done = s.end
	}
	return b.String() + text[done:]
}

// A span is the place of a credential.
type span struct {
	start, end int
	number     bool // it is a JSON number, so a string must take its place
}

// A finder collects the credentials of one text.
type finder struct {
	text     string
	spans    []span
	valueEnd int // the end of the last labelled value, in which no cue counts
	dataEnd  int // the end of the last Kubernetes Secret that was read
}

// find returns the credentials of a text in order, with those that overlap merged.
func find(text string) []span {
	f := finder{text: text}
	f.findKeys()
	f.findCues()
	f.findCards()
	slices.SortFunc(f.spans, func(a, b span) int { return a.start - b.start })
	merged := f.spans[:0]
	for _, s := range f.spans {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// add records text[start:end] as a credential. It takes in the whole of any
// placeholder that it touches, so each pass leaves less to mask and [Mask] ends.
func (f *finder) add(start, end int) {
	for back := 1; back < len(placeholder); back++ {
		if start >= back && strings.HasPrefix(f.text[start-back:], placeholder) {
			start -= back
		}
		if end >= back && strings.HasPrefix(f.text[end-back:], placeholder) {
			end += len(placeholder) - back
		}
	}
	if start < end && !strings.ContainsAny(f.text[start:end], "\r\n") {
		f.spans = append(f.spans, span{start: start, end: end})
	}
}

// inPlaceholder reports whether text[i] starts the word of a placeholder.
func (f *finder) inPlaceholder(i int) bool {
	return i > 0 && strings.HasPrefix(f.text[i-1:], placeholder)
}

// reach is the number of bytes around a cue that are searched for its
// credential. The bound keeps the time linear.
const reach = 256

func (f *finder) after(i int) string  { return f.text[i:min(len(f.text), i+reach)] }
func (f *finder) before(i int) string { return f.text[max(0, i-reach):i] }

// A charset is a set of bytes.
type charset [256]bool

const (
	digits  = "0123456789"
	letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var (
	nameChars   = alphanumericAnd("_-")
	base64Chars = alphanumericAnd("+/=")
	keyChars    = alphanumericAnd("_-.~+/=")
)

func alphanumericAnd(others string) *charset {
	var set charset
	for _, c := range []byte(digits + letters + others) {
		set[c] = true
	}
	return &set
}

// skip returns the end of the run of the set's bytes that starts at text[i].
func (set *charset) skip(text string, i int) int {
	for i < len(text) && set[text[i]] {
		i++
	}
	return i
}

// looksGenerated tells random text from names such as "sha256Digest" and
// "test-token-1": somewhere in it, digits, capitals and lower case take turns
// far more often than they do in words.
func looksGenerated(s string) bool {
	const enough = 20
	score := 0
	for i := 1; i < len(s) && score < enough; i++ {
		switch a, b := s[i-1], s[i]; {
		case isLetter(a) && isDigit(b), isDigit(a) && isLetter(b):
			score += 6
		case isLower(a) && isUpper(b):
			score += 5
		default:
			score = max(score-1, 0)
		}
	}
	return score >= enough
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
