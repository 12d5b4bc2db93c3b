package packer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/text"
	"compressor/internal/worth"
)

// rulesShare returns the tokens that rules may take: a quarter of a small
// budget, and of any budget enough for about a hundred.
func rulesShare(budget int) int { return min(budget/4, 3000) }

// addRules lists the pins and the rules. If they outgrow the room, prohibitions
// go first and then the newest, and the rest compete with the conversation.
func (c *checkpoint) addRules(room *purse) {
	if !room.buy(overflowLine(len(c.g.Statements)+len(c.Pins), "rules")) {
		return
	}
	listed := map[string]bool{}
	for _, pin := range c.Pins {
		if line := c.pinLine(pin); pin.Kind == graph.Pinned && room.buy(line) {
			c.rules, listed[strings.ToLower(pin.Text)] = append(c.rules, line), true
		} else if pin.Kind == graph.Pinned {
			c.kept.RulesLeftOut++
		}
	}

	var bans, others []graph.Statement
	for _, s := range slices.Backward(c.labelledAs(worth.Rule)) {
		if isBan(s) {
			bans = append(bans, s)
		} else {
			others = append(others, s)
		}
	}
	var lines []Line
	for _, s := range append(bans, others...) {
		if *room < minLine {
			c.unlisted = append(c.unlisted, s.Extent)
			continue
		}
		claim, ok := c.claim(s)
		if !ok || listed[strings.ToLower(claim.Words)] {
			continue
		}
		if own := c.ruleLines(claim); room.buy(own...) {
			lines, listed[strings.ToLower(claim.Words)], c.cited[s.Extent] = append(lines, own...), true, true
		} else {
			c.unlisted = append(c.unlisted, s.Extent)
		}
	}
	// In time order, each message once: as a rule of its own rather than as later words.
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Or(a.Source-b.Source, -cmp.Compare(a.Kind, b.Kind)) })
	c.rules = append(c.rules, slices.CompactFunc(lines, func(a, b Line) bool { return a.Source == b.Source && a.Words == b.Words })...)
	c.kept.Rules = len(listed)
}

func (p *pack) pinLine(pin graph.Pin) Line {
	if pin.Handle > 0 && pin.Handle <= len(p.g.Messages) {
		return p.cite(Pinned, pin.Handle-1, p.Who(pin.Handle-1), pin.Text)
	}
	line := labelled(Pinned, fmt.Sprintf(`"%s" (user, %s)`, text.OneLine(pin.Text), p.dayOf(pin.Time)))
	line.Words = pin.Text
	return line
}

func (c *checkpoint) ruleLines(claim Claim) []Line {
	kind := Rule
	if len(claim.Later) > 0 {
		kind = Said
	}
	lines := []Line{c.cite(kind, int(claim.Message), c.speaker(claim.Extent), claim.Words)}
	for _, e := range claim.Later {
		lines = append(lines, c.cite(Later, int(e.Message), c.speaker(e), text.OneLine(c.words(e))))
	}
	return lines
}

// overflowOfRules says how many rules the checkpoint shows nowhere, if any.
func (c *checkpoint) overflowOfRules() []Line {
	for _, e := range c.unlisted {
		if int(e.Message) < c.tail && !c.conversation.covers(e) {
			c.kept.RulesLeftOut++
		}
	}
	if c.kept.RulesLeftOut == 0 {
		return nil
	}
	return []Line{overflowLine(c.kept.RulesLeftOut, "rules")}
}

func overflowLine(n int, things string) Line {
	return Line{Kind: Overflow, Text: fmt.Sprintf("* More %s that do not fit here: %d.\n", things, n)}
}

// PinsFit reports whether the rules' share of a request's budget holds all the pins.
func (s *Session) PinsFit(r Request) bool {
	p, room := s.newPack(r), purse(rulesShare(r.Budget))
	lines := []Line{overflowLine(len(s.Graph.Statements)+len(s.Pins), "rules")}
	for _, pin := range s.Pins {
		if pin.Kind == graph.Pinned {
			lines = append(lines, p.pinLine(pin))
		}
	}
	return room.buy(lines...)
}
