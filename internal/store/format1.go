package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/secret"
	"compressor/internal/store/sqlite"
)

// Format 1 kept all of an agent's sessions in two files: graph.db had their
// messages, and vault.db the rest. The migration can be killed at any point:
//
//  1. Each session is copied to its own file in one transaction. One that is
//     there already is passed over, so a second run goes on where the first stopped.
//  2. The tombstones are copied, which a second run only repeats.
//  3. vault.db is emptied and marked as format 2, in one transaction. That ends
//     the migration, and keeps a format 1 release from starting afresh beside us.
//  4. graph.db is removed.
//
// Epochs are not copied. They are derived, so each session rebuilds once.
const graphFile1, vaultFile1 = "graph.db", "vault.db"

// checkFormat1 refuses a folder in which either old file is of a later release, before anything is written.
func checkFormat1(dir folder) error {
	for _, name := range []string{graphFile1, vaultFile1} {
		if _, err := peek(dir.path(name), (*sqlite.Conn).Format); errors.Is(err, sqlite.ErrNewer) {
			return err
		}
	}
	return nil
}

// An oldFile is one of the two files of format 1.
type oldFile struct {
	path    string
	db      *sqlite.Conn // nil if it is missing, empty, migrated or too damaged to open
	damaged bool
}

func openOld(path string) (*oldFile, error) {
	f := &oldFile{path: path}
	if !exists(path) {
		return f, nil
	}
	db, err := sqlite.OpenDamaged(path, Format)
	if f.damaged = sqlite.IsDamage(err); f.damaged {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	if format, err := db.Format(); err != nil || format != 1 {
		return f, errors.Join(err, db.Close())
	}
	f.db = db
	return f, nil
}

// rows calls fn with each row of a table that can be read and whose id lies in [first, end).
func (f *oldFile) rows(table, columns string, first, end int64, fn func(oldRow) error) error {
	if f.db == nil {
		return nil
	}
	for row := range f.db.Readable(table, columns, first, end) {
		if err := fn(row); err != nil {
			return err
		}
	}
	skipped, err := f.db.Skipped()
	f.damaged = f.damaged || skipped
	return err
}

// hold runs fn with the file's write lock, so that a format 1 release that is still running adds nothing meanwhile.
func (f *oldFile) hold(fn func() error) error {
	if f.db == nil {
		return fn()
	}
	return f.db.Transact(fn)
}

func (f *oldFile) close() error {
	db := f.db
	if f.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

// An oldRow is a row's id and then its columns. A garbled value reads as zero.
type oldRow []any

func (r oldRow) text(i int) string { s, _ := r[i].(string); return s }
func (r oldRow) int(i int) int64   { n, _ := r[i].(int64); return n }
func (r oldRow) blob(i int) []byte { b, _ := r[i].([]byte); return b }

func migrateFormat1(dir folder, catalog *sqlite.Conn, log *slog.Logger) error {
	graphs, err := openOld(dir.path(graphFile1))
	if err != nil {
		return err
	}
	defer graphs.close()
	vault, err := openOld(dir.path(vaultFile1))
	if err != nil {
		return err
	}
	defer vault.close()
	if !exists(graphs.path) && vault.db == nil && !vault.damaged {
		return nil
	}
	m := migration{dir: dir, graphs: graphs, vault: vault, sessions: map[string]*oldSession{}}
	if err := graphs.hold(func() error { return vault.hold(func() error { return m.copy(catalog) }) }); err != nil {
		return fmt.Errorf("migrate %s: %w", dir, err)
	}
	return m.retire(log)
}

type migration struct {
	dir           folder
	graphs, vault *oldFile
	sessions      map[string]*oldSession
}

// An oldSession is where a session's rows are in the old files.
type oldSession struct {
	Head
	number    int64 // its messages' keys begin at this times 2^32; 0 if graph.db lacks it
	originals []int64
	rows      map[string][]oldRow // of the vault's small tables, each beginning with its session and conversation
}

func (m *migration) session(id string) *oldSession {
	if m.sessions[id] == nil {
		m.sessions[id] = &oldSession{Head: Head{ID: id}, rows: map[string][]oldRow{}}
	}
	return m.sessions[id]
}

func (m *migration) copy(catalog *sqlite.Conn) error {
	const all = math.MaxInt64
	// Once the vault is marked, all has been copied, and what was deleted since must not come back.
	if format, _ := peek(m.vault.path, (*sqlite.Conn).Format); format == Format {
		return nil
	}
	err := m.graphs.rows("sessions", "id, key, root, conversation, cursor, position, fed, updated", 0, all, func(r oldRow) error {
		s := m.session(r.text(1))
		s.number, s.Key, s.root, s.Conversation, s.Cursor = r.int(0), r.text(2), r.text(3), r.text(4), r.text(5)
		s.Position, s.FromHost, s.Updated = int(r.int(6)), r.int(7) != 0, r.int(8)
		return nil
	})
	err = cmp.Or(err, m.vault.rows("originals", "session", 0, all, func(r oldRow) error {
		s := m.session(r.text(1))
		s.originals = append(s.originals, r.int(0))
		return nil
	}))
	for table, columns := range map[string]string{"pins": "time, message, text", "turns": "at, time, tokens, budget, rebuild", "notes": "book"} {
		err = cmp.Or(err, m.vault.rows(table, "session, conversation, "+columns, 0, all, func(r oldRow) error {
			s := m.session(r.text(1))
			if s.number == 0 && !isUndoScope(r.text(2)) {
				s.Conversation = r.text(2)
			}
			if r.text(2) == s.Conversation {
				s.rows[table] = append(s.rows[table], r)
			}
			return nil
		}))
	}
	for _, s := range m.sessions {
		if err == nil && s.ID != "" {
			err = m.copySession(s)
		}
	}
	var tombstones Tombstones
	err = cmp.Or(err, m.vault.rows("tombstones", "subject, since, until, phrase", 0, all, func(r oldRow) error {
		tombstones = append(tombstones, Tombstone{subject: r.text(1), Since: r.int(2), Until: r.int(3), Phrase: r.blob(4)})
		return nil
	}))
	if err != nil {
		return err
	}
	return buryIn(catalog, m.dir, tombstones)
}

// isUndoScope recognises the made-up conversation in which format 1 kept the epoch before a compaction.
func isUndoScope(conversation string) bool {
	return strings.HasSuffix(conversation, " before compaction")
}

func (m *migration) copySession(s *oldSession) (err error) {
	path := m.dir.sessionFile(s.ID)
	db, err := sqlite.Open(path, sessionSchema())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	err = db.Transact(func() error {
		if head, err := readHead(db); err != nil || head.revision > 0 {
			return err
		}
		if err := cmp.Or(m.copyMessages(s, db), m.copyOriginals(s, db), m.copyCommits(s, db), s.copySmallTables(db, path)); err != nil {
			return err
		}
		s.revision = 1
		return writeHead(db, s.Head)
	})
	if err == nil && !s.FromHost && s.Position > 0 { // it was imported
		err = db.CopyTo(path + spareSuffix)
	}
	return cmp.Or(err, db.Sync())
}

func (m *migration) copyMessages(s *oldSession, db *sqlite.Conn) error {
	const batch = 512
	var (
		records []graph.Record
		from    int // the index of the first of them
	)
	flush := func(next int) error {
		err := graph.Write(db, from, records)
		records, from = records[:0], next
		return err
	}
	first, copied := s.number<<32, 0
	err := m.graphs.rows("messages", "body", first, first+1<<32, func(row oldRow) (err error) {
		r, intact := decodeRecord1(row.blob(1))
		if !intact {
			m.graphs.damaged = true
			return nil
		}
		if at := int(row.int(0) - first); at != from+len(records) || len(records) == batch {
			err = flush(at)
		}
		records, copied = append(records, r), copied+1
		return err
	})
	if copied < s.Position { // the host is asked for its transcript again
		s.Cursor = ""
	}
	return cmp.Or(err, flush(0))
}

func (m *migration) copyOriginals(s *oldSession, db *sqlite.Conn) (err error) {
	for _, id := range s.originals {
		err = cmp.Or(err, m.vault.rows("originals", "conversation, handle, call_id, tool, time, saved, copy, text", id, id+1, func(r oldRow) error {
			blob := r.blob(8)
			if text, damage := sqlite.Expand(blob); damage == nil { // format 1 knew fewer secrets
				blob = sqlite.Compress([]byte(secret.Mask(string(text))))
			}
			return db.Exec("INSERT OR IGNORE INTO originals VALUES (?, ?, ?, ?, ?, ?, ?, coalesce(?, x''))",
				r.text(1), r.text(2), r.text(3), r.text(4), r.int(5), r.int(6), r.text(7), blob)
		}))
	}
	return err
}

func (m *migration) copyCommits(s *oldSession, db *sqlite.Conn) error {
	if m.graphs.db == nil {
		return nil
	}
	// Damage here loses nothing, since a turn that is committed again adds no message twice.
	keys, _ := sqlite.All(m.graphs.db, sqlite.Column[string], "SELECT key FROM commits WHERE session = ? ORDER BY revision", s.number)
	for _, key := range keys {
		if err := db.Exec("INSERT OR IGNORE INTO commits VALUES (?)", key); err != nil {
			return err
		}
	}
	return nil
}

func (s *oldSession) copySmallTables(db *sqlite.Conn, path string) (err error) {
	var pins []graph.Pin
	for _, r := range s.rows["pins"] {
		pins = append(pins, pinOfFormat1(secret.Mask(r.text(5)), r.int(3), int(r.int(4))))
	}
	for _, r := range s.rows["turns"] {
		err = cmp.Or(err, writeTurn(db, ledger.Turn{At: int(r.int(3)), Time: r.int(4), Tokens: int(r.int(5)), Budget: int(r.int(6)), Rebuild: r.text(7)}))
	}
	for _, r := range s.rows["notes"] {
		err = cmp.Or(err, db.Exec("INSERT OR REPLACE INTO documents VALUES (?, 0, coalesce(?, x''))", modelNotes, r.blob(3)))
	}
	return cmp.Or(err, writePins(db, pins), writeSparePins(path, pins))
}

// pinOfFormat1 converts a pin, in which a message of -1 marked a lifted rule.
func pinOfFormat1(text string, time int64, message int) graph.Pin {
	if message < 0 {
		return graph.Pin{Kind: graph.Lifted, Text: text, Time: time}
	}
	return graph.Pin{Kind: graph.Pinned, Text: text, Time: time, Handle: message}
}

// retire takes the last two steps. A file that could not all be read is set aside rather than removed.
func (m *migration) retire(log *slog.Logger) error {
	if m.vault.damaged {
		log.Warn("setting a damaged store aside", "file", m.vault.path)
		if err := cmp.Or(m.vault.close(), sqlite.SetAside(m.vault.path)); err != nil {
			return err
		}
	}
	marker, err := sqlite.Open(m.vault.path, sqlite.Schema{Format: Format, SQL: "SELECT 1"})
	if err != nil {
		return err
	}
	err = marker.Transact(func() error {
		var script strings.Builder
		for _, table := range []string{"originals", "epochs", "turns", "blocks", "pins", "tombstones", "notes"} {
			script.WriteString("DROP TABLE IF EXISTS " + table + "; ")
		}
		return marker.Script(fmt.Sprint(&script, "PRAGMA user_version = ", Format))
	})
	if err := errors.Join(err, m.vault.close(), marker.Vacuum(), marker.Close(), m.graphs.close()); err != nil {
		return err
	}
	if m.graphs.damaged {
		log.Warn("setting a damaged store aside", "file", m.graphs.path)
		return sqlite.SetAside(m.graphs.path)
	}
	return sqlite.Remove(m.graphs.path)
}
