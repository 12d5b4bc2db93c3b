package shrink

// This file cuts a text to a limit, when there is no room for all of it.

import (
	"slices"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// A rank orders lines by their claim on a limited number of tokens.
type rank uint8

const (
	plain rank = iota
	useful
	major
	vital
)

// raise gives the lines from i up to j at least rank r.
func (d *doc) raise(i, j int, r rank) {
	for i = max(i, 0); i < min(j, len(d.lines)); i++ {
		d.lines[i].rank = max(d.lines[i].rank, r)
	}
}

// rankFailures puts the first of each failure before all else, and the lines
// around it next. So it does with the host's fence around web content: a fence
// that lost an end would let the page pass for trusted text.
func (d *doc) rankFailures() {
	// Past maxFailures, one fault has usually caused the rest.
	const maxFailures, before, message, trace = 60, 2, 3, 10
	known := map[string]bool{}
	for i := range d.lines {
		switch s := terminalCode.ReplaceAllLiteralString(d.content(i), ""); {
		case strings.Contains(s, "EXTERNAL_UNTRUSTED_CONTENT"):
			d.raise(i, i+1, vital)
		case known[s] || !chat.IsFailureLine(s):
		case len(known) >= maxFailures:
			d.raise(i, i+1, major)
		default:
			known[s] = true
			d.raise(i, i+1, vital)
			d.raise(i, i+message, major)
			d.raise(i-before, i+trace, useful)
		}
	}
}

// fit writes out the most important lines that limit tokens can hold. Below
// the size of one marker and the notes, it returns just those.
func (d *doc) fit(before, limit int) Result {
	const ends = 3 // lines: how a text starts, and its totals or exit status
	d.rankFailures()
	d.raise(0, ends, major)
	d.raise(len(d.lines)-ends, len(d.lines), major)

	// Tokens do not quite add up, so the choice is checked against the real count.
	budget := limit - text.Tokens(d.write(nil))
	for slack := 1; ; slack *= 4 {
		s := d.write(d.choose(budget))
		after := text.Tokens(s)
		if after <= limit || budget <= 0 {
			return Result{Text: s, Reducer: "limit", Before: before, After: after}
		}
		budget -= min(after-limit, budget/2) + slack
	}
}

// choose returns the lines with all omitted but about budget tokens of them. It
// takes them by rank, and within a rank from both ends, two from the start for
// each from the end.
func (d *doc) choose(budget int) []line {
	const markerTokens = 14 // the usual size of a gap's marker
	lines := slices.Clone(d.lines)
	var ranked [vital + 1][]int32
	for i := range lines {
		if l := &lines[i]; l.omitted == "" {
			l.omitted = "no room"
			ranked[l.rank] = append(ranked[l.rank], int32(i))
		}
	}
	markerAt := func(i int) int {
		if i < 0 || i == len(lines) || lines[i].omitted == "" {
			return 0
		}
		return markerTokens
	}
	budget -= markerTokens
	for r, queue := range slices.Backward(ranked[:]) {
		for turn := 0; len(queue) > 0; turn++ {
			var i int
			if last := len(queue) - 1; turn%3 == 1 {
				i, queue = int(queue[last]), queue[:last]
			} else {
				i, queue = int(queue[0]), queue[1:]
			}
			cost := text.Tokens(lines[i].text) + markerAt(i-1) + markerAt(i+1) - markerTokens
			if cost <= budget {
				budget -= cost
				lines[i].omitted = ""
			} else if rank(r) != vital { // A long failure must not keep out a short one.
				break
			}
		}
	}
	return lines
}
