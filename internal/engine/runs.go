package engine

import (
	"context"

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
