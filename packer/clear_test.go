package packer

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"compressor/internal/chat"
)

// A run is a turn under way.
type run struct {
	*script
	turn      Turn
	adjust    func(*Request)
	clearings int
	largest   int
}

func newRun() *run {
	s := newScript()
	s.user("Tidy up the billing code.")
	return &run{script: s, adjust: func(*Request) {}}
}

// goFile returns about 2,000 tokens of code.
func goFile(name string) string {
	return strings.Repeat(fmt.Sprintf("\tx = compute(%q, y)\n", name), 200)
}

var specification = strings.Repeat("An invoice is due thirty days after it was sent to the customer.\n", 40)

func (r *run) clear() Clearing {
	request := r.request("")
	r.adjust(&request)
	c := r.Clear(r.epoch, request, r.turn)
	if r.epoch, r.largest = c.Epoch, max(r.largest, c.Size); c.Reason != "" {
		r.clearings++
	}
	return c
}

// step plays a call and the request after it, and returns the result's index.
func (r *run) step(tool string, a args, result string) int {
	r.call(tool, a, result)
	r.clear()
	return len(r.Graph.Messages) - 1
}

func (r *run) read(files int) (results []int) {
	for range files {
		name := fmt.Sprint("f", len(r.Graph.Messages), ".go")
		results = append(results, r.step("read", args{"path": name}, goFile(name)))
	}
	return results
}

func (r *run) isCleared(at int) bool {
	_, cleared := r.epoch.StubOf(at)
	return cleared
}

func TestALongTurnIsClearedInFewBatches(t *testing.T) {
	r := newRun()
	for i := range 60 {
		before := r.epoch.Stubs
		if at := r.read(1)[0]; r.isCleared(at) {
			t.Fatalf("read %d was cleared before the model saw it", i)
		}
		if !slices.Equal(r.epoch.Stubs[:len(before)], before) {
			t.Fatalf("read %d changed earlier stubs", i)
		}
	}
	if r.clearings == 0 || r.clearings > 8 || r.largest > 48_000 {
		t.Errorf("%d clearings, and at most %d tokens; want 1 to 8, and at most 48,000", r.clearings, r.largest)
	}
	if got, want := r.epoch.Stubs[0].Text, "[Cleared to save room: 200 lines, seen earlier. To see again: recall #3]"; got != want {
		t.Errorf("the first stub is %q, want %q", got, want)
	}
}

func TestClearingGoesByPrice(t *testing.T) {
	for name, test := range map[string]struct {
		reads  int
		adjust func(*Request)
		want   bool
	}{
		"a short turn":              {9, func(*Request) {}, false},
		"after the cache expired":   {9, func(r *Request) { r.Now = r.Now.Add(time.Hour) }, true},
		"without a cache":           {9, func(r *Request) { r.Prices.Read = r.Prices.Write }, true},
		"a long turn":               {30, func(*Request) {}, true},
		"where reads cost little":   {30, func(r *Request) { r.Prices.Read = 0.008 }, false},
		"where an edit is costly":   {30, func(r *Request) { r.OnlyWhenNeeded = true }, false},
		"with no way to get it":     {30, func(r *Request) { r.Handles = false }, false},
		"where the window needs it": {30, func(r *Request) { r.OnlyWhenNeeded, r.Handles, r.Budget = true, false, 40_000 }, true},
	} {
		r := newRun()
		r.adjust = test.adjust
		if r.read(test.reads); r.clearings > 0 != test.want {
			t.Errorf("%s: %d clearings, want any: %t", name, r.clearings, test.want)
		}
	}
}

func TestWhatTheTaskStandsOnIsSpared(t *testing.T) {
	r := newRun()
	failure := "Error: the build failed\n" + goFile("log")[:2000]
	spared := map[string]int{"the ticket": r.step("exec", args{"command": "gh issue view 7"}, specification)}
	gone := map[string]int{
		"an earlier failure": r.step("exec", args{"command": "make"}, failure),
		"an earlier state":   r.step("read", args{"path": "bill.go"}, goFile("old")),
		"another file":       r.read(1)[0],
	}
	spared["the skill"] = r.step("read", args{"path": "skills/tidy/SKILL.md"}, goFile("skill")[:2000])
	spared["the answer"] = r.step("ask_user", args{}, goFile("answer")[:2000])
	spared["the latest failure"] = r.step("exec", args{"command": "make"}, failure)
	spared["the latest state"] = r.step("read", args{"path": "bill.go"}, goFile("new"))
	for range 10 {
		r.step("edit", args{"path": "bill.go", "oldText": "x", "newText": "z"}, "Done.")
		r.read(3)
	}
	for name, at := range spared {
		if r.isCleared(at) {
			t.Errorf("%s was cleared", name)
		}
	}
	for name, at := range gone {
		if !r.isCleared(at) {
			t.Errorf("%s was not cleared", name)
		}
	}
}

func TestAScriptIsSparedForTheCallsThatItMade(t *testing.T) {
	r := newRun()
	r.add(chat.Message{Role: chat.Assistant, Origin: chat.Model, Calls: []chat.Call{{ID: "outer", Name: "exec", Args: `{"code": "..."}`}}})
	r.add(chat.Message{Origin: chat.Tool, CallID: "inner", Tool: "read", Calls: []chat.Call{{ID: "inner", Name: "read", Args: `{"path": "tidy/SKILL.md"}`}}})
	r.add(chat.Message{Role: chat.ToolResult, Origin: chat.Tool, CallID: "outer", Tool: "exec", Text: goFile("skill")})
	if first := r.read(30)[0]; r.isCleared(3) || !r.isCleared(first) {
		t.Errorf("the stubs are %v, want one for message %d and none for 3", r.epoch.Stubs, first)
	}
}

func TestTheWindowOutranksSparing(t *testing.T) {
	r := newRun()
	r.budget = 6000
	for i := range 40 {
		r.step("read", args{"path": fmt.Sprint(i, "/SKILL.md")}, goFile("skill"))
	}
	if r.largest > r.budget {
		t.Errorf("a request has %d tokens, want at most %d", r.largest, r.budget)
	}
}

func TestStubsLastUntilARebuild(t *testing.T) {
	r := newRun()
	r.turn.Bare = true
	for r.clearings == 0 {
		r.read(1)
	}
	size, stubs := r.clear().Size, r.epoch.Stubs
	if plan := r.pack(r.request("Thanks.")); plan.Size != size || !slices.Equal(plan.Stubs, stubs) || plan.Blocks[0].Text() != preface {
		t.Errorf("the next turn has %d tokens, stubs %v and blocks %v; want %d, %v and the preface", plan.Size, plan.Stubs, plan.Blocks, size, stubs)
	}
	r.Graph.Messages[stubs[0].At].Time++
	if plan := r.pack(r.request("Thanks.")); !slices.Equal(plan.Stubs, stubs[1:]) && plan.Rebuild == "" {
		t.Errorf("the stub of a message that was rewritten is still among %v", plan.Stubs)
	}
	if r.compact(); len(r.epoch.Stubs) > 0 {
		t.Errorf("a rebuild left the stubs %v", r.epoch.Stubs)
	}
}
