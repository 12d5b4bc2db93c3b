// Package tokens counts the tokens of text, offline and in linear time.
//
// Start with [Count]. Counts equal tiktoken's, except that an unbroken run of
// more than 512 bytes is cut, which can shift a count by a token per cut.
// Special tokens count as ordinary text. All is safe for concurrent use.
package tokens

import (
	"sync"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

var (
	o200k  = sync.OnceValue(func() *vocabulary { return load("o200k_base") })
	cl100k = sync.OnceValue(func() *vocabulary { return load("cl100k_base") })

	cl100kPiece = sync.OnceValue(func() *regexp2.Regexp {
		return regexp2.MustCompile(`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}`+
			`| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`, regexp2.None)
	})
)

// Warm loads the vocabulary ahead of the first [Count].
func Warm() { o200k() }

// Count returns the number of o200k_base tokens in text. An invalid byte
// counts as U+FFFD.
func Count(text string) int {
	if text == "" {
		return 0
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	v, n := o200k(), 0
	for text != "" {
		end := pieceEnd(text)
		n += v.count(text[:end])
		text = text[end:]
	}
	return n
}

// CountCL100K returns the number of cl100k_base tokens in text. It is several
// times slower than [Count].
func CountCL100K(text string) int {
	v, piece, n := cl100k(), cl100kPiece(), 0
	// The only error of a match is a timeout, and none is set.
	for m, _ := piece.FindStringMatch(text); m != nil; m, _ = piece.FindNextMatch(m) {
		n += v.count(m.String())
	}
	return n
}
