package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/extract"
)

// Facts are the statements of a session that still hold, word for word.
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
	Type       string  `json:"type"` // decision, preference, constraint, entity or next_action
	Content    string  `json:"content"`
	Confidence float32 `json:"confidence"`       // a rank of its cue's strength from 0 to 1, not a probability
	SourceTurn int     `json:"source_turn"`      // each prompt opens a turn, from 1; 0 for a typed pin
	Source     int     `json:"source,omitempty"` // the handle of its message
}

// Facts returns a session's pins, its statements and the files that it changed.
func (e *Engine) Facts(ctx context.Context, ref Ref) (out Facts, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		out = s.facts()
		return nil
	})
	return out, err
}

func (s *session) facts() Facts {
	out, turns := Facts{Facts: []Fact{}}, []int{0} // by handle
	meta := &out.Metadata
	meta.Session, meta.Messages = s.head.Key, len(s.Graph.Messages)
	for _, m := range s.Graph.Messages {
		if meta.Tokens += m.Tokens + m.Saved; m.Role == chat.User && m.Origin != chat.Noise {
			meta.Turns++
		}
		turns = append(turns, max(meta.Turns, 1))
	}
	seen := map[string]bool{}
	add := func(kind, content string, confidence float32, handle int) {
		sum := sha256.Sum256([]byte(kind + " " + content))
		if id := fmt.Sprintf("%x", sum[:6]); !seen[id] && handle < len(turns) {
			out.Facts, seen[id] = append(out.Facts, Fact{id, kind, content, confidence, turns[handle], handle}), true
		}
	}
	for _, p := range s.Pins {
		if !isLift(p) {
			add("constraint", p.Text, 1, p.Message)
		}
	}
	types := map[extract.Kind]string{
		extract.Rule: "constraint", extract.OpenItem: "next_action", extract.Decision: "decision", extract.Fact: "entity", extract.Preference: "preference",
	}
	for _, n := range s.nodes() {
		if !n.Ended {
			add(types[n.Kind], oneLine(s.Graph.Quote(n)), n.Confidence, n.Message+1)
		}
	}
	for _, step := range s.Graph.Steps(0, meta.Messages) {
		if len(step.Changes) > 0 && step.Path != "" && !step.Failed {
			add("entity", step.Path, 1, step.Call+1)
		}
	}
	slices.SortStableFunc(out.Facts, func(a, b Fact) int { return a.Source - b.Source })
	return out
}
