package packer

import (
	"cmp"
	"fmt"
	"slices"

	"compressor/internal/chat"
	"compressor/internal/extract"
)

// rulesShare returns the tokens that rules may take: a quarter of a small
// budget, and of any budget enough for about a hundred.
func rulesShare(budget int) int { return min(budget/4, 3000) }

const (
	// sure is the confidence from which a rule is more than a guess.
	sure = 0.6
	// guessesShare divides the budget to give the most that guesses may take.
	guessesShare = 64
)

// addRules lists the pins and the rules in force. If they outgrow the room, the
// owner's outrank a guest's, then the surest, then the newest; and the pack says so.
func (c *checkpoint) addRules(room *purse) {
	const overflow = "* %d more rules do not fit here.\n"
	if !room.buy(fmt.Sprintf(overflow, len(c.g.Nodes)+len(c.Pins))) {
		return
	}
	seen := map[string]bool{}
	add := func(text, line string) bool {
		switch {
		case seen[text]:
			return false
		case !room.buy(line):
			c.kept.RulesLeftOut++
			return false
		}
		seen[text] = true
		c.kept.Rules++
		return true
	}

	for _, pin := range c.Pins {
		text := inline(pin.Text, len(pin.Text))
		line := fmt.Sprintf("* Rule: \"%s\" (user, %s, pinned)\n", text, day(pin.Time, c.Zone))
		if pin.Message > 0 && pin.Message <= len(c.g.Messages) {
			line = fmt.Sprintf("* Pinned: \"%s\"%s\n", text, c.source(pin.Message-1))
		}
		if add(text, line) {
			c.rules = append(c.rules, line)
		}
	}

	live := slices.Collect(c.live(extract.Rule))
	guest := func(i int) bool { return c.g.Messages[c.g.Nodes[i].Message].Origin == chat.Guest }
	claim := func(i int) float32 {
		if guest(i) {
			return c.g.Nodes[i].Confidence - 1
		}
		return c.g.Nodes[i].Confidence
	}
	slices.SortStableFunc(live, func(a, b int) int { return cmp.Compare(claim(b), claim(a)) })
	lines, guesses := map[int]string{}, purse(c.Budget/guessesShare)
	for _, i := range live {
		if c.g.Nodes[i].Confidence < sure {
			if min(guesses, *room) < minLine || !guesses.buy(c.note(i)) {
				continue
			}
		} else if *room < minLine {
			c.kept.RulesLeftOut++
			continue
		}
		label, text := "Rule", c.words(i)
		if guest(i) {
			label = "Guest's wish"
		}
		if line := fmt.Sprintf("* %s: \"%s\"%s\n", label, text, c.source(c.g.Nodes[i].Message)) + c.later(c.doubts(i)); add(text, line) {
			lines[i] = line
			c.markNoted(i)
		}
	}
	c.rules = append(c.rules, inOrder(lines)...)
	if c.kept.RulesLeftOut > 0 {
		c.rules = append(c.rules, fmt.Sprintf(overflow, c.kept.RulesLeftOut))
	}
}

// minLine is the fewest tokens that a labelled line can take.
const minLine = 16
