package report

// The answers to /compressor: Markdown that fits a phone's screen.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"compressor/internal/engine"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// literal returns text, cut to some bytes, as a line that a chat shows with no link, mention or markup.
func literal(s string, most int) string {
	return "`" + strings.ReplaceAll(text.Clip(cell(s), most), "`", "'") + "`"
}

// excerptBytes fill two or three lines of a phone.
const excerptBytes = 120

func excerpt(s string) string { return literal(s, excerptBytes) }

// matchIn returns an excerpt of the sentence that best matches some words.
func matchIn(s, words string) string {
	return excerpt(around(queryOf(words).bestSentence(s), words, excerptBytes-len(" …")))
}

// ChatError says why a command failed. The cause may quote the session.
func ChatError(err error) string { return "That did not work: " + literal(err.Error(), 400) }

// listed writes the first few of some items under a heading, or nothing if there are none.
func listed[T any](heading string, items []T, most int, write func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n**" + heading + "**\n")
	for _, item := range items[:min(len(items), most)] {
		b.WriteString("- " + write(item) + "\n")
	}
	if len(items) > most {
		fmt.Fprintf(&b, "- and %s more\n", Comma(len(items)-most))
	}
	return b.String()
}

// ChatStatus gives a session's size, bill, layers and largest waste, and for the owner the total of all sessions.
func ChatStatus(st Status, all *Totals) string {
	var b strings.Builder
	b.WriteString("**History:** " + text.Counted(st.History, "token"))
	if st.Budget > 0 {
		fmt.Fprintf(&b, ", of which the model sees %s (%s of the window)", st.InView(), st.Window())
	}
	b.WriteString("\n")
	m := MoneyOf(st.Tally)
	switch {
	case st.Requests == 0:
		b.WriteString("Compressor has assembled no request in this session yet.\n")
	case st.Billed > 0:
		fmt.Fprintf(&b, "**Billed:** %s for %s, of which history cost about %s\n", m.Billed, text.Counted(st.Requests, "request"), m.Cost)
	default:
		fmt.Fprintf(&b, "**History cost:** %s over %s\n", m.Cost, text.Counted(st.Requests, "request"))
	}
	if m.Saved != "" {
		fmt.Fprintf(&b, "**Estimated %s:** %s, or %s of the built-in engine's cost of history\n", m.Verdict(), m.Saved, m.Share)
	}
	if st.CacheHit != nil {
		b.WriteString("**Cache hits:** " + st.Cache() + "\n")
	}
	if st.WasReset {
		b.WriteString(note(ResetNote))
	}
	if all != nil && all.Total.Requests > 0 {
		b.WriteString(listed("All sessions", all.Spans, len(all.Spans), chatSpan))
	}
	layers := slices.DeleteFunc(slices.Clone(st.Layers), func(l Layer) bool { return l.Tokens == 0 })
	return b.String() + listed("Next request", layers, len(layers), func(l Layer) string { return l.Name + ": " + Comma(l.Tokens) }) +
		listed("Largest waste", st.Wastes[:min(len(st.Wastes), 1)], 1, func(w Waste) string {
			return fmt.Sprintf("%s: %s tokens. %s", excerpt(w.What), Comma(w.Tokens), w.Remedy)
		}) +
		listed("Trouble", st.Troubles, 1, func(t Trouble) string { return literal(t.What, 200) + " " + t.Lost + " " + t.Remedy })
}

func chatSpan(s Span) string {
	m := MoneyOf(s.Tally)
	line := s.Name + ": history cost " + m.Cost
	switch {
	case s.Requests == 0:
		return s.Name + ": no requests"
	case s.Billed > 0:
		line = s.Name + ": billed " + m.Billed
	}
	if m.Saved == "" {
		return line
	}
	return fmt.Sprintf("%s, %s %s (%s)", line, m.Verdict(), m.Saved, m.Share)
}

