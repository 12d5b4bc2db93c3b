package chat

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPlanFollowsItsCalls(t *testing.T) {
	var plan []PlanItem
	for _, step := range []struct {
		tool, args, result string
		want               []PlanItem
	}{
		{"progress_card", `{"plan":[{"step":"Pack","status":"completed"},{"step":"Move","status":"in_progress"}]}`, "", []PlanItem{{"", "Pack", Done}, {"", "Move", InProgress}}},
		{"TodoWrite", `{"todos":[{"content":"Unpack","status":"pending"}]}`, "", []PlanItem{{"", "Unpack", Pending}}},
		{"TaskList", `{}`, "", []PlanItem{{"", "Unpack", Pending}}},
		{"TaskList", `{}`, "#10 [pending] Move\n#9 [completed] Pack", []PlanItem{{"9", "Pack", Done}, {"10", "Move", Pending}}},
		{"progress_card", `{}`, "", nil},
		{"TaskCreate", `{"subject":"Paint"}`, "Task #4 created successfully: Paint", []PlanItem{{"4", "Paint", Pending}}},
		{"TaskUpdate", `{"taskId":"4","status":"in_progress"}`, "", []PlanItem{{"4", "Paint", InProgress}}},
		{"TaskUpdate", `{"taskId":4,"subject":"Paint twice"}`, "", []PlanItem{{"4", "Paint twice", InProgress}}},
		{"TaskUpdate", `{"taskId":"9","status":"completed"}`, "", []PlanItem{{"4", "Paint twice", InProgress}}},
		{"TaskUpdate", `{"taskId":"4","status":"deleted"}`, "", []PlanItem{{"4", "Paint twice", Dropped}}},
	} {
		before := slices.Clone(plan)
		got := ActionsOf(step.tool, step.args)[0].Apply(plan, step.result)
		if diff := cmp.Diff(step.want, got); diff != "" {
			t.Fatalf("after %s %s (-want +got):\n%s", step.tool, step.args, diff)
		}
		if !slices.Equal(plan, before) {
			t.Fatalf("%s %s changed the plan that it was given", step.tool, step.args)
		}
		plan = got
	}
}
