package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"compressor/internal/engine"
)

func (g *gateway) forget(f engine.Forgetting) engine.Forgotten {
	g.t.Helper()
	out, err := g.Forget(g.t.Context(), f)
	must(g.t, err)
	return out
}

// confide returns a session that has "Quokka Lane" in every place that can hold
// it, all on its second day, and with a damaged file set aside.
func confide(g *gateway) *thread {
	h := g.main()
	h.exchange("Never delete the archive.", "OK.")
	h.now = h.now.AddDate(0, 0, 1)
	h.exchange("Always ship to Quokka Lane.", "I will ship to QUOKKA\n  lane.")
	h.result(h.call("write", object{"path": "address.txt", "content": "to:\nquokka\tlane"})[0], "write", "Wrote it.")
	h.runShrunk("make", listing("core", 200)+"label for Quokka Lane\n"+listing("more", 200), 300)
	h.run("cat labels", listing("Quokka Lane", 20))
	h.pin(0, "Mind the dog at Quokka Lane.")
	h.cut(len(h.entries) - 1)
	h.sync()
	h.restart(func() { h.garble("graph.db", 0, 100) })
	h.evict()
	h.fits("What of the label for the lane?")
	h.exchange("So it is Quokka Lane?", "Yes.")
	h.now = h.now.AddDate(0, 0, 1)
	h.exchange("The picnic is on Friday.", "Lovely.")
	wantIn(h.t, h.fits("Where do we ship?").String(), "Quokka Lane")
	return h
}

// recollect returns, in lower case, all that a model or a reader of the files can get of a session.
func (h *thread) recollect() string {
	seen := []string{
		h.fits("Where do we ship, which lane?").String(),
		h.recall(engine.Lookup{Query: "quokka lane ship"}), h.recall(engine.Lookup{File: "address.txt"}), h.disk(),
	}
	for i := range h.entries {
		text, _ := h.read(fmt.Sprint("#", i+1))
		seen = append(seen, text)
	}
	return strings.ToLower(strings.Join(seen, "\n"))
}

func TestWhatIsForgottenNeverComesBack(t *testing.T) {
	secondDay := firstDay.Truncate(24*time.Hour).AddDate(0, 0, 1)
	for name, test := range map[string]struct {
		f    engine.Forgetting
		own  bool
		kept []string
	}{
		"phrase":            {engine.Forgetting{Phrase: " quokka lane "}, false, []string{"never delete the archive", "picnic", "ship to [forgotten]"}},
		"phrase of session": {engine.Forgetting{Phrase: "Quokka Lane"}, true, []string{"never delete the archive", "picnic"}},
		"day":               {engine.Forgetting{Since: secondDay, Until: secondDay.AddDate(0, 0, 1)}, false, []string{"never delete the archive", "picnic"}},
		"session":           {engine.Forgetting{}, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			h := confide(newGateway(t))
			if test.own {
				test.f.Session = h.ref
			}
			command := startGateway(t, h.cfg) // while the sidecar has the session in memory
			before := h.disk()
			test.f.DryRun = true
			preview := command.forget(test.f)
			if strings.Count(h.disk(), "Quokka") != strings.Count(before, "Quokka") || h.count("vault.db", "tombstones") != "0" {
				t.Error("a dry run changed the store")
			}
			test.f.DryRun = false
			done := command.forget(test.f)
			if toJSON(done) != toJSON(preview) || len(done.SetAside) == 0 || done.Sessions[0].Originals != 2 || done.Sessions[0].Pins != 1 {
				t.Errorf("the preview was %+v, and the outcome %+v", preview, done)
			}
			wantOut(t, strings.ToLower(h.disk()), "quokka")

			for _, event := range []func(){
				func() {},
				func() { h.generation++ },
				func() { h.budget = 100_000 },
				func() { h.compact(engine.Compaction{Focus: "shipping"}) },
				h.loseGraph,
				func() { h = h.fork("rewound", h.ref.Key, len(h.entries)) },
				func() { h = h.fork("child", "agent:main:subagent:1", len(h.entries)) },
				func() {
					h = h.fork("scratch", "agent:main:main", len(h.entries))
					h.ref.Ephemeral = true
				},
			} {
				event()
				seen := h.recollect()
				wantOut(t, seen, "quokka")
				wantIn(t, seen, test.kept...)
			}
		})
	}
}

