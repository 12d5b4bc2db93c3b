package engine_test

import (
	"testing"

	"compressor/internal/engine"
)

// A runtimeThread plays a runtime that keeps its own thread.
type runtimeThread struct {
	*thread
	compactedAt int64
	given       string
}

// remind returns the text before a prompt, and plays the turn.
func (h *runtimeThread) remind(prompt string) string {
	h.sync()
	p := engine.Prompt{Host: h.host(), Text: prompt, CompactedAt: h.compactedAt, Given: h.given}
	reminder, err := h.Remind(h.t.Context(), h.ref, p)
	must(h.t, err)
	h.given = reminder.Given
	h.exchange(prompt, "Noted.")
	return reminder.Text
}

func (h *runtimeThread) wantSilence(prompt string) {
	h.t.Helper()
	if text := h.remind(prompt); text != "" {
		h.t.Fatalf("before %q the thread is told:\n%s", prompt, text)
	}
}

func (h *runtimeThread) compactThread() { h.compactedAt = h.host().Now.UnixMilli() + 1 }

func TestAThreadIsToldEachThingOncePerCompaction(t *testing.T) {
	const rule, pin, fact = "Never restart the kiln without asking me.", "Write dates with the day first.", "glaze batch QX-4471"
	h := &runtimeThread{thread: newGateway(t).main()}
	h.exchange(rule, "OK.")
	h.add("user", "Check the stock.")
	h.run("stock list", "shelf nine holds "+fact)
	h.work(30_000)
	h.wantSilence("What does shelf nine hold?")

	h.pin(0, pin)
	text := h.remind("Go on.")
	wantIn(t, text, pin)
	wantOut(t, text, rule, "[STATE]")
	h.wantSilence("Go on.")

	for range 2 {
		h.compactThread()
		text = h.remind("Go on.")
		wantIn(t, text, "[STATE]", rule, pin)
		wantOut(t, h.given, "kiln", "dates")
		h.wantSilence("Go on.")
		later := h.remind("What does shelf nine hold?")
		wantIn(t, text+later, fact)
		wantOut(t, later, rule, pin)
		wantOut(t, h.remind("What does shelf nine hold?"), fact)
	}

	h.inspect(func(s *engine.Session) error { return s.SetPins(nil) })
	wantIn(t, h.remind("Go on."), "taken back")
	h.wantSilence("Go on.")
}

func TestAReminderThatWasNotSentIsGivenAgain(t *testing.T) {
	const rule = "Never restart the kiln without asking me."
	h := &runtimeThread{thread: newGateway(t).main()}
	h.exchange(rule, "OK.")
	h.compactThread()
	for _, lost := range []string{"", "not a record"} {
		h.given = lost
		wantIn(t, h.remind("Go on."), rule)
	}
}
