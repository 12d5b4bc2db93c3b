package encoder

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// A charMap is SentencePiece's table for normalising text, which is close to NFKC.
//
// It is stored as the length of a trie in four bytes, the trie, and the
// replacements, each ended by a zero byte. The trie is a double array in the
// format of the Darts-clone library, and leads from a string to the offset of its replacement.
type charMap struct {
	trie         []byte
	replacements string
}

// A trieNode packs the byte that leads to it, whether a key ends there, and how to find its children.
type trieNode uint32

const nodeBytes = 4

func (n trieNode) label() uint32  { return uint32(n) & (1<<31 | 0xFF) }
func (n trieNode) endsKey() bool  { return n&(1<<8) != 0 }
func (n trieNode) offset() uint32 { return uint32(n) >> 10 << (n & (1 << 9) >> 6) }
func (n trieNode) value() int     { return int(n &^ (1 << 31)) }

func parseCharMap(encoded string) (*charMap, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) < nodeBytes || int(binary.LittleEndian.Uint32(data)) > len(data)-nodeBytes {
		return nil, errors.New("its table of characters is damaged")
	}
	end := nodeBytes + int(binary.LittleEndian.Uint32(data))
	return &charMap{data[nodeBytes:end], string(data[end:])}, nil
}

// apply normalises text as Hugging Face's tokenizer does: it tries each short
// grapheme as a whole, and then each of its characters.
func (m *charMap) apply(text string) string {
	const maxGraphemeBytes = 5
	var out strings.Builder
	for clusters := graphemes.FromString(text); clusters.Next(); {
		grapheme := clusters.Value()
		if replacement, ok := m.lookUp(grapheme); ok && len(grapheme) <= maxGraphemeBytes {
			out.WriteString(replacement)
			continue
		}
		for _, r := range grapheme {
			if replacement, ok := m.lookUp(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return strings.ToValidUTF8(out.String(), "") // A damaged table may hold any bytes.
}

// lookUp returns the replacement for the shortest prefix of s that has one.
func (m *charMap) lookUp(s string) (replacement string, ok bool) {
	at := m.node(0).offset()
	for _, b := range []byte(s) {
		at ^= uint32(b)
		node := m.node(at)
		if b == 0 || node.label() != uint32(b) {
			break
		}
		if at ^= node.offset(); node.endsKey() {
			start := min(m.node(at).value(), len(m.replacements))
			replacement, _, ok = strings.Cut(m.replacements[start:], "\x00")
			return replacement, ok
		}
	}
	return "", false
}

// node returns a node of the trie, or one that matches nothing if the index is out of range.
func (m *charMap) node(index uint32) trieNode {
	if int(index) >= len(m.trie)/nodeBytes {
		return 0
	}
	return trieNode(binary.LittleEndian.Uint32(m.trie[int(index)*nodeBytes:]))
}
