package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"compressor/graph"
	"compressor/internal/db"
	"compressor/internal/vault"
)

// Each agent has a folder in the state folder, which other programs may share:
//
//	agent-main.store/graph.db   what can be derived again from the host's transcript
//	agent-main.store/vault.db   what only we hold
//	agent-main.store/lock       held while a process opens or replaces the two
const (
	agentPrefix, agentSuffix = "agent-", ".store"
	graphFile, vaultFile     = "graph.db", "vault.db"
	lockFile                 = "lock"
)

// lockWait is how long a process waits for another to open or replace the files.
const lockWait = 5 * time.Second

func (e *Engine) agentDir(ref Ref) string {
	if ref.Ephemeral {
		return ""
	}
	return filepath.Join(e.cfg.StateDir, agentPrefix+url.QueryEscape(ref.Agent)+agentSuffix)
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

// replaced reports whether another process, or the user, has moved a file away.
func (st *stores) replaced() bool { return st.graphs.Replaced() || st.vault.Replaced() }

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

// retry is use, again for as long as the cause of a failure has been mended:
// once for each file, and once for another process's write.
func (a *agent) retry(ctx context.Context, fn func(*stores) error) (err error) {
	for range 4 {
		if err = a.use(ctx, fn); !errors.Is(err, graph.ErrStale) && !db.IsDamage(err) {
			break
		}
	}
	return err
}

// acquire returns the stores with the lock held for reading.
func (a *agent) acquire(ctx context.Context) (*stores, error) {
	for opened := false; ; opened = true {
		if a.mu.RLock(); a.stores != nil && (opened || !a.stores.replaced()) {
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
	if a.stores != nil && !a.stores.replaced() {
		return nil
	}
	if err := errors.Join(a.close(), checkFormats(ctx, a.dir)); err != nil {
		return err
	}
	return a.locked(ctx, func() error {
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
	})
}

// checkFormats refuses a folder in which either file is newer, before the other is touched.
func checkFormats(ctx context.Context, dir string) error {
	if dir == "" {
		return nil
	}
	return cmp.Or(db.CheckFormat(ctx, filepath.Join(dir, graphFile), graph.Format), db.CheckFormat(ctx, filepath.Join(dir, vaultFile), vault.Format))
}

// locked runs fn while no other process opens or replaces the files. Two that
// met the same damage would else set aside each other's new file.
func (a *agent) locked(ctx context.Context, fn func() error) error {
	if a.dir == "" {
		return fn()
	}
	if err := os.MkdirAll(a.dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(a.path(lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another process to open %s: %w", a.dir, err)
	}
	defer lock.Close()
	return fn()
}

func openOrReplace[T any](ctx context.Context, a *agent, file string, open func(context.Context, string) (T, error)) (T, error) {
	store, err := open(ctx, a.path(file))
	if !db.IsDamage(err) {
		return store, err
	}
	if err := a.replace(ctx, file); err != nil {
		return store, err
	}
	return open(ctx, a.path(file))
}

// mend replaces whichever of the stores is damaged, unless another call or process has.
func (a *agent) mend(ctx context.Context, st *stores) error {
	ctx = context.WithoutCancel(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.locked(ctx, func() error {
		if a.stores != st || st.replaced() {
			return nil
		}
		file := graphFile
		if db.IsDamage(st.vault.Check(ctx)) {
			file = vaultFile
		}
		return errors.Join(a.close(), a.replace(ctx, file))
	})
}

// replace sets a damaged file aside. A graph is read again from the host; of a
// vault, all that is still readable is kept.
func (a *agent) replace(ctx context.Context, file string) error {
	if a.dir == "" {
		return nil
	}
	a.log.Warn("setting a damaged store aside", "file", a.path(file))
	if file == vaultFile {
		return vault.Salvage(ctx, a.path(file), time.Now())
	}
	return db.SetAside(a.path(file), time.Now())
}

func (a *agent) close() error {
	st := a.stores
	if a.stores = nil; st == nil {
		return nil
	}
	return errors.Join(st.graphs.Close(), st.vault.Close())
}
