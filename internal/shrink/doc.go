package shrink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/internal/text"
)

// A doc is a text in lines, some of which are marked to be left out.
type doc struct {
	original string
	lines    []line

	// escaped says that the text is one line of JSON, as under Code Mode. Its
	// lines are then those of the strings in it, which end in a backslash and an n.
	escaped    bool
	undressed  bool   // terminal codes were removed
	endMissing bool   // the host has cut the text
	handle     string // see Options
	offset     int    // the file's line on which a partial read starts
}

// A line is a line of the text with its line end, or a piece of a long one.
type line struct {
	text    string
	omitted string // why it is left out, or ""
	number  int32  // from 1; pieces, and lines that end in CR alone, share one
	rank    rank
	piece   bool
}

const (
	longLine  = 1200 // bytes past which a line is handled in pieces
	pieceSize = 240
)

var jsonObject = regexp.MustCompile(`^\{"\w+":`)

func newDoc(s string) *doc {
	d := &doc{original: s, escaped: jsonObject.MatchString(s) && !strings.Contains(strings.TrimSpace(s), "\n")}
	for number := int32(1); s != ""; {
		end, mixed := d.lineEnd(s)
		for rest := s[:end]; rest != ""; {
			size := len(rest)
			if end > longLine {
				size = pieceEnd(rest)
			}
			d.lines = append(d.lines, line{text: rest[:size], number: number, piece: end > longLine || mixed})
			rest = rest[size:]
		}
		if s[end-1] == '\n' {
			number++
		}
		s = s[end:]
	}
	return d
}

// lineEnd returns the length of the first line of s. A CR alone ends a line too,
// so each state of a progress bar is judged by itself. In JSON, mixed reports
// that the line reaches outside its string.
func (d *doc) lineEnd(s string) (end int, mixed bool) {
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(s[i+1:], "\n"):
			return i + 1, mixed
		case !d.escaped:
		case c == '"':
			mixed = true
		case c == '\\' && i+1 < len(s):
			if i++; s[i] == 'n' || s[i] == 'r' && !strings.HasPrefix(s[i+1:], `\n`) {
				return i + 1, mixed
			}
		}
	}
	return len(s), mixed
}

// pieceEnd returns where to split a long line: between words, or else between characters.
func pieceEnd(s string) int {
	if len(s) <= pieceSize {
		return len(s)
	}
	if i := strings.LastIndexAny(s[:pieceSize], " ,"); i > pieceSize/2 {
		return i + 1
	}
	end := pieceSize
	for end > pieceSize-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return end
}

var unescapeSpace = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`)

// content returns what a line says, without the space around it.
func (d *doc) content(i int) string {
	s := d.lines[i].text
	if d.escaped {
		s = unescapeSpace.Replace(s)
	}
	return strings.TrimSpace(s)
}

// keepShortGaps brings back the lines that cost less than their marker would.
func (d *doc) keepShortGaps() {
	const minGap = 90 // bytes
	for i := 0; i < len(d.lines); i++ {
		start, size := i, 0
		for ; i < len(d.lines) && d.lines[i].omitted != ""; i++ {
			size += len(d.lines[i].text)
		}
		for ; size < minGap && start < i; start++ {
			d.lines[start].omitted = ""
		}
	}
}

// result writes out the doc as it is marked. The original had before tokens.
func (d *doc) result(before int) Result {
	if !d.undressed && !d.endMissing && !slices.ContainsFunc(d.lines, func(l line) bool { return l.omitted != "" }) {
		return Result{Text: d.original, Before: before, After: before}
	}
	s := d.write(d.lines)
	return Result{Text: s, Reducer: "noise", Before: before, After: text.Tokens(s)}
}

// write puts a marker in the place of each run of omitted lines, and adds the notes.
func (d *doc) write(lines []line) string {
	var b strings.Builder
	endLine := func() {
		if b.Len() > 0 && !strings.HasSuffix(b.String(), "\n") {
			b.WriteByte('\n')
		}
	}
	if d.endMissing { // It comes first too, as the host may cut the end once more.
		b.WriteString("[This result was cut at 100,000 characters. Its end is missing and may report a failure: get it by itself, as with `tail`.]\n")
	}
	for i := 0; i < len(lines); {
		if lines[i].omitted == "" {
			b.WriteString(lines[i].text)
			i++
			continue
		}
		start := i
		var reasons []string
		for ; i < len(lines) && lines[i].omitted != ""; i++ {
			if !slices.Contains(reasons, lines[i].omitted) {
				reasons = append(reasons, lines[i].omitted)
			}
		}
		if d.escaped { // The marker stays inside the string.
			fmt.Fprintf(&b, `[omitted: %s]\n`, strings.Join(reasons, ", "))
			continue
		}
		endLine()
		fmt.Fprintf(&b, "[%s omitted: %s]\n", d.span(start, i), strings.Join(reasons, ", "))
	}
	endLine()
	return b.String() + d.note()
}

// span names the original's lines that d.lines[i:j] stand for.
func (d *doc) span(i, j int) string {
	first, last := int(d.lines[i].number), int(d.lines[j-1].number)
	s := fmt.Sprintf("lines %d-%d", first, last)
	if first == last {
		s = fmt.Sprintf("line %d", first)
	}
	if i > 0 && int(d.lines[i-1].number) == first || j < len(d.lines) && int(d.lines[j].number) == last {
		s = "part of " + s
	}
	if d.offset > 1 {
		s += fmt.Sprintf(" (%d-%d of the file)", first+d.offset-1, last+d.offset-1)
	}
	return s
}

// note closes a shortened text. It never calls the stored result complete,
// since that has its secrets masked and may have been cut before we saw it.
func (d *doc) note() string {
	s := "[Shortened"
	if d.undressed {
		s += "; terminal codes removed"
	}
	if d.endMissing {
		s += "; the end is missing and was not stored"
	}
	if d.handle == "" {
		return s + ".]"
	}
	return s + ". Omitted lines: recall " + d.handle + "]"
}
