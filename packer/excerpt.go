package packer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	passageLines = 6
	maxLine      = 400   // bytes; a longer line is data
	minHeat      = 0.005 // of a passage that is worth quoting
	// taskHeat multiplies the heat of a plan's open item, which the agent will tick off.
	taskHeat = 19
)

// A passage is lines [from, to) of a file, which follow each other.
type passage struct {
	file, from, to int
	heat           float64
}

// excerpts returns the hottest lines of each file that the messages from tail on do not show.
func (p *pack) excerpts(names []string, tail int, room *purse) map[string][]Line {
	if *room < minLine {
		return nil
	}
	files := make([]file, len(names))
	var passages []passage
	for n, name := range names {
		files[n] = p.play(name)
		passages = append(passages, p.passages(n, files[n], tail)...)
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.heat, a.heat) })

	ends := map[[2]int]bool{} // the file and end of each chosen passage
	// excerpt returns a passage's line, and whether it only continues a chosen one.
	excerpt := func(s passage) (_ Line, continues bool) {
		lines := files[s.file][s.from:s.to]
		l := Line{Kind: Excerpt, Text: lines.String(), Source: lines[0].seen + 1, Partial: true}
		if continues = lines[0].joined && ends[[2]int{s.file, s.from}]; !continues {
			l.Text = lines[0].heading() + l.Text
		}
		return l, continues
	}
	for i, s := range passages {
		if line, _ := excerpt(s); s.heat < minHeat || !room.buy(line) {
			passages = passages[:i]
			break
		}
		ends[[2]int{s.file, s.to}] = true
	}

	slices.SortFunc(passages, func(a, b passage) int { return a.from - b.from })
	excerpts := map[string][]Line{}
	for _, s := range passages {
		name := names[s.file]
		if line, continues := excerpt(s); continues {
			excerpts[name][len(excerpts[name])-1].Text += line.Text
		} else {
			excerpts[name] = append(excerpts[name], line)
		}
	}
	return excerpts
}

// passages cuts file n into passages, less the lines that are in view.
func (p *pack) passages(n int, f file, tail int) []passage {
	var all []passage
	for i, l := range f {
		if l.seen >= tail && p.g.Messages[l.seen].Saved == 0 || len(l.text) > maxLine {
			continue
		}
		last := len(all) - 1
		if last < 0 || all[last].to != i || !l.joined || i-all[last].from == passageLines {
			all, last = append(all, passage{file: n, from: i}), last+1
		}
		if strings.Contains(l.text, "- [ ] ") {
			l.heat *= taskHeat
		}
		all[last].to = i + 1
		if l.tells() {
			all[last].heat += l.heat / passageLines
		}
	}
	return all
}

// heading returns the label of an excerpt that starts at l.
func (l line) heading() string {
	if l.doubtful {
		return "> excerpt as last written, which may be out of date:\n"
	} else if l.number == 0 {
		return "> excerpt:\n"
	}
	return fmt.Sprintf("> excerpt near line %d:\n", l.number)
}

// String returns the lines exactly, blank ones too, each behind a bar.
func (f file) String() string {
	var b strings.Builder
	for _, l := range f {
		b.WriteString("|" + strings.Map(func(r rune) rune {
			if isBreak(r) {
				return -1
			}
			return r
		}, l.text) + "\n")
	}
	return b.String()
}
