package engine

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"compressor/graph"
	"compressor/internal/db"
	"compressor/internal/vault"
)

// Each agent has a folder in the state folder, which other programs may share:
//
//	agent-main.store/graph.db   what can be derived again from the host's transcript
//	agent-main.store/vault.db   what only we hold
const (
	agentPrefix, agentSuffix = "agent-", ".store"
	graphFile, vaultFile     = "graph.db", "vault.db"
)

func (e *Engine) agentDir(ref Ref) string {
	if ref.Ephemeral {
		return ""
	}
	return filepath.Join(e.cfg.StateDir, agentPrefix+url.QueryEscape(ref.Agent)+agentSuffix)
}

// storedID returns a session's id in its store. Ephemeral sessions of all agents share one.
func storedID(ref Ref) string {
	if ref.Ephemeral {
		return ref.Agent + "\x00" + ref.ID
	}
	return ref.ID
}

// An agent opens its stores on first use, and replaces one that is damaged.
type agent struct {
	dir string // empty for stores in memory
	log *slog.Logger

	mu     sync.RWMutex // held for reading while stores is in use
	stores *stores
}

type stores struct {
	graphs *graph.Store
	vault  *vault.Vault
}

func (a *agent) path(file string) string {
	if a.dir == "" {
		return db.Memory
	}
	return filepath.Join(a.dir, file)
}

// use runs fn on the stores. If it meets damage, the next use has a new file.
func (a *agent) use(ctx context.Context, fn func(*stores) error) error {
	st, err := a.acquire(ctx)
	if err != nil {
		return err
	}
	func() {
		defer a.mu.RUnlock()
		err = fn(st)
	}()
	if db.IsDamage(err) {
		err = errors.Join(err, a.mend(ctx, st))
	}
	return err
}

// acquire returns the stores with the lock held for reading.
func (a *agent) acquire(ctx context.Context) (*stores, error) {
	for {
		if a.mu.RLock(); a.stores != nil {
			return a.stores, nil
		}
		a.mu.RUnlock()
		if err := a.open(context.WithoutCancel(ctx)); err != nil {
			return nil, err
		}
	}
}

func (a *agent) open(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stores != nil {
		return nil
	}
	graphs, err := openOrReplace(ctx, a, graphFile, graph.Open)
	if err != nil {
		return err
	}
	v, err := openOrReplace(ctx, a, vaultFile, vault.Open)
	if err != nil {
		return errors.Join(err, graphs.Close())
	}
	a.stores = &stores{graphs, v}
	return nil
}

func openOrReplace[T any](ctx context.Context, a *agent, file string, open func(context.Context, string) (T, error)) (T, error) {
	store, err := open(ctx, a.path(file))
	if db.IsDamage(err) && a.setAside(file) == nil {
		return open(ctx, a.path(file))
	}
	return store, err
}

// mend sets aside whichever of the stores is damaged, unless another call has.
func (a *agent) mend(ctx context.Context, st *stores) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stores != st {
		return nil
	}
	file := graphFile
	if db.IsDamage(st.vault.Check(context.WithoutCancel(ctx))) {
		file = vaultFile
	}
	return errors.Join(a.close(), a.setAside(file))
}

func (a *agent) setAside(file string) error {
	if a.dir == "" {
		return nil
	}
	a.log.Warn("setting a damaged store aside", "file", a.path(file))
	return db.SetAside(a.path(file), time.Now())
}

func (a *agent) close() error {
	st := a.stores
	if a.stores = nil; st == nil {
		return nil
	}
	return errors.Join(st.graphs.Close(), st.vault.Close())
}
