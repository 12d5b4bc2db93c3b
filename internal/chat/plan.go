package chat

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Status says how far a step of a plan has got.
type Status uint8

// Statuses.
const (
	Pending Status = iota
	InProgress
	Done
	Dropped
	// Unchanged is the status of an update that sets none. No step of a plan has it.
	Unchanged
)

// A PlanItem is one step of the plan that an agent keeps with a tool.
type PlanItem struct {
	ID, Text string // the ID is empty where the tool has none
	Status   Status
}

// planOf returns the steps that a call to a plan tool sets, and whether they are the whole plan.
func planOf(tool string, args fields) (items []PlanItem, whole bool) {
	switch plainName(tool) {
	case "progress_card", "update_plan":
		return itemsOf(args["plan"]), true
	case "todowrite":
		return itemsOf(args["todos"]), true
	case "tasklist": // its result has the steps
		return nil, true
	case "taskcreate":
		return []PlanItem{{Text: args.first("subject", "description")}}, false
	case "taskupdate":
		return []PlanItem{{ID: args["taskId"].String(), Text: args.first("subject"), Status: statusOf(args.first("status"), Unchanged)}}, false
	}
	return nil, false
}

func itemsOf(list gjson.Result) (items []PlanItem) {
	for _, entry := range list.Array() {
		f := fieldsOf(entry)
		if step := strings.TrimSpace(f.first("step", "content")); step != "" {
			items = append(items, PlanItem{ID: f["id"].String(), Text: step, Status: statusOf(f.first("status"), Pending)})
		}
	}
	return items
}

func statusOf(name string, otherwise Status) Status {
	switch name {
	case "pending":
		return Pending
	case "in_progress", "inProgress":
		return InProgress
	case "completed":
		return Done
	case "deleted", "cancelled":
		return Dropped
	}
	return otherwise
}

// createdTask finds the ID that Claude Code gives to a new step.
var createdTask = regexp.MustCompile(`^Task #(\w+) created`)

// listedTask matches a step in Claude Code's list: its ID, its status and its text.
var listedTask = regexp.MustCompile(`(?m)^#(\d+) \[(\w+)\] (.+)$`)

func listedTasks(result string) (plan []PlanItem) {
	for _, m := range listedTask.FindAllStringSubmatch(result, -1) {
		plan = append(plan, PlanItem{ID: m[1], Text: m[3], Status: statusOf(m[2], Pending)})
	}
	slices.SortFunc(plan, func(a, b PlanItem) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return plan
}

// Apply returns the plan as it stands after the action, given the text of the
// action's result. It leaves plan as it is. The caller skips actions that failed.
func (a Action) Apply(plan []PlanItem, result string) []PlanItem {
	if plainName(a.Tool) == "tasklist" {
		if listed := listedTasks(result); listed != nil {
			return listed
		}
		return plan
	} else if a.WholePlan {
		return slices.Clone(a.Items)
	}
	if len(a.Items) > 0 {
		plan = slices.Clone(plan)
	}
	for _, item := range a.Items {
		if match := createdTask.FindStringSubmatch(result); item.ID == "" && match != nil {
			item.ID = match[1]
		}
		at := slices.IndexFunc(plan, func(step PlanItem) bool { return item.ID != "" && step.ID == item.ID })
		if at < 0 && item.Text == "" {
			continue // an update of a step that we never saw
		}
		if at < 0 {
			at, plan = len(plan), append(plan, PlanItem{ID: item.ID})
		}
		plan[at].Text = cmp.Or(item.Text, plan[at].Text)
		if item.Status != Unchanged {
			plan[at].Status = item.Status
		}
	}
	return plan
}
