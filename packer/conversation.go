package packer

import (
	"container/heap"
	"strings"

	"compressor/graph"
	"compressor/internal/chat"
)

// The conversation is the checkpoint's backbone. An agent notices a missing file
// and reads it again, but never notices a missing wish, plan or finding. So every
// statement gets a value (see value.go), and they are taken by falling value for
// as long as there is room.

// A candidate is a statement with its claim to a place.
type candidate struct {
	graph.Statement
	value float32
	// brought marks one that another brought along, and that so brings no neighbours of its own.
	brought bool
	// told marks a person's words that may matter later, and what such words reply to.
	told bool
}

// candidates is a heap with the highest value on top, and of equal ones the newest.
type candidates []candidate

func (h candidates) Len() int      { return len(h) }
func (h candidates) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *candidates) Push(x any)   { *h = append(*h, x.(candidate)) }

func (h candidates) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.value != b.value {
		return a.value > b.value
	}
	return a.Message > b.Message || a.Message == b.Message && a.Start < b.Start
}

func (h *candidates) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// addNewestPrompts quotes what people asked last, whatever its value.
func (c *checkpoint) addNewestPrompts(room *purse) {
	const prompts = 5
	for at, n := c.End-1, 0; at >= max(c.End-horizon, 0) && n < prompts; at-- {
		if !c.g.Messages[at].Origin.Person() {
			continue
		}
		for _, s := range c.statementsOf(at) {
			if s.Form == graph.Whole && s.Origin.Person() {
				if n++; at < c.tail && !c.cited[s.Extent] {
					c.conversation.take(room, s.Extent)
				}
			}
		}
	}
}

// addConversation quotes the statements of the highest value that fit. What people
// told us may take all of the room, and the rest at most forOthers tokens of it.
func (c *checkpoint) addConversation(room *purse, forOthers purse) {
	const maxMisses = 16 // statements that did not fit, after which the room is as good as spent
	if *room < minLine {
		return
	}
	waiting := append(c.valuedStatements(), c.valuedSources()...)
	heap.Init(&waiting)
	said := map[string]bool{}
	for misses := 0; len(waiting) > 0 && misses < maxMisses && *room >= minLine; {
		next := heap.Pop(&waiting).(candidate)
		if !next.told && forOthers < minLine {
			continue
		}
		if !c.cited[next.Extent] && !c.conversation.covers(next.Extent) {
			words := c.g.Quote(next.Extent)
			if c.isRepeat(next, words, said) {
				continue
			}
			before := *room
			if !c.conversation.take(room, c.inseparable(next.Statement)...) {
				misses++
				continue
			}
			if !next.told {
				forOthers -= before - *room
			}
		}
		if !next.brought {
			for _, other := range c.context(next) {
				if other.brought = true; int(other.Message) < c.tail {
					heap.Push(&waiting, other)
				}
			}
		}
	}
}

// isRepeat reports whether the same words were taken already, as from a job that
// runs each day. A person's few words are no repeat, as each "yes" answers another question.
func (c *checkpoint) isRepeat(s candidate, words string, said map[string]bool) bool {
	const few = 24 // bytes
	if len(words) <= few && (s.brought || s.Origin.Person() && s.Keep.Float() >= leastKeep) {
		return false
	}
	key := string(rune(s.Origin)) + strings.ToLower(words)
	repeat := said[key]
	said[key] = true
	return repeat && len(c.repliedTo(s.Extent)) == 0
}

// valuedStatements returns those from before the tail that are worth anything.
// Beyond the horizon, only what people said still counts.
func (c *checkpoint) valuedStatements() (all candidates) {
	const toldKeep = 0.5 // the score from which a sentence of a long message counts as told
	var in place
	last := int32(-1)
	statements := c.g.Statements[:c.g.FirstStatement(c.tail)]
	for i, s := range statements {
		if !s.Origin.Person() && int(s.Message) < c.End-horizon {
			continue
		}
		if s.Message != last {
			in, last = c.placeOf(int(s.Message)), s.Message
		}
		isEdge := i == 0 || statements[i-1].Message != s.Message || i+1 == len(statements) || statements[i+1].Message != s.Message
		if value := in.value(s, isEdge); value >= leastValue {
			told := s.Origin.Person() && (s.Form == graph.Whole || max(s.Keep, s.Rule).Float() >= toldKeep)
			all = append(all, candidate{Statement: s, value: value, told: told})
		}
	}
	return all
}

// valuedSources returns the statements of the documents that the work stands on:
// tickets, specifications and subagents' reports, which arrive through tools.
func (c *checkpoint) valuedSources() (all candidates) {
	const most, longest = 12, 12_000 // documents, and the bytes of each that are read
	seen := map[string]bool{}
	steps := c.g.Steps(max(c.End-horizon, 0), c.End)
	for i := len(steps) - 1; i >= 0 && len(c.sources) < most; i-- {
		step := &steps[i]
		if step.Result == graph.NoResult || step.Result >= c.tail || !c.g.Messages[step.Result].IsProse ||
			step.Outcome == chat.Failed || seen[step.Path+step.Target] || c.isOutdated(step.Result) {
			continue
		}
		if step.Op != chat.Read && step.Op != chat.Run && step.Op != chat.Fetch && step.Op != chat.Delegate && step.Op != chat.OtherOp {
			continue
		}
		seen[step.Path+step.Target] = true
		in := c.placeOf(step.Result)
		in.readFirst = len(c.g.Steps(c.g.LastPrompt(step.Call+1, 0), step.Call)) < firstSteps
		c.sources[step.Result] = c.g.StatementsIn(step.Result, longest)
		for _, s := range c.sources[step.Result] {
			if value := in.value(s, false); value >= leastValue {
				all = append(all, candidate{Statement: s, value: value})
			}
		}
	}
	return all
}
