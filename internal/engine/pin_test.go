package engine_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"compressor/internal/engine"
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
		// The store is left as when a rebuild that had not seen the pin is saved after it.
		"during a rebuild": func(h *thread) { long(h); h.pin(0, rule) },
		"in a stand-in": func(h *thread) {
			long(h)
			pin(h)
			h.ref = engine.Ref{Agent: h.ref.Agent, ID: "scratch", Key: h.ref.Key, Ephemeral: true}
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

			_, err := h.Unpin(t.Context(), h.ref, "haiku")
			must(t, err)
			wantOut(t, h.ask("And then?").Checkpoint, rule)
		})
	}
}

func TestTheJanitorKeepsTheFiguresFresh(t *testing.T) {
	g := newGateway(t)
	h := g.main()
	figures := func() string {
		data, err := os.ReadFile(filepath.Join(g.cfg.StateDir, "agent-main.store", "figures.json"))
		must(t, err)
		return string(data)
	}
	for _, want := range []string{`"messages":2,`, `"messages":4,`} {
		h.exchange("Hello.", "Hi.")
		h.ask("Next?")
		g.Sweep(t.Context(), time.Now())
		wantIn(t, figures(), want)
	}

	warm := figures()
	g.restart(func() { must(t, os.Remove(filepath.Join(g.cfg.StateDir, "agent-main.store", "figures.json"))) })
	_, err := g.Sessions(t.Context())
	if must(t, err); figures() != warm {
		t.Errorf("figures from the store:\n%s\nfrom memory:\n%s", figures(), warm)
	}
}
