package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/store"
)

// begin plans a turn and adds its prompt. The function that it returns makes the turn's next request.
func (h *thread) begin(prompt string) func() engine.Cleared {
	h.budget = engine.DefaultBudget
	start := h.ask(prompt).End
	h.add("user", prompt)
	return func() (out engine.Cleared) {
		must(h.t, h.through(func(f *engine.Feed) (err error) {
			out, err = h.Clear(h.t.Context(), h.ref, engine.Round{Host: h.host(), Feed: f, Prompt: prompt, Start: start, Budget: h.budget})
			return err
		}))
		return out
	}
}

func (h *thread) open(handle string) string {
	found, err := h.Recall(h.t.Context(), h.ref, engine.Lookup{Now: h.now, Handle: handle})
	must(h.t, err)
	return found.Text
}

func TestStubsOutliveARestartAndTheirTurn(t *testing.T) {
	h := newGateway(t).main()
	next := h.begin("Go through the logs.")
	var cleared engine.Cleared
	for i := 0; len(cleared.Stubs) == 0 && i < 40; i++ {
		h.run(fmt.Sprint("cat log", i), strings.Repeat(fmt.Sprintf("[%d] ok\n", i), 500))
		cleared = next()
	}
	if len(cleared.Stubs) == 0 || cleared.Stubs[0].Entry != h.entries[2].ID || !strings.Contains(h.open("#3"), "[0] ok") {
		t.Fatalf("the stubs are %v, want the first for the first result, which #3 opens", cleared.Stubs)
	}
	h.restart()
	if again := next(); !slices.Equal(again.Stubs, cleared.Stubs) {
		t.Errorf("after a restart the stubs are %v, want %v", again.Stubs, cleared.Stubs)
	}
	h.add("assistant", textBlocks("All is well."))
	if got := h.ask("Thanks.").Stubs; len(got) != len(cleared.Stubs) || got[0] != (engine.Stub{Position: 2, Text: cleared.Stubs[0].Text}) {
		t.Errorf("the next turn has the stubs %v, want those of %v", got, cleared.Stubs)
	}
	must(t, h.With(t.Context(), h.ref, func(s *engine.Session) error {
		bill := s.Bill()
		if n := len(bill.Requests); bill.Rebuilds["cleared"] != 1 || bill.Requests[n-1].Ours.Tokens >= bill.Requests[n-2].Ours.Tokens {
			t.Errorf("the bill is %+v, want one clearing, which made the last request smaller", bill)
		}
		return nil
	}))
}

func TestAShorterTextWaitsToBecomeAStubUnlessThereIsNoRoom(t *testing.T) {
	log := strings.Repeat("--- PASS: TestStep (0.00s)\n", 300) + "--- FAIL: TestDrain (0.00s)\n"
	for room, waits := range map[int]bool{100_000: true, 2000: false} {
		h := newGateway(t).main()
		next := h.begin("Test it.")
		call := chat.Call{ID: h.call("exec", object{"command": "go test"})[0], Name: "exec", Args: `{"command": "go test"}`}
		shorter, _, err := h.Shrink(t.Context(), h.ref, engine.Arrival{Call: call, Text: log, Room: room, Recall: true, Stubs: true})
		if must(t, err); (shorter == "") != waits {
			t.Errorf("with room for %d the transcript gets %q", room, shorter)
		}
		if !waits {
			continue
		}
		h.result(call.ID, "exec", log)
		stubs := next().Stubs
		if len(stubs) != 1 || !strings.Contains(stubs[0].Text, "FAIL: TestDrain") || len(stubs[0].Text) > len(log)/10 {
			t.Fatalf("the stubs are %v, want one with the failure and little else", stubs)
		}
		if handle := stubs[0].Text[strings.LastIndex(stubs[0].Text, "#r"):]; !strings.Contains(h.open(strings.Trim(handle, "]\n")), log) {
			t.Errorf("%s does not open the log", handle)
		}
	}
}

func TestForgettingInATurnBringsNoResultBack(t *testing.T) {
	h := newGateway(t).main()
	next := h.begin("Go through the logs.")
	var before []engine.Stub
	for i := 0; len(before) == 0 && i < 40; i++ {
		h.run(fmt.Sprint("cat log", i), strings.Repeat(fmt.Sprintf("[%d] ok\n", i), 500))
		before = next().Stubs
	}
	h.run("cat address", "12 Quokka Lane")
	next()
	h.forget(store.Forgetting{Phrase: "Quokka Lane"})
	after := next().Stubs
	for _, want := range append(before, engine.Stub{Entry: h.entries[len(h.entries)-1].ID}) {
		if !slices.ContainsFunc(after, func(s engine.Stub) bool { return s.Entry == want.Entry }) {
			t.Errorf("the result %s is sent whole", want.Entry)
		}
	}
	wantOut(t, toJSON(after), "Quokka")
}

func TestForgettingTheHistoryGivesARunningTurnOneNewPlan(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("We moved to 12 Quokka Lane.", "Noted.")
	h.exchange("The audit is in May.", "Noted.")
	h.budget = engine.DefaultBudget
	turn := h.turn("List the files.")
	next := h.begin(turn.Prompt)
	h.run("ls", "a.txt")
	if next().Replan {
		t.Error("a new plan is asked for before anything is forgotten")
	}
	h.forget(store.Forgetting{Phrase: "Quokka Lane"})
	if !next().Replan {
		t.Error("the turn keeps a plan that has the forgotten text")
	}
	plan, err := h.Assemble(t.Context(), h.ref, turn)
	must(t, err)
	wantOut(t, toJSON(plan), "Quokka")
	if next().Replan {
		t.Error("the new plan is not kept")
	}
}
