//go:build unix

package engine_test

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"compressor/internal/db"
	"compressor/internal/engine"
	"compressor/internal/settings"
)

// The variables that make the test binary a writer.
const (
	writerDir   = "ENGINE_TEST_WRITER_DIR"
	writerLimit = "ENGINE_TEST_WRITER_LIMIT"
)

// grow adds turn n, the same in every process, and returns the output that it has shrunk.
func (h *thread) grow(n int) string {
	h.exchange(fmt.Sprint("Question ", n), prose(n, 3000))
	return listing(fmt.Sprint("part", n), 300) + prose(n, 3000)
}

// TestWriterProcess is the child of other tests. It writes turns until it fails
// or is killed, and prints each one that was acknowledged.
func TestWriterProcess(t *testing.T) {
	cfg := settings.Default()
	if cfg.StateDir = os.Getenv(writerDir); cfg.StateDir == "" {
		t.Skip("runs only as another test's child")
	}
	if os.Getenv(writerLimit) != "" {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 600_000, Max: 600_000}))
	}
	h := startGateway(t, cfg).main()
	stored, err := h.Ingest(t.Context(), h.ref, nil)
	for n := 0; err == nil && n < 1000; n++ {
		output := h.grow(n)
		if stored != "" {
			if stored == h.cursor(len(h.entries)) {
				stored = ""
			}
			continue
		}
		var short string
		if short, _, err = h.Shrink(t.Context(), h.ref, engine.Arrival{Call: chatCall("exec"), Text: output, Room: 500, Recall: true}); err == nil {
			if err = h.trySync(); err == nil {
				fmt.Println("acknowledged", n, shrunkHandle.FindString(short))
			}
		}
	}
	fmt.Println("refused:", err)
}

// write runs a writer, and kills it a moment after it has acknowledged some
// turns, if it lives that long. It notes their handles, and returns its last line.
func (g *gateway) write(handles map[int]string, turns int, moment time.Duration, env ...string) (last string) {
	cmd := exec.CommandContext(g.t.Context(), os.Args[0], "-test.run=^TestWriterProcess$")
	cmd.Env = append(append(os.Environ(), writerDir+"="+g.cfg.StateDir), env...)
	out, err := cmd.StdoutPipe()
	must(g.t, err)
	must(g.t, cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var (
			n      int
			handle string
		)
		if _, err := fmt.Sscanf(lines.Text(), "acknowledged %d %s", &n, &handle); err != nil {
			last += lines.Text()
			continue
		}
		if handles[n], turns = handle, turns-1; turns == 0 {
			time.Sleep(moment)
			must(g.t, cmd.Process.Kill())
		}
	}
	_ = cmd.Wait() // it was killed, or has said why it failed
	return last
}

// holdsTurns checks that the stores are sound and have all that a writer acknowledged.
func (h *thread) holdsTurns(handles map[int]string) {
	h.t.Helper()
	if len(handles) == 0 {
		h.t.Fatalf("no turn was acknowledged")
	}
	for n := range len(handles) + 20 {
		output := h.grow(n)
		if handle, ok := handles[n]; ok {
			question, _ := h.read(fmt.Sprint("#", 2*n+1))
			if original, _ := h.read(handle); original != output || question != fmt.Sprint("Question ", n) {
				h.t.Fatalf("turn %d is lost: its prompt is %q, and its original has %d of %d bytes", n, question, len(original), len(output))
			}
		}
	}
	h.sync()
	h.holdsAll()
	health, err := engine.Inspect(h.t.Context(), h.cfg)
	if err != nil || health[0].Damage != nil || len(health[0].SetAside) > 0 {
		h.t.Errorf("Inspect = %+v, %v; want sound stores", health, err)
	}
}

func TestNoAcknowledgedWriteIsLostToAKill(t *testing.T) {
	g, handles, r := newGateway(t), map[int]string{}, rand.New(rand.NewPCG(1, 1))
	other := g.thread("other", "agent:main:other") // keeps the files open, as an overlapping Gateway does
	for round := range 10 {
		if last := g.write(handles, 1+r.IntN(3), time.Duration(r.IntN(8000))*time.Microsecond); last != "" {
			t.Fatalf("the writer said: %s", last)
		}
		if round >= 5 {
			other.work(100)
			other.fits("Go on.")
		}
	}
	g.main().holdsTurns(handles)
	other.holdsAll()
}

