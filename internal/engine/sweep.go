package engine

import (
	"context"
	"errors"
	"maps"
	"runtime/debug"
	"slices"
	"time"
)

const (
	idleTime   = 15 * time.Minute // for which an unused session stays in memory
	sweepEvery = time.Minute
)

// sweep lets idle sessions leave memory, holds each open store to its cap, and
// brings the figures of the sessions that were just used up to date.
func (e *Engine) sweep(ctx context.Context, now time.Time) {
	var errs []error
	e.mu.Lock()
	before, busy := len(e.slots), false
	for ref, s := range e.slots {
		busy = busy || !ref.Ephemeral && now.Sub(s.used) < 2*sweepEvery
		if s.users == 0 && now.Sub(s.used) > idleTime {
			delete(e.slots, ref)
			errs = append(errs, s.memory.close())
		}
	}
	freed, agents := len(e.slots) < before, slices.Collect(maps.Values(e.agents))
	e.mu.Unlock()
	if freed {
		debug.FreeOSMemory()
	}
	for _, a := range agents {
		if a.isOpen() {
			errs = append(errs, a.use(ctx, func(st *stores) error { return st.trim(ctx, int64(e.cfg.MaxStoreMB)*1e6, now) }))
		}
	}
	if busy {
		_, err := e.Sessions(ctx)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil && ctx.Err() == nil {
		e.log.Warn("tidying the stores", "error", err)
	}
}

func (a *agent) isOpen() bool {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.stores != nil && !a.stores.replaced()
}

// trim drops the graphs of idle sessions, oldest first, until the stores take
// at most limit bytes. It leaves the vault alone, and any session that was imported.
func (st *stores) trim(ctx context.Context, limit int64, now time.Time) error {
	over := func() (bool, error) {
		graphs, graphsErr := st.graphs.Size(ctx)
		vault, vaultErr := st.vault.Size(ctx)
		err := errors.Join(graphsErr, vaultErr)
		return err == nil && graphs+vault > limit, err
	}
	if over, err := over(); !over {
		return err
	}
	heads, err := st.graphs.Heads(ctx)
	if err != nil {
		return err
	}
	for _, head := range slices.Backward(heads) {
		if !head.Fed || now.Sub(time.UnixMilli(head.Updated)) <= idleTime {
			continue
		}
		if err := errors.Join(st.graphs.Drop(ctx, head.ID), st.graphs.EmptyLog(ctx)); err != nil {
			return err
		}
		if over, err := over(); !over {
			return err
		}
	}
	return nil
}
