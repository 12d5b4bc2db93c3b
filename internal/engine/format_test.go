package engine_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/settings"
)

var writeFixture = flag.Bool("write-fixture", false, "write testdata/format1 again; only until that format is released")

// TestFormat1Opens reads a store as it was first written, with a row in every table.
func TestFormat1Opens(t *testing.T) {
	const (
		fixture = "testdata/format1"
		handle  = "#r69f98c10"
	)
	output := listing("core", 400)
	if *writeFixture {
		must(t, os.RemoveAll(fixture))
		h := newGateway(t).main()
		h.exchange("Never delete the archive.", "OK.")
		h.exchange("The pool size is 200.", "Set.")
		h.exchange("Undo that, back to 20.", "Reverted.")
		h.exchange("My locker word is marzipan.", "OK.")
		t.Log(shrunkHandle.FindString(h.runShrunk("make", output, 500)))
		h.pin(0, "Answer in haiku.")
		_, err := h.Forget(t.Context(), engine.Forgetting{Phrase: "marzipan"})
		must(t, err)
		h.observe("2026-03-02 important: The pool size is back at 20.\nEND")
		h.evict()
		h.fits("What was in the nightly build?")
		_, err = h.CommitTurn(t.Context(), h.ref, nil, "turn-1")
		must(t, err)
		h.restart(func() { must(t, os.Remove(h.file("lock"))) })
		must(t, os.CopyFS(fixture, os.DirFS(h.cfg.StateDir)))
	}

	h := newGateway(t, func(s *settings.Settings) { must(t, os.CopyFS(s.StateDir, os.DirFS(filepath.FromSlash(fixture)))) }).main()
	for file, tables := range map[string][]string{
		"graph.db": {"sessions", "messages", "nodes", "edges", "commits"},
		"vault.db": {"originals", "epochs", "turns", "blocks", "pins", "tombstones", "notes"},
	} {
		for _, table := range tables {
			if h.count(file, table) == "0" {
				t.Errorf("the fixture has no %s", table)
			}
		}
	}
	if duplicate, err := h.CommitTurn(t.Context(), h.ref, nil, "turn-1"); err != nil || !duplicate {
		t.Errorf("CommitTurn = %t, %v; want a duplicate", duplicate, err)
	}
	for _, handle := range []string{handle, "#10"} {
		if text, _ := h.read(handle); text != output {
			t.Errorf("%s gives %.60q", handle, text)
		}
	}
	wantIn(t, h.recall(engine.Lookup{Query: "pool size"}), "size is 200", "back to 20")

	// The stored epoch goes on, with its block.
	const messages = 42
	turn := engine.Turn{Host: h.host(), Prompt: "What was in the nightly build?", Budget: 100_000, Further: true}
	for i := range messages {
		role := []string{"user", "assistant", "toolResult", "assistant"}[(i+2)%4]
		if i >= 10 {
			turn.View = append(turn.View, engine.Shown{Role: role, Time: firstDay.UnixMilli() + int64(i+1)*1000})
		}
	}
	plan, err := h.Assemble(t.Context(), h.ref, turn)
	if must(t, err); plan.Rebuild != "" || len(plan.Blocks) != 1 {
		t.Errorf("the stored epoch does not go on: %+v", plan)
	}
	out, err := h.Compact(t.Context(), h.ref, engine.Compaction{Host: h.host(), Focus: "the archive"})
	must(t, err)
	wantIn(t, out.Checkpoint, "Never delete the archive.", "Answer in haiku.")

	h.exchange("My locker word is marzipan.", "OK.")
	h.generation++
	h.sync()
	wantIn(t, h.recall(engine.Lookup{Handle: "#1"}), "My locker word is [forgotten].")
	if aside := h.setAside(); len(aside) > 0 {
		t.Errorf("%q was set aside", aside)
	}
}
