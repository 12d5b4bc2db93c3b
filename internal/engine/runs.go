package engine

import (
	"context"
	"encoding/json"

	"compressor/internal/ledger"
	"compressor/internal/store"
)

// CountRun records a run that the host has made on a session's history for its own ends.
func (e *Engine) CountRun(ctx context.Context, ref store.Ref, run ledger.Run) error {
	return e.With(ctx, ref, func(s *Session) error {
		run.At = len(s.Graph.Messages)
		// A run's time is its place, as several can follow one turn.
		return s.PutDocument(store.Runs, int(run.Time), run)
	})
}

// Bill draws up the session's bill, with the host's own runs on its history.
func (s *Session) Bill() ledger.Bill {
	documents, _ := s.Documents(store.Runs) // a bill without them is better than none
	runs := make([]ledger.Run, 0, len(documents))
	for _, document := range documents {
		var run ledger.Run
		if json.Unmarshal(document, &run) == nil {
			runs = append(runs, run)
		}
	}
	bill := ledger.Compare(s.Graph.Messages, s.Turns, runs)
	if shrunk, err := s.Shrunk(); err == nil { // the messages do not show what a stub took off
		bill.Shrunk = shrunk
	}
	return bill
}
