package packer

// A pack is explained from its own text, so that what is stored needs no second
// form. That is safe because quoted text never starts in the first column.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/rank"
)

// A Line is one item of a pack, with the lines that continue it.
type Line struct {
	Section string `json:"section"` // the heading above it, such as "RULES", or "TAIL" for a whole message
	Text    string `json:"text"`
	Source  int    `json:"source,omitempty"` // the handle of its message; 0 if it has none, or the pack offers no handles
	Why     string `json:"why,omitempty"`    // empty for headings and dates

	// Score and Parts are set where the prompt chose the line.
	Score float32     `json:"score,omitempty"`
	Parts *rank.Parts `json:"parts,omitempty"`
}

// An Explanation is all that an epoch sends, in order, and what just missed.
type Explanation struct {
	Lines  []Line `json:"lines"`
	Missed []Line `json:"missed"`
}

var (
	leadingHandle  = regexp.MustCompile(`^(?:>|\* (?:Asked|Reported): \S+|\* (?:Ran|Fetched|Delegated):) #(\d+) `)
	trailingHandle = regexp.MustCompile(`, (?:[\d-]+|undated)\) #(\d+)$`)
)

// Lines cuts the text of a checkpoint, a block or a search into its items.
func Lines(text string) []Line {
	var (
		lines   []Line
		section string
	)
	for row := range strings.Lines(text) {
		row = strings.TrimSuffix(row, "\n")
		if n := len(lines) - 1; n >= 0 && (strings.HasPrefix(row, " ") || strings.HasPrefix(row, "|")) {
			lines[n].Text += "\n" + row
			continue
		}
		if heading, ok := strings.CutPrefix(row, "["); ok {
			section, _, _ = strings.Cut(heading, "]")
		}
		l := Line{Section: section, Text: row}
		for _, pattern := range []*regexp.Regexp{trailingHandle, leadingHandle} {
			if match := pattern.FindStringSubmatch(row); match != nil {
				l.Source, _ = strconv.Atoi(match[1]) // one out of range is no handle
			}
		}
		lines = append(lines, l)
	}
	return lines
}

// Explain says why each line of an epoch is there. The request's prompt is the
// one that the newest block answers. Scores are those of the index as it is now.
func (s *Session) Explain(e Epoch, r Request) Explanation {
	p := &pack{Session: s, Request: r, g: s.Graph}
	x := Explanation{Lines: []Line{}, Missed: p.missedRules(e)}
	x.Lines = append(x.Lines, p.explainText(e.Checkpoint, e.At, nil)...)
	q, blocks := p.quoter(), e.Blocks
	for at := min(e.Tail, r.End); at <= r.End; at++ {
		for ; len(blocks) > 0 && blocks[0].At <= at; blocks = blocks[1:] {
			hits := p.before(at).hits()
			hits = slices.DeleteFunc(hits, func(h rank.Hit) bool { return !slices.Contains(blocks[0].Quoted, h.Span) })
			x.Lines = append(x.Lines, p.explainText(blocks[0].Text, at, hits)...)
		}
		if at < r.End && p.g.Messages[at].Origin != chat.Noise {
			why := "a recent message, sent whole"
			if saved := p.g.Messages[at].Saved; saved > 0 {
				why = "a recent result, sent " + strconv.Itoa(saved) + " tokens shorter than this original"
			}
			x.Lines = append(x.Lines, Line{Section: "TAIL", Text: strings.TrimSuffix(q.Whole(at), "\n"), Source: at + 1, Why: why})
		}
	}
	if r.Prompt == "" {
		p = p.before(min(p.g.LastPrompt(r.End, e.Tail), r.End))
	}
	x.Missed = append(x.Missed, p.missedSpans(e)...)
	return x
}

// Whole quotes a message with its calls.
func (q Quoter) Whole(at int) string { return q.Quote(at, q.Graph.Messages[at].WithCalls()) }

// before returns the call that packed the history before a message, which was its prompt.
func (p *pack) before(at int) *pack {
	earlier := *p
	if at < p.End {
		earlier.End, earlier.Prompt = at, p.g.Messages[at].Text
	}
	return &earlier
}

func (p *pack) hits() []rank.Hit { return p.Index.Search(p.query(p.Prompt)) }

