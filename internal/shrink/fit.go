package shrink

import (
	"path/filepath"
	"slices"
	"strings"

	"compressor/internal/text"
)

// Extensions that tell the kind of a file. Others are told by their content.
var (
	proseExtensions  = strings.Fields(".md .markdown .mdx .rst .adoc")
	sourceExtensions = strings.Fields(`.go .py .js .jsx .mjs .cjs .ts .tsx .rs .c .h .cc .cpp .hpp .cs .java .kt .scala .swift
		.rb .php .ex .exs .lua .sh .sql .css .proto .zig .dart`)
)

// Fit shrinks a file's text to at most budget tokens, or as near as the note
// on what is missing allows. The name, which may be empty, helps to tell prose,
// source code and program output apart. With a budget of 0, output loses only
// its noise, source its licence and imports, and prose nothing.
func Fit(s, name string, budget int) Result {
	size := text.Tokens(s)
	whole := Result{Text: s, Before: size, After: size}
	if size <= budget || s == "" {
		return whole
	}
	d := newDoc(s)
	switch ext := strings.ToLower(filepath.Ext(name)); {
	case slices.Contains(sourceExtensions, ext):
		d.rankOutline()
		d.foldBoilerplate()
	case slices.Contains(proseExtensions, ext) || ext != ".log" && ext != ".json" && isProse(s):
		if budget == 0 {
			return whole
		}
		if r := extract(s, size, budget); r.Text != "" {
			return r
		}
		// Not one sentence fits, so the text is cut as lines are.
	case size >= smallResult || budget > 0:
		d.dropNoise()
	}
	r := d.result(size)
	if budget > 0 && r.After > budget {
		r = d.fit(size, budget)
	}
	if r.After >= size {
		return whole
	}
	return r
}