func TestForgettingLeavesTheRestAlone(t *testing.T) {
	h := newGateway(t).main()
	other := h.thread("other", "agent:main:other")
	h.exchange("The word is quokka.", "OK.")
	h.sync()
	other.exchange("Mine is quokka too.", "OK.")
	other.evict()
	before := other.fits("Go on.")
	h.forget(engine.Forgetting{Session: h.ref, Phrase: "quokka"})
	h.forget(engine.Forgetting{Phrase: "wombat"})
	if after := other.fits("Go on."); after.Rebuild != "" || after.String() != before.String() {
		t.Errorf("another session's request changed from\n%s\nto\n%s", before, after)
	}

	h.now = time.Now().Add(time.Minute)
	h.exchange("I will say quokka again.", "OK.")
	first := h.fits("Go on.")
	wantIn(t, first.String(), "say quokka again")
	wantOut(t, first.String(), "is quokka")
	h.exchange("Go on.", "OK.")
	if next := h.fits("Go on."); next.Rebuild != "" || !next.extends(first) {
		t.Errorf("the turn after next rebuilt again, for %q", next.Rebuild)
	}
}

func TestAForksCopyBringsNothingBack(t *testing.T) {
	for _, phrase := range []string{"", "quokka"} {
		h := newGateway(t).main()
		handle := shrunkHandle.FindString(h.runShrunk("make", listing("quokka", 400), 300))
		child := h.fork("child", "agent:main:subagent:1", 2)
		child.sync()
		h.sync()
		h.forget(engine.Forgetting{Session: h.ref, Phrase: phrase})
		h.query("vault.db", "DELETE FROM originals WHERE session = ?", h.ref.ID)
		h.loseGraph()
		h.sync()
		wantOut(t, h.recall(engine.Lookup{Handle: handle})+h.recall(engine.Lookup{Handle: "#2"}), "quokka")
		wantIn(t, child.recall(engine.Lookup{Handle: handle}), "quokka")
	}
}

func TestForgettingKeepsTheOrderOfSessions(t *testing.T) {
	g := newGateway(t)
	for _, id := range []string{"older", "newer"} {
		h := g.thread(id, "agent:main:main")
		h.exchange("The word is "+id+".", "OK.")
		h.sync()
	}
	g.forget(engine.Forgetting{Phrase: "older"})
	if ref, err := g.Resolve(t.Context(), "main"); ref.ID != "newer" {
		t.Errorf("the key now stands for %+v (%v)", ref, err)
	}
}

func TestAPhraseInACompactionsFocusIsForgotten(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	wantIn(t, h.compact(engine.Compaction{Budget: h.budget, Focus: "the quokka"}).Checkpoint, "quokka")
	h.forget(engine.Forgetting{Phrase: "quokka"})
	wantOut(t, h.disk()+h.fits("Go on.").String(), "quokka")
}

func TestForgettingHoldsWhileTurnsGoOn(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 1500
	h.exchange("Always ship to the quokka.", "OK.")
	h.sync()
	var wg sync.WaitGroup
	wg.Go(func() {
		if _, err := startGateway(t, h.cfg).Forget(t.Context(), engine.Forgetting{Phrase: "quokka"}); err != nil {
			t.Error(err)
		}
	})
	for range 30 {
		h.exchange("More of the quokka.", prose(1, 300))
		h.fits("Where to ship?")
	}
	wg.Wait()
	wantOut(t, h.recollect(), "quokka")
}

func TestADeletedSessionLeavesNoRowsOrBytes(t *testing.T) {
	h := confide(newGateway(t))
	must(t, h.Delete(t.Context(), h.ref))
	wantOut(t, strings.ToLower(h.disk()), "quokka", "archive", h.ref.ID, h.ref.Key)
	for _, file := range []string{"graph.db", "vault.db"} {
		for _, table := range h.query(file, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('tombstones', 'sqlite_sequence')") {
			if n := h.count(file, table); n != "0" {
				t.Errorf("%s rows are left in %s", n, table)
			}
		}
	}
	wantOut(t, h.recollect(), "quokka", "archive") // a feed that was on its way
}
