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
	"sync"
	"time"

	"compressor/internal/settings"
)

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
	agents map[string]*agent // by folder
	slots  map[Ref]*slot     // by Ref without its key

	stop    context.CancelFunc
	janitor sync.WaitGroup
}

// A slot is a session's place in memory.
type slot struct {
	mu      sync.Mutex
	session *session // nil until it is loaded
	memory  *agent   // the stores of an ephemeral session, which go with its slot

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
		for tick := time.Tick(sweepEvery); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-tick:
				e.sweep(ctx, now)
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
	for _, s := range e.slots {
		errs = append(errs, s.memory.close())
	}
	return errors.Join(errs...)
}

// agentAt returns the agent whose stores are in a folder.
func (e *Engine) agentAt(dir string) *agent {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.agents[dir] == nil {
		e.agents[dir] = &agent{dir: dir, log: e.log}
	}
	return e.agents[dir]
}

// hold waits for a session's turn, and runs fn on its slot and its agent.
func (e *Engine) hold(ctx context.Context, ref Ref, fn func(*agent, *slot) error) error {
	if ref.ID == "" {
		return errors.New("the session has no id")
	}
	name := ref
	name.Key = ""

	e.mu.Lock()
	s := e.slots[name]
	if s == nil {
		s = &slot{memory: &agent{log: e.log}}
		e.slots[name] = s
	}
	s.users++
	e.mu.Unlock()

	a := s.memory
	if !ref.Ephemeral {
		a = e.agentAt(e.agentDir(ref))
	}
	s.mu.Lock()
	defer func() {
		e.mu.Lock()
		if s.users, s.used = s.users-1, time.Now(); s.users == 0 && s.session == nil && s.memory.stores == nil {
			delete(e.slots, name)
		}
		e.mu.Unlock()
		s.mu.Unlock()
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
		return a.retry(ctx, func(st *stores) error {
			s := slot.session
			slot.session = nil
			s, err := e.refresh(ctx, st, ref, s)
			if err != nil {
				return err
			}
			err = fn(s)
			if err != nil && !errors.Is(err, ErrCursor) && !errors.Is(err, ErrBehind) && !errors.Is(err, ErrPartial) {
				return err
			}
			if !ref.Ephemeral {
				if err := s.heedTombstones(ctx); err != nil {
					return err
				}
			}
			slot.session = s
			return err
		})
	})
}
