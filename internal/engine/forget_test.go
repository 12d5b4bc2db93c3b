package engine_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/internal/store/sqlite"
)

func (g *gateway) forget(f store.Forgetting) store.Forgotten {
	g.t.Helper()
	out, err := g.Store.Forget(g.t.Context(), f)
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
	h.restart(func() { h.query(h.own(), "UPDATE chunks SET data = x'00'") })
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
		f    store.Forgetting
		own  bool
		kept []string
	}{
		"phrase":            {store.Forgetting{Phrase: " quokka lane "}, false, []string{"never delete the archive", "picnic", "ship to [forgotten]"}},
		"phrase of session": {store.Forgetting{Phrase: "Quokka Lane"}, true, []string{"never delete the archive", "picnic"}},
		"day":               {store.Forgetting{Since: secondDay, Until: secondDay.AddDate(0, 0, 1)}, false, []string{"never delete the archive", "picnic"}},
		"session":           {store.Forgetting{}, true, nil},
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
			if strings.Count(h.disk(), "Quokka") != strings.Count(before, "Quokka") || h.count(catalog, "tombstones") != "0" {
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
				func() { h.loseMessages() },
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
	h.forget(store.Forgetting{Session: h.ref, Phrase: "quokka"})
	h.forget(store.Forgetting{Phrase: "wombat"})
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
		h.sync()
		child.sync()
		h.forget(store.Forgetting{Session: h.ref, Phrase: phrase})
		h.restart(func() { must(t, sqlite.Remove(h.file(h.own()))) })
		h.loseMessages()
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
	g.forget(store.Forgetting{Phrase: "older"})
	if ref, err := g.Store.Resolve("main"); ref.ID != "newer" {
		t.Errorf("the key now stands for %+v (%v)", ref, err)
	}
}

func TestAPhraseInACompactionsFocusIsForgotten(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	wantIn(t, h.compact(engine.Compaction{Budget: h.budget, Focus: "the quokka"}).Checkpoint, "quokka")
	h.forget(store.Forgetting{Phrase: "quokka"})
	wantOut(t, h.disk()+h.fits("Go on.").String(), "quokka")
}

func TestForgettingHoldsWhileTurnsGoOn(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 1500
	h.exchange("Always ship to the quokka.", "OK.")
	h.sync()
	var wg sync.WaitGroup
	wg.Go(func() {
		if _, err := startGateway(t, h.cfg).Store.Forget(t.Context(), store.Forgetting{Phrase: "quokka"}); err != nil {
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
	if left, _ := filepath.Glob(h.file("sessions/*")); len(left) > 0 || h.count(catalog, "sessions") != "0" {
		t.Errorf("%q is left, and %s rows of the catalog", left, h.count(catalog, "sessions"))
	}
	wantOut(t, h.recollect(), "quokka", "archive") // a feed that was on its way
}

func TestWhatAClockThatWasAheadStampedIsForgottenToo(t *testing.T) {
	h := newGateway(t).main()
	h.now = time.Now().Add(48 * time.Hour)
	h.exchange("The alarm word is quokka.", "OK.")
	h.sync()
	h.forget(store.Forgetting{Phrase: "quokka"})
	h.loseMessages()
	wantOut(t, h.recollect(), "quokka")

	h.now = time.Now().Add(time.Hour) // the clock was put right, and what is said now is new
	h.exchange("It is quokka once more.", "OK.")
	wantIn(t, h.fits("Go on.").String(), "quokka once more")
	if mark, _ := strconv.ParseInt(strings.TrimSpace(h.files()[filepath.Join(h.cfg.StateDir, "forgotten")]), 10, 64); mark < h.entries[0].time {
		t.Errorf("the plugin is told of %d, before the forgotten message at %d", mark, h.entries[0].time)
	}
}

func TestAForgottenCommandIsNotSentInsideALaterPrompt(t *testing.T) {
	cfg := settings.Default()
	cfg.StateDir = t.TempDir()
	e, ref := engine.New(cfg, slog.New(slog.DiscardHandler)), store.Ref{Agent: "main", ID: "s"}
	defer e.Close()
	const hosts = `"role":"assistant","provider":"openclaw","model":"gateway-injected"`
	feed := &engine.Feed{Restart: true}
	for i, fields := range []string{
		`"role":"user","content":"Hello."`, `"role":"assistant","content":"Hello."`,
		`"role":"user","content":"/compressor forget Quokka Lane"`, hosts + `,"content":"Sure?"`,
		`"role":"user","content":"/compressor confirm 1234"`, hosts + `,"content":"Forgotten."`,
		`"role":"user","content":"Go on."`, `"role":"assistant","content":"Done."`,
	} {
		feed.Entries = append(feed.Entries, engine.Entry{ID: fmt.Sprint(i), JSON: fmt.Sprintf(`{"timestamp":%d,%s}`, i+1, fields)})
	}
	_, ingestErr := e.Ingest(t.Context(), ref, feed)
	_, forgetErr := e.Store.Forget(t.Context(), store.Forgetting{Phrase: "Quokka Lane"})
	// The host shows the two commands and the prompt as one message, with the prompt's time.
	view := []engine.Shown{{Role: "user", Time: 1}, {Role: "assistant", Time: 2}, {Role: "user", Time: 7}, {Role: "assistant", Time: 8}}
	plan, err := e.Assemble(t.Context(), ref, engine.Turn{Host: engine.Host{Now: time.Now()}, View: view, Budget: 20_000})
	if err := cmp.Or(ingestErr, forgetErr, err); err != nil || plan.Tail <= 2 || !strings.Contains(plan.Checkpoint, "Go on.") {
		t.Errorf("the plan is %+v, %v; want the merged message quoted, and not sent", plan, err)
	}
}
