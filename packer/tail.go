package packer

import "compressor/internal/chat"

// extend moves the tail's start back to the next place that parts no tool call
// from its result, if room allows.
func (c *checkpoint) extend(room *purse) bool {
	cost, call := 0, c.tail
	for i := c.tail - 1; i >= c.First; i-- {
		if cost += c.sizeOf(i, c.End); cost > int(*room) {
			return false
		}
		if step := c.g.StepOf(i); step != nil {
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
	const farthest = 8 // messages; commands and heartbeats may have come since
	for said := 0; said < 2 && c.tail > max(c.First, c.End-farthest); {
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
	for c.extend(room) {
	}
}
