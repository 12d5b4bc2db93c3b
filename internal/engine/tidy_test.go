package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"compressor/internal/settings"
)

func TestTheCapDropsOnlyWhatTheHostCanGiveBack(t *testing.T) {
	g := newGateway(t, func(s *settings.Settings) { s.MaxStoreMB = 4 })
	oldest, output := g.main(), listing("core", 900)
	oldest.exchange("Never delete the archive.", "OK.")
	shrunk := shrunkHandle.FindString(oldest.runShrunk("make", output, 300))
	oldest.run("make", output)
	oldest.pin(0, "Answer in haiku.")
	oldest.cut(5)
	oldest.sync()

	imported := newGateway(t).thread("imported", "agent:main:imported")
	imported.exchange("Only we have this.", "Yes.")
	imported.sync()
	exported := imported.export()
	imported.gateway = g
	_, err := g.Store.Import(t.Context(), exported, false, func(int) {})
	must(t, err)
	for i := range 16 {
		h := g.thread(fmt.Sprintf("s%02d", i), fmt.Sprint("agent:main:s", i))
		for range 20 {
			h.work(3000)
		}
		h.sync()
	}
	held := func() []string {
		return g.query(catalog, "SELECT id FROM sessions WHERE position > 0 ORDER BY rowid")
	}
	if g.tidy(time.Now()); len(held()) != 18 {
		t.Errorf("of sessions that are all in use, only %q are held", held())
	}

	g.tidy(time.Now().Add(time.Hour))
	size := 0
	for _, data := range g.files() {
		size += len(data)
	}
	ids := held()
	if size > 4_200_000 || len(ids) < 3 || ids[0] != "imported" || ids[1] != fmt.Sprintf("s%02d", 17-len(ids)) || slices.Contains(ids, oldest.ref.ID) {
		t.Errorf("the files take %d bytes and hold %q; want about 4 MB, the import and the newest", size, ids)
	}
	imported.holdsAll()
	oldest.evict()
	wantIn(t, oldest.fits("Go on.").Checkpoint, "Never delete the archive.", "haiku")
	for _, handle := range []string{shrunk, "#4", "#6"} {
		if text, _ := oldest.read(handle); text != output {
			t.Errorf("after a drop, %s gives %.60q", handle, text)
		}
	}
}

func TestIdleAndEphemeralSessionsLeaveMemory(t *testing.T) {
	g := newGateway(t)
	stored, hidden, scratch := g.main(), g.thread("hidden", "agent:main:x"), g.thread("scratch", "agent:main:y")
	hidden.ref.Ephemeral, scratch.ref.Ephemeral = true, true
	for _, h := range []*thread{stored, hidden, scratch} {
		h.exchange("One.", "Two.")
		h.sync()
	}
	must(t, g.Delete(t.Context(), scratch.ref))
	if now, later := g.tidy(time.Now()), g.tidy(time.Now().Add(time.Hour)); now != 2 || later != 0 {
		t.Errorf("%d sessions are in memory, and %d an hour later; want 2 and 0", now, later)
	}
	stored.holdsAll()
	for _, h := range []*thread{hidden, scratch} {
		if cursor, err := g.Ingest(t.Context(), h.ref, nil); cursor != "" || err != nil {
			t.Errorf("%s is still held, up to %q (%v)", h.ref.ID, cursor, err)
		}
	}
}

func TestAnIncognitoSessionKeepsItsPinsWhileIdle(t *testing.T) {
	h := newGateway(t).main()
	h.ref.Ephemeral = true
	h.exchange("Hello.", "Hi.")
	h.pin(0, "Answer in haiku.")
	h.tidy(time.Now().Add(24 * time.Hour))
	wantIn(t, h.fits("Go on.").Checkpoint, "Answer in haiku.")
}
