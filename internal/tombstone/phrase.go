package tombstone

// A phrase is found by its fingerprint alone, as in Rabin-Karp: a window of its
// length rolls over the text, a byte of the rolling hash rules out all but one
// place in 256, and a salted SHA-256 decides there. A fingerprint is
//
//	length (4 bytes)  rolling hash (1)  salt (16)  SHA-256 of salt and phrase (32)
//
// Both sides are folded first, so letter case and the kind and amount of white
// space make no difference.

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	hashAt, saltAt, sumAt = 4, 5, 21
	base                  = 16777619
)

// Fingerprint returns what recognises a phrase. It can confirm a guess, but the
// phrase cannot be read from it. A blank phrase has none.
func Fingerprint(phrase string) []byte {
	folded, _ := fold(strings.TrimSpace(phrase))
	if len(folded) == 0 {
		return nil
	}
	var hash uint32
	for _, b := range folded {
		hash = hash*base + uint32(b)
	}
	salt := make([]byte, sumAt-saltAt)
	rand.Read(salt)
	head := append(binary.BigEndian.AppendUint32(nil, uint32(len(folded))), sieve(hash))
	return append(append(head, salt...), sum(salt, folded)...)
}

func sieve(hash uint32) byte { return byte(hash * base >> 24) }

func sum(salt, folded []byte) []byte {
	h := sha256.New()
	h.Write(salt)
	h.Write(folded)
	return h.Sum(nil)
}

// fold returns text in lower case with one space for each run of white space,
// and for each of its bytes and its end the offset in text that it came from.
func fold(text string) (folded []byte, from []int32) {
	folded, from = make([]byte, 0, len(text)), make([]int32, 0, len(text)+1)
	for i, r := range text {
		if unicode.IsSpace(r) {
			if r = ' '; bytes.HasSuffix(folded, []byte{' '}) {
				continue
			}
		}
		folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
		for len(from) < len(folded) {
			from = append(from, int32(i))
		}
	}
	return folded, append(from, int32(len(text)))
}

// erase puts Mark for each occurrence of a phrase. Earlier marks are left
// alone, so a second call changes nothing.
func erase(text string, fingerprint []byte) string {
	if len(fingerprint) != sumAt+sha256.Size {
		return text
	}
	parts := strings.Split(text, Mark)
	for i, part := range parts {
		parts[i] = strings.Join(split(part, fingerprint), Mark)
	}
	return strings.Join(parts, Mark)
}

// split returns the parts of text around the occurrences of a phrase.
func split(text string, fingerprint []byte) []string {
	size := int(binary.BigEndian.Uint32(fingerprint))
	folded, from := fold(text)
	var (
		parts []string
		done  int // in folded
		hash  uint32
		power uint32 = 1
	)
	for i, b := range folded {
		if hash = hash*base + uint32(b); i < size {
			power *= base
		} else {
			hash -= power * uint32(folded[i-size])
		}
		start := i + 1 - size
		if start >= done && sieve(hash) == fingerprint[hashAt] && bytes.Equal(sum(fingerprint[saltAt:sumAt], folded[start:i+1]), fingerprint[sumAt:]) {
			parts, done = append(parts, text[from[done]:from[start]]), i+1
		}
	}
	return append(parts, text[from[done]:])
}
