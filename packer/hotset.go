package packer

import (
	"slices"
	"unicode/utf8"

	"compressor/internal/worth"
)

// hotCandidates is how many decisions, and how many paths, compete for the hot set.
const hotCandidates = 6

// addHotSet lists what matters most now. Of its characters, labels aside, 40%
// go to what is under way, 40% to decisions, and 20% to paths. What one part
// leaves passes to the others. Work that is under way is never dropped for lack
// of characters: it is listed under [TYPED] instead.
func (c *checkpoint) addHotSet(room *purse) {
	parts := []struct {
		percent         int
		waiting, listed []Line
	}{
		{percent: 40, waiting: c.underWay(room)},
		{percent: 40, waiting: c.hotDecisions()},
		{percent: 20, waiting: c.hotPaths()},
	}
	left := c.HotSetMaxChars
	for _, shared := range []bool{false, true} {
		for i := range parts {
			part, chars := &parts[i], left
			if !shared {
				chars = c.HotSetMaxChars * part.percent / 100
			}
			for ; len(part.waiting) > 0; part.waiting = part.waiting[1:] {
				line, paid := part.waiting[0], i == 0
				size := utf8.RuneCountInString(line.Words)
				if size > chars || !paid && !room.buy(line) {
					break
				}
				chars, left, part.listed = chars-size, left-size, append(part.listed, line)
			}
		}
	}
	slices.Reverse(parts[1].listed)
	c.hot, c.live = slices.Concat(parts[0].listed, parts[1].listed, parts[2].listed), parts[0].waiting
}

// hotDecisions returns the owner's newest decisions, unless later words may have changed them.
func (c *checkpoint) hotDecisions() (lines []Line) {
	all := c.labelledAs(worth.Decision)
	for _, s := range slices.Backward(all[max(len(all)-hotCandidates, 0):]) {
		// A choice from a list means nothing apart from it, and so stays in the conversation.
		if claim, ok := c.claim(s); ok && len(claim.Later) == 0 && len(c.repliedTo(s.Extent)) == 0 && int(s.Message) >= c.End-horizon {
			lines = append(lines, c.cite(Decision, int(s.Message), c.speaker(s.Extent), claim.Words))
		}
	}
	return lines
}

// hotPaths returns the files that were changed last.
func (c *checkpoint) hotPaths() (lines []Line) {
	for _, path := range c.recentPaths(c.changesIn(max(c.End-horizon, 0), c.End), hotCandidates) {
		if !c.wasRemoved(path) {
			lines = append(lines, labelled(Path, inline(path, maxPath)).from(c.lastTouch(path), path))
		}
	}
	return lines
}
