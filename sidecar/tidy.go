package sidecar

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"compressor/internal/engine"
	"compressor/internal/report"
)

// StartTidying does the engine's housekeeping each minute until it is stopped. It
// also brings the sessions' figures up to date, once more at the end, so that no visitor waits for them.
func StartTidying(e *engine.Engine, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(time.Minute); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-tick:
				inUse, err := e.Tidy(now)
				if inUse > 0 {
					err = errors.Join(err, report.OverviewOf(ctx, e, now).Err())
				}
				if err != nil && ctx.Err() == nil {
					log.Warn("tidying the stores", "error", err)
				}
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
		soon, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		report.KeepFigures(soon, e, e.InUse()...)
	}
}
