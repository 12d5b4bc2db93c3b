package shrink

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/internal/text"
)

// A doc is a text that reducers work on. They mark lines to leave out, and rank
// the others in case that is not enough.
type doc struct {
	text   string
	lines  []line
	notes  []string       // how kept lines differ from the original
	saved  map[string]int // bytes that each reducer has trimmed from kept lines
	limit  int            // tokens that this kind of content deserves, or 0
	handle string
	offset int // the file's line on which a partial read starts
}

// A line is a line of the text with its line end, or a piece of a long one.
type line struct {
	text        string
	first, last int32 // the original's lines that it stands for, from 1
	rank        rank
	piece       bool
	cut         *cut // why it is left out, or nil
}

// A rank orders lines by their claim on a limited number of tokens.
type rank uint8

const (
	minor rank = iota
	plain
	useful
	major
	vital // left out only when the window forces it
)

// A cut is a reducer's reason to leave lines out.
type cut struct{ reducer, what string }

const (
	longLine  = 1200 // bytes past which a line is handled in pieces
	pieceSize = 240
	gapTokens = 14 // the usual size of a gap's marker
	minGap    = 90 // bytes below which lines cost less than their marker
)

func newDoc(text string) *doc {
	d := &doc{text: text, saved: map[string]int{}, lines: make([]line, 0, strings.Count(text, "\n")+1)}
	var n int32
	for s := range strings.Lines(text) {
		n++
		d.add(s, n, n)
	}
	return d
}

// add appends a line. A long one is split after each line end that a JSON
// string holds, else between words, else between characters.
func (d *doc) add(text string, first, last int32) {
	long := len(text) > longLine
	for text != "" {
		end := len(text)
		if long {
			end = pieceEnd(text)
		}
		l := line{text: text[:end], first: first, last: last, rank: plain, piece: long}
		// The host fences what comes from the web. A fence that lost an end
		// would let the page pass for trusted text.
		if strings.Contains(l.text, "EXTERNAL_UNTRUSTED_CONTENT") {
			l.rank = vital
		}
		d.lines = append(d.lines, l)
		text = text[end:]
	}
}

func pieceEnd(text string) int {
	head := text[:min(len(text), pieceSize)]
	if i := strings.Index(head, `\n`); i >= 0 {
		return i + len(`\n`)
	}
	if len(head) == len(text) {
		return len(text)
	}
	if i := strings.LastIndexAny(head, " ,"); i > pieceSize/2 {
		return i + 1
	}
	end := pieceSize
	for end > pieceSize-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// drop leaves out the lines from i up to j that are not vital.
func (d *doc) drop(i, j int, c *cut) {
	for ; i < j; i++ {
		if l := &d.lines[i]; l.cut == nil && l.rank != vital {
			l.cut = c
		}
	}
}

// dropRuns leaves out each run of at least n lines that match, but for keep
// lines at both of its ends.
func (d *doc) dropRuns(n, keep int, c *cut, match func(i int) bool) {
	start := 0
	for i := 0; i <= len(d.lines); i++ {
		if i < len(d.lines) && match(i) {
			continue
		}
		if i-start >= n {
			d.drop(start+keep, i-keep, c)
		}
		start = i + 1
	}
}

// raise gives the lines from i up to j at least rank r.
func (d *doc) raise(i, j int, r rank) {
	for i = max(i, 0); i < min(j, len(d.lines)); i++ {
		d.lines[i].rank = max(d.lines[i].rank, r)
	}
}

// undress replaces a line by the same line in a plainer form, which note declares.
func (d *doc) undress(l *line, text, reducer, note string) {
	if len(text) == len(l.text) {
		return
	}
	if l.cut == nil {
		d.saved[reducer] += len(l.text) - len(text)
	}
	l.text = text
	if !slices.Contains(d.notes, note) {
		d.notes = append(d.notes, note)
	}
}

// result writes out the doc with the cuts that are worth their marker.
func (d *doc) result(before int) Result {
	lines := d.lines
	for i := 0; i < len(lines); i++ {
		start, size := i, 0
		for ; i < len(lines) && lines[i].cut != nil; i++ {
			size += len(lines[i].text)
		}
		for ; size < minGap && start < i; start++ {
			lines[start].cut = nil
		}
	}
	return d.write(lines, before)
}

// write puts a marker in the place of each run of cut lines, and a note at the end.
func (d *doc) write(lines []line, before int) Result {
	var b strings.Builder
	endLine := func() {
		if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
	}
	saved := map[string]int{}
	for i := 0; i < len(lines); {
		if lines[i].cut == nil {
			b.WriteString(lines[i].text)
			i++
			continue
		}
		start := i
		var whats []string
		for ; i < len(lines) && lines[i].cut != nil; i++ {
			c := lines[i].cut
			saved[c.reducer] += len(lines[i].text)
			if !slices.Contains(whats, c.what) {
				whats = append(whats, c.what)
			}
		}
		endLine()
		fmt.Fprintf(&b, "[%s omitted: %s]\n", d.span(start, i), strings.Join(whats, ", "))
	}

	reducer, most := "", 0
	for _, m := range []map[string]int{saved, d.saved} {
		for name, n := range m {
			if n > most || n == most && name < reducer {
				reducer, most = name, n
			}
		}
	}
	if reducer == "" {
		return Result{Text: d.text, Before: before, After: before}
	}
	endLine()
	b.WriteString(d.note())
	return Result{Text: b.String(), Reducer: reducer, Before: before, After: text.Tokens(b.String())}
}

// span names the original's lines that d.lines[i:j] stand for.
func (d *doc) span(i, j int) string {
	first, last := int(d.lines[i].first), int(d.lines[j-1].last)
	s := fmt.Sprintf("lines %d-%d", first, last)
	if first == last {
		s = fmt.Sprintf("line %d", first)
	}
	if i > 0 && int(d.lines[i-1].last) == first || j < len(d.lines) && int(d.lines[j].first) == last {
		s = "part of " + s
	}
	if d.offset > 1 {
		s += fmt.Sprintf(" (%d-%d of the file)", first+d.offset-1, last+d.offset-1)
	}
	return s
}

func (d *doc) note() string {
	s := "[Shortened"
	if len(d.notes) > 0 {
		s += "; " + strings.Join(d.notes, "; ")
	}
	if d.handle == "" {
		return s + ".]"
	}
	return s + ". Original intact: recall " + d.handle + "]"
}
