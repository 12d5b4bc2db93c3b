package report

import (
	"fmt"
	"slices"
	"strings"

	"compressor/internal/engine"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// Explanation shows a pack behind a margin, and in the margin why each run of lines is there.
func (s Style) Explanation(x Explanation) string {
	var b strings.Builder
	opening := "The history as the model has it now"
	if x.Ask != "" || x.Rebuild != "" {
		opening = "The history as the next request would have it"
	}
	fmt.Fprintf(&b, "%s: %s of at most %s tokens.\n", opening, Comma(x.Tokens), Comma(x.Budget))
	if x.Doubt != nil {
		fmt.Fprintln(&b, x.Doubt)
	}
	if x.Rebuild != "" {
		fmt.Fprintf(&b, "That request rebuilds the checkpoint (reason: %s).\n", x.Rebuild)
	}
	b.WriteString("\n" + s.lines(x.Lines))
	if len(x.Missed) > 0 {
		b.WriteString("\n" + s.paint(bold, "Just missed") + "\n" + s.lines(x.Missed))
	}
	return b.String()
}

func (s Style) lines(lines []Line) string {
	const margin = "    "
	var (
		b    strings.Builder
		last string
	)
	for _, l := range lines {
		why := l.Why
		if l.Parts != nil {
			why += fmt.Sprintf("; score %.2f: %s", l.Score, l.Parts)
		}
		if why != "" && why != last {
			b.WriteString(s.paint(cyan, "why: "+why) + "\n")
		}
		b.WriteString(margin + strings.ReplaceAll(Safe(l.Text), "\n", "\n"+margin) + "\n")
		last = why
	}
	return b.String()
}

// Rules lists pins and rules.
func (s Style) Rules(rules []engine.Rule) string {
	if len(rules) == 0 {
		return "This session has no pins and no rules.\n"
	}
	rows := [][]string{{"KIND", "SOURCE", "SINCE", "TEXT"}}
	for _, r := range rules {
		kind, source := "rule", unknown
		if r.Pinned {
			kind = "pin"
		} else if r.Probable {
			kind = "probable rule"
		}
		if r.Source > 0 {
			source = fmt.Sprint("#", r.Source)
		}
		rows = append(rows, []string{kind, source, s.Time(r.Time), r.Text})
	}
	return s.table(rows)
}

// Pinned confirms a pin.
func (Style) Pinned(r engine.Rule) string { return steered("Pinned", `"`+cell(r.Text)+`"`) }

// Unpinned confirms that a pin is gone, or a rule lifted.
func (Style) Unpinned(r engine.Rule) string { return steered(removal(r), `"`+cell(r.Text)+`"`) }

func steered(done, quote string) string { return done + ", from the next request on: " + quote + "\n" }

func removal(r engine.Rule) string {
	if r.Pinned {
		return "Unpinned"
	}
	return "Lifted"
}

// Compacted says what a compaction kept. That of a dry run comes with its checkpoint.
func (s Style) Compacted(c engine.Compacted, dryRun bool) string {
	if !c.Done {
		return fmt.Sprintf("There is nothing to compact: the history takes %s tokens.\n", Comma(c.Before))
	}
	text := fmt.Sprintf("Scope: messages #1 to #%d, %s to %s.\nTools used: %s.\n%s\nHistory: %s tokens before, %s after.\n",
		c.Scope.Messages, s.Time(c.Scope.From), s.Time(c.Scope.To), tally(c.Scope.Tools), c.Kept, Comma(c.Before), Comma(c.After))
	if dryRun {
		return Safe(c.Checkpoint) + "\n\n" + text + "This was a dry run: nothing has changed.\n"
	}
	return text
}

// Undone says how much of the view before a compaction is back.
func (Style) Undone(u engine.Undone) string {
	text := "The view from before the compaction is back, until the next rebuild.\n"
	if !u.Exact {
		text = fmt.Sprintf("The Gateway has dropped the compacted messages, so they cannot be sent as they were.\n"+
			"Quoted from the store into the checkpoint, until the next rebuild: %s. Too many to fit, but searchable: %s.\n", Comma(u.Quoted), Comma(u.Left))
	}
	return text + fmt.Sprintf("History: %s tokens before, %s after.\n", Comma(u.Before), Comma(u.After))
}

// Replay shows the pack that a transcript ends in, and its bill.
func (s Style) Replay(r Replay) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n--- Sent whole: the newest %s ---\n", r.Checkpoint, text.Counted(len(r.Tail), "message"))
	for _, m := range r.Tail {
		b.WriteString(m.Quote)
	}
	if r.Ranked != "" {
		fmt.Fprintf(&b, "\n%s\n", r.Ranked)
	}
	fmt.Fprintf(&b, "\nHistory: %s tokens in %s. With compressor: %s tokens.\n\n", Comma(r.HistoryTokens), text.Counted(r.Messages, "message"), Comma(r.PackTokens))
	if r.HistoryTokens < packer.ShortSession {
		fmt.Fprintf(&b, "A session under %s tokens is sent unchanged. This is what /compact would make of it.\n\n", Comma(packer.ShortSession))
	}
	return Safe(b.String()) + s.Bill(r.Bill)
}

// Imported says what an import has stored.
func (Style) Imported(i store.Imported) string {
	text := fmt.Sprintf("Imported %s. Messages: %s, pins: %s, originals: %s.\n", cell(i.Key), Comma(i.Messages), Comma(i.Pins), Comma(i.Originals))
	if i.Forgotten > 0 {
		text += fmt.Sprintf("What was forgotten stays so, in %s of the messages.\n", Comma(i.Forgotten))
	}
	return text
}

// Found shows the recall tool's answer, and under it whether the model sees what was found.
func (s Style) Found(f Found) string {
	var sights []string
	if f.Sight != nil {
		sights = append(sights, fmt.Sprintf("#%d  %s\n", f.Source, f.Sight))
	}
	for _, l := range f.Lines {
		if sight := fmt.Sprintf("#%d  %s\n", l.Source, l.Sight); l.Sight != nil && !slices.Contains(sights, sight) {
			sights = append(sights, sight)
		}
	}
	answer := strings.TrimSuffix(Safe(f.Text), "\n") + "\n"
	if len(sights) == 0 {
		return answer
	}
	return answer + "\n" + s.paint(bold, "What the model sees of it now") + "\n" + strings.Join(sights, "")
}
