package packer

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"compressor/graph"
	"compressor/internal/extract"
)

// live yields the nodes of some kinds that are in force, newest first.
func (c *checkpoint) live(kinds ...extract.Kind) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, n := range slices.Backward(c.g.Nodes) {
			if n.Message < c.End && !n.Ended && slices.Contains(kinds, n.Kind) && !yield(i) {
				return
			}
		}
	}
}

// words returns a node's words on one line.
func (c *checkpoint) words(node int) string {
	text := c.g.Quote(c.g.Nodes[node])
	return inline(text, len(text))
}

// markNoted records that a node is quoted, and its message too if that says nothing else.
func (c *checkpoint) markNoted(node int) {
	n := c.g.Nodes[node]
	c.noted[node] = true
	if c.g.Quote(n) == strings.TrimSpace(c.g.Messages[n.Message].Text) {
		c.whole[n.Message] = true
	}
}

func (c *checkpoint) note(node int) string {
	n := c.g.Nodes[node]
	label := map[extract.Kind]string{
		extract.Rule: "Rule", extract.OpenItem: "OpenItem", extract.Decision: "Decision", extract.Fact: "Fact", extract.Preference: "Preference",
	}[n.Kind]
	return "* " + label + ": " + c.words(node) + c.source(n.Message) + "\n" + c.later(c.doubts(node))
}

// A hotItem is a line of the hot set, and the length of what it quotes.
type hotItem struct {
	line  string
	chars int
	node  int // or graph.NoNode
}

// addHotSet lists what matters most now. Of its characters, labels aside, 40%
// go to open items, 40% to decisions and facts, and 20% to paths. What one part
// leaves passes to the others.
func (c *checkpoint) addHotSet(room *purse) {
	parts := []struct {
		share int // percent
		items []hotItem
		lines []string
	}{
		{share: 40, items: c.hotNodes(extract.OpenItem)},
		{share: 40, items: slices.Concat(c.hotNodes(extract.Decision), c.hotNodes(extract.Fact))},
		{share: 20, items: c.hotPaths()},
	}
	if topic, ok := c.topic(); ok {
		parts[1].items = slices.Insert(parts[1].items, min(len(parts[1].items), 1), topic)
	}
	left := c.Settings.HotSetMaxChars
	for _, shared := range []bool{false, true} {
		for i := range parts {
			part, chars := &parts[i], left
			if !shared {
				chars = c.Settings.HotSetMaxChars * part.share / 100
			}
			part.items = slices.DeleteFunc(part.items, func(item hotItem) bool {
				if item.chars > chars || !room.buy(item.line) {
					return false
				}
				chars, left = chars-item.chars, left-item.chars
				part.lines = append(part.lines, item.line)
				if item.node != graph.NoNode {
					c.markNoted(item.node)
					c.kept.Notes++
				}
				return true
			})
		}
	}
	c.hot = slices.Concat(parts[0].lines, parts[1].lines, parts[2].lines)
}

// hotCandidates is how many items of a kind compete for the hot set.
const hotCandidates = 6

func (c *checkpoint) hotNodes(kind extract.Kind) []hotItem {
	var items []hotItem
	for i := range c.live(kind) {
		if len(c.doubts(i)) > 0 { // it is left to the notes, which have room for the correction
			continue
		}
		if items = append(items, hotItem{c.note(i), utf8.RuneCountInString(c.words(i)), i}); len(items) == hotCandidates {
			break
		}
	}
	return items
}

func (c *checkpoint) hotPaths() []hotItem {
	var items []hotItem
	for _, path := range c.recentPaths(c.g.Steps(0, c.End), hotCandidates) {
		items = append(items, hotItem{"* Path: " + inline(path, maxPath) + "\n", utf8.RuneCountInString(path), graph.NoNode})
	}
	return items
}

// topic quotes the words that best stand for the gist's newest episode that has a subject.
func (c *checkpoint) topic() (hotItem, bool) {
	const episodes, fewestTerms, longest = 4, 4, 120 // longest is in bytes
	rows := c.Index.Gist.Rows[:c.Index.Gist.RowOf(c.End)]
	for _, row := range slices.Backward(rows[max(len(rows)-episodes, 0):]) {
		n, ok := c.Index.Typical(row)
		if !ok {
			continue
		}
		at, span := c.Index.Span(n)
		if len(span.Terms) < fewestTerms {
			continue
		}
		open := func(i int) bool { return c.g.Nodes[i].Message == at }
		if len(c.g.Into(at)) > 0 || slices.ContainsFunc(c.g.OfKind(extract.OpenItem), open) { // done with, untrue, or listed as open
			break
		}
		text := inline(c.g.Messages[at].Text[span.Start:span.End], longest)
		return hotItem{"* Active Topic: " + text + c.source(at) + "\n", utf8.RuneCountInString(text), graph.NoNode}, true
	}
	return hotItem{}, false
}

// addNotes lists the nodes in force that are not in view yet.
func (c *checkpoint) addNotes(room *purse) {
	lines := map[int]string{}
	for _, kinds := range [][]extract.Kind{{extract.OpenItem}, {extract.Decision, extract.Preference}, {extract.Fact}} {
		room.spend(int(*room)*2/3, func(room *purse) {
			for i := range c.live(kinds...) {
				n := c.g.Nodes[i]
				inView := n.Message >= c.tail || c.whole[n.Message]
				if c.noted[i] || inView && n.Kind != extract.OpenItem {
					continue
				}
				line := c.note(i)
				if !room.buy(line) {
					return
				}
				lines[i] = line
				c.markNoted(i)
			}
		})
	}
	c.notes = inOrder(lines)
	c.kept.Notes += len(lines)
}

// inOrder returns a map's lines by their keys.
func inOrder(lines map[int]string) []string {
	var ordered []string
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		ordered = append(ordered, lines[key])
	}
	return ordered
}
