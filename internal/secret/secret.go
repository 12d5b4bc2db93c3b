// Package secret masks credentials in text before it is stored.
//
// [Mask] knows a credential by its shape (keys.go) or by the name that it is
// given (values.go, commands.go). It reads the text word by word and looks closer only at
// long words and telling names. Hashes, identifiers and source code stay.
package secret

import "strings"

const placeholder = "[secret]"

// Mask replaces each credential in text with "[secret]". It keeps line breaks,
// keeps valid JSON valid, and changes nothing on a second call. Text without
// credentials is returned as it is.
func Mask(text string) string {
	// A replacement can uncover the start of a credential that was joined to it.
	for {
		m := masker{text: text}
		m.scan()
		if m.done == 0 {
			return text
		}
		text = string(append(m.out, text[m.done:]...))
	}
}

// A masker makes one pass over a text.
type masker struct {
	text string
	out  []byte // text[:done], masked
	done int
}

// hide masks text[start:end] unless that is empty.
func (m *masker) hide(start, end int) {
	if start < end {
		m.out = append(append(m.out, m.text[m.done:start]...), placeholder...)
		m.done = end
	}
}

func (m *masker) scan() {
	text := m.text
	for i := 0; i < len(text); {
		if !wordChars[text[i]] {
			if text[i] >= 0xc0 { // begins a character past ASCII
				m.spoken(i)
			}
			i = max(i+escapeLen(text, i), m.done)
			continue
		}
		end := wordChars.skip(text, i)
		if end-i >= minKey {
			m.key(i, end)
		}
		if m.done <= i && end-i >= len("pwd") && end < len(text) {
			m.after(text[i:end], end)
		}
		i = max(end, m.done)
	}
}

// after masks the credential that word announces, which follows text[:i].
func (m *masker) after(word string, i int) {
	switch rest := m.text[i:]; {
	case strings.HasPrefix(rest, "://"):
		m.urlPassword(i + len("://"))
	case word == "Bearer" || word == "bearer" || word == "Basic":
		m.authorization(i)
	case strings.HasSuffix(word, "---BEGIN"):
		m.privateKey(i)
	default:
		if kind := kindOf(word); kind != harmless {
			m.value(word, kind, i)
		} else {
			m.command(word, i)
		}
	}
}

// escapeLen returns the length of the JSON escape at text[i], or else 1.
func escapeLen(text string, i int) int {
	if text[i] != '\\' || i+1 == len(text) {
		return 1
	}
	if text[i+1] == 'u' {
		return min(len(`\u0000`), len(text)-i)
	}
	if strings.IndexByte(`\"/bfnrt`, text[i+1]) >= 0 {
		return 2
	}
	return 1
}

// A charset is a set of bytes.
type charset [256]bool

const (
	digits    = "0123456789"
	capitals  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowercase = "abcdefghijklmnopqrstuvwxyz"
)

var (
	wordChars   = alphanumericAnd("_-")
	base64Chars = alphanumericAnd("+/=")
	tokenChars  = alphanumericAnd("_-.~+/=")
	bareChars   = alphanumericAnd("_-.~+/=!@#$%^*?")
	urlChars    = alphanumericAnd("_-.~+=!#$%^*&:@")
)

func alphanumericAnd(others string) *charset {
	var set charset
	for _, c := range []byte(digits + capitals + lowercase + others) {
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

// near returns the start of text[i:] that is searched for one credential. The
// bound keeps the time linear.
func (m *masker) near(i int) string {
	const reach = 256
	return m.text[i:min(len(m.text), i+reach)]
}

// looksRandom tells generated text from names such as "sha256Digest" and
// "test-token-1" by how often digits, capitals and lower case take turns.
func looksRandom(s string) bool {
	turns, letters := 0, false
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		letters = letters || isLetter(b)
		if isLetter(a) && isDigit(b) || isDigit(a) && isLetter(b) {
			turns += 2
		} else if isLetter(a) && isLetter(b) && a >= 'a' && b < 'a' {
			turns++
		}
	}
	return letters && turns >= 5 && turns*5 >= len(s)
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
