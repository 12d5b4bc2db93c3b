package report

// The answers to /compressor: Markdown that fits a phone's screen.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"compressor/internal/engine"
	"compressor/internal/text"
	"compressor/packer"
)

// literal returns text, cut to some bytes, as a line that a chat shows with no link, mention or markup.
func literal(s string, most int) string {
	return "`" + strings.ReplaceAll(text.Clip(cell(s), most), "`", "'") + "`"
}

// excerpt is literal for two or three lines of a phone.
func excerpt(text string) string { return literal(text, 120) }

// ChatError says why a command failed. The cause may quote the session.
func ChatError(err error) string { return "That did not work: " + literal(err.Error(), 400) }

// list writes the first few of some items under a heading, or nothing if there are none.
func list[T any](heading string, items []T, most int, write func(T) string) string {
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

// ChatStatus gives a session's size, saving, layers and largest waste.
func ChatStatus(st Status) string {
	if st.Requests == 0 {
		return "This session has made no request yet."
	}
	window, cache, saving := Shares(st.Figures)
	text := fmt.Sprintf("**History:** %s tokens, sent as %s (%s of the window)\n", Comma(st.History), Comma(st.Tokens), window)
	if saving != unknown {
		text += "**Estimated saving:** " + saving + " of the built-in engine's bill for it\n"
	}
	if st.CacheHit != nil {
		text += "**Cache hits:** " + cache + "\n"
	}
	text += list("Next request", st.Layers, len(st.Layers), func(l Layer) string { return l.Name + ": " + Comma(l.Tokens) })
	return text + list("Largest waste", st.Wastes[:min(len(st.Wastes), 1)], 1, func(w Waste) string {
		return fmt.Sprintf("%s: %s tokens. %s", excerpt(w.What), Comma(w.Tokens), w.Remedy)
	})
}

// ChatWhy gives the rules that the model sees, the best of the newest block, and what just missed it.
func ChatWhy(x Explanation) string {
	var (
		rules, recalled []Line
		whole, notes    int
	)
	for _, l := range x.Lines {
		switch {
		case l.Section == packer.Tail:
			whole++
		case l.Section == packer.Ranked && l.Kind == packer.Frame && strings.HasPrefix(l.Text, "["):
			recalled = nil
		case l.Why == "":
		case l.Section == packer.Rules:
			rules = append(rules, l)
		case l.Section == packer.Ranked:
			recalled = append(recalled, l)
		default:
			notes++
		}
	}
	slices.SortStableFunc(recalled, func(a, b Line) int { return cmp.Compare(b.Score, a.Score) })
	text := fmt.Sprintf("The model sees %s tokens of history. Messages sent whole: %s. Notes on older ones: %s.\n", Comma(x.Tokens), Comma(whole), Comma(notes))
	quote := func(l Line) string { return excerpt(strings.TrimLeft(l.Text, "*> ")) }
	return text + list("Rules and pins, sent every time", rules, 3, quote) +
		list("Recalled, as bearing on a recent prompt", recalled, 3, quote) +
		list("Just missed", x.Missed[:min(len(x.Missed), 2)], 2, func(l Line) string { return quote(l) + ": " + l.Why })
}

// ChatRules lists pins and rules.
func ChatRules(rules []engine.Rule) string {
	if len(rules) == 0 {
		return Style{}.Rules(nil)
	}
	return list("Pins and rules", rules, 10, func(r engine.Rule) string {
		if r.Pinned {
			return excerpt(r.Text) + " (pinned)"
		}
		return fmt.Sprintf("%s (#%d)", excerpt(r.Text), r.Source)
	})
}

// ChatPinned confirms a pin.
func ChatPinned(r engine.Rule) string { return steered("Pinned", excerpt(r.Text)) }

// ChatUnpinned confirms that a pin is gone, or a rule lifted.
func ChatUnpinned(r engine.Rule) string { return steered(removal(r), excerpt(r.Text)) }
