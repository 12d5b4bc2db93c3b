package packer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/text"
)

// What is under way is known for certain from the tools: the plan, the commands
// and subagents that have not ended, the skill in use and the working folder.

// maxPlanItem is the most bytes that are quoted of one step.
const maxPlanItem = 600

// underWay returns the lines on what is under way that the room pays for, the most urgent first.
func (c *checkpoint) underWay(room *purse) (lines []Line) {
	steps := c.g.Steps(max(c.End-horizon, 0), c.End)
	for _, line := range slices.Concat(c.openItems(steps), c.skillInUse(steps), c.workingFolder(steps)) {
		if !c.IsLifted(line.Source-1, line.Words) && room.buy(line) {
			if lines = append(lines, line); line.Kind == OpenItem {
				c.kept.OpenItems++
			}
		}
	}
	return lines
}

// OpenItems returns the plan's unfinished steps, and the jobs that have not ended.
func (s *Session) OpenItems() []Line {
	p := s.newPack(Request{End: len(s.Graph.Messages)})
	return slices.DeleteFunc(p.openItems(p.g.Steps(max(p.End-horizon, 0), p.End)), func(l Line) bool { return s.IsLifted(l.Source-1, l.Words) })
}

func (p *pack) openItems(steps []graph.Step) []Line {
	plan, at := p.plan(steps)
	statuses := map[chat.Status]string{chat.Pending: "to do", chat.InProgress: "in progress"}
	var current, later []Line
	for i, item := range plan {
		words := inline(item.Text, maxPlanItem)
		line := labelled(OpenItem, fmt.Sprintf(`step %d of %d, %s: "%s" (plan, %s)%s`, i+1, len(plan), statuses[item.Status], words, p.Day(at), p.handle(at)))
		switch item.Status {
		case chat.InProgress:
			current = append(current, line.from(at, words))
		case chat.Pending:
			later = append(later, line.from(at, words))
		}
	}
	return slices.Concat(current, p.runningJobs(steps), later)
}

// plan returns the newest plan that a tool keeps, and the message that last changed it.
func (p *pack) plan(steps []graph.Step) (plan []chat.PlanItem, at int) {
	const maxUpdates = 200
	var updates []*graph.Step
	for i := len(steps) - 1; i >= 0 && len(updates) < maxUpdates; i-- {
		if s := &steps[i]; s.Op == chat.Plan && s.Outcome != chat.Failed && s.Result != graph.NoResult && s.Result < p.End {
			if updates = append(updates, s); p.g.Action(s).WholePlan {
				break
			}
		}
	}
	for _, s := range slices.Backward(updates) {
		if action := p.g.Action(s); action.WholePlan || len(action.Items) > 0 {
			plan, at = action.Apply(plan, p.g.Record(s.Result).Text), s.Call
		}
	}
	return plan, at
}

// runningJobs returns the commands and subagents of whose end nothing has told.
func (p *pack) runningJobs(steps []graph.Step) (lines []Line) {
	const most, forgottenAfter = 12, 7 * 24 * time.Hour
	for _, s := range slices.Backward(steps) {
		if s.Outcome != chat.Running || s.Job != "" || s.Result >= p.End || len(lines) == most {
			continue
		}
		job := p.g.Record(s.Result).Job()
		age := time.Duration(p.g.Messages[p.End-1].Time-p.g.Messages[s.Result].Time) * time.Millisecond
		if job == "" || age > forgottenAfter || p.hasEnded(job, s.Result) {
			continue
		}
		what := fmt.Sprintf("still running when last seen: %s, session %s", command(s), code(job, maxCommand))
		if s.Op == chat.Delegate {
			what = fmt.Sprintf("no report yet from the subagent for %s, session %s", command(s), code(job, maxCommand))
		}
		lines = append(lines, labelled(OpenItem, fmt.Sprintf("%s (%s)%s", what, p.Day(s.Result), p.handle(s.Result))).from(s.Result, s.Target))
	}
	slices.Reverse(lines)
	return lines
}

// hasEnded reports whether a later result, or a report of the host's, shows that a job is over.
func (p *pack) hasEnded(job string, started int) bool {
	for at := started + 1; at < p.End; at++ {
		m, step := &p.g.Messages[at], p.g.StepOf(at)
		if m.Outcome == chat.Unclear || m.Outcome == chat.Running {
			continue
		}
		if step != nil && step.Job == job || m.Origin == chat.Program && p.g.Record(at).Job() == job {
			return true
		}
	}
	return false
}

// skillInUse names the skill that the agent loaded last.
func (p *pack) skillInUse(steps []graph.Step) []Line {
	for _, s := range slices.Backward(steps) {
		if s.Skill != "" && s.Outcome != chat.Failed && s.Result != graph.NoResult && s.Result < p.End {
			where := cmp.Or(s.Path, s.Skill)
			return []Line{labelled(Skill, fmt.Sprintf("%s, loaded %s%s", code(where, maxPath), p.Day(s.Result), p.handle(s.Result))).from(s.Result, where)}
		}
	}
	return nil
}

// workingFolder names the folder that the last command was told to run in.
func (p *pack) workingFolder(steps []graph.Step) []Line {
	const recent = 5 // commands
	seen := 0
	for _, s := range slices.Backward(steps) {
		if s.Op != chat.Run || s.Job != "" {
			continue
		}
		if seen++; seen > recent {
			break
		} else if s.Dir != "" {
			return []Line{labelled(Folder, "recent commands ran in "+code(s.Dir, maxPath)).from(s.Call, text.OneLine(s.Dir))}
		}
	}
	return nil
}
