package engine_test

import (
	"compressor/internal/notes"
)

// job returns the next job of a kind, as a command would get it.
func (h *thread) job(kind notes.Kind) *notes.Job {
	h.t.Helper()
	h.sync()
	job, err := h.Job(h.t.Context(), h.ref, kind, h.host().Now)
	if must(h.t, err); job == nil {
		h.t.Fatalf("there is no job of kind %d", kind)
	}
	return job
}

func (h *thread) finish(job *notes.Job, answer string) ([]string, error) {
	return h.Finish(h.t.Context(), h.ref, notes.Result{Ticket: job.Ticket, Text: answer, Input: 1000, Output: 100}, h.host().Now)
}

// haveWritten has a model give an answer to the next job of a kind.
func (h *thread) haveWritten(kind notes.Kind, answer string) {
	h.t.Helper()
	_, err := h.finish(h.job(kind), answer)
	must(h.t, err)
}
