// Package tombstone records what a user asked to have forgotten, without
// holding it, so that it stays out when the host's transcript is read again.
//
// A [Tombstone] covers a stretch of time, and in it either everything or one
// phrase. A [List] of them erases what they cover from texts and messages.
package tombstone

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"

	"compressor/internal/chat"
)

// Mark stands where a phrase was.
const Mark = "[forgotten]"

// A Tombstone covers what was said from Since up to Until, in Unix ms.
type Tombstone struct {
	Subject      string // the [Subject] of a session's id or key; empty for every session
	Since, Until int64
	Phrase       []byte // a [Fingerprint]; empty for all that was said
}

// Subject stands for a session's id or key, as a key can hold a phone number.
func Subject(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:12])
}

// Names reports whether t applies to a session.
func (t Tombstone) Names(id, key string) bool {
	return t.Subject == "" || t.Subject == Subject(id) || key != "" && t.Subject == Subject(key)
}

func (t Tombstone) spans(time int64) bool { return t.Since <= time && time < t.Until }

// A List holds the tombstones of one session.
type List []Tombstone

// Covers reports whether all that was said at a time is forgotten.
func (l List) Covers(time int64) bool {
	return slices.ContainsFunc(l, func(t Tombstone) bool { return len(t.Phrase) == 0 && t.spans(time) })
}

// Text returns a text that was said at a time, less the forgotten phrases.
func (l List) Text(time int64, text string) string {
	for _, t := range l {
		if len(t.Phrase) > 0 && t.spans(time) {
			text = erase(text, t.Phrase)
		}
	}
	return text
}

// Message erases what is forgotten of m, and reports whether anything was. A
// message that is covered whole becomes noise, which keeps only its place, its
// size and what pairs a call with its result.
func (l List) Message(m *chat.Message) bool {
	if !slices.ContainsFunc(l, func(t Tombstone) bool { return t.spans(m.Time) }) {
		return false
	}
	was, covered := *m, l.Covers(m.Time)
	m.Calls = slices.Clone(m.Calls)
	for i := range m.Calls {
		if m.Calls[i].Args = l.args(m.Time, m.Calls[i].Args); covered {
			m.Calls[i].Args = "{}"
		}
	}
	for _, text := range []*string{&m.Text, &m.Sender, &m.SenderID} {
		if *text = l.Text(m.Time, *text); covered {
			*text = ""
		}
	}
	if covered {
		m.Origin, m.Images = chat.Noise, 0
	}
	return covered || m.Text != was.Text || m.Sender != was.Sender || m.SenderID != was.SenderID || !slices.Equal(m.Calls, was.Calls)
}

var jsonValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// args erases phrases from the strings and numbers of JSON, which stays valid.
func (l List) args(time int64, args string) string {
	return jsonValue.ReplaceAllStringFunc(args, func(raw string) string {
		text := raw
		_ = json.Unmarshal([]byte(raw), &text) // a number stays as it is written
		erased := l.Text(time, text)
		if erased == text {
			return raw
		}
		quoted, _ := json.Marshal(erased) // a string always encodes
		return string(quoted)
	})
}
