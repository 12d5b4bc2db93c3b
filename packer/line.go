package packer

import (
	"strings"

	"compressor/internal/rank"
	"compressor/internal/text"
)

// A Line is one item of a pack, which may run over several lines of text.
type Line struct {
	Section Section `json:"section"`
	Kind    Kind    `json:"kind"`
	Text    string  `json:"text"` // as it is printed, with its newline

	Source  int    `json:"source,omitempty"`  // the handle of its message, if it has one
	Words   string `json:"words,omitempty"`   // what it quotes or names, without its label
	Partial bool   `json:"partial,omitempty"` // it quotes only part of its message
	Line    int    `json:"line,omitempty"`    // where in a long message a search found it, from 1
	Page    int    `json:"page,omitempty"`    // counted from that line, which may be very long

	// Score and Parts are set where a search chose the line.
	Score float32     `json:"score,omitempty"`
	Parts *rank.Parts `json:"parts,omitempty"`
}

// A Section is a part of a pack. Its value is its heading.
type Section string

// The sections. The chat package knows the first and the last, to keep packs out of memory.
const (
	State      Section = "STATE"
	Rules      Section = "RULES"
	HotSet     Section = "HOT_SET"
	Typed      Section = "TYPED"
	ModelNotes Section = "MODEL_NOTES"
	Restored   Section = "RESTORED"
	Ranked     Section = "RANKED"
	End        Section = "END"

	// Tail is no section of a pack, but marks a whole message in an explanation.
	Tail Section = "TAIL"
)

// A Kind says what a line is. Most print as a label, as in "* Rule:".
type Kind string

// The kinds of line.
const (
	Frame    Kind = "Frame" // a heading or a date
	Quote    Kind = "Quote"
	Excerpt  Kind = "Excerpt"  // exact lines of a file
	Overflow Kind = "Overflow" // says how much did not fit

	Pinned    Kind = "Pinned"
	Rule      Kind = "Rule"
	Said      Kind = "Said"  // a rule that later words may have changed
	Later     Kind = "Later" // those words
	OpenItem  Kind = "OpenItem"
	Decision  Kind = "Decision"
	Skill     Kind = "Skill"
	Folder    Kind = "Folder"
	Focus     Kind = "Focus"
	Path      Kind = "Path"
	Ran       Kind = "Ran"
	Fetched   Kind = "Fetched"
	Delegated Kind = "Delegated"
	Error     Kind = "Error"
	ModelNote Kind = "Model's note"
	Handover  Kind = "Model's hand-over"
)

// Print returns the text of some lines.
func Print(lines []Line) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(l.Text)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// labelled returns the line "* Kind: body".
func labelled(kind Kind, body string) Line {
	return Line{Kind: kind, Text: "* " + string(kind) + ": " + body + "\n"}
}

// from returns the line with its source: a message, and the words that come from it.
func (l Line) from(at int, words string) Line {
	l.Source, l.Words = at+1, words
	return l
}

func frame(s string) Line { return Line{Kind: Frame, Text: s + "\n"} }

func (s Section) heading() Line {
	l := frame("[" + string(s) + "]")
	l.Section = s
	return l
}

// with returns some lines under the section's heading, or nothing if there are none.
func (s Section) with(parts ...[]Line) (lines []Line) {
	for _, part := range parts {
		for _, l := range part {
			l.Section = s
			lines = append(lines, l)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]Line{s.heading()}, lines...)
}

// A purse is a number of tokens to spend on lines. Lines end in a newline, at
// which the tokenizer splits, so their counts add up to that of the whole.
type purse int

// minLine is the fewest tokens that a line with a source can take.
const minLine = 12

// buy pays for some lines if it can afford all of them.
func (p *purse) buy(lines ...Line) bool {
	const maxBytesPerToken = 128
	cost := 0
	for _, l := range lines {
		if len(l.Text) > int(*p)*maxBytesPerToken { // spares counting a huge text
			return false
		}
		cost += text.Tokens(l.Text)
	}
	return p.pay(cost)
}

func (p *purse) pay(tokens int) bool {
	if tokens > int(*p) {
		return false
	}
	*p -= purse(tokens)
	return true
}

// spend lets fn spend up to limit, and keeps what it leaves.
func (p *purse) spend(limit int, fn func(*purse)) {
	part := max(min(*p, purse(limit)), 0)
	*p -= part
	fn(&part)
	*p += part
}
