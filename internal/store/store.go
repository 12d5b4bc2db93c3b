// Package store keeps the sessions in SQLite. It owns the files, their formats
// and migrations, and all that only we hold: originals, pins and tombstones. It
// also forgets, and writes and reads backups.
//
// Start with [Open], then [Store.Session] and [Session.Transact]. The state
// folder has one folder for each agent:
//
//	agent-main.store/catalog.sqlite           the list of sessions, and the tombstones
//	agent-main.store/sessions/3fa9c1….sqlite  one session
//	agent-main.store/lock                     held while a file is created, migrated or replaced
//
// A session has a file of its own, so that deleting it, forgetting in it, waiting
// for its lock and finding it damaged all concern that session alone. Several
// processes may use one folder at once.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"compressor/graph"
)

// Format is the version of the files and of backups.
//
//	1  graph.db and vault.db, each with all of an agent's sessions; see format1.go
//	2  a catalog, and a file for each session
const Format = 2

const (
	agentPrefix, agentSuffix = "agent-", ".store"

	// spareSuffix names the second copy of a file that holds what the host cannot give back.
	spareSuffix = ".spare"

	// lockWait is long enough for another process to migrate a large store.
	lockWait = time.Minute
)

// A Ref names one of the host's sessions.
type Ref struct {
	Agent, ID, Key string
	Ephemeral      bool // nothing of it may reach the disk
}

// A Store is a state folder. It is safe for concurrent use.
type Store struct {
	dir     string
	options graph.Options
	log     *slog.Logger

	mu       sync.Mutex
	catalogs map[string]*catalog // by agent
}

// Open returns the store in a folder. It opens no file until one is needed.
func Open(dir string, options graph.Options, log *slog.Logger) *Store {
	return &Store{dir: dir, options: options, log: log, catalogs: map[string]*catalog{}}
}

// Close closes the catalogs. The caller closes its sessions first.
func (st *Store) Close() error {
	var errs []error
	for _, c := range st.catalogs {
		errs = append(errs, c.close())
	}
	return errors.Join(errs...)
}

// Agents returns the names of the agents that have a folder, in order.
func (st *Store) Agents() ([]string, error) {
	entries, err := os.ReadDir(st.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var agents []string
	for _, entry := range entries {
		name, prefixed := strings.CutPrefix(entry.Name(), agentPrefix)
		name, suffixed := strings.CutSuffix(name, agentSuffix)
		if agent, err := url.QueryUnescape(name); err == nil && prefixed && suffixed && entry.IsDir() {
			agents = append(agents, agent)
		}
	}
	return agents, err
}

func (st *Store) catalog(agent string) *catalog {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.catalogs[agent] == nil {
		dir := folder(filepath.Join(st.dir, agentPrefix+url.QueryEscape(agent)+agentSuffix))
		st.catalogs[agent] = &catalog{agent: agent, dir: dir, log: st.log}
	}
	return st.catalogs[agent]
}

// A folder is that of one agent.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }
func (f folder) catalogFile() string     { return f.path("catalog.sqlite") }
func (f folder) sessions() string        { return f.path("sessions") }

func (f folder) sessionFile(id string) string {
	return filepath.Join(f.sessions(), subjectOf(id)+".sqlite")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// locked runs fn while no other process creates, migrates or replaces a file in
// the folder. Two that met the same damage would otherwise set aside each other's new file.
func (f folder) locked(fn func() error) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(f.path("lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another process to open %s: %w", f, err)
	}
	defer lock.Close()
	return fn()
}

// files lists the folder's files, those of its sessions included.
func (f folder) files() (paths []string, bytes int64, err error) {
	err = filepath.WalkDir(string(f), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, err := entry.Info(); err == nil { // a log may have gone since it was listed
			paths, bytes = append(paths, path), bytes+info.Size()
		}
		return nil
	})
	return paths, bytes, err
}

// replaceFile writes a small file whole or not at all.
func replaceFile(path string, data []byte) error {
	draft := path + "." + strconv.Itoa(os.Getpid())
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return os.Rename(draft, path)
}