// explainText explains what was written of the history before message end.
func (p *pack) explainText(text string, end int, hits []rank.Hit) []Line {
	lines, file := Lines(text), 0
	for i := range lines {
		l := &lines[i]
		l.Why = why(*l)
		if rest, ok := strings.CutPrefix(l.Text, "* Path: "); ok {
			file = p.lastTouch(rest, end)
			l.Source = file
		} else if strings.HasPrefix(l.Text, "> excerpt") {
			l.Source = file
		}
		best := slices.IndexFunc(hits, func(h rank.Hit) bool {
			at, _ := p.Index.Span(h.Span)
			return at+1 == l.Source
		})
		if best >= 0 && strings.HasPrefix(l.Text, "> #") {
			l.Score, l.Parts = hits[best].Score, &hits[best].Parts
		}
	}
	return lines
}

// lastTouch returns the handle of the last call on the file that a text opens with, or 0.
func (p *pack) lastTouch(text string, end int) int {
	for cut := min(len(text), maxPath); cut > 0; cut = strings.LastIndexByte(text[:cut], ' ') {
		for last := range p.g.Touches(text[:cut], end) {
			return last.Call + 1
		}
	}
	return 0
}

func why(l Line) string {
	label, _, _ := strings.Cut(strings.TrimPrefix(l.Text, "* "), ":")
	switch {
	case strings.HasPrefix(l.Text, "> excerpt"):
		return "lines of that file that the next edit is likely to need"
	case strings.HasPrefix(l.Text, ">"):
		return cmp.Or(map[string]string{
			"RECENT":   "one of the last exchanges",
			"RANKED":   "bears on the prompt, or corrects a line that does",
			"RESTORED": "put back by undoing a compaction",
		}[l.Section], "the last error, or bears on the compaction's focus")
	case !strings.HasPrefix(l.Text, "* "):
		return ""
	case l.Section == "MODEL_NOTES":
		return "written by a model, not quoted"
	case label == "Pinned", label == "Rule" && strings.HasSuffix(l.Text, ", pinned)"):
		return "pinned"
	case l.Section == "RULES" && !strings.Contains(l.Text, ":"):
		return "the rules outgrow their share of the budget"
	}
	return cmp.Or(map[string]string{
		"Rule":         "a standing instruction that nobody has lifted",
		"Guest's wish": "a standing instruction from someone other than the owner",
		"OpenItem":     "asked for or promised, and not yet done",
		"Decision":     "a choice that still holds",
		"Fact":         "a value that nothing has replaced",
		"Preference":   "a stated liking",
		"Active Topic": "most typical of the newest episode",
		"Path":         "a file that the agent worked on",
		"Asked":        "an earlier request, and how it ended",
		"Reported":     "an answer to a scheduled job or another program",
		"Later":        "corrects the line above",
		"Ran":          "a command, and how it last ended",
		"Fetched":      "a page that the agent fetched",
		"Delegated":    "work that was handed to another agent",
		"Error":        "a failure that no later step resolved",
		"Focus":        "what the compaction was told to keep in mind",
	}[label], "names that the agent is likely to use again")
}

// missedRules returns the rules in force that neither the checkpoint nor the tail holds.
func (p *pack) missedRules(e Epoch) []Line {
	missed, q := []Line{}, p.quoter()
	for _, i := range p.g.OfKind(extract.Rule) {
		n := p.g.Nodes[i]
		if n.Ended || n.Message >= e.Tail {
			continue
		}
		if words := inline(p.g.Quote(n), n.End-n.Start); !strings.Contains(e.Checkpoint, words) {
			text := strings.TrimSuffix(q.Quote(n.Message, words), "\n")
			missed = append(missed, Line{Section: "RULES", Text: text, Source: n.Message + 1, Why: "a rule for which the rules' share had no room"})
		}
	}
	return missed
}

// missedSpans returns the best hits for the prompt that the epoch does not show.
func (p *pack) missedSpans(e Epoch) (missed []Line) {
	const most = 5
	shown := slices.Clone(e.Quoted)
	for _, b := range e.Blocks {
		shown = append(shown, b.Quoted...)
	}
	q, worthy := p.quoter(), len(p.search(p.Prompt))
	for i, h := range p.hits() {
		at, span := p.Index.Span(h.Span)
		if at >= e.Tail || slices.Contains(shown, h.Span) {
			continue
		}
		why := "repeats another line, or the block had no room left"
		if i >= worthy {
			why = "scored too low to be worth its tokens"
		} else if p.outdated(at) {
			why = "out of date, or the result of an earlier search"
		}
		text := strings.TrimSuffix(q.Quote(at, p.g.Messages[at].Text[span.Start:span.End]), "\n")
		if missed = append(missed, Line{"RANKED", text, at + 1, why, h.Score, &h.Parts}); len(missed) == most {
			break
		}
	}
	return missed
}
