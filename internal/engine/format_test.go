//go:build unix

package engine_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"compressor/graph"
	"compressor/internal/engine"
	"compressor/internal/notes"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/internal/store/sqlite"
)

// The fixtures in testdata/format1 were written by the release of format 1. Its
// session "session-one" has a row in every table, and another was imported.

func withFormat1(t *testing.T) func(*settings.Settings) {
	t.Helper()
	return func(s *settings.Settings) { must(t, os.CopyFS(s.StateDir, os.DirFS("testdata/format1"))) }
}

// holdsFormat1 checks that all of the fixture has been migrated.
func (h *thread) holdsFormat1() {
	t := h.t
	if duplicate, err := h.CommitTurn(t.Context(), h.ref, nil, "turn-1"); err != nil || !duplicate {
		t.Errorf("CommitTurn = %t, %v; want a duplicate", duplicate, err)
	}
	for _, handle := range []string{"#r69f98c10", "#10"} {
		if text, _ := h.read(handle); text != listing("core", 400) {
			t.Errorf("%s gives %.60q", handle, text)
		}
	}
	b := h.export()
	if len(b.Messages) != 42 || len(b.Turns) != 1 || len(b.Tombstones) != 1 || len(b.Pins) != 2 || b.Pins[1].Kind != graph.Lifted {
		t.Errorf("%d messages, the turns %+v, %d tombstones and the pins %+v", len(b.Messages), b.Turns, len(b.Tombstones), b.Pins)
	}
	wantIn(t, notes.Text(b.Notes.Notes), "The pool size is back at 20.")

	imported, err := h.Store.Resolve("import")
	must(t, err)
	wantIn(t, h.thread(imported.ID, imported.Key).recall(engine.Lookup{Query: "greenhouse"}), "Never water the greenhouse at noon.")
	if aside := h.setAside(); len(aside) > 0 || h.query("vault.db", "PRAGMA user_version")[0] != "2" {
		t.Errorf("%q was set aside, or the old release could still open the store", aside)
	}
	if _, err := os.Stat(h.file("graph.db")); err == nil {
		t.Errorf("graph.db is still there")
	}
}

func TestFormat1Migrates(t *testing.T) {
	h := newGateway(t, withFormat1(t)).main()
	h.holdsFormat1()

	// The stored messages get the new analysis, and the lifted rule stays lifted.
	out, err := h.Compact(t.Context(), h.ref, engine.Compaction{Host: h.host()})
	must(t, err)
	wantIn(t, out.Checkpoint, `* Pinned: "Answer in haiku."`, "> #3 user: The pool size is 200.", "back to 20")
	wantOut(t, out.Checkpoint, "Never delete the archive.")

	// What was forgotten stays so when the host's transcript is read again.
	h.exchange("My locker word is marzipan.", "OK.")
	h.generation++
	h.sync()
	wantIn(t, h.recall(engine.Lookup{Handle: "#1"}), "My locker word is [forgotten].")
}

func TestABackupOfFormat1Imports(t *testing.T) {
	data, err := os.ReadFile("testdata/format1.jsonl")
	must(t, err)
	b, err := store.ReadBackup(string(data))
	must(t, err)
	h := newGateway(t).main()
	_, err = h.Store.Import(t.Context(), b, false, func(int) {})
	must(t, err)
	migrated, imported := newGateway(t, withFormat1(t)).main().export(), h.export()
	migrated.Head, imported.Head = store.Head{}, store.Head{}
	if toJSON(imported) != toJSON(migrated) {
		t.Errorf("the import gives\n%.2000s\nand the migration\n%.2000s", toJSON(imported), toJSON(migrated))
	}
}

func TestOldOriginalsAndPinsAreMaskedByThePresentRules(t *testing.T) {
	const password, handle = "Xk93hfPq72Lm", "#r69f98c10"
	const line = "POSTGRES_PASSWORD: " + password
	migrated := newGateway(t, withFormat1(t)).main()
	vault := migrated.connect("vault.db")
	must(t, vault.Exec("UPDATE originals SET text = ?", sqlite.Compress([]byte(line))))
	must(t, vault.Exec("UPDATE pins SET text = ? WHERE message >= 0", line))
	backup := migrated.export()
	backup.Originals[0].Text, backup.Pins[0].Text = line, line
	imported := newGateway(t).main()
	_, err := imported.Store.Import(t.Context(), backup, false, func(int) {})
	must(t, err)

	for _, h := range []*thread{migrated, imported} {
		b := h.export()
		original, _ := h.read(handle)
		wantIn(t, original, "POSTGRES_PASSWORD")
		wantIn(t, b.Pins[0].Text, "POSTGRES_PASSWORD")
		wantOut(t, original+toJSON(b), password)
	}
}

const migratorDir = "ENGINE_TEST_MIGRATOR_DIR"

// TestMigratorProcess is the child of the next test. It says when it starts, and migrates a store.
func TestMigratorProcess(t *testing.T) {
	cfg := settings.Default()
	if cfg.StateDir = os.Getenv(migratorDir); cfg.StateDir == "" {
		t.Skip("runs only as another test's child")
	}
	g := startGateway(t, cfg)
	_, err := os.Stdout.WriteString("\n")
	must(t, err)
	_, err = g.Store.List()
	must(t, err)
}

func TestAMigrationSurvivesAKillAtAnyPoint(t *testing.T) {
	// Each round kills later than the last, until a migration has had the time to finish.
	for wait, finished := time.Duration(0), false; !finished; wait += wait/6 + 500*time.Microsecond {
		h := newGateway(t, withFormat1(t)).main()
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestMigratorProcess$")
		cmd.Env = append(os.Environ(), migratorDir+"="+h.cfg.StateDir)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = out.Read(make([]byte, 1))
		must(t, err)
		time.Sleep(wait)
		_, err = os.Stat(h.file("graph.db"))
		finished = err != nil || wait > 5*time.Second
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()
		h.holdsFormat1()
	}
}

func TestADamagedGraphOfFormat1CostsNoPinOrOriginal(t *testing.T) {
	h := newGateway(t, withFormat1(t)).main()
	h.garble("graph.db", 0, 100)
	b := h.export()
	if aside := h.setAside(); len(b.Pins) != 2 || len(b.Originals) != 1 || len(aside) != 1 || !strings.Contains(aside[0], "graph.db") {
		t.Errorf("%d pins and %d originals are left, and %q is set aside", len(b.Pins), len(b.Originals), aside)
	}
}
