package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"compressor/internal/chat"
	"compressor/internal/engine"
)

func chatCall(tool string) chat.Call { return chat.Call{ID: "call_" + tool, Name: tool, Args: "{}"} }

// holdsAll checks that the engine has each of the thread's messages once, in order.
func (h *thread) holdsAll() {
	h.t.Helper()
	for i, e := range h.entries {
		m, _ := chat.Parse("", e.JSON)
		if text, _ := h.read(fmt.Sprint("#", i+1)); !strings.HasPrefix(text, m.Text) {
			h.t.Fatalf("message %d is %.80q, want %.80q", i+1, text, m.Text)
		}
	}
	if _, ok := h.read(fmt.Sprint("#", len(h.entries)+1)); ok {
		h.t.Fatalf("there are more than %d messages", len(h.entries))
	}
}

// cut does what the host's overflow recovery does to a result: it and all later entries get new ids.
func (h *thread) cut(at int) {
	m, _ := chat.Parse("", h.entries[at].JSON)
	h.entries[at].JSON = toJSON(object{"role": "toolResult", "toolCallId": m.CallID, "toolName": m.Tool, "timestamp": m.Time, "content": textBlocks("[truncated]")})
	for i := at; i < len(h.entries); i++ {
		h.entries[i].ID += "'"
	}
	h.generation++
}

// loseMessages drops what the host can give back, as the cap on the store does.
func (g *gateway) loseMessages() { must(g.t, g.Store.Trim(0, time.Now().Add(time.Hour))) }

func TestEachMessageIsStoredOnce(t *testing.T) {
	h := newGateway(t).main()
	for i := range 500 {
		if i%10 == 0 {
			h.exchange("ok", fmt.Sprint("Answer ", i))
		} else {
			h.exchange(fmt.Sprint("Question ", i), "ok")
		}
		if i%150 == 149 {
			h.restart()
			h.generation++
		}
		if i > 200 {
			must(t, h.through(func(f *engine.Feed) error {
				_, err := h.CommitTurn(t.Context(), h.ref, f, fmt.Sprint("turn", i))
				return err
			}))
		} else if i%50 == 0 {
			h.sync()
		}
	}
	h.holdsAll()
	if messages, commits := h.count(h.own(), "messages"), h.count(h.own(), "commits"); messages != "1000" || commits != "64" {
		t.Errorf("%s messages and %s commit keys are stored, want 1000 and 64", messages, commits)
	}
}

func TestACommitIsAtomicAndKnownAgain(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("One.", "Two.")
	astray := &engine.Feed{From: "elsewhere", Cursor: "further", Entries: []engine.Entry{h.entries[0].Entry}}
	if _, err := h.CommitTurn(t.Context(), h.ref, astray, "key"); !errors.Is(err, engine.ErrCursor) {
		t.Fatalf("a feed from elsewhere gave %v, want ErrCursor", err)
	}
	for _, want := range []bool{false, true, true} {
		f, err := h.feed()
		must(t, err)
		if duplicate, err := h.CommitTurn(t.Context(), h.ref, f, "key"); err != nil || duplicate != want {
			t.Errorf("CommitTurn = %t, %v; want %t", duplicate, err, want)
		}
		h.restart()
		h.holdsAll()
		h.exchange("Three.", "Four.")
	}
}

func TestAFeedThatRestartsIsReconciled(t *testing.T) {
	for name, change := range map[string]func(*thread){
		"the same":  func(*thread) {},
		"shortened": func(h *thread) { h.entries = h.entries[:3] },
		"emptied":   func(h *thread) { h.entries = nil },
		"branched":  func(h *thread) { h.entries = h.entries[:2]; h.exchange("Another way.", "Yes.") },
		"edited":    func(h *thread) { h.entries[2].JSON = strings.Replace(h.entries[2].JSON, "red", "blue", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newGateway(t).main()
			h.exchange("Hello.", "Hello.")
			h.exchange("Always paint it red.", "OK.")
			h.exchange("Bye.", "Bye.")
			h.sync()
			change(h)
			// The restart comes in pages of one entry, with a restart of the engine after each.
			from := ""
			for i := 0; i == 0 || i < len(h.entries); i++ {
				f := &engine.Feed{From: from, Cursor: fmt.Sprint("page", i), Restart: i == 0, More: i+1 < len(h.entries)}
				if i < len(h.entries) {
					f.Entries = []engine.Entry{h.entries[i].Entry}
				}
				var err error
				from, err = h.Ingest(t.Context(), h.ref, f)
				must(t, err)
				h.restart()
			}
			h.holdsAll()
		})
	}
}

func TestAResultThatTheHostCutOutlivesTheGraph(t *testing.T) {
	h := newGateway(t).main()
	for _, name := range []string{"first", "second"} { // as a provider that uses one call id again
		h.add("assistant", []object{{"type": "toolCall", "id": "call_0", "name": "exec", "arguments": object{}}})
		h.result("call_0", "exec", listing(name, 100))
	}
	h.runShrunk("make", listing("third", 2000), 4000)
	h.sync()
	for _, at := range []int{1, 3, 5} {
		h.cut(at)
	}
	for range 2 {
		h.sync()
		for handle, want := range map[string]string{"#2": listing("first", 100), "#4": listing("second", 100), "#6": listing("third", 2000)} {
			if text, _ := h.read(handle); text != want {
				t.Errorf("%s is %.60q, want %.60q", handle, text, want)
			}
		}
		h.loseMessages()
	}
}

func TestAResetStartsClean(t *testing.T) {
	for name, reset := range map[string]func(*thread){
		"same id": func(h *thread) { h.conversation = "reset-1" },
		"new id":  func(h *thread) { h.ref.ID = "session-two" },
	} {
		t.Run(name, func(t *testing.T) {
			h := newGateway(t).main()
			h.exchange("Never mention the pelican.", "OK.")
			handle := shrunkHandle.FindString(h.runShrunk("make", listing("pelican", 2000), 4000))
			h.pin(0, "The pelican is pinned.")
			h.evict()
			wantIn(t, h.fits("Go on.").Checkpoint, "pelican")
			reset(h)
			h.entries = nil
			for range 2 {
				seen := h.fits("The pelican?").String() + h.recall(engine.Lookup{Query: "pelican"}) + h.recall(engine.Lookup{Handle: handle})
				wantOut(t, seen, "pelican")
				h.restart()
				h.evict()
			}
		})
	}
}

func TestACopyInheritsPinsAndOriginals(t *testing.T) {
	h := newGateway(t).main()
	h.exchange("The gate code is in the blue folder.", "OK.")
	output := listing("core", 2000)
	handle := shrunkHandle.FindString(h.runShrunk("make", output, 4000))
	h.exchange("The later remark.", "OK.")
	h.pin(0, "Answer in haiku.")
	h.pin(1, "The gate code is in the blue folder.")
	h.pin(5, "The later remark.")

	child, stranger := h.fork("child", "agent:main:subagent:1", 4), h.thread("stranger", "agent:main:subagent:2")
	child.sync()
	stranger.exchange("The gate code is in the blue folder.", "OK.")
	must(t, h.Delete(t.Context(), h.ref))
	child.evict()
	stranger.evict()
	rules := section(child.fits("Go on.").Checkpoint, "RULES")
	wantIn(t, rules, "Answer in haiku.", "blue folder")
	wantOut(t, rules, "later remark")
	wantOut(t, stranger.fits("Go on.").Checkpoint, "haiku")
	if text, _ := child.read(handle); text != output {
		t.Errorf("the fork's %s gives %d bytes, want %d", handle, len(text), len(output))
	}
}
