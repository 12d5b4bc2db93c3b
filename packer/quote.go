package packer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// gap marks where a quote leaves something out.
const gap = "…"

// A Quoter writes a graph's messages as labelled quotes.
type Quoter struct {
	graph   *graph.Graph
	zone    *time.Location
	handles bool
}

// NewQuoter returns a quoter that dates in a zone, and that may offer handles.
func NewQuoter(g *graph.Graph, zone *time.Location, handles bool) Quoter {
	return Quoter{g, zone, handles}
}

// Day returns the date of a message.
func (q Quoter) Day(at int) string { return q.dayOf(q.graph.Messages[at].Time) }

func (q Quoter) dayOf(ms int64) string {
	if ms == 0 {
		return "undated"
	}
	return time.UnixMilli(ms).In(q.zone).Format(time.DateOnly)
}

// handle returns a message's handle after a space, where handles are of use.
func (q Quoter) handle(at int) string {
	if !q.handles {
		return ""
	}
	return " #" + strconv.Itoa(at+1)
}

// Who names the author of a message. Only the owner is "user".
func (q Quoter) Who(at int) string { return q.author(at, q.graph.Messages[at].Origin) }

// speaker names the author of a passage, and says how it reached us if not by being typed.
func (q Quoter) speaker(e graph.Extent) string {
	who := q.author(int(e.Message), e.Origin)
	if via := q.graph.Passage(e).Via; via != "" {
		return who + " (" + text.OneLine(labelEnd.Replace(via)) + ")"
	}
	return who
}

// labelEnd takes out of outside text what could end a label.
var labelEnd = strings.NewReplacer("(", " ", ")", " ", ":", " ", "`", "'")

func (q Quoter) author(at int, origin chat.Origin) string {
	switch role := q.graph.Messages[at].Role; {
	case origin == chat.Relayed:
		return "someone else"
	case origin == chat.Guest:
		return strings.TrimSpace("guest " + sender(q.graph.Record(at), origin))
	case origin == chat.Owner:
		return strings.TrimSpace("user " + sender(q.graph.Record(at), origin))
	case role == chat.Assistant:
		return "assistant"
	case role == chat.ToolResult || origin == chat.Tool:
		return strings.TrimSpace("tool " + q.tool(at))
	}
	return "program"
}

// sender names a person. The end of the id tells apart two of one name.
func sender(r *graph.Record, origin chat.Origin) string {
	const idEnd = 4
	if r.SenderID == "" || r.Sender == "" && origin == chat.Owner {
		return name(r.Sender)
	}
	id := []rune(name(r.SenderID))
	return name(r.Sender) + "~" + string(id[max(len(id)-idEnd, 0):])
}

// tool names the tool behind a result, with the file, page or command that it shows.
func (q Quoter) tool(at int) string {
	step := q.graph.StepOf(at)
	if step == nil {
		return name(q.graph.Record(at).Tool)
	}
	label := name(step.Tool)
	if step.Op == chat.Read && step.Path != "" || step.Op == chat.Fetch || step.Op == chat.Run {
		const longest = 120
		label += " " + code(cmp.Or(step.Target, step.Path), longest)
	}
	if step.Outcome == chat.Failed {
		label += " (failed)"
	}
	return label
}

// name reduces a name that others chose to what cannot end a label.
func name(s string) string {
	const longest = 64
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune(" ._-+@", r) {
			return r
		}
		return -1
	}, text.Clip(s, longest))
}

// quote returns words from a message under a speaker's label:
//
//	> #38 tool exec `make test`: FAIL auth_test.go
//	  want 200, got 401
func (q Quoter) quote(at int, speaker, words string) Line {
	return Line{Kind: Quote, Text: ">" + q.handle(at) + " " + speaker + ": " + strings.TrimLeft(indent(words), " ")}.from(at, words)
}

// Whole quotes a message with its calls.
func (q Quoter) Whole(at int) Line { return q.Quote(at, q.graph.Record(at).WithCalls()) }

// Quote returns some text under the label of a message's author.
func (q Quoter) Quote(at int, words string) Line { return q.quote(at, q.Who(at), words) }

// cite returns a labelled line that quotes words, and says where they come from:
//
//   - Rule: "Answer briefly." (user, 2026-03-02) #12
func (q Quoter) cite(kind Kind, at int, speaker, words string) Line {
	return labelled(kind, fmt.Sprintf(`"%s" (%s, %s)%s`, text.OneLine(words), speaker, q.Day(at), q.handle(at))).from(at, words)
}

func isBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// indent moves each line off the first column and drops blank ones.
func indent(s string) string {
	var b strings.Builder
	for line := range strings.FieldsFuncSeq(s, isBreak) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			b.WriteString("  " + line + "\n")
		}
	}
	return cmp.Or(b.String(), "\n")
}

// inline returns s on one line, cut to about limit bytes.
func inline(s string, limit int) string {
	s = strings.TrimSpace(s)
	head := text.Clip(s, limit)
	if len(head) < len(s) {
		head += " " + gap
	}
	return text.OneLine(head)
}

// code is inline between backticks, which s cannot close.
func code(s string, limit int) string {
	return "`" + strings.ReplaceAll(inline(s, limit), "`", "'") + "`"
}
