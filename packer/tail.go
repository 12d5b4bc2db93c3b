package packer

import (
	"maps"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/sentence"
)

// wholeExchanges is the number of exchanges whose words outlive their tool traffic.
const wholeExchanges = 3

// extend moves the tail's start back to the next place that parts no tool call
// from its result, if room allows.
func (c *checkpoint) extend(room *purse) bool {
	cost, call := 0, c.tail
	for i := c.tail - 1; i >= c.First; i-- {
		if cost += c.sizeOf(i, c.End); cost > int(*room) {
			return false
		}
		if step, ok := c.g.StepOf(i); ok {
			call = min(call, step.Call)
		}
		if i <= call && c.g.Messages[i].Role != chat.ToolResult {
			c.tail = i
			*room -= purse(cost)
			return true
		}
	}
	return false
}

// keepNewest puts the last answer in the tail, and its prompt if no tool
// traffic lies between them.
func (c *checkpoint) keepNewest(room *purse) {
	for said := 0; said < 2 && c.tail > c.First; {
		m := c.g.Messages[c.tail-1]
		if m.Role == chat.ToolResult || !c.extend(room) {
			return
		}
		if m.Origin != chat.Noise {
			said++
		}
	}
}

func (c *checkpoint) growTail(room *purse) {
	for c.extend(room) { //nolint:revive // extend does the work
	}
}

func (c *checkpoint) tailSize() int { return c.size(Epoch{Rebuilt: true, At: c.End, Tail: c.tail}) }

// lastExchanges returns where the nth last prompt of a person stands.
func (c *checkpoint) lastExchanges(n int) int {
	const horizon = 2000 // messages; a session of cron jobs has no person's prompt
	at := c.End
	for n > 0 && at > max(c.End-horizon, 0) {
		if at--; c.g.Messages[at].Origin.Person() {
			n--
		}
	}
	return at
}

// addRecent quotes the talk from message from up to the tail, newest first:
// what people said, then the answers, then if asked what the assistant said
// between its tool calls. It replaces what an earlier call quoted.
func (c *checkpoint) addRecent(room *purse, from int, all bool) {
	for _, line := range c.recent {
		room.refund(line)
	}
	clear(c.whole)
	clear(c.recentAt)
	lines, days := map[int]string{}, map[string]bool{}
	add := func(wanted func(*graph.Message) bool, clip bool) {
		for at := c.tail - 1; at >= from; at-- {
			m := c.g.Messages[at]
			if len(m.Spans) == 0 || !wanted(m) {
				continue
			}
			heading := c.Day(at) + "\n"
			if days[heading] {
				heading = ""
			}
			line := c.Quote(at, m.Text)
			if c.whole[at] = room.buy(heading + line); !c.whole[at] {
				delete(c.whole, at)
				// Half of what is left, at four bytes a token.
				line = c.Quote(at, sentence.Clip(m.Text, 2*int(*room))+ellipsis)
				if !clip || *room < minClip || !room.buy(heading+line) {
					continue
				}
			}
			lines[at], days[c.Day(at)+"\n"], c.recentAt[at] = line, true, true
		}
	}
	add(func(m *graph.Message) bool { return m.Origin.Person() && graph.IsShort(m.Text) }, true)
	add(func(m *graph.Message) bool { return m.Origin.Person() && !graph.IsShort(m.Text) }, true)
	if all {
		add(func(m *graph.Message) bool { return m.Origin == chat.Model && len(m.Calls) == 0 }, true)
		add(func(m *graph.Message) bool { return m.Origin == chat.Model && len(m.Calls) > 0 }, false)
		add(func(m *graph.Message) bool { return m.Origin == chat.Program }, true)
	}

	c.recent = nil
	for _, at := range slices.Sorted(maps.Keys(lines)) {
		if heading := c.Day(at) + "\n"; days[heading] {
			c.recent, days[heading] = append(c.recent, heading), false
		}
		c.recent = append(c.recent, lines[at])
	}
}

// minClip is the room, in tokens, below which the start of a message tells nothing.
const minClip = 60
