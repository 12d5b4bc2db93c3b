package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// A Style says how text is to look.
type Style struct {
	Colour bool           // use a terminal's escapes
	Zone   *time.Location // for dates; must not be nil
}

// The terminal's codes for what a Style can mark.
const (
	bold = "1"
	cyan = "36"
)

// paint marks text that is safe already.
func (s Style) paint(code, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Safe spells out, as JSON would, each character that could steer a terminal
// or reorder a line. It keeps tabs and newlines, and JSON stays the same value.
func Safe(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		overrides := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if unicode.IsControl(r) && r != '\n' && r != '\t' || overrides {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// cell returns text safe and on one line.
func cell(text string) string { return Safe(strings.Join(strings.Fields(text), " ")) }

// table aligns rows under a bold first one.
func (s Style) table(rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = cell(row[i])
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder never fails
	head, body, _ := strings.Cut(b.String(), "\n")
	return s.paint(bold, head) + "\n" + body
}

// Time writes a time in Unix ms.
func (s Style) Time(ms int64) string {
	if ms == 0 {
		return "undated"
	}
	return time.UnixMilli(ms).In(s.Zone).Format("2006-01-02 15:04")
}

// Comma writes a count with its thousands set apart.
func Comma(n int) string { return humanize.Comma(int64(n)) }

// Percent writes a share.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
