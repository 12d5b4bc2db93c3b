// Package markdown reads a workspace's Markdown, and lays it out in fewer tokens.
//
// [Compress] changes layout alone: every word stays, in its order and on its
// line. It edits byte ranges of the source, so whatever it does not touch stays
// as it was saved. [Entries] lists what a file says.
package markdown

import (
	"slices"
	"strings"
)

// Compress returns a file of valid UTF-8 in a cheaper layout. Edits are kept only
// if the result has fewer tokens and parses to the same blocks, code, links and
// HTML. They repeat until none gains, so a second call changes nothing.
func Compress(file string) string {
	if HasLoneCR(file) {
		return file
	}
	for d := parse(file); ; {
		edited, edits := d.apply(d.formatting())
		if len(edits) == 0 {
			return d.file
		}
		next := parse(edited)
		if next.tokens() >= d.tokens() || next.head != d.head || !slices.Equal(d.marks(), next.marks()) {
			return d.file
		}
		d = next
	}
}

// HasLoneCR reports whether a line ends in CR alone. The parser does not know
// such line ends, so [Compress] leaves the file as it is.
func HasLoneCR(file string) bool { return strings.Count(file, "\r") > strings.Count(file, "\r\n") }
