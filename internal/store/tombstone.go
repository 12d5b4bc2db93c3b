package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/parallel"
)

// A Tombstone records what a user asked to have forgotten, without holding it,
// so that it stays out when the host's transcript is read again. It covers what
// was said from Since up to Until, in Unix ms: either all of that, or one phrase.
// Its JSON form is part of the backup format.
type Tombstone struct {
	Since  int64  `json:"since"`
	Until  int64  `json:"until"`
	Phrase []byte `json:"phrase,omitempty"` // a fingerprint; see phrase.go

	subject string // see subjectOf; empty for every session
}

// subjectOf stands for a session's id or key, as a key can hold a phone number.
func subjectOf(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:12])
}

func (t Tombstone) spans(time int64) bool { return t.Since <= time && time < t.Until }

// Tombstones are those that apply to one session.
type Tombstones []Tombstone

// spans reports whether anything that was said at a time may be forgotten.
func (ts Tombstones) spans(time int64) bool {
	return slices.ContainsFunc(ts, func(t Tombstone) bool { return t.spans(time) })
}

// Covers reports whether all that was said at a time is forgotten.
func (ts Tombstones) Covers(time int64) bool {
	return slices.ContainsFunc(ts, func(t Tombstone) bool { return len(t.Phrase) == 0 && t.spans(time) })
}

// Text returns a text that was said at a time, less the forgotten phrases.
func (ts Tombstones) Text(time int64, text string) string {
	var phrases []fingerprint
	for _, t := range ts {
		if len(t.Phrase) > 0 && t.spans(time) {
			phrases = append(phrases, t.Phrase)
		}
	}
	return erasePhrases(text, phrases)
}

// eraseAll erases what is forgotten of some records, in place.
func (ts Tombstones) eraseAll(records []graph.Record) {
	if len(ts) > 0 {
		parallel.For(len(records), func(i int) { ts.erase(&records[i]) })
	}
}

// erase removes what is forgotten of r, and reports whether that changed it. A
// message that is covered whole becomes noise, which keeps only its place, its
// size and what pairs a call with its result.
func (ts Tombstones) erase(r *graph.Record) (changed bool) {
	if !ts.spans(r.Time) {
		return false
	}
	was, covered := *r, ts.Covers(r.Time)
	r.Calls = slices.Clone(r.Calls)
	if covered {
		r.Origin, r.Images, r.Text, r.Sender, r.SenderID = chat.Noise, 0, "", "", ""
	}
	for i := range r.Calls {
		if covered {
			r.Calls[i].Args = "{}"
		}
		r.Calls[i].Args = ts.args(r.Time, r.Calls[i].Args)
	}
	for _, text := range []*string{&r.Text, &r.Shrunk, &r.Sender, &r.SenderID} {
		*text = ts.Text(r.Time, *text)
	}
	changed = covered && !was.Forgotten || r.Origin != was.Origin ||
		r.Text != was.Text || r.Shrunk != was.Shrunk || r.Sender != was.Sender || r.SenderID != was.SenderID || !slices.Equal(r.Calls, was.Calls)
	if r.Forgotten = r.Forgotten || changed; r.Forgotten {
		r.Shrunk = "" // it is never sent again, and a cut may have left it half a phrase
	}
	return changed
}

var jsonValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`)

// args erases phrases from the strings and numbers of JSON, which stays valid.
func (ts Tombstones) args(time int64, args string) string {
	return jsonValue.ReplaceAllStringFunc(args, func(raw string) string {
		text := raw
		_ = json.Unmarshal([]byte(raw), &text) // a number stays as it is written
		erased := ts.Text(time, text)
		if erased == text {
			return raw
		}
		quoted, _ := json.Marshal(erased) // a string always encodes
		return string(quoted)
	})
}

// erasePins returns what stays of some pins, and the times of those that changed
// or went. A pin also goes if the message with its handle does.
func (ts Tombstones) erasePins(pins []graph.Pin, messageGoes func(handle int) bool) (kept []graph.Pin, changed []int64) {
	for _, p := range pins {
		gone := ts.Covers(p.Time) || p.Kind != graph.Focus && p.Handle > 0 && messageGoes(p.Handle)
		text := ts.Text(p.Time, p.Text)
		if gone || text != p.Text {
			changed = append(changed, p.Time)
		}
		if p.Text = text; !gone {
			kept = append(kept, p)
		}
	}
	return kept, changed
}
