package packer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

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

// addCommands lists the last failure that nothing has followed up, and the newest
// commands, pages and delegated tasks with how they last ended.
func (c *checkpoint) addCommands(room *purse) {
	steps := c.g.Steps(max(c.End-horizon, 0), c.End)
	failure := c.lastFailure(steps)
	if !room.buy(failure...) {
		failure = nil
	}
	kinds := map[chat.Op]Kind{chat.Run: Ran, chat.Fetch: Fetched, chat.Delegate: Delegated}
	seen := map[string]bool{}
	for _, s := range slices.Backward(steps) {
		if kinds[s.Op] == "" || s.Target == "" || seen[s.Target] {
			continue
		}
		seen[s.Target] = true
		if s.Call >= c.tail || s.Result == graph.NoResult || s.Outcome == chat.Running || c.IsLifted(s.Result, s.Target) {
			continue
		}
		line := labelled(kinds[s.Op], strings.TrimSpace(c.handle(s.Result)+" "+command(s))+c.verdict(s)).from(s.Result, s.Target)
		if !room.buy(line) {
			break
		}
		c.commands = append(c.commands, line)
	}
	slices.Reverse(c.commands)
	c.commands = append(c.commands, failure...)
}

func command(s graph.Step) string {
	if s.Clipped {
		s.Target += " " + gap
	}
	return code(s.Target, maxCommand+len(" "+gap))
}

// verdict says how a step ended. It says "ok" or "failed" only where the host
// did, and quotes the first line of the output that reports a failure, or else its last.
func (c *checkpoint) verdict(s graph.Step) string {
	parts := map[chat.Outcome][]string{chat.Succeeded: {"ok"}, chat.Failed: {"failed"}, chat.Stopped: {"stopped"}}[s.Outcome]
	if s.Op == chat.Run {
		output := strings.TrimSpace(c.g.Record(s.Result).Text)
		line := output[strings.LastIndexByte(output, '\n')+1:]
		if s.Outcome != chat.Succeeded {
			line = cmp.Or(append(failures(output, 1), line)...)
		}
		if strings.ContainsFunc(line, isAlphanumeric) && (s.Outcome != chat.Succeeded || len(line) <= maxVerdict) {
			label := "output"
			if line != output {
				label = "output has"
			}
			parts = append(parts, fmt.Sprintf(`%s "%s"`, label, inline(line, maxVerdict)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " -> " + strings.Join(parts, ", ")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// lastFailure quotes the newest failure after which the same program, or a step
// on the same file, has not run without failing.
func (c *checkpoint) lastFailure(steps []graph.Step) []Line {
	const stale = 10 // steps after which the agent has moved on
	ranSince := map[string]bool{}
	for _, s := range slices.Backward(steps[max(len(steps)-stale, 0):]) {
		subject := cmp.Or(program(s.Target), s.Path)
		if s.Result == graph.NoResult || s.Result >= c.End || ranSince[subject] {
			continue
		}
		if ranSince[subject] = true; s.Outcome != chat.Failed {
			continue
		}
		output := c.g.Record(s.Result).Text
		words := cmp.Or(strings.Join(failures(output, maxErrorLines), "\n"), text.Clip(output, maxErrorLine))
		if s.Result >= c.tail || c.IsLifted(s.Result, words) {
			return nil
		}
		line := labelled(Error, "the last failure, "+c.Day(s.Result))
		line.Text += c.quote(s.Result, c.Who(s.Result), words).Text
		return []Line{line.from(s.Result, words)}
	}
	return nil
}

// program returns the first two words of a command, a change of folder aside.
func program(command string) string {
	if before, after, ok := strings.Cut(command, "&&"); ok && strings.HasPrefix(before, "cd ") {
		command = after
	}
	words := strings.Fields(command)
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
