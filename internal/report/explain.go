package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/rank"
	"compressor/internal/secret"
	"compressor/internal/store"
	"compressor/packer"
)

// An Explanation is the history as the model sees it, or would see it.
type Explanation struct {
	Ask     string        `json:"ask,omitempty"`
	Tokens  int           `json:"tokens"`
	Budget  int           `json:"budget"`
	Rebuild packer.Reason `json:"rebuild,omitempty"` // set if this is what the next request would be rebuilt to
	// Doubt is set if no model gets these lines, or none is known to.
	Doubt  *Sight `json:"doubt,omitempty"`
	Rules  []Rule `json:"rules"` // all that are in force, wherever the lines have them
	Lines  []Line `json:"lines"`
	Missed []Line `json:"missed"`

	prompt   string // Ask, or without it the last that was said
	recalled []Line // repeats the matches that the prompt brings in, the best first
	inView   []Line // the best matches for Ask that are sent anyway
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
	// Sight is set on what a search has found.
	Sight *Sight `json:"sight,omitempty"`

	Words string `json:"-"` // what it quotes, without its label
	Who   string `json:"-"` // the author of a message in the tail
}

func lineOf(l packer.Line, why string) Line {
	return Line{Section: l.Section, Kind: l.Kind, Text: strings.TrimSuffix(l.Text, "\n"), Source: l.Source, Why: why, Score: l.Score, Parts: l.Parts, Words: l.Words}
}

func explained(all []packer.Line) []Line {
	lines := make([]Line, len(all))
	for i, l := range all {
		lines[i] = lineOf(l, why(l))
	}
	return lines
}

// A Rule is a pin or a standing instruction, and whether it reaches the model.
type Rule struct {
	engine.Rule
	Sight Sight `json:"sight"`
}

// Explain returns what the epoch sends, or with a question what the next request would.
func Explain(ctx context.Context, e *engine.Engine, ref store.Ref, ask string, now time.Time) (out Explanation, err error) {
	if len(ask) > chat.MaxMessageBytes {
		return out, errors.New("the question is longer than 16 MiB")
	}
	err = withView(ctx, e, ref, secret.Mask(chat.Typed(ask)), now, func(v view) error {
		out = Explanation{
			Ask: v.request.Prompt, Tokens: v.plan.Size, Budget: v.request.Budget, Rebuild: v.plan.Rebuild, Doubt: v.doubt(),
			Rules: v.rules(), Lines: v.lines(), Missed: []Line{},
		}
		for _, miss := range v.Packer().Missed(v.plan.Epoch, v.request) {
			out.Missed = append(out.Missed, lineOf(miss.Line, miss.Why))
		}
		out.prompt, out.recalled = v.recalled()
		out.inView = v.matchesInView(out.recalled)
		return nil
	})
	return out, err
}

// withView runs fn on a session's view for a prompt, which may be empty.
func withView(ctx context.Context, e *engine.Engine, ref store.Ref, prompt string, now time.Time, fn func(view) error) error {
	replaced := !summaryFor(e, ref).Current
	return e.With(ctx, ref, func(s *engine.Session) error {
		v := viewOf(s, prompt, now)
		v.replaced = replaced
		return fn(v)
	})
}

func (v view) rules() []Rule {
	rules := []Rule{}
	for _, r := range v.Rules() {
		isPin := func(l packer.Line) bool { return l.Kind == packer.Pinned && holds(l.Words, r.Text) }
		sight := Sight{Whole, "pinned"}
		switch {
		case !r.Pinned:
			sight = v.sight(r.Source-1, r.Text)
		case v.doubt() != nil:
			sight = *v.doubt()
		case len(v.packed(isPin)) == 0:
			sight = Sight{None, "the pins outgrow their share of the budget"}
		}
		rules = append(rules, Rule{r, sight})
	}
	return rules
}

// recalled returns the view's prompt, or without one the last that was said, and the matches in its block.
func (v view) recalled() (prompt string, quotes []Line) {
	prompt, from := v.request.Prompt, v.request.End
	if prompt == "" && from > 0 {
		from = v.Graph.LastPrompt(from, 0)
		prompt = v.Graph.Record(from).Text
		// A block goes before any commands that the host has merged with its prompt.
		for from > 0 && v.Graph.Messages[from-1].Origin == chat.Noise {
			from--
		}
	}
	if n := len(v.plan.Blocks); n > 0 && v.plan.Blocks[n-1].At >= from {
		quotes = slices.DeleteFunc(explained(v.plan.Blocks[n-1].Lines), func(l Line) bool { return l.Score == 0 })
	}
	slices.SortStableFunc(quotes, func(a, b Line) int { return cmp.Compare(b.Score, a.Score) })
	return prompt, quotes
}

// matchesInView returns the best matches for the view's prompt whose words are sent, other than some.
func (v view) matchesInView(except []Line) (lines []Line) {
	const searchTokens = 1000
	if v.request.Prompt == "" {
		return nil
	}
	asked := queryOf(v.request.Prompt)
	for _, l := range v.Packer().Search(packer.Search{Query: v.request.Prompt, Now: v.request.Now, Budget: searchTokens, Handles: true}) {
		if l.Score == 0 || slices.ContainsFunc(except, func(other Line) bool { return other.Source == l.Source }) {
			continue
		}
		if sent, _ := v.sentOf(l.Source - 1); holds(sent, asked.bestSentence(l.Words)) {
			lines = append(lines, lineOf(l, ""))
		}
	}
	return lines
}

func why(l packer.Line) string {
	if l.Kind == packer.Quote {
		return whyQuoted[l.Section]
	}
	return whyListed[l.Kind]
}

var whyQuoted = map[packer.Section]string{
	packer.Typed:    "words that are likely to be needed later, or that belong with such words",
	packer.Ranked:   "bears on the prompt, or belongs with a line that does",
	packer.Restored: "put back by undoing a compaction",
}

var whyListed = map[packer.Kind]string{
	packer.Pinned:    "a pin",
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
	packer.ModelNote: "written by a model, not quoted",
	packer.Handover:  "written by a model, not quoted",
	packer.Overflow:  "not all of them fit their share of the budget",
}