// ChatWhy says what the model sees that bears on a question, or without one on the last prompt, and what just missed.
func ChatWhy(x Explanation) string {
	whole := 0
	for _, l := range x.Lines {
		if l.Section == packer.Tail {
			whole++
		}
	}
	opening, subject := "The model sees", "the last prompt"
	if x.Ask != "" {
		opening, subject = "For that question the model would see", "it"
	}
	answer := fmt.Sprintf("%s %s of history, with the newest %s whole.\n", opening, text.Counted(x.Tokens, "token"), text.Counted(whole, "message"))
	if x.Doubt != nil {
		answer = note(x.Doubt.String())
	}
	// A short question borrows words from the prompt before, whose matches would be no answer to it.
	missed := slices.DeleteFunc(slices.Clone(x.Missed), func(l Line) bool { return x.Ask != "" && queryOf(x.Ask).count(l.Words) == 0 })
	if x.Ask == "" {
		answer += chatRules(x.Rules, 5)
	} else if len(x.inView)+len(x.recalled)+len(missed) == 0 {
		answer += "Nothing in this session's history matches it.\n"
	}
	quote := func(l Line) string {
		return fmt.Sprintf("#%d %s", l.Source, matchIn(cmp.Or(l.Words, l.Text), x.prompt))
	}
	return answer + listed("In view already", x.inView[:min(len(x.inView), 3)], 3, quote) +
		listed("Recalled for "+subject, x.recalled, 3, quote) +
		listed("Just missed", missed[:min(len(missed), 2)], 2, func(l Line) string { return quote(l) + ": " + l.Why })
}

// ChatRules lists the pins and rules.
func ChatRules(x Explanation) string {
	const most = 100
	return cmp.Or(chatRules(x.Rules, most), Style{}.Rules(nil))
}

func chatRules(rules []Rule, most int) string {
	return listed("Pins and rules", rules, most, func(r Rule) string {
		line := fmt.Sprintf("%s (#%d)", excerpt(r.Text), r.Source)
		if r.Pinned {
			line = excerpt(r.Text) + " (pinned)"
		} else if r.Probable {
			line += " (probably a rule)"
		}
		if len(r.Later) > 0 {
			line += ", but later: " + excerpt(r.Later[len(r.Later)-1])
		}
		if r.Sight.Seen == None {
			line += " " + r.Sight.String()
		}
		return line
	})
}

// ChatResults lists the first hits of a search in one session.
func (s Style) ChatResults(words string, r Results) string {
	heading := text.Counted(r.Total, "message") + " with these words"
	if !r.AllWords {
		heading = text.Counted(r.Total, "message") + " with some of these words"
	}
	answer := cmp.Or(listed(heading, r.Hits, len(r.Hits), func(h Hit) string {
		return fmt.Sprintf("#%d, %s, %s: %s %s", h.Source, literal(h.Who, 40), s.Time(h.Time), matchIn(h.Text, words), h.Sight)
	}), "Nothing in this session's history matches.\n")
	if r.Pages > 1 {
		answer += "\nThe dashboard's search lists the rest.\n"
	}
	if len(r.Reset) > 0 {
		answer += "\n" + note(ResetNote)
	}
	return answer
}

// Erasure counts what a forgetting changes in one session: "2 messages and 1 pin". It is empty if that is nothing.
func Erasure(f store.Forgotten) string {
	var sum store.Erased
	for _, s := range f.Sessions {
		sum.Messages, sum.Originals, sum.Pins = sum.Messages+s.Messages, sum.Originals+s.Originals, sum.Pins+s.Pins
	}
	parts := []string{text.Counted(sum.Messages, "message"), text.Counted(sum.Originals, "stored tool result"), text.Counted(sum.Pins, "pin"), text.Counted(f.Notes, "daily note")}
	return english.WordSeries(slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, "0 ") }), "and")
}

// ChatPinned confirms a pin.
func ChatPinned(r engine.Rule) string { return steered("Pinned", excerpt(r.Text)) }

// ChatUnpinned confirms that a pin is gone, or a rule lifted.
func ChatUnpinned(r engine.Rule) string { return steered(removal(r), excerpt(r.Text)) }
