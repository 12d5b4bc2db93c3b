package transcript

// This file reads text whose turns begin with a speaker's label. Where a line
// could be a label or a part of the turn above it, the file is refused: a wrong
// guess would put one speaker's words in another's mouth.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	colour = regexp.MustCompile(`\x1b\[[\d;]*m`) // a terminal's log may have them

	// inlineLabel matches "User:", "**User:**", "You said:" and "[2026-03-02 09:00] User:".
	inlineLabel = regexp.MustCompile(`^(?:\[(?P<time>\d[^\]]{3,34})\] *)?(?:\*\*|__)?(?P<name>\pL[\pL\d-]{0,19})(?: said)?(?: \((?P<time>\d[^)]{3,34})\))?` +
		`(?:\*\*|__)? ?[:：](?:\*\*|__)?[ \t]*`)
	// headingLabel matches a line that is only "## User", "**User**" or "[User]".
	headingLabel = regexp.MustCompile(`^(?:#{1,6} +\**|\*\*|\[)(?:[\p{So}\x{fe0f}]+ *)?(?P<name>\pL[\pL\d-]{0,19})(?: said)?(?: \((?P<time>\d[^)]{3,34})\))?:?(?:\*\*|\])?$`)

	// fieldNames are speakers whose names also label the fields of ordinary text.
	fieldNames = []string{"model", "bot", "agent", "me", "you"}
)

// A label begins a turn.
type label struct {
	name, role string // the role is empty for an unknown name
	time       string
	rest       string // the line after it
}

func labelOf(style *regexp.Regexp, line string) (l label, ok bool) {
	m := style.FindStringSubmatch(line)
	for i, group := range m {
		switch style.SubexpNames()[i] {
		case "name":
			l.name = group
		case "time":
			l.time = cmp.Or(l.time, group)
		}
	}
	if m == nil {
		return l, false
	}
	l.role, l.rest = speakers[strings.ToLower(l.name)], line[len(m[0]):]
	return l, true
}

// styleOf returns the style of the user's first label. A line in the other style is text.
func styleOf(lines []string) *regexp.Regexp {
	for _, line := range lines {
		for _, style := range []*regexp.Regexp{inlineLabel, headingLabel} {
			if l, _ := labelOf(style, line); l.role == user {
				return style
			}
		}
	}
	return inlineLabel
}

// A turn is a label and the lines up to the next one.
type turn struct {
	label
	lines    []string
	stranger error // set if one of the lines may be the label of an unknown speaker
}

func readPlain(text string) ([]*draft, error) {
	lines := strings.Split(colour.ReplaceAllLiteralString(text, ""), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.ReplaceAll(line, "\u00a0", " "), " \t") // A copied web page has no-break spaces.
	}
	turns, err := turnsOf(lines)
	if err != nil {
		return nil, err
	}
	answered := slices.ContainsFunc(turns, func(t turn) bool { return t.role == assistant })
	asked := slices.ContainsFunc(turns, func(t turn) bool { return t.role == user })
	var drafts []*draft
	for i, t := range turns {
		// An unknown label is text, unless a turn seems to be missing just there.
		missing := !asked || !answered || t.role == user && i+1 < len(turns) && turns[i+1].role == user
		if t.stranger != nil && missing && len(turns) > 1 && (i > 0 || !asked) {
			return nil, t.stranger
		}
		if i > 0 {
			d := newDraft(t.role, strings.Trim(strings.Join(t.lines, "\n"), "\n"))
			if at, err := parseTime(t.time); err == nil { // A time of day alone dates nothing.
				d.fields["timestamp"] = at
			}
			drafts = append(drafts, d)
		}
	}
	return drafts, nil
}

// turnsOf splits lines at their labels. The first turn has none: it is the title, if any.
func turnsOf(lines []string) ([]turn, error) {
	style, turns := styleOf(lines), []turn{{}}
	used := map[string]bool{} // names as spelled, and roles
	var fence string          // that opened the code block that the line is in
	var swallowed error       // a label in that block
	for i, line := range lines {
		current := &turns[len(turns)-1]
		l, found := labelOf(style, line)
		switch {
		case !found:
		case fence != "":
			if used[l.name] && len(turns) > 1 {
				swallowed = fmt.Errorf("line %d has the label %q inside a code block that never ends; close the block", i+1, l.name)
			}
		case l.role == "":
			if current.stranger == nil && l.name != strings.ToLower(l.name) {
				current.stranger = fmt.Errorf(`line %d has the unknown speaker %q; call the speakers "User" and "Assistant", or indent the line if it is no label`, i+1, l.name)
			}
		case used[l.name], !used["role "+l.role] && (l.role != system || len(turns) == 1):
			used[l.name], used["role "+l.role] = true, true
			turns, line = append(turns, turn{label: l}), l.rest
		case slices.Contains(fieldNames, strings.ToLower(l.name)), l.role == assistant && current.role == assistant:
			// It is a field, or an answer that speaks of another model.
		case l.role == system, l.name == strings.ToLower(l.name) && !used[strings.ToLower(turns[1].name)]:
			return nil, fmt.Errorf("line %d is ambiguous: %q may be a speaker's label or part of the message; indent it, or relabel it", i+1, l.name)
		default:
			used[l.name] = true
			turns, line = append(turns, turn{label: l}), l.rest
		}
		current = &turns[len(turns)-1]
		current.lines = append(current.lines, line)

		switch mark := fenceMark.FindString(line); {
		case mark == "" || len(turns) == 1:
		case fence == "" && !strings.Contains(line[len(mark):], "```"):
			fence = mark
		case fence != "" && strings.HasPrefix(line, fence) && line == mark:
			fence, swallowed = "", nil
		}
	}
	return turns, swallowed
}

var fenceMark = regexp.MustCompile("^```+")
