package shrink

import (
	"slices"

	"compressor/internal/text"
)

// fit writes out the most important lines that limit tokens can hold. Below
// the size of one marker and the note, it returns just those.
func (d *doc) fit(before, limit int) Result {
	const ends = 3 // lines: how a text starts, and its totals or exit status
	d.raise(0, ends, major)
	d.raise(len(d.lines)-ends, len(d.lines), major)

	// Tokens do not quite add up, so the choice is checked against the real count.
	budget := limit - text.Tokens(d.note())
	for slack := 1; ; slack *= 4 {
		r := d.write(d.choose(budget), before)
		if r.After <= limit || budget <= 0 {
			return r
		}
		budget -= min(r.After-limit, budget/2) + slack
	}
}

// choose returns the lines with all cut but about budget tokens of them. It
// takes them by rank, and within a rank from both ends, two from the start for
// each from the end.
func (d *doc) choose(budget int) []line {
	lines := slices.Clone(d.lines)
	rest := &cut{"limit", "for length"}
	var ranked [vital + 1][]int32
	for i := range lines {
		if l := &lines[i]; l.cut == nil {
			l.cut = rest
			ranked[l.rank] = append(ranked[l.rank], int32(i))
		}
	}
	gapAt := func(i int) int {
		if i < 0 || i == len(lines) || lines[i].cut == nil {
			return 0
		}
		return gapTokens
	}
	budget -= gapTokens
	for _, queue := range slices.Backward(ranked[:]) {
		for turn := 0; len(queue) > 0; turn++ {
			var i int
			if last := len(queue) - 1; turn%3 == 1 {
				i, queue = int(queue[last]), queue[:last]
			} else {
				i, queue = int(queue[0]), queue[1:]
			}
			cost := text.Tokens(lines[i].text) + gapAt(i-1) + gapAt(i+1) - gapTokens
			if cost > budget {
				break
			}
			budget -= cost
			lines[i].cut = nil
		}
	}
	return lines
}

// deserved returns the limit for this kind of content with the vital lines on
// top, or 0 if it has none.
func (d *doc) deserved() int {
	if d.limit == 0 {
		return 0
	}
	n := d.limit
	for _, l := range d.lines {
		if l.rank == vital {
			n += text.Tokens(l.text) + gapTokens
		}
	}
	return n
}
