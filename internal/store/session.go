package store

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/store/sqlite"
)

//go:embed session.sql
var sessionSQL string

func sessionSchema() sqlite.Schema {
	return sqlite.Schema{Format: Format, SQL: sessionSQL + graph.Schema}
}

// A Head says which session a file holds, and how far it has read the host's transcript.
type Head struct {
	ID, Key      string // the host's names for the session
	Conversation string // the reset that began the present conversation, if any
	Cursor       string // the place in the host's transcript
	Position     int    // the number of messages up to Cursor
	FromHost     bool   // the host has given it from its start, and so can again
	Source       string // the id of the session that it is a fork of, while the copied messages come in
	Updated      int64  // when it was last used, in Unix ms

	root       string // see rootOf
	revision   int64  // rises with every change, and is 0 before the first
	applied    int    // the number of tombstones that have been applied
	unscrubbed bool   // the file may still hold the bytes of deleted rows
}

const headColumns = "id, key, root, conversation, cursor, position, from_host, source, updated, revision, applied, unscrubbed"

func (h *Head) fields() []any {
	return []any{&h.ID, &h.Key, &h.root, &h.Conversation, &h.Cursor, &h.Position, &h.FromHost, &h.Source, &h.Updated, &h.revision, &h.applied, &h.unscrubbed}
}

func readHead(db *sqlite.Conn) (Head, error) {
	h, _, err := sqlite.First(db, (*Head).fields, "SELECT "+headColumns+" FROM head")
	return h, err
}

func writeHead(db *sqlite.Conn, h Head) error {
	return db.Exec("INSERT OR REPLACE INTO head VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", h.fields()...)
}

// A Session is one session's file, and what memory holds of it. It is not safe
// for concurrent use. Its fields and methods may be used only inside
// [Session.Transact]. Callers may set the fields of Head, and change the others through methods.
type Session struct {
	Head

	Agent      string
	Graph      *graph.Graph // nil while memory holds nothing
	Pins       []graph.Pin
	Turns      []ledger.Turn
	Tombstones Tombstones // all of which have been applied

	// Generation changes whenever the graph was loaded again or the documents
	// were removed, so that callers know to renew what they derived from them.
	Generation int

	store      *Store
	catalog    *catalog
	ephemeral  bool
	db         *sqlite.Conn // nil until it is needed
	stored     Head         // as the file has it
	mustSync   bool         // this transaction wrote the only copy of something
	keepsPlace bool         // its changes are no use of it, and so leave its place in the list
	wantsSpare bool         // it was imported, so the host cannot give it back
	erased     Erased       // by the tombstones that this transaction found waiting
}

// Session returns a session, which is empty if it was never stored. The caller closes it.
func (st *Store) Session(ref Ref) *Session {
	return &Session{Agent: ref.Agent, Head: Head{ID: ref.ID, Key: ref.Key}, store: st, catalog: st.catalog(ref.Agent), ephemeral: ref.Ephemeral}
}

// IsOpen reports whether the session has its file open, and so needs closing.
func (s *Session) IsOpen() bool { return s.db != nil }

// Ephemeral reports whether the session lives in memory only.
func (s *Session) Ephemeral() bool { return s.ephemeral }

// errNewTombstones reports that something was forgotten while a transaction ran.
var errNewTombstones = errors.New("something was forgotten meanwhile")

// Transact runs fn as one transaction on the session as it now is in its file.
// If fn fails, nothing is changed. Fn runs again if the cause was one that could
// be mended, such as damage. A key that is not empty becomes the session's.
func (s *Session) Transact(key string, fn func() error) (err error) {
	const attempts = 4
	for range attempts {
		switch err = s.attempt(key, fn); {
		case errors.Is(err, errNewTombstones):
		case errors.Is(err, sqlite.ErrMoved):
			_ = s.closeFile() // nothing that it could still write would be kept
		case sqlite.IsDamage(err) && !s.ephemeral:
			if err := s.salvage(); err != nil {
				return err
			}
		default:
			return err
		}
	}
	return err
}

func (s *Session) attempt(key string, fn func() error) error {
	if err := s.open(); err != nil {
		return err
	}
	committed := false
	defer func() { // also after a panic
		if !committed && (s.db.Writes() > 0 || s.Head != s.stored) || s.Graph != nil && s.Graph.Err() != nil {
			s.Graph = nil // memory is ahead of the file
		} else if s.Graph != nil {
			s.Graph.Release()
		}
	}()
	err := s.db.Transact(func() error {
		if err := s.refresh(key); err != nil {
			return err
		}
		tidied := s.Head
		wroteBefore := s.db.Writes()
		if err := fn(); err != nil || s.Graph.Err() != nil {
			return cmp.Or(s.Graph.Err(), err)
		}
		return s.finish(s.Head != tidied || s.db.Writes() > wroteBefore)
	})
	if err != nil {
		return err
	}
	committed, s.stored = true, s.Head
	return s.settle()
}

