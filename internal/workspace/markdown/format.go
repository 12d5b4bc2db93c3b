package markdown

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
)

var (
	delimiterRow = regexp.MustCompile(`^[ \t|:-]+$`)
	delimiterPad = regexp.MustCompile(`[ \t]*(:?-)-*(:?)[ \t]*`)
	label        = regexp.MustCompile(`^(?:\*\*([\pL\pN][^*_<\[\]\\` + "`" + `\n]*?:)\*\*(?:\s|$)|\*\*([\pL\pN][^*_<\[\]\\` + "`" + `\n]*?)\*\*:)`)
	allBold      = regexp.MustCompile(`^\*\*([\pL\pN][^*_<\[\]\\` + "`" + `\n]*?)\*\*$`)
)

// formatting picks the cheaper of two ways to write the same thing. Bold stays
// wherever it may be emphasis.
func (d *doc) formatting() []edit {
	var edits []edit
	exact := map[int]bool{} // starts of the lines whose space counts
	for n := range nodes(d.root) {
		if n.Type() != ast.TypeBlock {
			if t, ok := n.(*ast.Text); ok && t.HardLineBreak() {
				exact[d.lineStart(t.Segment.Stop)] = true
			}
			continue
		}
		switch kind := n.Kind(); {
		case n.IsRaw():
			for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
				exact[d.lineStart(line.Start)] = true
			}
		case kind == ast.KindHeading:
			edits = append(edits, d.plainHeading(n.(*ast.Heading))...)
		case kind == ast.KindThematicBreak && n.Parent() == d.root && partsNothing(n):
			edits = append(edits, edit{d.start(n), d.end(n), ""})
		case kind == east.KindTable:
			edits = append(edits, d.unpad(n)...)
		case isParagraph(n):
			edits = append(edits, d.unbold(n, label)...)
		}
	}
	return append(edits, d.space(exact)...)
}

// partsNothing reports whether a rule stands where a top heading parts the text anyway.
func partsNothing(rule ast.Node) bool {
	next, ok := rule.NextSibling().(*ast.Heading)
	return ok && next.Level <= 2 && rule.PreviousSibling() != nil
}

// space removes the space at the ends of lines, and all but one of a run of blank lines.
func (d *doc) space(exact map[int]bool) []edit {
	var edits []edit
	at, blank := 0, d.head <= len("\ufeff") // a file starts with no blank line
	content := len(bytes.TrimRight(d.src, " \t\n"))
	for line := range bytes.Lines(d.src) {
		kept, end := len(bytes.TrimRight(line, " \t\n")), len(bytes.TrimSuffix(line, []byte("\n")))
		switch {
		case exact[at]:
		case kept == 0 && (blank || at >= content):
			edits = append(edits, edit{at, at + len(line), ""})
		case kept < end && !bytes.HasSuffix(line[:kept], []byte(`\`)):
			edits = append(edits, edit{at + kept, at + end, ""})
		}
		at, blank = at+len(line), kept == 0
	}
	return edits
}

// plainHeading takes the bold and the closing hashes off a heading.
func (d *doc) plainHeading(h *ast.Heading) []edit {
	if h.Lines().Len() != 1 || h.Parent() != d.root {
		return nil
	}
	line := h.Lines().At(0)
	end := d.lineEnd(max(line.Stop-1, line.Start))
	edits := d.unbold(h, allBold)
	if line.Stop < end && bytes.Contains(d.src[line.Stop:end], []byte("#")) {
		edits = append(edits, edit{line.Stop, end, ""})
	}
	return edits
}

// unbold takes off the bold that a block opens with, if pattern matches there.
func (d *doc) unbold(n ast.Node, pattern *regexp.Regexp) []edit {
	bold, ok := n.FirstChild().(*ast.Emphasis)
	if !ok || bold.Level != 2 || n.Lines().Len() == 0 {
		return nil
	}
	line := n.Lines().At(0)
	m := pattern.FindSubmatch(bytes.TrimSpace(d.src[line.Start:line.Stop]))
	if m == nil || d.src[line.Start] != '*' {
		return nil
	}
	inner := string(bytes.Join(m[1:], nil))
	if '0' <= inner[0] && inner[0] <= '9' && isParagraph(n) { // it could turn into a list's number
		return nil
	}
	return []edit{{line.Start, line.Start + len(inner) + len("****"), inner}}
}

// unpad takes out the space and the dashes that line up a table's columns.
func (d *doc) unpad(table ast.Node) []edit {
	var edits []edit
	for _, row := range children(table) {
		start := min(max(row.Pos(), 0), len(d.src))
		end := d.lineEnd(start)
		for _, cell := range children(row) {
			if cell.Lines().Len() == 0 {
				continue
			}
			text := cell.Lines().At(0)
			if pad := len(d.src[text.Stop:end]) - len(bytes.TrimLeft(d.src[text.Stop:end], " ")); pad > 1 {
				edits = append(edits, edit{text.Stop, text.Stop + pad, " "})
			}
			if pad := text.Start - len(bytes.TrimRight(d.src[:text.Start], " ")); pad > 1 && text.Start-pad > start {
				edits = append(edits, edit{text.Start - pad, text.Start, " "})
			}
			if row.Kind() == east.KindTableHeader {
				edits = append(edits, d.unbold(cell, allBold)...)
			}
		}
		if row.Kind() == east.KindTableHeader && end < len(d.src) {
			line := d.src[end+1 : d.lineEnd(end+1)]
			if rule := bytes.TrimLeft(line, " \t"); delimiterRow.Match(rule) && rule[0] == '|' {
				if short := delimiterPad.ReplaceAll(rule, []byte("$1$2")); len(short) < len(rule) {
					edits = append(edits, edit{end + 1 + len(line) - len(rule), end + 1 + len(line), string(short)})
				}
			}
		}
	}
	return edits
}
