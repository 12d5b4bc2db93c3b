package text

// o200k_base cuts text into pieces before it merges bytes. At each place it
// takes the first of these that matches:
//
//	word     [^\r\n\pL\pN]? (UPPER* LOWER+ | UPPER+) ('s|'t|'re|'ve|'m|'ll|'d)?
//	number   \pN{1,3}
//	symbols  " "? [^\s\pL\pN]+ [\r\n/]*
//	space    \s*[\r\n]+ | \s+(?!\S) | \s+
//
// Marks and letters without case are both UPPER and LOWER. So "It's  2048ms!"
// becomes "It's", " ", " ", "204", "8", "ms", "!". The pattern is written out
// here because a regular expression engine reads only 5 MB/s.
//
// cl100k_base takes a contraction as a piece of its own, has \pL+ for the letters
// of a word, and leaves a slash after a line's end to the next piece.

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is the set of the pattern's character classes that hold a character.
type class uint8

const (
	upper class = 1 << iota
	lower
	letter
	digit
	symbol
	blank
	newline
)

var asciiClass = func() (table [utf8.RuneSelf]class) {
	for r := range table {
		table[r] = classOf(rune(r))
	}
	return table
}()

func classOf(r rune) class {
	switch {
	case r == '\r' || r == '\n':
		return newline
	case r >= '\u4e00' && r <= '\u9fff': // spares common Han the table searches
		return letter | upper | lower
	case unicode.IsLower(r):
		return letter | lower
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return letter | upper
	case unicode.IsLetter(r):
		return letter | upper | lower
	case unicode.IsMark(r):
		return upper | lower | symbol
	case unicode.IsNumber(r):
		return digit
	case unicode.IsSpace(r):
		return blank
	}
	return symbol
}

// at returns the class and end of the character at s[i], or no class at the end of s.
func at(s string, i int) (class, int) {
	if i >= len(s) {
		return 0, i
	}
	if s[i] < utf8.RuneSelf {
		return asciiClass[s[i]], i + 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classOf(r), i + size
}

// skip returns the end of the run of class want that starts at s[i].
func skip(s string, i int, want class) int {
	for i < len(s) {
		if s[i] < utf8.RuneSelf {
			if asciiClass[s[i]]&want == 0 {
				break
			}
			i++
		} else if c, next := at(s, i); c&want != 0 {
			i = next
		} else {
			break
		}
	}
	return i
}

// o200kPiece returns the length of the first piece of s, which is not empty.
func o200kPiece(s string) int {
	first, i := at(s, 0)
	if first&(upper|lower) != 0 {
		return wordEnd(s, 0)
	}
	if second, _ := at(s, i); first&(digit|newline) == 0 && second&(upper|lower) != 0 {
		return wordEnd(s, i)
	}
	return otherEnd(s, "\r\n/")
}

// cl100kPiece is o200kPiece for cl100k_base.
func cl100kPiece(s string) int {
	if end := contractionEnd(s, 0); end > 0 {
		return end
	}
	first, i := at(s, 0)
	if second, _ := at(s, i); first&letter != 0 || first&(digit|newline) == 0 && second&letter != 0 {
		return skip(s, i, letter)
	}
	return otherEnd(s, "\r\n")
}

// otherEnd returns the length of a first piece that is no word. Symbols take
// the trailing bytes that follow them.
func otherEnd(s, trailing string) int {
	first, i := at(s, 0)
	second, j := at(s, i)
	switch {
	case first == digit:
		if second != digit {
			return i
		}
		if third, k := at(s, j); third == digit {
			return k
		}
		return j
	case first&symbol != 0 || s[0] == ' ' && second&symbol != 0:
		i = skip(s, i, symbol)
		for i < len(s) && strings.IndexByte(trailing, s[i]) >= 0 {
			i++
		}
		return i
	}
	return spaceEnd(s)
}

func wordEnd(s string, i int) int {
	afterLower := 0
	c, next := at(s, i)
	for c&upper != 0 {
		if i = next; c&lower != 0 {
			afterLower = i
		}
		c, next = at(s, i)
	}
	if c&lower != 0 {
		i = skip(s, next, lower)
	} else if afterLower > 0 {
		i = afterLower
	}
	return contractionEnd(s, i)
}

// contractionEnd returns the end of an English contraction at s[i], or i.
func contractionEnd(s string, i int) int {
	if i < len(s) && s[i] == '\'' {
		for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if end := i + len(ending); end <= len(s) && strings.EqualFold(s[i:end], ending) {
				return end
			}
		}
	}
	return i
}

func spaceEnd(s string) int {
	end := skip(s, 0, blank|newline)
	for i := end - 1; i >= 0; i-- {
		if s[i] == '\n' || s[i] == '\r' {
			return i + 1
		}
	}
	if _, size := utf8.DecodeLastRuneInString(s[:end]); end < len(s) && end > size {
		return end - size // the last blank goes with what follows
	}
	return end
}
