// Package engine owns the sessions, and wires graph, gist and packer to their stores.
//
// The sidecar and the command line each run an [Engine], and may do so on the
// same files at once: a session that another process has changed is loaded
// again before it is used. A call either takes effect whole or returns an error.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"compressor/graph"
	"compressor/internal/db"
	"compressor/internal/settings"
)

// idleTime is how long an unused session stays in memory.
const idleTime = 15 * time.Minute

// A Ref names one of the host's sessions.
type Ref struct {
	Agent, ID, Key string
	Ephemeral      bool // nothing of it may reach the disk
}

// An Engine is safe for concurrent use. Calls on one session take turns.
type Engine struct {
	cfg settings.Settings
	log *slog.Logger

	mu     sync.Mutex
	agents map[string]*agent // by folder; "" holds the ephemeral sessions of all
	slots  map[Ref]*slot     // by Ref without its key

	stop    context.CancelFunc
	janitor sync.WaitGroup
}

// A slot is a session's place in memory.
type slot struct {
	mu      sync.Mutex
	session *session // nil until it is loaded

	// Guarded by the engine's lock.
	users int
	used  time.Time
}

// New returns an engine on the settings' state folder. It opens no file until
// a session needs it.
func New(cfg settings.Settings, log *slog.Logger) *Engine {
	ctx, stop := context.WithCancel(context.Background())
	e := &Engine{cfg: cfg, log: log, agents: map[string]*agent{}, slots: map[Ref]*slot{}, stop: stop}
	e.janitor.Go(func() {
		for tick := time.Tick(time.Minute); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-tick:
				e.sweep(now)
			}
		}
	})
	return e
}

// Close closes the stores. No call may be under way.
func (e *Engine) Close() error {
	e.stop()
	e.janitor.Wait()
	var errs []error
	for _, a := range e.agents {
		errs = append(errs, a.close())
	}
	return errors.Join(errs...)
}

// sweep lets idle sessions leave memory.
func (e *Engine) sweep(now time.Time) {
	e.mu.Lock()
	before := len(e.slots)
	for ref, s := range e.slots {
		if s.users == 0 && now.Sub(s.used) > idleTime {
			delete(e.slots, ref)
		}
	}
	freed := len(e.slots) < before
	e.mu.Unlock()
	if freed {
		debug.FreeOSMemory()
	}
}

// hold waits for a session's turn, and runs fn on its slot and its agent.
func (e *Engine) hold(ctx context.Context, ref Ref, fn func(*agent, *slot) error) error {
	if ref.ID == "" {
		return errors.New("the session has no id")
	}
	dir, name := e.agentDir(ref), ref
	name.Key = ""

	e.mu.Lock()
	if e.agents[dir] == nil {
		e.agents[dir] = &agent{dir: dir, log: e.log}
	}
	if e.slots[name] == nil {
		e.slots[name] = &slot{}
	}
	a, s := e.agents[dir], e.slots[name]
	s.users++
	e.mu.Unlock()

	s.mu.Lock()
	defer func() {
		s.mu.Unlock()
		e.mu.Lock()
		s.users, s.used = s.users-1, time.Now()
		e.mu.Unlock()
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	return fn(a, s)
}

// with runs fn on a session. If fn fails or panics, what memory holds may be
// ahead of the store, so it is dropped. If the cause is one that has since been
// mended, fn runs again.
func (e *Engine) with(ctx context.Context, ref Ref, fn func(*session) error) error {
	return e.hold(ctx, ref, func(a *agent, slot *slot) error {
		attempt := func() error {
			return a.use(ctx, func(st *stores) error {
				s := slot.session
				slot.session = nil
				s, err := e.refresh(ctx, st, ref, s)
				if err != nil {
					return err
				}
				if err = fn(s); err == nil || errors.Is(err, ErrCursor) {
					slot.session = s
				}
				return err
			})
		}
		err := attempt()
		if errors.Is(err, graph.ErrStale) || db.IsDamage(err) {
			err = attempt()
		}
		return err
	})
}

// Delete removes all that is held of a session, from the files' bytes too.
func (e *Engine) Delete(ctx context.Context, ref Ref) error {
	return e.hold(ctx, ref, func(a *agent, slot *slot) error {
		slot.session = nil
		return a.use(ctx, func(st *stores) error {
			id := storedID(ref)
			return errors.Join(st.graphs.Delete(ctx, id), st.vault.Delete(ctx, id), st.graphs.Scrub(ctx), st.vault.Scrub(ctx))
		})
	})
}
