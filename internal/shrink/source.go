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

// rankOutline puts a file's outline before its bodies, in any language:
// declarations and headings first, then what else starts at the margin.
func (d *doc) rankOutline() {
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
	for i := 0; isLicence && i < header; i++ {
		d.lines[i].omitted = "licence"
	}

	open := false // inside an import's brackets
	for i, l := range d.lines {
		text, indented := l.code()
		if open || !indented && importLine.MatchString(text) {
			d.lines[i].omitted = "imports"
			open = strings.HasSuffix(text, "(") || strings.HasSuffix(text, "{") || open && !strings.ContainsAny(text, ")}")
		}
	}
	d.keepShortGaps()
}
