package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
)

// A section is a heading and the blocks up to the next one.
type section struct {
	heading *ast.Heading
	title   string
	path    []string // the titles above it, and its own
	body    []ast.Node
	leaf    bool // no subsection follows
}

func (d *doc) sections() []section {
	var all, open []section
	for _, n := range children(d.root) {
		h, ok := n.(*ast.Heading)
		if last := len(all) - 1; last >= 0 && ok {
			all[last].leaf = h.Level <= all[last].heading.Level
		} else if last >= 0 {
			all[last].body = append(all[last].body, n)
		}
		if !ok {
			continue
		}
		open = slices.DeleteFunc(open, func(s section) bool { return s.heading.Level >= h.Level })
		s := section{heading: h, title: d.words(h), leaf: true}
		if len(open) > 0 {
			s.path = open[len(open)-1].path
		}
		s.path = append(slices.Clip(s.path), s.title)
		all, open = append(all, s), append(open, s)
	}
	return all
}

func (s section) isProse() bool {
	return !slices.ContainsFunc(s.body, func(n ast.Node) bool { return !isProse(n) })
}

func (s section) isBullets() bool { return len(s.body) == 1 && isBullets(s.body[0]) }

// text returns a section's heading and body, with a line end after each block.
func (d *doc) text(s section) string {
	var b strings.Builder
	b.WriteString(strings.Repeat("#", s.heading.Level) + s.title + "\n")
	for _, n := range s.body {
		b.WriteString(d.source(n) + "\n")
	}
	return b.String()
}

// repeatedSections merges a section into its namesake in the two cases that move
// no line under another heading. A run of sections that the next run says again,
// perhaps with more, goes. Two lists of bullets, one right after the other
// under the same heading, become one.
func (d *doc) repeatedSections() []edit {
	const longestRun = 16
	all := d.sections()
	texts := make([]string, len(all))
	for i, s := range all {
		texts[i] = d.text(s)
	}
	repeats := func(i, n int) bool {
		for k := i; k < i+n; k++ {
			if !strings.HasPrefix(texts[k+n], texts[k]) || !all[k].isProse() || all[k].heading.Level < all[i].heading.Level {
				return false
			}
		}
		return all[i+n-1].leaf
	}
	var edits []edit
	for i := 0; i+1 < len(all); i++ {
		n := 1
		for n <= longestRun && i+2*n <= len(all) && !repeats(i, n) {
			n++
		}
		switch a, b := all[i], all[i+1]; {
		case n <= longestRun && i+2*n <= len(all):
			edits = append(edits, edit{d.start(a.heading), d.start(all[i+n].heading), ""})
			i += 2*n - 1
		case a.heading.Level == b.heading.Level && a.title == b.title && a.isBullets() && b.isBullets() && b.leaf:
			edits = append(edits, edit{d.remove(a.body[0]).end, d.start(b.body[0]), ""})
			i++
		}
	}
	return edits
}

// rubrics are the words of headings that only name a kind of entry. Any other
// heading may itself be the note, or the subject of the sections after it.
//
//nolint:misspell // Some of these words are not English.
var rubrics = strings.Fields(`note notes todo todos to-do task tasks decision decisions summary misc miscellaneous other others
	open item items action actions next step steps follow-up follow-ups lesson lessons learned learnings question questions
	idea ideas blocker blockers issues events log context links references reminders preferences and &
	notas tareas decisiones resumen pendientes notizen aufgaben entscheidungen sonstiges заметки задачи 笔记 待办 备注 总结 决定 其他 メモ`)

// emptySections removes rubrics with nothing under them.
func (d *doc) emptySections() []edit {
	if bytes.Contains(d.src, []byte("](#")) { // a link may lead to one
		return nil
	}
	var edits []edit
	for _, s := range d.sections() {
		words := strings.Fields(strings.ToLower(s.title))
		if len(s.body) == 0 && s.leaf && s.heading.Level > 1 && !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(rubrics, w) }) {
			edits = append(edits, edit{d.start(s.heading), d.end(s.heading), ""})
		}
	}
	return edits
}

func isWord(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}
