package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// This file cuts text into the sentences and lines that may be quoted alone.

// Sentences yields the start and end offsets of each sentence, without the space
// around it. The end of a line also ends a sentence.
func Sentences(text string) iter.Seq2[int, int] {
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

// inLine follows Unicode's rules, but goes on after a title or a list's number,
// and inside a word such as an address with a query. It also breaks at a full
// stop before lower case, which those rules take for an abbreviation.
func inLine(line string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		cut := func(end int) bool {
			if end == len(line) || !ends(line[start:end]) {
				return true
			}
			from := start
			start = end
			return yield(from, end)
		}
		if mayBreak(line) {
			for it := sentences.FromString(line); it.Next(); {
				for at := it.Start(); at < it.End(); {
					if at += throughStop(line[at:it.End()]); !cut(at) {
						return
					}
				}
			}
		}
		yield(start, len(line))
	}
}

// throughStop returns the length of s up to and with the first ". " that follows a whole word, or all of it.
func throughStop(s string) int {
	for at := 0; ; {
		before, _, found := strings.Cut(s[at:], ". ")
		if !found {
			return len(s)
		}
		if at += len(before) + len(". "); isWhole(before[strings.LastIndexAny(before, " (")+1:]) {
			return at
		}
	}
}

// isWhole tells a word, a file name or a version from what a full stop may
// shorten: an initial, "a.m", "approx", the ordinal "3", or an ellipsis.
func isWhole(word string) bool {
	switch strings.ToLower(word) {
	case "approx", "etc", "vs", "cf", "al", "incl", "excl", "esp", "resp", "min", "max", "sec", "no", "fig", "vol", "ver", "dept", "inc", "ltd", "corp",
		"dr", "mr", "mrs", "ms", "prof", "st", "jr", "sr", "sra", "ca", "bzw", "usw", "ggf", "evtl", "inkl", "vgl", "nr", "aprox", "ej", "p.ej", "ph.d":
		return false
	}
	last := word[strings.LastIndexByte(word, '.')+1:]
	if strings.Trim(last, "0123456789") == "" {
		return last != "" && len(word) > len("31")
	}
	return utf8.RuneCountInString(last) > 1 || len(word) > len("u.s.a")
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
	for _, end := range Sentences(text[:min(len(text), limit+utf8.UTFMax)]) {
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

// IsQuestion reports whether s holds a question mark, in any script.
func IsQuestion(s string) bool {
	return strings.Contains(s, "?") || strings.Contains(s, "？") || strings.Contains(s, "؟")
}

// OneLine returns s with one space for each run of white space, and none at its ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