func TestAFullDiskRefusesAndLosesNothing(t *testing.T) {
	g, handles := newGateway(t), map[int]string{}
	if last := g.write(handles, -1, 0, writerLimit+"=1"); !strings.Contains(last, "refused:") || !strings.Contains(last, "disk") {
		t.Fatalf("the writer said %q, want an error that names the disk", last)
	}
	g.main().holdsTurns(handles)
}

func TestTwoEnginesShareAStore(t *testing.T) {
	first := newGateway(t)
	var (
		threads = []*thread{first.main(), startGateway(t, first.cfg).main()}
		wg      sync.WaitGroup
	)
	for _, h := range threads {
		wg.Go(func() {
			for i := range 60 {
				h.exchange(fmt.Sprint("Question ", i), "Answer.")
				// Each has the same transcript, and is refused when the other got there first.
				entries := []engine.Entry{h.entries[2*i].Entry, h.entries[2*i+1].Entry}
				f := &engine.Feed{From: h.cursor(2 * i), Cursor: h.cursor(2*i + 2), Entries: entries}
				if i == 0 {
					f.From = ""
				}
				if _, err := h.Ingest(t.Context(), h.ref, f); err != nil && !errors.Is(err, engine.ErrCursor) {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	for _, h := range threads {
		h.holdsAll()
	}
}

func TestAnEngineFollowsAnothersEpoch(t *testing.T) {
	h := newGateway(t).main()
	h.evict()
	h.fits("Go on.")
	other := startGateway(t, h.cfg).main()
	other.entries, other.now = h.entries, h.now
	out := other.compact(engine.Compaction{Focus: "the lantern"})
	if r := h.fits("Go on."); !out.Done || r.Checkpoint != out.Checkpoint {
		t.Errorf("after another engine's compaction the checkpoint is\n%s\nwant\n%s", r.Checkpoint, out.Checkpoint)
	}
}

func TestAHeldLockFailsTheCallAndIngestionCatchesUp(t *testing.T) {
	t.Parallel()
	h := newGateway(t).main()
	h.exchange("One.", "Two.")
	h.sync()
	holder := h.connect("graph.db")
	defer holder.Close()
	_, err := holder.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	must(t, err)
	h.exchange("Three.", "Four.")
	if err := h.trySync(); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Errorf("a write under another's lock gave %v", err)
	}
	wantIn(t, h.recall(engine.Lookup{Handle: "#1"}), "One.")
	_, err = holder.ExecContext(t.Context(), "ROLLBACK")
	must(t, err)
	h.sync()
	h.holdsAll()
}

// rich returns a session with all that only the vault holds: a pin, an epoch, and originals by handle.
func rich(g *gateway, n int) (*thread, map[string]string) {
	h, originals := g.main(), map[string]string{}
	h.exchange("Never delete the archive.", "OK.")
	h.pin(0, "Answer in haiku.")
	for i := range n {
		output := listing("core", 300) + prose(i, 1500)
		originals[shrunkHandle.FindString(h.runShrunk(fmt.Sprint("make ", i), output, 500))] = output
	}
	h.evict()
	return h, originals
}

func (h *thread) opens(originals map[string]string) (n int) {
	for handle, want := range originals {
		if text, _ := h.read(handle); text == want {
			n++
		}
	}
	return n
}

const pageSize = 8192

func TestADamagedGraphIsSetAsideAndRebuilt(t *testing.T) {
	for name, damage := range map[string]func(*gateway){
		"header":    func(g *gateway) { g.garble("graph.db", 0, 100) },
		"pages":     func(g *gateway) { g.garble("graph.db", 2*pageSize, 8*pageSize) },
		"cut short": func(g *gateway) { must(g.t, os.Truncate(g.file("graph.db"), 3*pageSize+17)) },
		"record":    func(g *gateway) { g.query("graph.db", "UPDATE messages SET body = x'00' WHERE key % 5 = 0") },
		"node":      func(g *gateway) { g.query("graph.db", "UPDATE nodes SET stop = 1 << 20") },
	} {
		t.Run(name, func(t *testing.T) {
			h, originals := rich(newGateway(t), 3)
			before := h.fits("Go on.")
			h.restart(func() { damage(h.gateway) })
			if after := h.fits("Go on."); after.String() != before.String() {
				t.Errorf("the request changed from\n%s\nto\n%s", before, after)
			}
			wantIn(t, before.Checkpoint, "haiku")
			if n, aside := h.opens(originals), h.setAside(); n != 3 || len(aside) != 1 || !strings.Contains(aside[0], "graph.db") {
				t.Errorf("%d of 3 originals open, and %q is set aside", n, aside)
			}
		})
	}
}

func TestADamagedVaultGivesUpOnlyWhatIsUnreadable(t *testing.T) {
	const n = 60
	for name, test := range map[string]struct {
		damage func(g *gateway, size int64)
		lost   int // at most
	}{
		"first page": {func(g *gateway, _ int64) { g.garble("vault.db", 0, pageSize) }, 0},
		"index":      {func(g *gateway, _ int64) { g.garble("vault.db", 3*pageSize, pageSize) }, 0},
		"one page":   {func(g *gateway, size int64) { g.garble("vault.db", size-6*pageSize, pageSize) }, 6},
		"cut short":  {func(g *gateway, size int64) { must(g.t, os.Truncate(g.file("vault.db"), size-2*pageSize)) }, 12},
		"one text":   {func(g *gateway, _ int64) { g.query("vault.db", "UPDATE originals SET text = x'00' WHERE rowid = 7") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			h, originals := rich(newGateway(t), n)
			h.fits("Go on.")
			h.restart(func() {
				h.query("vault.db", "VACUUM")
				info, err := os.Stat(h.file("vault.db"))
				must(t, err)
				if name != "first page" { // so that the originals are the file's end
					h.query("vault.db", "DELETE FROM epochs")
				}
				test.damage(h.gateway, info.Size())
			})
			if kept := h.opens(originals); kept < n-test.lost {
				t.Errorf("%d of %d originals open, want all but %d", kept, n, test.lost)
			}
			wantIn(t, h.fits("Go on.").Checkpoint, "haiku", "Never delete the archive.")
			if aside := h.setAside(); name != "one text" && (len(aside) != 1 || !strings.Contains(aside[0], "vault.db")) {
				t.Errorf("%q is set aside, want the vault alone", aside)
			}
		})
	}
}

func TestAnEngineNoticesThatAFileWasReplaced(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("One.", "Two.")
	h.sync()
	h.query("graph.db", "UPDATE messages SET body = x'00'")
	_, err := startGateway(t, h.cfg).Ingest(t.Context(), h.ref, nil)
	must(t, err)
	h.exchange("Three.", "Four.")
	h.sync()
	h.restart()
	h.holdsAll()
	if aside := h.setAside(); len(aside) != 1 {
		t.Errorf("%q is set aside, want one file", aside)
	}
}

func TestANewerFormatIsRefusedAndLeftUntouched(t *testing.T) {
	for _, file := range []string{"graph.db", "vault.db"} {
		for _, state := range []string{"closed", "killed", "alone"} {
			t.Run(file+" "+state, func(t *testing.T) {
				h := newGateway(t).main()
				h.write(map[int]string{}, 2, 0)
				newer := h.connect(file)
				defer newer.Close()
				_, err := newer.ExecContext(t.Context(), "PRAGMA user_version = 99")
				must(t, err)
				if state != "killed" { // else the version is still in the log
					must(t, newer.Close())
				}
				if sibling := map[string]string{"graph.db": "vault.db", "vault.db": "graph.db"}[file]; state == "alone" {
					must(t, os.Remove(h.file(sibling)))
				}
				files := func() map[string]string {
					files := h.files()
					maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasSuffix(path, "-shm") }) // holds no data
					return files
				}
				before := files()
				_, forgetErr := h.Forget(t.Context(), engine.Forgetting{Phrase: "Question"})
				health, err := engine.Inspect(t.Context(), h.cfg)
				must(t, err)
				for _, err := range []error{h.trySync(), h.Delete(t.Context(), h.ref), forgetErr, health[0].Damage} {
					if !errors.Is(err, db.ErrNewer) {
						t.Errorf("got %v, want ErrNewer", err)
					}
				}
				if h.restart(); !maps.Equal(files(), before) {
					t.Error("the files have changed")
				}
			})
		}
	}
}
