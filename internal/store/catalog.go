package store

import (
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"compressor/graph"
	"compressor/internal/store/sqlite"
	"compressor/internal/text"
)

//go:embed catalog.sql
var catalogSQL string

func catalogSchema() sqlite.Schema { return sqlite.Schema{Format: Format, SQL: catalogSQL} }

// A catalog lists one agent's sessions, and holds their tombstones. It is safe for concurrent use.
type catalog struct {
	agent string
	dir   folder
	log   *slog.Logger

	mu sync.Mutex
	db *sqlite.Conn // nil until it is needed
}

// use runs fn on the catalog's file, which it opens first or replaces if it is damaged.
func (c *catalog) use(fn func(*sqlite.Conn) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	attempt := func(prepare func() error) error {
		if c.db != nil && c.db.Moved() {
			_ = c.close() // nothing that it could still write would be kept
		}
		if c.db == nil {
			if err := c.dir.locked(prepare); err != nil {
				return errors.Join(err, c.close())
			}
		}
		return fn(c.db)
	}
	err := attempt(c.open)
	if !sqlite.IsDamage(err) {
		return err
	}
	_ = c.close() // it is damaged anyway
	return attempt(func() error {
		if err := c.salvage(); err != nil {
			return err
		}
		return c.open()
	})
}

func (c *catalog) open() (err error) {
	if err := checkFormat1(c.dir); err != nil {
		return err
	}
	if c.db, err = sqlite.Open(c.dir.catalogFile(), catalogSchema()); err != nil {
		return err
	}
	if err := migrateFormat1(c.dir, c.db, c.log); err != nil {
		return err
	}
	return c.listStrays()
}

func (c *catalog) close() error {
	db := c.db
	if c.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

// listStrays lists the sessions that have a file and no row, as after a
// migration, a damaged catalog or a restored backup.
func (c *catalog) listStrays() error {
	ids, err := sqlite.All(c.db, sqlite.Column[string], "SELECT id FROM sessions")
	if err != nil {
		return err
	}
	listed := map[string]bool{}
	for _, id := range ids {
		listed[c.dir.sessionFile(id)] = true
	}
	entries, err := os.ReadDir(c.dir.sessions())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(c.dir.sessions(), entry.Name())
		if listed[path] || !strings.HasSuffix(path, ".sqlite") {
			continue
		}
		// A file that cannot be read now is mended and listed when its session is next used.
		if h, headErr := peek(path, readHead); headErr == nil && h.revision > 0 {
			err = errors.Join(err, list(c.db, h))
		}
	}
	return err
}

// peek reads from a session's file without waiting for whoever is writing to it.
func peek[T any](path string, read func(*sqlite.Conn) (T, error)) (value T, err error) {
	db, err := sqlite.OpenExisting(path, Format)
	if err != nil {
		return value, err
	}
	defer db.Close()
	return read(db)
}

func list(db *sqlite.Conn, h Head) error {
	return db.Exec(`INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL) ON CONFLICT
		DO UPDATE SET key = ?2, root = ?3, updated = ?4, revision = ?5, from_host = ?6, position = ?7, figures = NULL`,
		h.ID, h.Key, h.root, h.Updated, h.revision, h.FromHost, h.Position)
}

// A Listing is what is known of a session without opening it.
type Listing struct {
	Ref
	Updated  int64 // Unix ms
	FromHost bool  // as in [Head]
	Position int
}

// List returns the sessions of some agents, or with none named of all, the most
// recently used first. If an agent's cannot be read, it returns the others' along with the error.
func (st *Store) List(agents ...string) (all []Listing, err error) {
	if len(agents) == 0 {
		agents, err = st.Agents()
	}
	for _, agent := range agents {
		err = errors.Join(err, st.catalog(agent).use(func(db *sqlite.Conn) error {
			listings, err := sqlite.All(db, func(l *Listing) []any {
				l.Agent = agent
				return []any{&l.ID, &l.Key, &l.Updated, &l.FromHost, &l.Position}
			}, "SELECT id, key, updated, from_host, position FROM sessions ORDER BY updated DESC, rowid DESC")
			if err == nil {
				all = append(all, listings...)
			}
			return err
		}))
	}
	slices.SortStableFunc(all, func(a, b Listing) int { return cmp.Compare(b.Updated, a.Updated) })
	return all, err
}

