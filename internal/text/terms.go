package text

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// This file turns text in any script into the terms that search matches.
//
// A term is the hash of a normalised word, so an index needs no dictionary:
//
//	"Cafés"           cafe
//	"refreshSession"  refreshsess, refresh, session
//	"src/auth.ts"     src, auth, ts
//	"数据库"           数, 数据, 据, 据库, 库
//
// Words are folded to lower case without accents and stemmed. Scripts that are
// written without spaces yield each character and each pair. Function words
// yield nothing.

// A Term is the 32-bit FNV-1a hash of a stem. Terms are stored.
type Term uint32

const (
	maxWord   = 64      // bytes; longer runs are data, such as base64, and yield nothing
	maxCached = 1 << 16 // words that one cache remembers
)

// caches remember each word's terms, as stemming takes twenty times as long as a look-up.
var caches = sync.Pool{New: func() any { return map[string][]Term{} }}

// Terms returns the terms of text in order, repeats included.
func Terms(text string) []Term { return AppendTerms(nil, text) }

// AppendTerms appends the terms of text to dst.
func AppendTerms(dst []Term, text string) []Term {
	cache, _ := caches.Get().(map[string][]Term)
	defer caches.Put(cache)
	for i := 0; i < len(text); {
		kind, size := scriptAt(text, i)
		end := i + size
		for end < len(text) {
			next, size := scriptAt(text, end)
			if next != kind {
				break
			}
			end += size
		}
		switch run := text[i:end]; {
		case kind == unspaced:
			dst = appendGrams(dst, run)
		case kind == spaced && len(run) <= maxWord:
			found, ok := cache[run]
			if !ok {
				if len(cache) >= maxCached {
					clear(cache)
				}
				found = ofWord(run)
				cache[strings.Clone(run)] = found
			}
			dst = append(dst, found...)
		}
		i = end
	}
	return dst
}

type script uint8

const (
	gap      script = iota
	spaced          // part of a word or an identifier
	unspaced        // of a script whose words have no spaces between them
)

func scriptAt(text string, i int) (script, int) {
	if c := text[i]; c < utf8.RuneSelf {
		if c|0x20-'a' < 26 || c-'0' < 10 || c == '_' {
			return spaced, 1
		}
		return gap, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	switch {
	case !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
		return gap, size
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced, size
	}
	return spaced, size
}

func appendGrams(dst []Term, run string) []Term {
	run = norm.NFKC.String(run)
	previous := -1
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		if previous >= 0 && !IsStopWord(run[previous:end]) {
			dst = append(dst, hash(run[previous:end]))
		}
		if !unicode.Is(unicode.Hiragana, r) && !IsStopWord(run[i:end]) {
			dst = append(dst, hash(run[i:end]))
		}
		previous = i
	}
	return dst
}

// ofWord returns the terms of a word: its own, then those of an identifier's parts.
func ofWord(word string) []Term {
	parts := splitIdentifier(word)
	if len(parts) > 1 {
		parts = append([]string{strings.Join(parts, "")}, parts...)
	}
	var found []Term
	for _, part := range parts {
		if part = Fold(part); !IsStopWord(part) {
			found = append(found, hash(stem(part)))
		}
	}
	return found
}

// splitIdentifier cuts an identifier at underscores and changes of case, and a short
// word between its letters and digits: "parseHTTPReply_v2" has five parts.
func splitIdentifier(word string) []string {
	const longestMixed = 12 // longer mixes of letters and digits are hashes
	var parts []string
	for field := range strings.SplitSeq(word, "_") {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			before, r := runes[i-1], runes[i]
			lowerNext := i+2 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsUpper(before) && lowerNext) ||
				len(runes) <= longestMixed && unicode.IsDigit(r) != unicode.IsDigit(before) {
				parts, start = append(parts, string(runes[start:i])), i
			}
		}
		if start < len(runes) {
			parts = append(parts, string(runes[start:]))
		}
	}
	return parts
}

// Fold returns text in lower case, in plain letters and without accents.
func Fold(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return unicode.ToLower(r)
	}, strings.ReplaceAll(norm.NFKD.String(text), "ß", "ss")))
}

// stem goes by script, since a single word does not tell its language. The
// English stemmer also strips most plurals of Romance languages.
func stem(word string) string {
	if base, ok := irregular[word]; ok {
		word = base
	}
	env := snowballstem.NewEnv(word)
	if r, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, r) {
		russian.Stem(env)
	} else {
		english.Stem(env)
	}
	return env.Current()
}

// hash is FNV-1a, written out because hash/fnv allocates for a string.
func hash(s string) Term {
	h := Term(2166136261)
	for i := range len(s) {
		h = (h ^ Term(s[i])) * 16777619
	}
	return h
}

// IsSpacedLetter reports whether r is a letter, digit or mark of a script that puts spaces between its words.
func IsSpacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32(r|0x20-'a') < 26 || uint32(r-'0') < 10
	}
	kind, _ := scriptAt(string(r), 0)
	return kind == spaced
}
