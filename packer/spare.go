package packer

// This file says which of the results that the model has seen the task still stands on.

import (
	"cmp"
	"slices"

	"compressor/graph"
	"compressor/internal/chat"
)

// A claim is a reason to spare a result. The higher ones are served first.
type claim int

const (
	noClaim     claim = iota
	document          // it reads like a document
	beingEdited       // it is the latest state of a file that the agent is changing
	brief             // it is a subagent's report, or a document that was read right after the prompt
	failure           // it is the latest failure
	instruction       // it is a skill, a plan or the user's answer
)

// withoutSpared returns some results less those that the room can spare, the
// strongest claims first and among equals the newest.
func (p *pack) withoutSpared(results []int, room purse) []int {
	claims := map[int]claim{}
	for _, at := range results {
		for _, step := range p.stepsBehind(at) {
			claims[at] = max(claims[at], p.claimOf(&step))
		}
	}
	rest := slices.Clone(results)
	slices.SortFunc(rest, func(a, b int) int { return cmp.Or(cmp.Compare(claims[b], claims[a]), b-a) })
	rest = slices.DeleteFunc(rest, func(at int) bool { return claims[at] != noClaim && room.pay(p.g.Messages[at].Tokens) })
	slices.Sort(rest)
	return rest
}

// stepsBehind returns the step that a result answers, and under Code Mode the calls that its script made.
func (p *pack) stepsBehind(result int) []graph.Step {
	step := p.g.StepOf(result)
	switch {
	case step == nil:
		return nil
	case step.Op == chat.Code:
		return append([]graph.Step{*step}, p.g.Steps(step.Call+1, result)...)
	}
	return []graph.Step{*step}
}

func (p *pack) claimOf(s *graph.Step) claim {
	if s.Result == graph.NoResult {
		return noClaim
	}
	isDocument := p.g.Messages[s.Result].IsProse && s.Op != chat.Search && s.Op != chat.Recall && !p.isReadAgain(s)
	switch {
	case s.Op == chat.Ask, s.Op == chat.Plan, s.Skill != "":
		return instruction
	case s.Outcome == chat.Failed && p.isLatestFailure(s):
		return failure
	case s.Op == chat.Delegate, isDocument && len(p.g.Steps(p.g.LastPrompt(s.Call+1, 0), s.Call)) < firstSteps:
		return brief
	case s.Op == chat.Read && p.isBeingEdited(s.Path) && !p.isReadAgain(s):
		return beingEdited
	case isDocument:
		return document
	}
	return noClaim
}

// isLatestFailure reports whether no later step of the same kind has failed.
func (p *pack) isLatestFailure(s *graph.Step) bool {
	return !slices.ContainsFunc(p.g.Steps(s.Call+1, p.End), func(later graph.Step) bool {
		return later.Outcome == chat.Failed && later.Op == s.Op
	})
}

// isBeingEdited reports whether one of the last steps has changed a file.
func (p *pack) isBeingEdited(file string) bool {
	const recent = 20 // steps
	for s := range p.g.Touches(file, p.End) {
		if s.Op != chat.Read {
			return len(p.g.Steps(s.Call, p.End)) <= recent
		}
	}
	return false
}

// isReadAgain reports whether a later step shows all of the file that a step read.
func (p *pack) isReadAgain(read *graph.Step) bool {
	for s := range p.g.Touches(read.Path, p.End) {
		if s.Call <= read.Call {
			break
		}
		if s.Result != graph.NoResult && s.Outcome != chat.Failed && (s.Op == chat.Create || s.Op == chat.Read && !p.g.Action(s).Partial) {
			return true
		}
	}
	return false
}
