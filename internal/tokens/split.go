package tokens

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
		return upper | lower
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return upper | lower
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

// pieceEnd returns the length of the first piece of s, which is not empty.
func pieceEnd(s string) int {
	first, i := at(s, 0)
	if first&(upper|lower) != 0 {
		return wordEnd(s, 0)
	}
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
	case first != newline && second&(upper|lower) != 0:
		return wordEnd(s, i)
	case first == symbol || s[0] == ' ' && second == symbol:
		i = skip(s, i, symbol)
		for i < len(s) && (s[i] == '\n' || s[i] == '\r' || s[i] == '/') {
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
	if c == lower {
		i = skip(s, next, lower)
	} else if afterLower > 0 {
		i = afterLower
	}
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
