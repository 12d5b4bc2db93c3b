package packer

// Tool traffic is dropped before talk: the words of the last exchanges are
// quoted under [RECENT] where the tail has lost them.

import (
	"maps"
	"slices"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

const (
	wholeExchanges = 3
	// minClip is the room, in tokens, below which the start of a message tells nothing.
	minClip = 60
)

// addLastPrompt quotes the newest prompt, unless the tail has it.
func (c *checkpoint) addLastPrompt(room *purse) {
	if at := c.lastPrompt(1); at < c.tail && c.g.Messages[at].Origin.Person() {
		c.addSaid(room, at)
	}
}

// addRecent quotes the last exchanges by the claim of their parts, and newest first.
func (c *checkpoint) addRecent(room *purse) {
	from := c.lastPrompt(wholeExchanges)
	for _, wanted := range []func(*graph.Message) bool{
		func(m *graph.Message) bool { return m.Origin.Person() && graph.IsShort(m.Text) },
		func(m *graph.Message) bool { return m.Origin.Person() },
		func(m *graph.Message) bool { return m.Origin == chat.Model && len(m.Calls) == 0 },
		func(m *graph.Message) bool { return m.Origin == chat.Model },
		func(m *graph.Message) bool { return m.Origin == chat.Program },
	} {
		for at := c.tail - 1; at >= from && *room >= minLine; at-- {
			if m := c.g.Messages[at]; len(m.Spans) > 0 && c.recent[at] == "" && wanted(m) {
				c.addSaid(room, at)
			}
		}
	}
}

// lastPrompt returns where the nth last prompt of a person stands.
func (c *checkpoint) lastPrompt(n int) int {
	const farthest = 2000 // messages; a session of cron jobs has no person's prompt
	at := c.End
	for n > 0 && at > max(c.End-farthest, 0) {
		if at--; c.g.Messages[at].Origin.Person() {
			n--
		}
	}
	return at
}

// addSaid quotes a message, or if that is too long its start, in about half the room.
func (c *checkpoint) addSaid(room *purse, at int) {
	heading, s := c.Day(at)+"\n", c.g.Messages[at].Text
	if c.recent[at+1] != "" && c.Day(at+1) == c.Day(at) {
		heading = "" // paid for
	}
	later := c.later(c.corrections(at, 0, len(s)))
	if quote := c.Quote(at, s) + later; room.buy(heading + quote) {
		c.recent[at], c.whole[at] = quote, true
	} else if quote := c.Quote(at, text.Clip(s, 2*int(*room))+ellipsis) + later; *room >= minClip && room.buy(heading+quote) {
		c.recent[at] = quote
	}
}

// recentText returns the quotes in order, each under its day.
func (c *checkpoint) recentText() string {
	var (
		b    strings.Builder
		last string
	)
	for _, at := range slices.Sorted(maps.Keys(c.recent)) {
		if day := c.Day(at); day != last {
			b.WriteString(day + "\n")
			last = day
		}
		b.WriteString(c.recent[at])
	}
	return b.String()
}
