package text

import (
	"sync"
	"unicode/utf8"
)

// This file counts the tokens of text, offline and in linear time.
//
// Start with [Tokens]. The vocabularies are the tables that
// github.com/pkoukk/tiktoken-go-loader embeds for github.com/pkoukk/tiktoken-go,
// and the tests hold every count to that library's. Its encoder is not called
// here, as it takes quadratic time on an unbroken run. Such a run is cut every
// 512 bytes instead, which can shift a count by a token per cut.
//
// Special tokens count as ordinary text, and an invalid byte as U+FFFD. All is
// safe for concurrent use.

var (
	o200k  = sync.OnceValue(func() *vocabulary { return load("o200k_base") })
	cl100k = sync.OnceValue(func() *vocabulary { return load("cl100k_base") })
)

// LoadTokenizer loads the vocabulary ahead of the first [Tokens].
func LoadTokenizer() { o200k() }

// Tokens returns the number of o200k_base tokens in text.
func Tokens(text string) int { return count(text, o200k, o200kPiece) }

// TokensCL100K returns the number of cl100k_base tokens in text.
func TokensCL100K(text string) int { return count(text, cl100k, cl100kPiece) }

func count(text string, loaded func() *vocabulary, piece func(string) int) int {
	if text == "" {
		return 0
	}
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	v, n := loaded(), 0
	for text != "" {
		end := piece(text)
		n += v.count(text[:end])
		text = text[end:]
	}
	return n
}
