package engine

import (
	"context"
	"time"
)

// Sweep does the janitor's work as of a time, and returns the number of sessions left in memory.
func (e *Engine) Sweep(ctx context.Context, now time.Time) int {
	e.sweep(ctx, now)
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.slots)
}