func (s *Session) path() string {
	if s.ephemeral {
		return sqlite.Memory
	}
	return s.catalog.dir.sessionFile(s.ID)
}

func (s *Session) open() (err error) {
	if s.db != nil {
		return nil
	}
	open := func() (err error) {
		s.db, err = sqlite.Open(s.path(), sessionSchema())
		return err
	}
	if s.ephemeral {
		return open()
	}
	// The catalog comes first, as opening it migrates the folder.
	if err := s.catalog.use(func(*sqlite.Conn) error { return nil }); err != nil {
		return err
	}
	return s.catalog.dir.locked(open)
}

// refresh loads the session unless memory has its newest revision, and applies any new tombstones.
func (s *Session) refresh(key string) error {
	s.mustSync, s.erased = false, Erased{}
	head, err := readHead(s.db)
	if err != nil {
		return err
	}
	head.ID, head.Key = s.ID, cmp.Or(head.Key, s.Key)
	if s.Graph == nil || head.revision != s.revision {
		s.Head, s.stored = head, head
		if err := s.load(); err != nil {
			return err
		}
	}
	if key != "" && key != s.Key {
		s.Key, s.Tombstones = key, nil
	}
	if s.Tombstones, err = s.currentTombstones(); err != nil || len(s.Tombstones) == s.applied {
		return err
	}
	if s.applied = len(s.Tombstones); s.revision == 0 {
		return nil
	}
	s.unscrubbed = true
	s.erased, err = s.erase(s.Tombstones, false)
	return err
}

// currentTombstones reads them from the catalog. Those of the stored sessions
// also apply to an ephemeral one, which may stand in for a stored one.
func (s *Session) currentTombstones() (Tombstones, error) {
	if s.ephemeral && !exists(string(s.catalog.dir)) {
		return nil, nil
	}
	return s.catalog.tombstones(s.ID, s.Key, s.Tombstones)
}

func (s *Session) load() (err error) {
	s.Graph = nil
	g, graphErr := graph.Load(s.db, s.store.options)
	pins, pinsErr := readPins(s.db)
	turns, turnsErr := readTurns(s.db)
	if err := cmp.Or(graphErr, pinsErr, turnsErr); err != nil {
		return err
	}
	if s.Position > len(g.Messages) { // the file has lost its newest messages
		s.Cursor, s.Position = "", len(g.Messages)
	}
	s.Graph, s.Pins, s.Turns = g, pins, turns
	s.Generation++
	return nil
}

// finish gives a changed session its next revision. Used says that the caller
// changed it, rather than the store by applying tombstones or a new analysis.
func (s *Session) finish(used bool) error {
	if !used && (s.revision == 0 || s.db.Writes() == 0 && s.Head == s.stored) {
		return nil
	}
	if s.revision++; used && !s.keepsPlace {
		s.Updated = time.Now().UnixMilli()
	}
	if err := writeHead(s.db, s.Head); err != nil || s.ephemeral {
		return err
	}
	// The listing goes first and the tombstones are counted after it. So whoever
	// is forgetting either finds this session in the list, or has been noticed here.
	if err := s.catalog.use(func(db *sqlite.Conn) error { return list(db, s.Head) }); err != nil {
		return err
	}
	all, err := s.currentTombstones()
	if err == nil && len(all) != s.applied {
		return errNewTombstones
	}
	return err
}

// settle does what must follow a commit and cannot be part of it.
func (s *Session) settle() error {
	if s.mustSync && !s.ephemeral {
		if err := s.db.Sync(); err != nil {
			return err
		}
	}
	// The change is made, so a failure here must not fail the call. The next one tries again.
	if err := s.scrub(); err != nil {
		s.store.log.Warn("clearing a session's file of deleted text", "error", err)
	}
	return nil
}

// scrub rewrites the file, and renews its spare copy, if rows were deleted whose bytes must go.
func (s *Session) scrub() error {
	if !s.unscrubbed || s.ephemeral {
		return nil
	}
	if err := s.db.Vacuum(); err != nil {
		return err
	}
	if spare := s.path() + spareSuffix; s.wantsSpare || exists(spare) {
		if err := s.db.CopyTo(spare); err != nil {
			return fmt.Errorf("copy the session: %w", err)
		}
	}
	s.unscrubbed, s.stored.unscrubbed = false, false
	return s.db.Exec("UPDATE head SET unscrubbed = 0 WHERE revision = ?", s.revision)
}

// Close closes the file. One to which nothing was ever written is removed.
func (s *Session) Close() error {
	if s.db != nil && !s.ephemeral && s.stored.revision == 0 {
		// If this fails, an empty file stays, which does no harm.
		_ = s.db.Transact(func() error {
			if head, err := readHead(s.db); err != nil || head.revision > 0 {
				return err
			}
			return sqlite.Remove(s.path())
		})
	}
	return s.closeFile()
}

func (s *Session) closeFile() error {
	db := s.db
	if s.db, s.Graph = nil, nil; db == nil {
		return nil
	}
	return db.Close()
}
