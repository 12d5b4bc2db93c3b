package text

import (
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A Page is a piece of a long text, exactly as it stands there.
type Page struct {
	Text          string // empty if there is no such page
	First, Last   int    // its lines, from 1
	Lines         int    // of the whole text
	Number, Pages int    // counted from the line that paging started at
}

// PageOf cuts s into pages of at most size bytes, from a line on, and returns one
// of them. Lines and pages count from 1. A page ends at a line's end where it can.
func PageOf(s string, line, number, size int) Page {
	p := Page{Lines: countLines(s), First: max(line, 1), Number: max(number, 1)}
	for range min(p.First-1, p.Lines) {
		_, s, _ = strings.Cut(s, "\n")
	}
	for s != "" {
		end := len(s)
		if end > size {
			if end = strings.LastIndexByte(s[:size], '\n') + 1; end == 0 {
				for end = size; end > size-utf8.UTFMax && !utf8.RuneStart(s[end]); {
					end--
				}
			}
		}
		if p.Pages++; p.Pages < p.Number {
			p.First += strings.Count(s[:end], "\n")
		} else if p.Pages == p.Number {
			p.Text, p.Last = s[:end], p.First+countLines(s[:end])-1
		}
		s = s[end:]
	}
	return p
}

// Locate returns the line and the page number for which [PageOf] shows what follows an offset.
func Locate(s string, offset, size int) (line, number int) {
	before := s[:offset]
	return strings.Count(before, "\n") + 1, (offset-strings.LastIndexByte(before, '\n')-1)/size + 1
}

func countLines(s string) int { return strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1 }

// Counted returns a number with a noun whose plural ends in s: "1 rule", "1,200 rules".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
