package packer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// Lengths of what is quoted of a command, in bytes and lines.
const (
	maxCommand    = 240
	maxVerdict    = 100
	maxErrorLine  = 300
	maxErrorLines = 6
)

// addCommands lists the last error that nothing has resolved, and the newest
// commands, pages and delegated tasks with how they last ended.
func (c *checkpoint) addCommands(room *purse) {
	steps := c.g.Steps(0, c.End)
	steps = steps[max(len(steps)-horizon, 0):]
	unresolved := c.unresolved(steps)
	if !room.buy(unresolved) {
		unresolved = ""
	}
	seen := map[string]bool{}
	for _, s := range slices.Backward(steps) {
		label := map[chat.Op]string{chat.Run: "Ran", chat.Fetch: "Fetched", chat.Delegate: "Delegated"}[s.Op]
		if label == "" || s.Target == "" || seen[s.Target] {
			continue
		}
		if seen[s.Target] = true; s.Call >= c.tail || s.Result == graph.NoResult {
			continue
		}
		line := fmt.Sprintf("* %s:%s `%s` -> %s\n", label, c.handle(s.Result), inline(s.Target, maxCommand), c.verdict(s))
		if !room.buy(line) {
			break
		}
		c.commands = append(c.commands, line)
	}
	slices.Reverse(c.commands)
	if unresolved != "" {
		c.commands = append(c.commands, unresolved)
	}
}

// verdict says how a step ended: by its first failure, else by its last line.
func (c *checkpoint) verdict(s graph.Step) string {
	text := strings.TrimSpace(c.g.Messages[s.Result].Text)
	word, line := "ok", text[strings.LastIndexByte(text, '\n')+1:]
	if s.Failed {
		word = "failed"
		line = cmp.Or(append(failures(text, 1), line)...)
	}
	if line == "" || s.Op != chat.Run || !s.Failed && len(line) > maxVerdict {
		return word
	}
	return fmt.Sprintf("%s, output \"%s\"", word, inline(line, maxVerdict))
}

// unresolved quotes the newest failure that was not followed by a success of
// the same program, or of a step on the same file.
func (c *checkpoint) unresolved(steps []graph.Step) string {
	const stale = 40 // steps after which the agent has moved on
	passed := map[string]bool{}
	for _, s := range slices.Backward(steps[max(len(steps)-stale, 0):]) {
		subject := cmp.Or(program(s.Target), s.Path)
		if s.Result == graph.NoResult || s.Result >= c.End || passed[subject] {
			continue
		}
		if passed[subject] = !s.Failed; !s.Failed {
			continue
		}
		if s.Result >= c.tail {
			return ""
		}
		content := c.g.Messages[s.Result].Text
		quote := cmp.Or(strings.Join(failures(content, maxErrorLines), "\n"), text.Clip(content, maxErrorLine))
		return "* Error: unresolved, " + c.Day(s.Result) + "\n" + c.Quote(s.Result, quote)
	}
	return ""
}

// program returns the first two words of a command, a change of folder aside.
func program(command string) string {
	if before, after, ok := strings.Cut(command, "&&"); ok && strings.HasPrefix(before, "cd ") {
		command = after
	}
	words := strings.Fields(text.Clip(command, maxCommand))
	return strings.Join(words[:min(len(words), 2)], " ")
}

// failures returns the first lines of an output that report a failure.
func failures(output string, limit int) []string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); chat.IsFailureLine(line) {
			if lines = append(lines, text.Clip(line, maxErrorLine)); len(lines) == limit {
				break
			}
		}
	}
	return lines
}
