// Package markdown makes a Markdown file cost fewer tokens without changing
// what it says.
//
// Start with [Compress]. Each layer proposes edits to byte ranges of the source,
// so whatever it does not touch stays as it was saved. The edits are kept only
// if the result has fewer tokens and parses to the same blocks, code, links and
// HTML. Layers repeat until none gains, so a second call changes nothing.
package markdown

import (
	"slices"
	"strings"
)

// A Form is a denser way of writing, which people find harder to read.
type Form string

// The forms. [Expand] undoes Shorthand and Dictionary exactly.
const (
	Abbreviations Form = "abbreviations" // no "the", and common short forms
	Tags          Form = "tags"          // a heading and its bullets on one line
	Shorthand     Form = "shorthand"     // codes for repeated path and address prefixes, and lists
	Dictionary    Form = "dictionary"    // codes for repeated phrases
)

// Forms lists every form.
func Forms() []Form { return []Form{Abbreviations, Tags, Shorthand, Dictionary} }

// Layers names the layers in the order in which they run.
func Layers() []string {
	var names []string
	for _, l := range (Options{Dense: Forms()}).layers() {
		names = append(names, l.name)
	}
	return append(names, string(Shorthand), string(Dictionary))
}

// Options say what kind of file it is and how far to go.
type Options struct {
	// Log marks a record of events, in which the same line may tell of another event.
	Log bool
	// Given holds the rules of the files that every reader of this one also has.
	Given Rules
	Dense []Form
}

// A Result is a file after compression.
type Result struct {
	Text  string
	Saved map[string]int // tokens, by layer, counted with LF line ends
}

type layer struct {
	name     string
	edits    func(*doc) []edit
	reshapes bool // it turns blocks into others
}

func (o Options) layers() []layer {
	all := []layer{
		{name: "formatting", edits: (*doc).formatting},
		{name: "filler", edits: (*doc).filler},
		{name: "sections", edits: (*doc).repeatedSections},
		{name: "duplicates", edits: o.duplicates},
		{name: "empty", edits: (*doc).emptySections},
	}
	if slices.Contains(o.Dense, Abbreviations) {
		all = append(all, layer{name: string(Abbreviations), edits: (*doc).abbreviations})
	}
	if slices.Contains(o.Dense, Tags) {
		all = append(all, layer{name: string(Tags), edits: (*doc).tags, reshapes: true})
	}
	return all
}

// Compress shrinks a file of valid UTF-8. Codes that an earlier call wrote are
// written out again, unless o asks for them too.
func Compress(file string, o Options) Result {
	saved := map[string]int{}
	if HasLoneCR(file) {
		return Result{file, saved}
	}
	d, layers := parse(Expand(file)), o.layers()
	for i, idle := 0, 0; idle < len(layers); i = (i + 1) % len(layers) {
		idle++
		if next := d.try(layers[i]); next != nil {
			saved[layers[i].name] += d.tokens - next.tokens
			d, idle = next, 0
		}
	}
	out := d.encode(o.Dense, saved)
	if out == file {
		clear(saved)
	}
	return Result{out, saved}
}

// HasLoneCR reports whether a line ends in CR alone. The parser does not know
// such line ends, so [Compress] leaves the file as it is.
func HasLoneCR(file string) bool { return strings.Count(file, "\r") > strings.Count(file, "\r\n") }

// try returns the document after a layer's edits, or nil if they gain nothing
// or do more than they should.
func (d *doc) try(l layer) *doc {
	edits := l.edits(d)
	if len(edits) == 0 {
		return nil
	}
	file, edits := d.apply(edits)
	next := parse(file)
	if next.tokens >= d.tokens || next.head != d.head || Expand(file) != file ||
		!slices.Equal(d.marks(edits, !l.reshapes), next.marks(nil, !l.reshapes)) {
		return nil
	}
	return next
}