// SetFigures keeps a report's figures on the session until it next changes. They must hold no text of it.
func (s *Session) SetFigures(figures []byte) error {
	return s.catalog.use(func(db *sqlite.Conn) error {
		return db.Exec("UPDATE sessions SET figures = ? WHERE id = ?", figures, s.ID)
	})
}

// Figures returns what [Session.SetFigures] was given, or nil if the session has changed since.
func (st *Store) Figures(ref Ref) (figures []byte, err error) {
	err = st.catalog(ref.Agent).use(func(db *sqlite.Conn) (err error) {
		figures, _, err = sqlite.First(db, sqlite.Column[[]byte], "SELECT figures FROM sessions WHERE id = ?", ref.ID)
		return err
	})
	return figures, err
}

// Find returns the matches for some terms in a stored session, and its head, without
// loading it or waiting for it. It mends nothing, and may lag behind a forgetting.
func (st *Store) Find(ref Ref, terms []text.Term) (matches []graph.Match, h Head, err error) {
	h, err = peek(st.catalog(ref.Agent).dir.sessionFile(ref.ID), func(db *sqlite.Conn) (_ Head, err error) {
		if matches, err = graph.Find(db, st.options, terms); err != nil {
			return Head{}, err
		}
		return readHead(db)
	})
	return matches, h, err
}

// newest returns the id of the most recently used session, other than one, whose column has a value.
func (c *catalog) newest(column, value, except string) (id string, err error) {
	err = c.use(func(db *sqlite.Conn) (err error) {
		id, _, err = sqlite.First(db, sqlite.Column[string],
			"SELECT id FROM sessions WHERE "+column+" = ? AND id <> ? ORDER BY updated DESC, rowid DESC LIMIT 1", value, except)
		return err
	})
	return id, err
}

// ofSession selects the tombstones that apply to a session, given the subjects of its id and key.
const ofSession = " FROM tombstones WHERE subject IN ('', ?, ?)"

// tombstones returns those that apply to a session. They are only ever added,
// so if there are as many as in known, it returns known.
func (c *catalog) tombstones(id, key string, known Tombstones) (all Tombstones, err error) {
	err = c.use(func(db *sqlite.Conn) error {
		n, _, err := sqlite.First(db, sqlite.Column[int], "SELECT count(*)"+ofSession, subjectOf(id), subjectOf(key))
		if all = known; err != nil || n == len(known) {
			return err
		}
		all, err = sqlite.All(db, func(t *Tombstone) []any { return []any{&t.subject, &t.Since, &t.Until, &t.Phrase} },
			"SELECT subject, since, until, phrase"+ofSession+" ORDER BY rowid", subjectOf(id), subjectOf(key))
		return err
	})
	return all, err
}

// bury records tombstones, and returns once they are on the disk, in the catalog and in its spare copy.
func (c *catalog) bury(tombstones ...Tombstone) error {
	if len(tombstones) == 0 {
		return nil
	}
	return c.use(func(db *sqlite.Conn) error { return buryIn(db, c.dir, tombstones) })
}

func buryIn(db *sqlite.Conn, dir folder, tombstones Tombstones) error {
	err := db.Transact(func() error {
		for _, t := range tombstones {
			if err := db.Exec("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?, coalesce(?, x''))", t.subject, t.Since, t.Until, t.Phrase); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(db.Sync(), db.CopyTo(dir.catalogFile()+spareSuffix))
}

// unlist removes a session's row, from the bytes of the catalog and its spare copy too.
func (c *catalog) unlist(id string) error {
	return c.use(func(db *sqlite.Conn) error {
		if err := db.Exec("DELETE FROM sessions WHERE id = ?", id); err != nil {
			return err
		}
		return errors.Join(db.Vacuum(), db.CopyTo(c.dir.catalogFile()+spareSuffix))
	})
}
