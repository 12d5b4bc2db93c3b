// Package daily writes what a session settled into a workspace's daily memory
// files, memory/YYYY-MM-DD.md.
//
// [Statements] and [Story] turn a graph into notes, with no I/O, and [Append]
// writes those that were never written before:
//
//	## Session notes
//
//	- Rule (user, 09:14): "Never push to main without asking."
//	- Asked (user, 09:20): "Move sessions off the cookie."
//	- Edited `src/auth.ts`
//	- Answered (assistant, 09:31): "Done; 14 tests pass."
//
// A note quotes only the owner or the assistant, and says which. The caller
// decides whether a session is private enough to be noted at all.
package daily

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/extract"
)

// Lengths of quotes, in bytes. A statement is quoted whole.
const (
	maxAsked  = 400
	maxAnswer = 240
)

// A Note is one line of a day's file.
type Note struct {
	Day  string `json:"day"`  // YYYY-MM-DD
	Text string `json:"text"` // Markdown, without the bullet

	at    int    // the message
	key   string // the same in every store and time zone
	after string // if set, the note is due only once that key was written
}

// Statements returns the owner's rules, decisions and open items from messages
// [from, to) that still hold, and what ended any that were noted earlier. Notes
// are dated in now's zone, and by now where a message has no time.
func Statements(g *graph.Graph, from, to int, now time.Time) []Note {
	s := newScribe(g, now)
	s.statements(from, to)
	return s.sorted()
}

// Story returns the [Statements], and with them what the owner asked, the
// files that were changed, and how each answer began.
func Story(g *graph.Graph, from, to int, now time.Time) []Note {
	s := newScribe(g, now)
	s.statements(from, to)
	stated := map[int]int{} // bytes of each message that are quoted already
	for _, n := range g.Nodes {
		if s.label(n) != "" && !n.Ended {
			stated[n.Message] += n.End - n.Start + len(" ")
		}
	}
	asked := false
	for at := from; at < to; at++ {
		switch m := g.Messages[at]; {
		case m.Role == chat.User && m.Origin != chat.Noise:
			if asked = m.Origin == chat.Owner; asked && stated[at] < len(m.Text) {
				s.say(at, "Asked", excerpt(m.Text, maxAsked))
			}
		case m.Origin == chat.Model && len(m.Calls) > 0:
			s.edits(at)
		case m.Origin == chat.Model && asked && m.Text != "":
			s.say(at, "Answered", excerpt(m.Text, maxAnswer))
		}
	}
	return s.sorted()
}

// A scribe collects the notes on one graph.
type scribe struct {
	g     *graph.Graph
	now   time.Time
	notes []Note
	typed map[int]bool // for the messages with nodes, whether the owner's own words fill it
}

func newScribe(g *graph.Graph, now time.Time) *scribe {
	s := &scribe{g: g, now: now, typed: map[int]bool{}}
	for _, n := range g.Nodes {
		if _, known := s.typed[n.Message]; !known {
			m := g.Messages[n.Message]
			s.typed[n.Message] = m.Origin == chat.Owner && !isDocument(m.Text)
		}
	}
	return s
}

// isDocument reports whether a message is a long text with headings: a plan or
// a skill that was pasted or injected, whose imperatives are not the owner's.
func isDocument(text string) bool {
	const long = 2000 // bytes
	return len(text) > long && strings.Count(text, "\n## ") >= 2
}

// label names a node that is worth a note. A task's own rules and requests end with it.
func (s *scribe) label(n graph.Node) string {
	if n.Task || !s.typed[n.Message] {
		return ""
	}
	switch n.Kind {
	case extract.Rule:
		return "Rule"
	case extract.Decision:
		return "Decision"
	case extract.OpenItem:
		return "Open item"
	default:
		return ""
	}
}

func (s *scribe) statements(from, to int) {
	g := s.g
	repeats := map[[2]int]string{} // by message and offset, the key of what is said again there
	key := func(n graph.Node) string {
		return cmp.Or(repeats[[2]int{n.Message, n.Start}], keyOf(g.Messages[n.Message].Time, s.label(n), g.Quote(n)))
	}
	for _, e := range g.Edges {
		if e.Node == graph.NoNode || s.label(g.Nodes[e.Node]) == "" {
			continue
		}
		n, m := g.Nodes[e.Node], g.Messages[e.From]
		switch was, words := g.Quote(n), m.Text[e.Start:e.End]; {
		case sameWords(was, words):
			repeats[[2]int{e.From, e.Start}] = key(n)
		case from <= e.From && e.From < to && (m.Origin == chat.Owner || m.Origin == chat.Model):
			s.say(e.From, "Ended", quote(words)+"; was: "+quote(was)).after = key(n)
		}
	}
	for _, n := range g.Nodes {
		if from <= n.Message && n.Message < to && !n.Ended && s.label(n) != "" {
			s.say(n.Message, s.label(n), quote(g.Quote(n))).key = key(n)
		}
	}
}

// edits notes the files that a message changed. A day's file takes each line once.
func (s *scribe) edits(at int) {
	for _, step := range s.g.Steps(at, at+1) {
		verb := "Edited"
		switch {
		case step.Path == "" || step.Op != chat.Create && step.Op != chat.Edit && step.Op != chat.Delete:
			continue
		case step.Failed:
			verb = "Failed to edit"
		case step.Op == chat.Delete:
			verb = "Deleted"
		}
		s.add(at, verb+" "+path(step.Path), keyOf(s.g.Messages[at].Time, verb, step.Path))
	}
}

// say notes quoted words under a label, with their speaker and time.
func (s *scribe) say(at int, label, quoted string) *Note {
	m, source := s.g.Messages[at], "assistant"
	if m.Origin == chat.Owner {
		source = "user"
	}
	if m.Time != 0 {
		source += s.time(at).Format(", 15:04")
	}
	s.add(at, fmt.Sprintf("%s (%s): %s", label, source, quoted), keyOf(m.Time, label, quoted))
	return &s.notes[len(s.notes)-1]
}

func (s *scribe) add(at int, text, key string) {
	s.notes = append(s.notes, Note{Day: s.time(at).Format(time.DateOnly), Text: text, at: at, key: key})
}

func (s *scribe) time(at int) time.Time {
	if ms := s.g.Messages[at].Time; ms != 0 {
		return time.UnixMilli(ms).In(s.now.Location())
	}
	return s.now
}

func (s *scribe) sorted() []Note {
	slices.SortStableFunc(s.notes, func(a, b Note) int { return a.at - b.at })
	return s.notes
}

func keyOf(when int64, label, text string) string {
	sum := sha256.Sum256(fmt.Append(nil, when, "\x00", label, "\x00", text))
	return fmt.Sprintf("%x", sum[:8])
}
