package store

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"compressor/internal/text"
)

// ForgottenMark stands where a phrase was.
const ForgottenMark = "[forgotten]"

// A fingerprint recognises a phrase. It can confirm a guess, but the phrase
// cannot be read from it. Its bytes are
//
//	length (4)  rolling hash (1)  salt (16)  SHA-256 of salt and phrase (32)  wholeWords (1)
//
// As in Rabin-Karp, the byte of the rolling hash rules out all but one place in
// 256, and the SHA-256 decides there. Both sides are folded first, so letter case
// and white space make no difference. A fingerprint of format 1 lacks the last
// byte. It also matches inside words, so that what it erased stays erased.
type fingerprint []byte

const (
	hashAt, saltAt, sumAt, sumEnd = 4, 5, 21, 53

	wholeWords = 1
	hashBase   = 16777619
)

// fingerprintOf returns nil for a blank phrase.
func fingerprintOf(phrase string) fingerprint {
	f := fold(strings.TrimSpace(phrase))
	if len(f.bytes) == 0 {
		return nil
	}
	salt := make([]byte, sumAt-saltAt)
	rand.Read(salt)
	length := binary.BigEndian.AppendUint32(nil, uint32(len(f.bytes)))
	return slices.Concat(length, []byte{sieve(f.hashes[len(f.bytes)])}, salt, saltedSum(salt, f.bytes), []byte{wholeWords})
}

func (p fingerprint) isValid() bool { return len(p) == sumEnd || len(p) == sumEnd+1 }

func sieve(hash uint32) byte { return byte(hash * hashBase >> 24) }

func saltedSum(salt, phrase []byte) []byte {
	sum := sha256.Sum256(slices.Concat(salt, phrase))
	return sum[:]
}

// A folded text is in lower case, with one space for each run of white space.
// Its other slices have an element for each byte and one for the end.
type folded struct {
	bytes  []byte
	source []int32  // the offset in the text that it came from
	hashes []uint32 // the rolling hash of all before it
	isEdge []bool   // no word runs across this place
	edges  []int32  // the places for which that holds
}

func fold(s string) folded {
	n := len(s) + 1
	f := folded{bytes: make([]byte, 0, n), source: make([]int32, 0, n), hashes: make([]uint32, 1, n), isEdge: make([]bool, 0, n)}
	inWord := false
	for i, r := range s {
		if unicode.IsSpace(r) {
			if r = ' '; bytes.HasSuffix(f.bytes, []byte{' '}) {
				continue
			}
		}
		// Where words have no spaces between them, any character may begin one.
		continues := inWord
		inWord = text.IsSpacedLetter(r)
		edge := !continues || !inWord
		if edge {
			f.edges = append(f.edges, int32(len(f.bytes)))
		}
		f.bytes = utf8.AppendRune(f.bytes, unicode.ToLower(unicode.ToUpper(r)))
		for _, b := range f.bytes[len(f.source):] {
			f.hashes = append(f.hashes, f.hashes[len(f.source)]*hashBase+uint32(b))
			f.source, f.isEdge, edge = append(f.source, int32(i)), append(f.isEdge, edge), false
		}
	}
	f.source, f.isEdge = append(f.source, int32(len(s))), append(f.isEdge, true)
	return f
}

// A match is the bytes [start, end) of a text.
type match struct{ start, end int32 }

// find appends the places of a phrase in the text that was folded.
func (f *folded) find(matches []match, p fingerprint) []match {
	if !p.isValid() {
		return matches
	}
	size := int(binary.BigEndian.Uint32(p))
	if size > len(f.bytes) {
		return matches
	}
	shift := uint32(1)
	for range size {
		shift *= hashBase
	}
	try := func(start int) {
		end := start + size
		if sieve(f.hashes[end]-f.hashes[start]*shift) == p[hashAt] && bytes.Equal(saltedSum(p[saltAt:sumAt], f.bytes[start:end]), p[sumAt:sumEnd]) {
			matches = append(matches, match{f.source[start], f.source[end]})
		}
	}
	if len(p) == sumEnd {
		for start := range len(f.bytes) - size + 1 {
			try(start)
		}
		return matches
	}
	for _, start := range f.edges {
		if end := int(start) + size; end <= len(f.bytes) && f.isEdge[end] {
			try(int(start))
		}
	}
	return matches
}

// erasePhrases puts a mark for each occurrence of any of some phrases. Earlier
// marks are left alone, so a second call changes nothing.
func erasePhrases(s string, phrases []fingerprint) string {
	if len(phrases) == 0 || s == "" {
		return s
	}
	var pieces []string
	for part := range strings.SplitSeq(s, ForgottenMark) {
		f := fold(part)
		var matches []match
		for _, p := range phrases {
			matches = f.find(matches, p)
		}
		slices.SortFunc(matches, func(a, b match) int { return int(a.start - b.start) })
		var done int32
		for _, m := range matches {
			if m.start >= done {
				pieces = append(pieces, part[done:m.start])
			}
			done = max(done, m.end)
		}
		pieces = append(pieces, part[done:])
	}
	return strings.Join(pieces, ForgottenMark)
}
