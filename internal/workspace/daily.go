package workspace

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/worth"
	"compressor/packer"
)

// What a session settled goes into the daily memory files, memory/YYYY-MM-DD.md.
// [Statements] and [Story] turn a session into notes, and [AppendNotes] writes
// those that were never written before:
//
//	## Session notes
//
//	- Rule (user, 09:14): "Never push to main without asking."
//	- Said (user, 09:16): "I owe Sam 45 for the tickets"
//	- Later (user, 2026-03-09 18:02): "paid sam"
//	- Asked (user, 09:20): "Move sessions off the cookie."
//	- Edited `src/auth.ts`
//	- Answered (assistant, 09:31): "Done; 14 tests pass."
//
// As in a checkpoint, a short message is quoted whole and labelled only where
// that is nearly certain. Later words on its subject are added to its own day, so
// that a search for the one finds the other. The caller decides whether a session
// is private enough to be noted at all.

// The lengths, in bytes, of what is quoted of a long prompt and of an answer.
const maxAsked, maxAnswer = 400, 240

// A DailyNote is one line of a day's file.
type DailyNote struct {
	Day  string `json:"day"`  // YYYY-MM-DD
	Text string `json:"text"` // Markdown, without the bullet

	at   int      // the message that it belongs to
	keys []string // it is written under the first, and only if none has been
}

// Statements returns the owner's lasting words from a message on. Notes are
// dated in now's zone, and by now where a message has no time.
func Statements(s *packer.Session, from int, now time.Time) []DailyNote {
	w := noteWriter{g: s.Graph, now: now}
	w.addStatements(s.Lasting(from))
	return w.notes
}

// Story returns the [Statements], and with them what else the owner asked, the
// files that were changed, and how each answer began.
func Story(s *packer.Session, now time.Time) []DailyNote {
	w, lasting := noteWriter{g: s.Graph, now: now}, s.Lasting(0)
	w.addStatements(lasting)
	stated := map[int]bool{}
	for _, claim := range lasting {
		stated[int(claim.Message)] = true
	}
	asked := false
	for at, m := range s.Graph.Messages {
		switch {
		case m.IsPrompt():
			if asked = m.Origin == chat.Owner; asked && !stated[at] {
				w.addPrompt(s, at)
			}
		case m.HasCalls:
			w.addEdits(at)
		case m.Origin == chat.Model && asked && s.Graph.Record(at).Text != "":
			w.addQuote(at, "Answered", excerpt(s.Graph.Record(at).Text, maxAnswer))
		}
	}
	slices.SortStableFunc(w.notes, func(a, b DailyNote) int { return a.at - b.at })
	return w.notes
}

// A noteWriter collects the notes on one session.
type noteWriter struct {
	g     *graph.Graph
	now   time.Time
	notes []DailyNote
}

func (w *noteWriter) addStatements(claims []packer.Claim) {
	labels := map[worth.Kind]string{worth.None: "Said", worth.Rule: "Rule", worth.Decision: "Decision"}
	for _, claim := range claims {
		at := int(claim.Message)
		said := w.addQuote(at, labels[claim.Certain()], quote(claim.Words))
		// It may have been written under another label, by an earlier call or release.
		for _, label := range []string{"Said", "Rule", "Decision", "Open item"} {
			said.keys = append(said.keys, keyOf(w.g.Messages[at].Time, label, claim.Words))
		}
		said.keys = append(said.keys[1:], keyOf(w.g.Messages[at].Time, "Asked", quote(claim.Words)))

		for _, e := range claim.Later {
			later := int(e.Message)
			sameDay := w.time(later).Format(time.DateOnly) == w.time(at).Format(time.DateOnly)
			if sameDay && slices.ContainsFunc(claims, func(c packer.Claim) bool { return c.Extent == e }) {
				continue // it is in this day's file anyway
			}
			words := quote(w.g.Quote(e))
			w.add(at, fmt.Sprintf("Later (user%s): %s", w.stamp(later, ", 2006-01-02 15:04"), words), keyOf(w.g.Messages[later].Time, claim.Words, words))
		}
	}
}

// addPrompt quotes the owner's own words in a message: all of a short one, and the start of a long one.
func (w *noteWriter) addPrompt(s *packer.Session, at int) {
	for _, p := range w.g.Record(at).Passages() {
		if p.Origin == chat.Owner && !s.IsLifted(at, p.Text) {
			limit := maxAsked
			if graph.IsShort(p.Text) {
				limit = len(p.Text)
			}
			w.addQuote(at, "Asked", excerpt(p.Text, limit))
			return
		}
	}
}

// addEdits notes the files that a message changed. A day's file takes each line once.
func (w *noteWriter) addEdits(at int) {
	for _, step := range w.g.Steps(at, at+1) {
		verb := "Edited"
		switch {
		case step.Path == "" || step.Op != chat.Create && step.Op != chat.Edit && step.Op != chat.Delete:
			continue
		case step.Outcome == chat.Failed:
			verb = "Failed to edit"
		case !step.Changes():
			verb = "Tried to edit"
		case step.Op == chat.Delete:
			verb = "Deleted"
		}
		w.add(at, verb+" "+pathAsCode(step.Path), keyOf(w.g.Messages[at].Time, verb, step.Path))
	}
}

// addQuote notes quoted words under a label, with their speaker and time.
func (w *noteWriter) addQuote(at int, label, quoted string) *DailyNote {
	speaker := "user"
	if label == "Answered" {
		speaker = "assistant"
	}
	w.add(at, fmt.Sprintf("%s (%s%s): %s", label, speaker, w.stamp(at, ", 15:04"), quoted), keyOf(w.g.Messages[at].Time, label, quoted))
	return &w.notes[len(w.notes)-1]
}

func (w *noteWriter) add(at int, text, key string) {
	w.notes = append(w.notes, DailyNote{Day: w.time(at).Format(time.DateOnly), Text: text, at: at, keys: []string{key}})
}

// stamp writes a message's time, or nothing if it has none.
func (w *noteWriter) stamp(at int, layout string) string {
	if w.g.Messages[at].Time == 0 {
		return ""
	}
	return w.time(at).Format(layout)
}

func (w *noteWriter) time(at int) time.Time {
	if ms := w.g.Messages[at].Time; ms != 0 {
		return time.UnixMilli(ms).In(w.now.Location())
	}
	return w.now
}

// keyOf identifies a note, and is the same in every store and time zone.
func keyOf(when int64, label, text string) string {
	sum := sha256.Sum256(fmt.Append(nil, when, "\x00", label, "\x00", text))
	return fmt.Sprintf("%x", sum[:8])
}
