package graph

import (
	"iter"
	"slices"
	"sort"

	"compressor/internal/chat"
	"compressor/internal/text"
)

// NoResult marks a step whose call was never answered.
const NoResult = -1

// maxTarget is how many bytes of a command, query or address the index holds.
const maxTarget = 240

// A Step is one thing that the agent did with a tool. It joins the message that
// called, the message that answered, and the file that was touched. The fields
// that it shares with [chat.Action] mean the same; [Graph.Action] has the others.
type Step struct {
	Tool, Path, Target string
	Dir, Job, Skill    string

	Call, Result int    // messages
	CallID       uint32 // as in [Message]
	Nth          uint16 // its place among the actions of its message
	Op           chat.Op
	Clipped      bool // Target is only the start
	// Outcome is that of the result. A clean exit that may hide a failure is [chat.Unclear].
	Outcome       chat.Outcome
	HidesExitCode bool
}

// stepsOf returns the steps that a record calls, with their results still to be found.
func stepsOf(r *Record, at int) (all []Step) {
	for _, call := range r.Calls {
		for _, a := range chat.ActionsOf(call.Name, call.Args) {
			target := text.Clip(a.Target, maxTarget)
			all = append(all, Step{
				Tool: a.Tool, Path: a.Path, Target: target, Dir: a.Dir, Job: a.Job, Skill: a.Skill,
				Call: at, Result: NoResult, CallID: checksum(call.ID), Nth: uint16(len(all)), Op: a.Op,
				Clipped: len(target) < len(a.Target), HidesExitCode: a.Op == chat.Run && (a.Job != "" || a.HidesExitCode()), // a poll does not show its job's command
			})
		}
	}
	return all
}

// Changes reports whether the step changed its file.
func (s *Step) Changes() bool {
	return s.Result != NoResult && s.Outcome != chat.Failed && (s.Op == chat.Edit || s.Op == chat.Create || s.Op == chat.Delete)
}

// steps indexes the tool calls.
type steps struct {
	all      []Step
	waiting  map[uint32][]int32 // the steps of each call that has no result yet
	byResult []int32            // for each message, the first step that it answers, or NoResult
	byPath   map[string][]int32
}

func newSteps() steps { return steps{waiting: map[uint32][]int32{}, byPath: map[string][]int32{}} }

// add takes in a message and the steps that it calls. A nested call of Code
// Mode is one message that both calls and answers.
func (s *steps) add(at int, m Message, calls []Step) {
	for _, step := range calls {
		delete(s.waiting, step.CallID) // some providers use an id again
	}
	for _, step := range calls {
		n := int32(len(s.all))
		s.waiting[step.CallID] = append(s.waiting[step.CallID], n)
		if step.Path != "" && step.Op != chat.Search {
			s.byPath[step.Path] = append(s.byPath[step.Path], n)
		}
		s.all = append(s.all, step)
	}
	s.byResult = append(s.byResult, NoResult)
	if answered := s.waiting[m.CallID]; m.CallID != 0 && len(answered) > 0 {
		s.byResult[at] = answered[0]
		for _, n := range answered {
			step := &s.all[n]
			if step.Result, step.Outcome = at, m.Outcome; step.HidesExitCode && m.Outcome == chat.Succeeded {
				step.Outcome = chat.Unclear
			}
		}
		delete(s.waiting, m.CallID)
	}
}

// waitingFor returns the first step of a call that has no result yet, or nil.
func (s *steps) waitingFor(callID uint32) *Step {
	if waiting := s.waiting[callID]; len(waiting) > 0 {
		return &s.all[waiting[0]]
	}
	return nil
}

// Steps returns the steps called by messages [from, to), in order.
func (g *Graph) Steps(from, to int) []Step {
	all := g.steps.all
	first := func(message int) int {
		return sort.Search(len(all), func(i int) bool { return all[i].Call >= message })
	}
	return all[first(from):first(max(from, to))]
}

// StepOf returns the step that a message answers, or nil.
func (g *Graph) StepOf(result int) *Step {
	if n := g.steps.byResult[result]; n != NoResult {
		return &g.steps.all[n]
	}
	return nil
}

// Touches yields the steps on a file that were called before message end, newest first.
func (g *Graph) Touches(path string, end int) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, n := range slices.Backward(g.steps.byPath[path]) {
			if step := &g.steps.all[n]; step.Call < end && !yield(step) {
				return
			}
		}
	}
}

// Action fetches all that a step's call says, such as the text of an edit.
func (g *Graph) Action(s *Step) chat.Action {
	var all []chat.Action
	for _, call := range g.Record(s.Call).Calls {
		if all = append(all, chat.ActionsOf(call.Name, call.Args)...); int(s.Nth) < len(all) {
			return all[s.Nth]
		}
	}
	return chat.Action{}
}
