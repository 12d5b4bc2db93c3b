package markdown

import (
	"bytes"
	"cmp"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	mdtext "github.com/yuin/goldmark/text"

	"compressor/internal/text"
)

var (
	parser = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()

	frontMatter = regexp.MustCompile(`^\x{feff}?(?:\s*?(?:---[ \t]*\r?\n((?s:.*?\n)??)(?:---|\.\.\.)|\+\+\+[ \t]*\r?\n(?s:.*?\n)??\+\+\+)[ \t]*(?:\r?\n|$))?`)
)

// FrontMatter returns the YAML that a file opens with, if any.
func FrontMatter(file string) string { return frontMatter.FindStringSubmatch(file)[1] }

// A doc is a parsed file. All offsets are into src, which reads the same
// however the file was saved.
type doc struct {
	file string
	head int    // bytes of the byte order mark and the front matter
	src  []byte // the rest, with LF for CRLF
	crs  []int  // the line ends of src that lost a CR
	root ast.Node
}

func parse(file string) *doc {
	d := &doc{file: file, head: len(frontMatter.FindString(file))}
	d.src = make([]byte, 0, len(file)-d.head)
	for line := range strings.Lines(file[d.head:]) {
		line, crlf := strings.CutSuffix(line, "\r\n")
		if d.src = append(d.src, line...); crlf {
			d.crs, d.src = append(d.crs, len(d.src)), append(d.src, '\n')
		}
	}
	d.root = parser.Parse(mdtext.NewReader(d.src))
	return d
}

func (d *doc) tokens() int { return text.Tokens(string(d.src)) }

// An edit replaces src[start:end] by a text without line ends.
type edit struct {
	start, end int
	text       string
}

// apply returns the file after some edits, and those that were made: of two
// that overlap, the first.
func (d *doc) apply(edits []edit) (string, []edit) {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	inFile := func(at int) int { return d.head + at + sort.SearchInts(d.crs, at) }
	var b strings.Builder
	var made []edit
	copied := 0
	for _, e := range edits {
		if start := inFile(e.start); start >= copied {
			b.WriteString(d.file[copied:start])
			b.WriteString(e.text)
			copied, made = inFile(e.end), append(made, e)
		}
	}
	return b.String() + d.file[copied:], made
}

// nodes yields n and all below it, in the order of the text.
func nodes(n ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
			if entering && !yield(n) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

func children(n ast.Node) []ast.Node {
	all := make([]ast.Node, 0, n.ChildCount())
	for c := n.FirstChild(); c != nil; c = c.NextSibling() {
		all = append(all, c)
	}
	return all
}

func (d *doc) lineStart(at int) int { return bytes.LastIndexByte(d.src[:at], '\n') + 1 }

// lineEnd returns the offset of the line end at or after at.
func (d *doc) lineEnd(at int) int {
	if n := bytes.IndexByte(d.src[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(d.src)
}

// start returns the start of a block's first line.
func (d *doc) start(n ast.Node) int { return d.lineStart(min(max(n.Pos(), 0), len(d.src))) }

// end returns the start of what follows a block.
func (d *doc) end(n ast.Node) int {
	for c := n; c != nil; c = c.Parent() {
		if next := c.NextSibling(); next != nil {
			return max(d.start(next), d.start(n))
		}
	}
	return len(d.src)
}

// words returns the lines of a paragraph or a heading as one.
func (d *doc) words(n ast.Node) string {
	return strings.Join(strings.Fields(string(n.Lines().Value(d.src))), " ")
}

func isParagraph(n ast.Node) bool {
	return n != nil && (n.Kind() == ast.KindParagraph || n.Kind() == ast.KindTextBlock)
}

// A mark is something that no edit may change.
type mark struct {
	kind  ast.NodeKind
	depth int
	text  string
}

// marks lists the document's structure, code, links and HTML.
func (d *doc) marks() []mark {
	var all []mark
	var visit func(n ast.Node, depth int)
	visit = func(n ast.Node, depth int) {
		kind := n.Kind()
		add := func(depth int, text []byte) { all = append(all, mark{kind, depth, string(text)}) }
		switch n := n.(type) {
		case *ast.Document, *ast.List, *ast.ThematicBreak:
		case *ast.Text:
			if parent := n.Parent().Kind(); parent == ast.KindCodeSpan || parent == ast.KindLink || parent == ast.KindImage {
				add(0, n.Value(d.src))
			}
		case *ast.Link:
			add(0, slices.Concat(n.Destination, n.Title))
		case *ast.Image:
			add(0, slices.Concat(n.Destination, n.Title))
		case *ast.AutoLink:
			add(0, n.URL(d.src))
		case *ast.RawHTML:
			add(0, n.Segments.Value(d.src))
		case *east.Strikethrough:
			add(0, nil)
		default:
			switch {
			case n.Type() != ast.TypeBlock:
			case n.IsRaw():
				add(depth, n.Lines().Value(d.src))
			case isParagraph(n):
				kind = ast.KindParagraph
				add(depth, nil)
			default:
				add(depth, nil)
			}
		}
		for c := n.FirstChild(); c != nil; c = c.NextSibling() {
			visit(c, depth+1)
		}
	}
	visit(d.root, 0)
	return all
}
