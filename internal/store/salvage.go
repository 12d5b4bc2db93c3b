package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"os"

	"compressor/graph"
	"compressor/internal/store/sqlite"
)

// A rescue says how one sort of file is replaced when it is damaged.
type rescue struct {
	schema sqlite.Schema
	check  func(*sqlite.Conn) error // reads all of a file
	fill   func(*sqlite.Conn) error // copies what can be saved into a new one
}

// replace sets a damaged file aside, and puts a new one in its place. The caller
// holds the folder's lock. A file that turns out to be intact was replaced by
// another process meanwhile, and stays.
func (r rescue) replace(path string, log *slog.Logger) error {
	if _, err := peek(path, func(db *sqlite.Conn) (any, error) { return nil, r.check(db) }); !sqlite.IsDamage(err) {
		return nil
	}
	log.Warn("setting a damaged store aside", "file", path)
	draft := path + sqlite.AsideMark + "draft" // so that what a crash leaves of it counts as set aside
	if err := sqlite.Remove(draft); err != nil {
		return err
	}
	db, err := sqlite.Open(draft, r.schema)
	if err != nil {
		return err
	}
	if err := errors.Join(r.fill(db), db.Close()); err != nil {
		return err
	}
	if err := sqlite.SetAside(path); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// salvage replaces the catalog's damaged file. Its list is made again from the sessions' own files.
func (c *catalog) salvage() error {
	path := c.dir.catalogFile()
	return rescue{catalogSchema(), (*sqlite.Conn).Check, func(db *sqlite.Conn) error {
		return cmp.Or(db.Salvage(path, "tombstones"), db.Salvage(path+spareSuffix, "tombstones"))
	}}.replace(path, c.log)
}

// salvage replaces the session's damaged file. The index and the epoch are derived
// again. Any gap in the messages is filled from the spare copy of an imported
// session, or else by the host, which is asked for its transcript from the start.
func (s *Session) salvage() error {
	_ = s.closeFile() // it is damaged anyway
	path := s.path()
	fill := func(db *sqlite.Conn) error {
		err := cmp.Or(db.Salvage(path, "head", "messages", "originals", "pins", "turns", "documents", "commits"), graph.RemoveUnreadable(db))
		err = cmp.Or(err, db.Salvage(path+spareSuffix, "head", "messages", "originals", "turns", "documents"), restoreSparePins(path, db))
		head, headErr := readHead(db)
		head.ID, head.Key, head.Cursor = s.ID, cmp.Or(head.Key, s.Key), ""
		head.revision, head.applied = head.revision+1, 0
		return cmp.Or(err, headErr, writeHead(db, head), db.Exec("DELETE FROM documents WHERE kind NOT IN (?, ?, ?)", modelNotes, Runs, pastBills))
	}
	return s.catalog.dir.locked(func() error { return rescue{sessionSchema(), checkSession, fill}.replace(path, s.store.log) })
}

// checkSession reads all of a session's file.
func checkSession(db *sqlite.Conn) error {
	if format, err := db.Format(); err != nil || format == 0 {
		return err
	}
	if err := db.Check(); err != nil {
		return err
	}
	return graph.Check(db)
}

// sparePinsSuffix names a second copy of a session's pins, which nothing else could bring back.
const sparePinsSuffix = ".pins"

// writeSparePins runs under the session's write lock, so copies cannot overtake each other.
func (s *Session) writeSparePins() error {
	if s.ephemeral {
		return nil
	}
	return writeSparePins(s.path(), s.Pins)
}

func writeSparePins(sessionFile string, pins []graph.Pin) error {
	path := sessionFile + sparePinsSuffix
	if len(pins) == 0 {
		return sqlite.Remove(path)
	}
	list := make([]pinJSON, len(pins))
	for i, p := range pins {
		list[i] = pinJSON(p)
	}
	data, _ := json.Marshal(list) // strings and whole numbers always encode
	return replaceFile(path, data)
}

// restoreSparePins puts the spare copy of the pins, if one can be read, in place of those that were salvaged.
func restoreSparePins(sessionFile string, db *sqlite.Conn) error {
	var list []pinJSON
	data, _ := os.ReadFile(sessionFile + sparePinsSuffix)
	if readable := json.Unmarshal(data, &list) == nil; !readable {
		return nil
	}
	pins := make([]graph.Pin, len(list))
	for i, p := range list {
		pins[i] = graph.Pin(p)
	}
	return writePins(db, pins)
}
