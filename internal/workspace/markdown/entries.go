package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
)

// An Entry is a paragraph, the words of a bullet or a table's row.
type Entry struct {
	Line    int    // from 1
	Topic   string // the heading above it, unless that is a title, and the bullets or words that lead to it
	Text    string // Markdown on one line
	Comment string // the HTML comment just above it, if any
}

// Entries returns what a file says outside its front matter and code blocks.
func Entries(file string) []Entry {
	d := parse(file)
	line, counted := 1+strings.Count(d.file[:d.head], "\n"), 0
	var all []Entry
	var heading, note string
	for n := range nodes(d.root) {
		e := Entry{Topic: heading, Comment: note}
		switch {
		case n.Kind() == ast.KindHeading:
			if heading = d.words(n); n.(*ast.Heading).Level == 1 {
				heading = ""
			}
		case n.Kind() == ast.KindHTMLBlock:
			note = d.words(n)
		case n.Kind() == east.KindTableRow:
			e.Text = strings.Join(strings.Fields(string(d.src[d.start(n):d.lineEnd(d.start(n))])), " ")
		case isParagraph(n):
			e.Text = d.words(n)
			if lead := leadOf(n); lead != nil {
				e.Topic = strings.TrimPrefix(heading+" > "+strings.TrimRight(d.words(lead), ":"), " > ")
			}
		}
		if e.Text != "" {
			start := max(d.start(n), counted)
			line, counted = line+bytes.Count(d.src[counted:start], []byte("\n")), start
			e.Line, note = line, ""
			all = append(all, e)
		}
	}
	return all
}

// leadOf returns the paragraph just before the list that p is in, or nil.
func leadOf(p ast.Node) ast.Node {
	if item := p.Parent(); item.Kind() == ast.KindListItem && isParagraph(item.Parent().PreviousSibling()) {
		return item.Parent().PreviousSibling()
	}
	return nil
}
