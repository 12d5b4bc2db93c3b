// Package notes is the policy of model-written notes: what is due, what a model
// is asked, what is taken from its answer, and when it may be called. It does no I/O.
//
// A [Book] holds a conversation's notes. An observer adds to it from each
// stretch of history, and a reflector condenses it. A [Queue] paces the calls.
//
// An answer is never trusted. It is taken whole or not at all, its secrets are
// masked, and no answer can remove or alter a critical note.
package notes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/text"
)

const (
	// Stretch is the tokens of history that one call of the observer reads.
	Stretch = 30_000
	// Ceiling is the tokens of notes past which the reflector condenses them.
	Ceiling = 40_000

	// condensed is the tokens that the reflector is asked to stay within.
	condensed = 5000
	// maxLine is the bytes that are kept of a line of an answer.
	maxLine = 2000
)

// A Priority is a note's claim on the pack.
type Priority string

// The priorities, highest first.
const (
	Critical   Priority = "critical"
	Important  Priority = "important"
	Background Priority = "background"
)

// A Note is one line that a model wrote.
type Note struct {
	Date     string   `json:"date"` // as 2026-03-02, in the user's zone
	Priority Priority `json:"priority"`
	Text     string   `json:"text"`
}

// String returns the note as models read and write it.
func (n Note) String() string { return fmt.Sprintf("%s %s: %s\n", n.Date, n.Priority, n.Text) }

// A Book is the notes of one conversation. The zero Book has none.
type Book struct {
	Notes     []Note `json:"notes,omitempty"` // by date
	Through   int    `json:"through"`         // the number of messages that were observed
	Mark      int64  `json:"mark"`            // the time of the last of them
	Condensed bool   `json:"condensed"`       // since the last observation

	Spent   ledger.Spent `json:"spent"`
	Failure string       `json:"failure,omitempty"` // of the last call
}

// Blank returns the book without a word in it. What it has cost stays.
func (b Book) Blank() Book { return Book{Spent: b.Spent} }

// Of returns the book if it was written about these messages, and else a blank one.
func (b Book) Of(messages []graph.Message) Book {
	if b.Through <= 0 || b.Through <= len(messages) && messages[b.Through-1].Time == b.Mark {
		b.Through = max(b.Through, 0)
		return b
	}
	return b.Blank()
}

// Unobserved returns the end of the next stretch of messages, and its tokens.
func (b Book) Unobserved(messages []graph.Message) (end, size int) {
	for end = b.Through; end < len(messages) && size < Stretch; end++ {
		size += Size(messages[end])
	}
	return end, size
}

// Size returns the tokens that a message adds to a stretch.
func Size(m graph.Message) int {
	if m.Origin == chat.Noise {
		return 0
	}
	return m.Tokens - m.Thinking
}

// Due returns the work that the book needs, or 0. Critical notes cannot be
// condensed, so they alone never call for the reflector.
func (b Book) Due(messages []graph.Message) Kind {
	if !b.Condensed && b.mayExceed(Ceiling) && count(b.Notes) > Ceiling && count(b.Lesser()) > 2*condensed {
		return Reflect
	}
	if _, size := b.Unobserved(messages); size >= Stretch {
		return Observe
	}
	return 0
}

// mayExceed spares most turns the counting: no text has more tokens than bytes.
func (b Book) mayExceed(limit int) bool { return len(Text(b.Notes)) > limit }

// Lesser returns the notes that are not critical.
func (b Book) Lesser() []Note {
	return slices.DeleteFunc(slices.Clone(b.Notes), func(n Note) bool { return n.Priority == Critical })
}

// Observed returns the book with the observer's answer on the messages from
// b.Through on, whose dates run from first to last.
func (b Book) Observed(answer string, messages []graph.Message, first, last string) (Book, error) {
	found, err := parse(answer, first, last)
	if err != nil {
		return b, err
	}
	b.Notes, b.Condensed = merge(b.Notes, found), false
	b.Through, b.Mark = len(messages), messages[len(messages)-1].Time
	return b, nil
}

// Reflected returns the book with the reflector's answer in place of the notes
// that are not critical. The book must have some.
func (b Book) Reflected(answer string) (Book, error) {
	found, err := parse(answer, b.Notes[0].Date, b.Notes[len(b.Notes)-1].Date)
	if err != nil {
		return b, err
	}
	critical := slices.DeleteFunc(slices.Clone(b.Notes), func(n Note) bool { return n.Priority != Critical })
	notes := merge(critical, found)
	switch {
	case len(notes) == len(critical):
		return b, errors.New("the model's answer keeps nothing of the notes")
	case count(notes) >= count(b.Notes):
		return b, errors.New("the model's answer is no shorter than the notes")
	}
	b.Notes, b.Condensed = notes, true
	return b, nil
}

// merge returns the notes by date, less those of more that only repeat one.
func merge(notes, more []Note) []Note {
	notes, seen := slices.Clone(notes), map[Note]bool{}
	for _, n := range notes {
		seen[n] = true
	}
	for _, n := range more {
		if !seen[n] {
			notes, seen[n] = append(notes, n), true
		}
	}
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Compare(a.Date, b.Date) })
	return notes
}

// Text returns notes, one on each line.
func Text(notes []Note) string {
	var b strings.Builder
	for _, n := range notes {
		b.WriteString(n.String())
	}
	return b.String()
}

func count(notes []Note) int { return text.Tokens(Text(notes)) }

// noteLine admits the bullets, brackets and bold that models add unasked.
var noteLine = regexp.MustCompile(`(?i)^[-*•\[ ]*(\d{4}-\d\d-\d\d)[-*\[\]|: ]+(critical|important|background)\**\]?\**(?::\*\*|:| [-|])? *(.+)$`)

// parse returns an answer's notes, with their dates held between first and last.
func parse(answer, first, last string) ([]Note, error) {
	lines, err := linesOf(answer)
	var notes []Note
	for _, line := range lines {
		if m := noteLine.FindStringSubmatch(line); m != nil {
			if _, err := time.Parse(time.DateOnly, m[1]); err != nil {
				m[1] = last
			}
			notes = append(notes, Note{min(max(m[1], first), last), Priority(strings.ToLower(m[2])), m[3]})
		}
	}
	if len(notes) == 0 && len(lines) > 0 {
		return nil, errors.New("the model's answer holds no note in the form that was asked for")
	}
	return notes, err
}

// linesOf returns the lines of an answer before its closing one, masked. The
// host does not say whether an answer was cut short, so that line must.
func linesOf(answer string) ([]string, error) {
	var lines []string
	for line := range strings.Lines(secret.Mask(strings.ToValidUTF8(answer, "\uFFFD"))) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "```") {
			lines = append(lines, text.Clip(line, maxLine))
		}
	}
	for i, line := range slices.Backward(lines) {
		if strings.EqualFold(strings.Trim(line, "*.[]"), closing) {
			return lines[:i], nil
		}
	}
	return nil, errors.New("the model's answer is cut short, or not in the form that was asked for")
}

// Handover returns the lines of the answer to [Summarize].
func Handover(answer string) ([]string, error) {
	lines, err := linesOf(answer)
	if err == nil && len(lines) == 0 {
		err = errors.New("the model's answer is empty")
	}
	return lines, err
}
