package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"compressor/internal/store/sqlite"
)

// Health is the state of one agent's files.
type Health struct {
	Agent    string
	Bytes    int64
	Sessions int
	Damage   error    // why some cannot be used, if so
	SetAside []string // damaged files that were replaced
}

// Inspect reads all of every agent's files. It mends and migrates nothing.
func (st *Store) Inspect(ctx context.Context) ([]Health, error) {
	agents, err := st.Agents()
	var all []Health
	for _, agent := range agents {
		h, dir := Health{Agent: agent}, st.catalog(agent).dir
		var paths []string
		paths, h.Bytes, h.Damage = dir.files()
		for _, path := range paths {
			if err := ctx.Err(); err != nil {
				return all, err
			}
			h.inspect(dir, path)
		}
		all = append(all, h)
	}
	return all, err
}

func (h *Health) inspect(dir folder, path string) {
	check := (*sqlite.Conn).Check
	switch name := filepath.Base(path); {
	case strings.HasSuffix(name, "-wal"), strings.HasSuffix(name, "-shm"):
		return
	case strings.Contains(name, sqlite.AsideMark):
		h.SetAside = append(h.SetAside, path)
		return
	case filepath.Dir(path) == dir.sessions() && strings.HasSuffix(name, ".sqlite"):
		check = checkSession
		h.Sessions++
	case path != dir.catalogFile() && name != graphFile1 && name != vaultFile1:
		return
	}
	if _, err := peek(path, func(db *sqlite.Conn) (any, error) { return nil, check(db) }); err != nil && exists(path) {
		h.Damage = errors.Join(h.Damage, fmt.Errorf("%s: %w", path, err))
	}
}

// DamagedFiles returns the files of an agent that were set aside, and those of
// sessions too damaged to be listed. With an id it returns only that session's.
// Unlike [Store.Inspect], it is quick: it reads no file that is listed.
func (st *Store) DamagedFiles(agent, id string) (damaged []string) {
	dir, listed := st.catalog(agent).dir, map[string]bool{}
	// What cannot be listed is reported by whoever asks for the list.
	listings, _ := st.List(agent)
	paths, _, _ := dir.files()
	for _, l := range listings {
		listed[dir.sessionFile(l.ID)] = true
	}
	for _, path := range paths {
		switch {
		case id != "" && !strings.HasPrefix(path, dir.sessionFile(id)), strings.HasSuffix(path, "-wal"), strings.HasSuffix(path, "-shm"):
		case strings.Contains(filepath.Base(path), sqlite.AsideMark):
			damaged = append(damaged, path)
		case filepath.Dir(path) == dir.sessions() && strings.HasSuffix(path, ".sqlite") && !listed[path]:
			if _, err := peek(path, readHead); sqlite.IsDamage(err) {
				damaged = append(damaged, path)
			}
		}
	}
	return damaged
}

// Trim drops the messages of sessions that were last used before a time, oldest
// first, until each agent's files take at most limit bytes. It drops only what
// the host can give back, which is read again at the session's next turn.
func (st *Store) Trim(limit int64, idleSince time.Time) error {
	agents, err := st.Agents()
	for _, agent := range agents {
		err = errors.Join(err, st.trim(st.catalog(agent), limit, idleSince))
	}
	return err
}

func (st *Store) trim(c *catalog, limit int64, idleSince time.Time) error {
	if _, size, err := c.dir.files(); err != nil || size <= limit {
		return err
	}
	listings, err := st.List(c.agent)
	for _, l := range slices.Backward(listings) {
		if !l.FromHost || l.Position == 0 || l.Updated >= idleSince.UnixMilli() {
			continue
		}
		s := st.Session(l.Ref)
		s.keepsPlace = true
		err = errors.Join(err, s.Transact("", func() error {
			s.Cursor, s.Position, s.unscrubbed = "", 0, true
			return errors.Join(s.keepBill(), s.Truncate(0))
		}), s.Close())
		if _, size, _ := c.dir.files(); size <= limit {
			break
		}
	}
	return err
}
