// Package engine carries out the host's calls: it takes in messages, assembles
// requests, compacts, shrinks results and recalls.
//
// Each call is one transaction on one session of the store, in which the packer
// decides and the engine records. Start with [Engine.Assemble]. The sidecar and
// the command line each run an [Engine], and may do so on the same files at once.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"compressor/gist"
	"compressor/graph"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// IdleTime is how long a session that is not used stays in memory.
const IdleTime = 15 * time.Minute

// An Engine is safe for concurrent use. Calls on one session take turns.
type Engine struct {
	Store    *store.Store
	Model    *gist.Model // start it to have sessions encoded in the background
	Settings settings.Settings
	Log      *slog.Logger

	mu   sync.Mutex
	open map[store.Ref]*openSession // by Ref without its key
}

// An openSession is a session in memory.
type openSession struct {
	Session
	turn chan struct{} // holds a token while a call runs

	// Guarded by the engine's lock.
	users int
	used  time.Time
}

// New returns an engine on the settings' state folder. It opens no file until a session needs it.
func New(cfg settings.Settings, log *slog.Logger) *Engine {
	st := store.Open(cfg.StateDir, graph.Options{IndexToolResults: cfg.IngestToolResults}, log)
	return &Engine{Store: st, Model: gist.NewModel(cfg.Model, log), Settings: cfg, Log: log, open: map[store.Ref]*openSession{}}
}

// Close closes the files. No call may be under way.
func (e *Engine) Close() error {
	errs := []error{e.Model.Close()}
	for _, s := range e.open {
		errs = append(errs, s.Close())
	}
	return errors.Join(append(errs, e.Store.Close())...)
}

// With runs fn on a session, as one transaction. If fn fails, nothing is changed.
// It may run more than once, so it must set its results rather than add to them.
func (e *Engine) With(ctx context.Context, ref store.Ref, fn func(*Session) error) error {
	return e.inTurn(ctx, ref, func(s *Session) error {
		err := s.transact(ref.Key, fn)
		if ref.Key = ""; err == nil && s.Vectors.Behind() {
			e.Model.Queue(ref, e.VectorsOf(ref))
		}
		return err
	})
}

// VectorsOf returns the way by which the model reaches a session, for as long as that is in memory.
func (e *Engine) VectorsOf(ref store.Ref) gist.Visit {
	return func(ctx context.Context, fn func(*gist.Vectors) error) error {
		return e.inTurn(ctx, ref, func(s *Session) error {
			if s.Graph == nil {
				return nil
			}
			return s.transact("", func(s *Session) error { return fn(s.Vectors) })
		})
	}
}

// Glance is [Engine.With] for a caller that goes through many sessions. It leaves none in memory that was not there.
func (e *Engine) Glance(ctx context.Context, ref store.Ref, fn func(*Session) error) error {
	wasOpen := true
	err := e.inTurn(ctx, ref, func(s *Session) error {
		wasOpen = s.Graph != nil
		return nil
	})
	if err = cmp.Or(err, e.With(ctx, ref, fn)); wasOpen {
		return err
	}
	return errors.Join(err, e.inTurn(context.WithoutCancel(ctx), ref, (*Session).Close))
}

// Delete removes all that is held of a session.
func (e *Engine) Delete(ctx context.Context, ref store.Ref) error {
	return e.inTurn(ctx, ref, (*Session).Delete)
}

// inTurn waits for a session's turn, and runs fn on it.
func (e *Engine) inTurn(ctx context.Context, ref store.Ref, fn func(*Session) error) error {
	if ref.ID == "" {
		return errors.New("the session has no id")
	}
	name := store.Ref{Agent: ref.Agent, ID: ref.ID, Ephemeral: ref.Ephemeral}
	e.mu.Lock()
	s := e.open[name]
	if s == nil {
		s = &openSession{Session: Session{Session: e.Store.Session(ref), Settings: e.Settings, model: e.Model}, turn: make(chan struct{}, 1)}
		e.open[name] = s
	}
	s.users++
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if s.users, s.used = s.users-1, time.Now(); s.users == 0 && !s.IsOpen() {
			delete(e.open, name)
		}
	}()

	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		if err := ctx.Err(); err != nil {
			return err
		}
		return fn(&s.Session)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// InUse returns the stored sessions that are in memory.
func (e *Engine) InUse() []store.Ref {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(e.open)), func(ref store.Ref) bool { return ref.Ephemeral })
}

// Tidy lets idle sessions leave memory, and holds each agent's store to its cap.
// It returns the number of sessions that stay.
func (e *Engine) Tidy(now time.Time) (int, error) {
	var errs []error
	e.mu.Lock()
	before := len(e.open)
	for ref, s := range e.open {
		// An incognito session's pins exist nowhere else, so it stays until it is deleted.
		if s.users == 0 && now.Sub(s.used) > IdleTime && (!ref.Ephemeral || len(s.Pins) == 0) {
			delete(e.open, ref)
			errs = append(errs, s.Close())
		}
	}
	left := len(e.open)
	e.mu.Unlock()
	if left < before {
		debug.FreeOSMemory()
	}
	return left, errors.Join(append(errs, e.Store.Trim(int64(e.Settings.MaxStoreMB)*1e6, now.Add(-IdleTime)))...)
}
