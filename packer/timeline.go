package packer

import (
	"fmt"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

// Lengths of the timeline's quotes, in bytes.
const (
	longPrompt    = 400 // the start of a prompt that is not short
	outcome       = 200 // the start of an answer
	freshOutcomes = 16  // messages before the tail in which an answer is quoted even if no tool ran
)

// A timeline lists what was asked and how it ended, from both ends of the
// session. Short prompts stay word for word, since no cue finds every rule.
//
//   - Asked: 2026-03-03 #12 "move sessions off the cookie" -> "Done; 14 tests pass."
type timeline struct {
	*checkpoint
	start, end int      // the exchanges between these messages are not listed
	opening    []string // the lines of those before start
}

func (c *checkpoint) newTimeline() *timeline { return &timeline{checkpoint: c, end: c.tail} }

// open lists the session's first exchanges, which say what it is for and often how to behave in it.
func (t *timeline) open(room *purse) {
	for t.start < t.end {
		end := t.g.NextPrompt(t.start, t.end)
		if !t.list(&t.opening, t.start, end, room) {
			return
		}
		t.start = end
	}
}

// add lists further exchanges from the newest back, until one does not fit.
func (t *timeline) add(room *purse) {
	for t.end > t.start {
		prompt := t.g.LastPrompt(t.end, t.start)
		if !t.list(&t.asked, prompt, t.end, room) {
			return
		}
		t.end = prompt
	}
}

// close puts the lines in time order.
func (t *timeline) close() {
	slices.Reverse(t.asked)
	t.asked = append(t.opening, t.asked...)
}

// list appends the line for the exchange [prompt, end), if it fits.
func (t *timeline) list(lines *[]string, prompt, end int, room *purse) bool {
	line, whole := t.line(prompt, end)
	if !room.buy(line) {
		return false
	}
	if line != "" {
		*lines = append(*lines, line)
		t.kept.Requests++
	}
	for _, at := range whole {
		t.whole[at] = true
	}
	return true
}

// line returns the line for an exchange, and the messages that it quotes whole.
func (t *timeline) line(prompt, end int) (line string, whole []int) {
	var corrections []graph.Edge
	quote := func(at, limit int) string {
		text := t.g.Messages[at].Text
		if len(text) <= limit {
			whole = append(whole, at)
		}
		corrections = append(corrections, t.corrections(at, 0, limit)...)
		// A prompt must not be able to write its own answer.
		return `"` + strings.ReplaceAll(inline(text, limit), `" -> "`, `' -> '`) + `"`
	}
	answer, worked := t.answer(prompt, end)
	switch m := t.g.Messages[prompt]; {
	case t.recent[prompt] != "":
		return "", nil
	case m.Origin.Person() && len(m.Spans) > 0:
		who := ""
		if t.Who(prompt) != "user" {
			who = " " + t.Who(prompt)
		}
		limit := longPrompt
		if graph.IsShort(m.Text) {
			limit = len(m.Text)
		}
		line = fmt.Sprintf("* Asked: %s%s%s %s", t.Day(prompt), t.handle(prompt), who, quote(prompt, limit))
		if answer >= 0 && (worked || t.tail-end < freshOutcomes || len(t.g.Messages[answer].Text) <= outcome) {
			line += " -> " + quote(answer, outcome)
		}
	case answer >= 0 && t.recent[answer] == "": // to cron, a heartbeat or a subagent's report
		line = fmt.Sprintf("* Reported: %s%s assistant %s", t.Day(answer), t.handle(answer), quote(answer, outcome))
	default:
		return "", nil
	}
	return line + "\n" + t.later(slices.CompactFunc(corrections, func(a, b graph.Edge) bool { return a.From == b.From && a.Start == b.Start })), whole
}

// answer returns the assistant's last words to a prompt that did not break off,
// or -1, and whether it used a tool.
func (t *timeline) answer(prompt, end int) (at int, worked bool) {
	worked = len(t.g.Steps(prompt, end)) > 0
	for at = end - 1; at >= prompt; at-- {
		if m := t.g.Messages[at]; m.Origin == chat.Model && len(m.Spans) > 0 && !m.Failed {
			return at, worked
		}
	}
	return -1, worked
}
