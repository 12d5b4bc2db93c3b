package report

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/text"
	"compressor/internal/worth"
)

// Facts are the statements of a session that are likely to last, word for word.
type Facts struct {
	Metadata struct {
		Session  string `json:"session,omitempty"` // its key
		Messages int    `json:"messages"`
		Turns    int    `json:"turns"`
		Tokens   int    `json:"tokens"`
	} `json:"metadata"`
	Facts []Fact `json:"facts"`
}

// A Fact is one statement.
type Fact struct {
	ID         string  `json:"id"`   // the same in every export
	Type       string  `json:"type"` // decision, constraint, entity or next_action
	Content    string  `json:"content"`
	Confidence float32 `json:"confidence"`       // the learned score, from 0 to 1
	SourceTurn int     `json:"source_turn"`      // each prompt opens a turn, from 1; 0 for a typed pin
	Source     int     `json:"source,omitempty"` // the handle of its message
	// Later quotes the later words that may have changed or ended it.
	Later []string `json:"later,omitempty"`
}

// FactsOf returns a session's pins, the owner's lasting statements and the files
// that it changed. A statement gets a type other than "entity" only where the
// checkpoint would label it.
func FactsOf(s *engine.Session) Facts {
	out, turns := Facts{Facts: []Fact{}}, []int{0} // by handle
	meta := &out.Metadata
	meta.Session, meta.Messages = s.Key, len(s.Graph.Messages)
	for _, m := range s.Graph.Messages {
		if meta.Tokens += m.Tokens + m.Saved; m.IsPrompt() {
			meta.Turns++
		}
		turns = append(turns, max(meta.Turns, 1))
	}
	seen := map[string]bool{}
	add := func(kind, content string, confidence float32, handle int, later ...string) {
		sum := sha256.Sum256([]byte(kind + " " + content))
		if id := fmt.Sprintf("%x", sum[:6]); !seen[id] && handle < len(turns) {
			out.Facts, seen[id] = append(out.Facts, Fact{id, kind, content, confidence, turns[handle], handle, later}), true
		}
	}

	for _, p := range s.Pins {
		if p.Kind == graph.Pinned {
			add("constraint", p.Text, 1, p.Handle)
		}
	}
	types := map[worth.Kind]string{worth.None: "entity", worth.Rule: "constraint", worth.Decision: "decision", worth.OpenItem: "next_action"}
	for _, claim := range s.Packer().Lasting(0) {
		var later []string
		for _, e := range claim.Later {
			later = append(later, text.OneLine(s.Graph.Quote(e)))
		}
		add(types[claim.Certain()], claim.Words, claim.Keep.Float(), int(claim.Message)+1, later...)
	}
	for _, line := range s.Packer().OpenItems() {
		add("next_action", line.Words, 1, line.Source)
	}
	for _, step := range s.Graph.Steps(0, meta.Messages) {
		if step.Changes() && step.Op != chat.Delete && step.Path != "" {
			add("entity", step.Path, 1, step.Call+1)
		}
	}
	slices.SortStableFunc(out.Facts, func(a, b Fact) int { return a.Source - b.Source })
	return out
}
