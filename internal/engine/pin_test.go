package engine_test

import (
	"fmt"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/store"
)

func TestAPinReachesTheNextRequest(t *testing.T) {
	const rule = "Answer in haiku."
	pin := func(h *thread) {
		_, err := h.Pin(h.t.Context(), h.ref, rule, h.now)
		must(h.t, err)
	}
	long := func(h *thread) {
		for range 12 {
			h.work(1000)
		}
		wantIn(h.t, h.ask("First?").Checkpoint, "[STATE]")
	}
	for name, prepare := range map[string]func(*thread){
		"empty": pin,
		"short": func(h *thread) { h.exchange("Hello.", "Hi."); h.sync(); pin(h) },
		"long":  func(h *thread) { long(h); pin(h) },
		"in a stand-in": func(h *thread) {
			long(h)
			pin(h)
			h.ref = store.Ref{Agent: h.ref.Agent, ID: "scratch", Key: h.ref.Key, Ephemeral: true}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newGateway(t).main()
			prepare(h)
			wantIn(t, section(h.ask("Next?").Checkpoint, "RULES"), rule)
			h.exchange("Next?", "Yes.")
			second := h.ask("And then?")
			wantIn(t, section(second.Checkpoint, "RULES"), rule)
			if again := h.ask("And then?"); again.Rebuild != "" || again.String() != second.String() {
				t.Errorf("the same pins caused another rebuild: %q", again.Rebuild)
			}

			_, err := h.Unpin(t.Context(), h.ref, "haiku", h.now)
			must(t, err)
			wantOut(t, h.ask("And then?").Checkpoint, rule)
		})
	}
}

func TestUnpinTakesAnyLineOutOfTheCheckpoint(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("The boiler man comes on the 9th. His van is blue.", "OK.")
	h.exchange("Our router is in the attic.", "OK.")
	h.result(h.call("write", object{"path": "old/draft.txt", "content": "x"})[0], "write", "Wrote it.")
	h.evict()
	wantIn(t, h.fits("Go on.").Checkpoint, "on the 9th", "attic", "old/draft.txt")

	for _, what := range []string{"BOILER man", "#3", "draft.txt"} {
		_, err := h.Unpin(t.Context(), h.ref, what, h.now)
		must(t, err)
	}
	pack := h.fits("When is the boiler man due, and where is the router?").pack()
	wantOut(t, pack, "on the 9th", "attic", "old/draft.txt")
	wantIn(t, pack, "… His van is blue.")
	wantIn(t, h.recall(engine.Lookup{Query: "router"}), "attic")

	h.exchange("The boiler man comes on the 9th.", "OK.")
	h.evict()
	wantIn(t, h.fits("Go on.").Checkpoint, "on the 9th")
}

func TestAMistakeLeavesTheSessionInMemory(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	h.fits("Go on.")
	loads := func() (n int) {
		h.inspect(func(s *engine.Session) error { n = s.Generation; return nil })
		return n
	}
	before := loads()
	if _, err := h.Unpin(t.Context(), h.ref, "nonesuch", h.now); err == nil || loads() != before {
		t.Errorf("Unpin gave %v, and the session was loaded %d more times", err, loads()-before)
	}
}

func TestAnEmptyViewKeepsTheLedger(t *testing.T) {
	h := newGateway(t).main()
	for range 3 {
		h.exchange("Hello.", "Hi.")
		h.ask("Next?")
	}
	h.exchange("Hello.", "Hi.")
	h.sync()
	_, err := h.Assemble(t.Context(), h.ref, engine.Turn{Host: h.host(), Prompt: "Next?", Budget: h.budget})
	if must(t, err); len(h.export().Turns) != 4 {
		t.Errorf("the ledger has %+v, want four turns", h.export().Turns)
	}
}

func TestAFocusHoldsThroughLaterRebuilds(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("Describe the workshop.", prose(1, 300)+" A kiln, a north door. "+prose(2, 300))
	for i := range 200 {
		h.exchange(fmt.Sprintf("We decided that shelf %d holds the %s jars.", i, vocabulary[i%len(vocabulary)]), prose(i, 200))
	}
	wantOut(t, h.compact(engine.Compaction{Budget: 3000}).Checkpoint, "north door")
	wantIn(t, h.compact(engine.Compaction{Budget: 3000, Focus: "keep the kiln"}).Checkpoint, "north door")
	h.evict()
	wantIn(t, h.fits("Go on.").Checkpoint, `* Focus: "keep the kiln"`, "north door")
}
