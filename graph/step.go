package graph

import (
	"iter"
	"slices"
	"sort"

	"compressor/internal/chat"
)

// NoResult marks a step whose call was never answered.
const NoResult = -1

// A Step is one thing that the agent did with a tool. It joins the message
// that called, the message that answered, and the file that was touched.
type Step struct {
	chat.Action
	Call, Result int // messages
	Failed       bool
}

// steps indexes the tool calls. It is derived as messages arrive or load.
type steps struct {
	all      []Step
	waiting  map[string][]int // steps of each call id without a result yet
	byResult map[int]int      // the first step that each tool result answers
	byPath   map[string][]int
}

func (s *steps) add(at int, m *Message) {
	for _, call := range m.Calls {
		delete(s.waiting, call.ID) // some providers use an id again
		for _, action := range chat.ActionsOf(call.Name, call.Args) {
			s.waiting[call.ID] = append(s.waiting[call.ID], len(s.all))
			if action.Path != "" && action.Op != chat.Search {
				s.byPath[action.Path] = append(s.byPath[action.Path], len(s.all))
			}
			s.all = append(s.all, Step{Action: action, Call: at, Result: NoResult})
		}
	}
	if answered := s.waiting[m.CallID]; (m.Role == chat.ToolResult || m.CallID != "") && len(answered) > 0 {
		s.byResult[at] = answered[0]
		for _, i := range answered {
			s.all[i].Result = at
			s.all[i].Failed = m.Failed || s.all[i].Op == chat.Run && chat.CommandFailed(m.Text)
		}
		delete(s.waiting, m.CallID)
	}
}

// Steps returns the steps called by messages [from, to), in order. The caller
// must not change them.
func (g *Graph) Steps(from, to int) []Step {
	all := g.steps.all
	first := func(message int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Call >= message })
	}
	return all[first(from):first(max(from, to))]
}

// StepOf returns the step that a tool result answers.
func (g *Graph) StepOf(result int) (Step, bool) {
	i, ok := g.steps.byResult[result]
	if !ok {
		return Step{}, false
	}
	return g.steps.all[i], true
}

// Touches yields the steps on a file that were called before message end,
// newest first. The caller must not change them.
func (g *Graph) Touches(path string, end int) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, i := range slices.Backward(g.steps.byPath[path]) {
			if step := &g.steps.all[i]; step.Call < end && !yield(step) {
				return
			}
		}
	}
}
