//go:build unix

package engine_test

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
	"compressor/internal/store/sqlite"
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
	health, err := h.Store.Inspect(h.t.Context())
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
	holder := h.connect(h.own())
	defer holder.Close()
	must(t, holder.Script("BEGIN IMMEDIATE"))
	h.exchange("Three.", "Four.")
	if err := h.trySync(); err == nil || !strings.Contains(err.Error(), "locked") {
		t.Errorf("a write under another's lock gave %v", err)
	}
	other := h.thread("other", "agent:main:other") // the lock concerns one session alone
	other.exchange("Five.", "Six.")
	other.sync()
	must(t, holder.Script("ROLLBACK"))
	h.sync()
	h.holdsAll()
}

// rich returns a session with all that only we hold: a pin, an epoch, and originals by handle.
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

func TestADamagedFileGivesUpOnlyWhatIsUnreadable(t *testing.T) {
	const n = 40
	for name, test := range map[string]struct {
		damage func(h *thread, size int64)
		lost   int // originals, at most
	}{
		"header":    {func(h *thread, _ int64) { h.garble(h.own(), 0, 100) }, n},
		"one page":  {func(h *thread, size int64) { h.garble(h.own(), size-6*pageSize, pageSize) }, 6},
		"cut short": {func(h *thread, size int64) { must(h.t, os.Truncate(h.file(h.own()), size-2*pageSize)) }, 12},
		"messages":  {func(h *thread, _ int64) { h.query(h.own(), "UPDATE messages SET body = x'00' WHERE at % 5 = 0") }, 0},
		"index":     {func(h *thread, _ int64) { h.query(h.own(), "UPDATE chunks SET data = x'00'") }, 0},
		"catalog":   {func(h *thread, _ int64) { h.garble(catalog, 0, 100) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			h, originals := rich(newGateway(t), n)
			other := h.thread("other", "agent:main:other")
			other.exchange("The word is quokka.", "OK.")
			other.sync()
			h.forget(store.Forgetting{Phrase: "quokka"})
			h.fits("Go on.")
			h.restart(func() {
				info, err := os.Stat(h.file(h.own()))
				must(t, err)
				test.damage(h, info.Size())
			})
			h.export() // reads every row
			wantIn(t, h.fits("Go on.").Checkpoint, "haiku", "Never delete the archive.")
			if kept := h.opens(originals); kept < n-test.lost {
				t.Errorf("%d of %d originals open, want all but %d", kept, n, test.lost)
			}
			if aside := h.setAside(); len(aside) != 1 {
				t.Errorf("%q is set aside, want the damaged file alone", aside)
			}
			if listed, err := h.Store.List(); len(listed) != 2 {
				t.Errorf("the sessions are %+v (%v), want both", listed, err)
			}
			other.loseMessages()
			wantOut(t, other.fits("What is the word?").String(), "quokka")
		})
	}
}

func TestAnImportedSessionOutlivesDamage(t *testing.T) {
	source, _ := rich(newGateway(t), 2)
	source.sync()
	h := newGateway(t).main()
	_, err := h.Store.Import(t.Context(), source.export(), false, func(int) {})
	must(t, err)
	h.restart(func() { h.garble(h.own(), 0, 4*pageSize) })
	if got, want := h.export(), source.export(); toJSON(got.Messages) != toJSON(want.Messages) || len(got.Pins) != 1 || len(got.Originals) != 2 {
		t.Errorf("%d of %d messages are left, with %d pins and %d originals", len(got.Messages), len(want.Messages), len(got.Pins), len(got.Originals))
	}
}

func TestPinsFromManyWritersAreAllKept(t *testing.T) {
	h := newGateway(t).main()
	h.budget = 100_000
	h.exchange("Hello.", "Hi.")
	h.ask("Go on.")
	var writers sync.WaitGroup
	for writer := range 4 {
		other := startGateway(t, h.cfg)
		writers.Go(func() {
			for i := range 10 {
				if _, err := other.Pin(t.Context(), h.ref, fmt.Sprintf("Rule %d of writer %d.", i, writer), h.now); err != nil {
					t.Error(err)
				}
			}
		})
	}
	if writers.Wait(); len(h.export().Pins) != 40 {
		t.Errorf("%d of 40 pins are stored", len(h.export().Pins))
	}
}

func TestAnEngineNoticesThatAFileWasReplaced(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("One.", "Two.")
	h.sync()
	h.query(h.own(), "UPDATE chunks SET data = x'00'")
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
	for _, file := range []string{catalog, newGateway(t).main().own()} {
		t.Run(file, func(t *testing.T) {
			h := newGateway(t).main()
			h.exchange("One.", "Two.")
			h.sync()
			h.restart(func() { h.query(file, "PRAGMA user_version = 99") })
			before := h.files()[h.file(file)]

			_, forgetErr := h.Store.Forget(t.Context(), store.Forgetting{Phrase: "One"})
			health, err := h.Store.Inspect(t.Context())
			must(t, err)
			for _, err := range []error{h.trySync(), forgetErr, health[0].Damage} {
				if !errors.Is(err, sqlite.ErrNewer) {
					t.Errorf("got %v, want ErrNewer", err)
				}
			}
			if h.restart(); h.files()[h.file(file)] != before {
				t.Error("the file has changed")
			}
		})
	}
}
