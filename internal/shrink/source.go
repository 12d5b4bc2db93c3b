package shrink

import (
	"regexp"
	"strings"

	"compressor/internal/chat"
)

var (
	declaration = regexp.MustCompile(`^(#+ |(export|pub|public|private|protected|static|async|func|fn|fun|def|defp|defmodule|function|class|` +
		`interface|struct|enum|trait|impl|type|module|describe|test|it)[ (])`)
	importLine = regexp.MustCompile(`^(import[ (]|from \S+ import |#\s*include\b|using [\w.]+;|use [\w:\\]+|require[ _(]|` +
		`(const|let|var) .* = require\()`)
	commentLine = regexp.MustCompile(`^(//|/\*|\*|#( |$)|--|;)`)
	licence     = regexp.MustCompile(`(?i)copyright|licen[cs]e`)
)

// code returns a line of source without its number, and without the space
// around it, and whether it was indented.
func (l line) code() (text string, indented bool) {
	_, text = chat.NumberedLine(l.text)
	return strings.TrimSpace(text), strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t")
}

// rankSource puts a file's outline before its bodies, in any language:
// declarations and headings first, then what else starts at the margin.
func (d *doc) rankSource() {
	for i, l := range d.lines {
		text, indented := l.code()
		switch {
		case l.piece || len(text) < 4 || importLine.MatchString(text):
		case declaration.MatchString(text):
			d.raise(i, i+1, major)
		case !indented && !commentLine.MatchString(text):
			d.raise(i, i+1, useful)
		}
	}
}

// foldBoilerplate leaves out a licence at the top of a file, and its imports.
func (d *doc) foldBoilerplate() {
	header, isLicence := 0, false
	for ; header < len(d.lines); header++ {
		text, _ := d.lines[header].code()
		if !commentLine.MatchString(text) {
			break
		}
		isLicence = isLicence || licence.MatchString(text)
	}
	if isLicence {
		d.drop(0, header, &cut{"source", "licence"})
	}

	imports := &cut{"source", "imports"}
	open := false // inside an import's brackets
	for i, l := range d.lines {
		text, indented := l.code()
		if open || !indented && importLine.MatchString(text) {
			d.drop(i, i+1, imports)
			open = strings.HasSuffix(text, "(") || strings.HasSuffix(text, "{") || open && !strings.ContainsAny(text, ")}")
		}
	}
}

// thinNumbers takes the number off most lines of a numbered file, where it
// costs four tokens a line. One stays after each gap and about every twenty
// lines, on a blank line if there is one.
func (d *doc) thinNumbers() {
	const soonest, latest = 12, 30
	since, previous := latest, 0
	for i := range d.lines {
		l := &d.lines[i]
		n, text := chat.NumberedLine(l.text)
		if n == 0 || l.cut != nil {
			continue
		}
		since++
		blank := strings.TrimSpace(text) == ""
		again, _ := chat.NumberedLine(text) // the line's own start would pass for a number
		if n != previous+1 || since >= latest || blank && since >= soonest || again != 0 || l.rank == vital || text == "" {
			since = 0
		} else {
			d.undress(l, text, "numbers", "most line numbers removed")
		}
		previous = n
	}
}
