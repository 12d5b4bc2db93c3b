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

// ellipsis marks the end of a quote that was cut short.
const ellipsis = " …"

// A Quoter writes a graph's messages as labelled quotes.
type Quoter struct {
	Graph   *graph.Graph
	Zone    *time.Location
	Handles bool
}

func (p *pack) quoter() Quoter { return Quoter{p.g, p.Now.Location(), p.Handles} }

// Day returns the date of a message.
func (q Quoter) Day(at int) string { return day(q.Graph.Messages[at].Time, q.Zone) }

func day(ms int64, zone *time.Location) string {
	if ms == 0 {
		return "undated"
	}
	return time.UnixMilli(ms).In(zone).Format(time.DateOnly)
}

// handle returns a message's handle after a space, where handles are of use.
func (q Quoter) handle(at int) string {
	if !q.Handles {
		return ""
	}
	return " #" + strconv.Itoa(at+1)
}

// Who names the origin of a message. Only the owner is "user".
func (q Quoter) Who(at int) string {
	switch m := q.Graph.Messages[at]; {
	case m.Role == chat.Assistant:
		return "assistant"
	case m.Role == chat.ToolResult:
		return "tool " + q.tool(at)
	case m.Origin == chat.Guest:
		return strings.TrimSpace("guest " + sender(m))
	case m.Origin == chat.Owner:
		return strings.TrimSpace("user " + sender(m))
	}
	return "program"
}

// sender names a person. The end of the id tells apart two of one name.
func sender(m *graph.Message) string {
	const idEnd = 4
	if m.SenderID == "" || m.Sender == "" && m.Origin == chat.Owner {
		return name(m.Sender)
	}
	id := []rune(name(m.SenderID))
	return name(m.Sender) + "~" + string(id[max(len(id)-idEnd, 0):])
}

// tool names the tool behind a result, with the file or page that it shows.
func (q Quoter) tool(at int) string {
	step, ok := q.Graph.StepOf(at)
	if !ok {
		return name(q.Graph.Messages[at].Tool)
	}
	if step.Op == chat.Read && step.Path != "" || step.Op == chat.Fetch || step.Op == chat.Run {
		const longest = 120
		return fmt.Sprintf("%s `%s`", name(step.Tool), strings.ReplaceAll(inline(cmp.Or(step.Target, step.Path), longest), "`", "'"))
	}
	return name(step.Tool)
}

// name reduces a name that others chose to what cannot end a label.
func name(s string) string {
	const longest = 48
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune(" ._-", r) {
			return r
		}
		return -1
	}, text.Clip(s, longest))
}

// Quote returns text from a message under its label:
//
//	> #38 tool exec `make test`: FAIL auth_test.go
//	  want 200, got 401
func (q Quoter) Quote(at int, text string) string {
	return ">" + q.handle(at) + " " + q.Who(at) + ": " + strings.TrimLeft(indent(text), " ")
}

// source returns where a note comes from: " (user, 2026-03-02) #12".
func (q Quoter) source(at int) string {
	return " (" + q.Who(at) + ", " + q.Day(at) + ")" + q.handle(at)
}

func isBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// indent moves each line off the first column and drops blank ones.
func indent(text string) string {
	var b strings.Builder
	for line := range strings.FieldsFuncSeq(text, isBreak) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			b.WriteString("  " + line + "\n")
		}
	}
	return cmp.Or(b.String(), "\n")
}

// inline returns text on one line, cut to about limit bytes.
func inline(s string, limit int) string {
	s = strings.TrimSpace(s)
	head := text.Clip(s, limit)
	line := strings.Join(strings.Fields(head), " ")
	if len(head) < len(s) {
		line += ellipsis
	}
	return line
}

// A purse is a number of tokens to spend on lines. Lines end in a newline, at
// which the tokenizer splits, so their counts add up to that of the whole.
type purse int

// buy pays for text if it can.
func (p *purse) buy(s string) bool {
	const maxBytesPerToken = 128
	if len(s) > int(*p)*maxBytesPerToken {
		return false
	}
	n := purse(text.Tokens(s))
	if n > *p {
		return false
	}
	*p -= n
	return true
}

// spend lets fn spend up to limit, and keeps what it leaves.
func (p *purse) spend(limit int, fn func(*purse)) {
	part := max(min(*p, purse(limit)), 0)
	*p -= part
	fn(&part)
	*p += part
}
