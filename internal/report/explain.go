package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/rank"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// An Explanation is the history as the model saw it, or would see it.
type Explanation struct {
	Ask     string        `json:"ask,omitempty"`
	Tokens  int           `json:"tokens"`
	Budget  int           `json:"budget"`
	Rebuild packer.Reason `json:"rebuild,omitempty"` // set if this is what the next request would be rebuilt to
	Lines   []Line        `json:"lines"`
	Missed  []Line        `json:"missed"`
}

// A Line is one item of a pack or a search, with the reason that it is there.
type Line struct {
	Section packer.Section `json:"section"`
	Kind    packer.Kind    `json:"kind"`
	Text    string         `json:"text"`
	Source  int            `json:"source,omitempty"` // the handle of its message, if it has one
	Why     string         `json:"why,omitempty"`    // empty for headings and dates
	// Score and Parts are set where the prompt chose the line.
	Score float32     `json:"score,omitempty"`
	Parts *rank.Parts `json:"parts,omitempty"`
}

func lineOf(l packer.Line, why string) Line {
	return Line{l.Section, l.Kind, strings.TrimSuffix(l.Text, "\n"), l.Source, why, l.Score, l.Parts}
}

// Explain returns what the epoch sends, or with a question what the next request would.
func Explain(ctx context.Context, e *engine.Engine, ref store.Ref, ask string, now time.Time) (out Explanation, err error) {
	if len(ask) > chat.MaxMessageBytes {
		return out, errors.New("the question is longer than 16 MiB")
	}
	err = e.With(ctx, ref, func(s *engine.Session) error {
		plan, r := preview(s, secret.Mask(chat.Typed(ask)), now)
		out = Explanation{Ask: r.Prompt, Tokens: plan.Size, Budget: r.Budget, Rebuild: plan.Rebuild, Lines: []Line{}, Missed: []Line{}}
		for _, l := range s.Packer().Shown(plan.Epoch, r) {
			out.Lines = append(out.Lines, lineOf(l, why(s, l)))
		}
		for _, miss := range s.Packer().Missed(plan.Epoch, r) {
			out.Missed = append(out.Missed, lineOf(miss.Line, miss.Why))
		}
		return nil
	})
	return out, err
}

// preview returns the plan for a prompt. Without one it is the epoch as it
// stands, unless that cannot be sent.
func preview(s *engine.Session, prompt string, now time.Time) (packer.Plan, packer.Request) {
	p, r := s.Packer(), s.NextRequest(now)
	r.Prompt, r.MidTurn = prompt, prompt == ""
	if prompt == "" && r.Force == "" && len(s.Turns) > 0 && s.Epoch.At <= r.End && p.IsCurrent(s.Epoch) {
		return packer.Plan{Epoch: s.Epoch, Size: p.Size(s.Epoch, r)}, r
	}
	return p.Pack(s.Epoch, r), r
}

func why(s *engine.Session, l packer.Line) string {
	switch {
	case l.Section == packer.Tail && s.Graph.Messages[l.Source-1].Saved > 0:
		return fmt.Sprintf("a recent result, sent %d tokens shorter than this original", s.Graph.Messages[l.Source-1].Saved)
	case l.Kind == packer.Quote:
		return whyQuoted[l.Section]
	}
	return whyListed[l.Kind]
}

var whyQuoted = map[packer.Section]string{
	packer.Typed:    "words that are likely to be needed later, or that belong with such words",
	packer.Ranked:   "bears on the prompt, or belongs with a line that does",
	packer.Restored: "put back by undoing a compaction",
	packer.Tail:     "a recent message, sent whole",
}

var whyListed = map[packer.Kind]string{
	packer.Pinned:    "pinned",
	packer.Rule:      "a standing instruction that nobody has lifted",
	packer.Said:      "a standing instruction that later words may have changed",
	packer.Later:     "later words on the subject of an instruction",
	packer.OpenItem:  "a step of the plan, or a job, that has not ended",
	packer.Decision:  "a recent choice that no later words concern",
	packer.Skill:     "the skill that the agent loaded last",
	packer.Folder:    "where the agent's last commands ran",
	packer.Focus:     "what the compaction was told to keep in mind",
	packer.Path:      "a file that the agent worked on",
	packer.Excerpt:   "lines of that file that the next edit is likely to need",
	packer.Ran:       "a command, and how it last ended",
	packer.Fetched:   "a page that the agent fetched",
	packer.Delegated: "work that was handed to another agent",
	packer.Error:     "a failure after which the same thing has not run again",
	packer.Note:      "written by a model, not quoted",
	packer.Handover:  "written by a model, not quoted",
	packer.Overflow:  "not all of them fit their share of the budget",
}

// ErrLookup reports a search that makes no sense.
var ErrLookup = errors.New("cannot search")

// Found is the recall tool's answer.
type Found struct {
	Found bool   `json:"found"`
	Text  string `json:"text"`
	Lines []Line `json:"lines"` // of a search, each with its source

	// Title and Page are set for a handle that opened.
	Title string     `json:"-"`
	Page  *text.Page `json:"-"`
}

// Search is the recall tool for people and scripts: a lookup that makes no
// sense is an error, and the answer says whether anything was found.
func Search(ctx context.Context, e *engine.Engine, ref store.Ref, l engine.Lookup) (Found, error) {
	found, err := e.Recall(ctx, ref, l)
	if found.Mistake {
		return Found{}, fmt.Errorf("%w: %s", ErrLookup, found.Text)
	}
	out := Found{Found: found.Page != nil || found.Shared || len(found.Lines) > 0, Text: found.Text, Lines: []Line{}, Title: found.Title, Page: found.Page}
	for _, line := range found.Lines {
		if line.Kind != packer.Frame {
			out.Lines = append(out.Lines, lineOf(line, ""))
		}
	}
	return out, err
}
