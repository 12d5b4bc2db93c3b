package store

import (
	"cmp"
	"slices"

	"compressor/graph"
	"compressor/internal/ledger"
	"compressor/internal/store/sqlite"
)

// This file changes the rows of a session: its messages, pins, turns and commits.

// Append adds messages to the graph, less what is forgotten. It changes the records in place.
func (s *Session) Append(records []graph.Record) error {
	if len(s.Graph.Messages) == 0 && len(records) > 0 {
		s.root = rootOf(records[0].Message)
	}
	s.Tombstones.eraseAll(records)
	return s.Graph.Append(records)
}

// Truncate removes the messages after the first n.
func (s *Session) Truncate(n int) error {
	if n >= len(s.Graph.Messages) {
		return nil
	}
	if err := s.db.Exec("DELETE FROM vectors WHERE at >= ?", n); err != nil {
		return err
	}
	return s.setGraph(s.Graph.Truncate(n))
}

// Replace puts other records in place of some messages.
func (s *Session) Replace(records map[int]graph.Record) error {
	if len(records) == 0 {
		return nil
	}
	for at := range records {
		if err := s.db.Exec("DELETE FROM vectors WHERE at = ?", at); err != nil {
			return err
		}
	}
	return s.setGraph(s.Graph.Replace(records))
}

// Rename gives a message another of the host's ids, which the index does not hold.
func (s *Session) Rename(at int, r graph.Record, id string) error {
	r.ID = id
	return graph.Write(s.db, at, []graph.Record{r})
}

func (s *Session) setGraph(g *graph.Graph, err error) error {
	if err == nil {
		s.Graph = g
		s.Generation++
	}
	return err
}

// Reset begins another conversation. Of the earlier ones only the originals and the bills stay.
func (s *Session) Reset(conversation string) error {
	s.Conversation, s.Position, s.Source, s.root = conversation, 0, "", ""
	s.unscrubbed = s.unscrubbed || s.revision > 0
	if err := cmp.Or(s.keepBill(), s.db.Script("DELETE FROM messages; DELETE FROM chunks; DELETE FROM vectors; DELETE FROM pins; DELETE FROM turns"),
		s.db.Exec("DELETE FROM documents WHERE kind <> ?", pastBills)); err != nil {
		return err
	}
	return cmp.Or(s.load(), s.writeSparePins())
}

func readPins(db *sqlite.Conn) ([]graph.Pin, error) {
	return sqlite.All(db, func(p *graph.Pin) []any { return []any{&p.Kind, &p.Text, &p.Time, &p.Handle} },
		"SELECT kind, text, time, handle FROM pins ORDER BY rowid")
}

func writePins(db *sqlite.Conn, pins []graph.Pin) error {
	err := db.Exec("DELETE FROM pins")
	for _, p := range pins {
		err = cmp.Or(err, db.Exec("INSERT INTO pins VALUES (?, ?, ?, ?)", p.Kind, p.Text, p.Time, p.Handle))
	}
	return err
}

// SetPins replaces the session's pins.
func (s *Session) SetPins(pins []graph.Pin) error {
	s.Pins, s.mustSync = pins, true
	return cmp.Or(writePins(s.db, pins), s.writeSparePins())
}

func readTurns(db *sqlite.Conn) ([]ledger.Turn, error) {
	return sqlite.All(db, func(t *ledger.Turn) []any {
		return []any{&t.At, &t.Time, &t.Tokens, &t.Budget, &t.Rebuild, &t.Retention}
	},
		"SELECT at, time, tokens, budget, rebuild, retention FROM turns ORDER BY at")
}

func writeTurn(db *sqlite.Conn, t ledger.Turn) error {
	return db.Exec("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?)", t.At, t.Time, t.Tokens, t.Budget, t.Rebuild, t.Retention)
}

// AddTurn records a turn in place of any from the same message on, which were
// abandoned. If one of those rebuilt, the new one is billed for that.
func (s *Session) AddTurn(t ledger.Turn) error {
	n := len(s.Turns)
	for ; n > 0 && s.Turns[n-1].At >= t.At; n-- {
		if last := s.Turns[n-1]; last.At == t.At {
			t.Rebuild = cmp.Or(t.Rebuild, last.Rebuild)
		}
	}
	s.Turns = append(slices.Delete(s.Turns, n, len(s.Turns)), t)
	return cmp.Or(s.db.Exec("DELETE FROM turns WHERE at > ?", t.At), writeTurn(s.db, t))
}

// LastTurn returns the newest turn, or the zero Turn.
func (s *Session) LastTurn() ledger.Turn {
	if len(s.Turns) == 0 {
		return ledger.Turn{}
	}
	return s.Turns[len(s.Turns)-1]
}

// IsPartial reports whether the messages were dropped to save room, and have not all been read again.
func (s *Session) IsPartial() bool { return s.LastTurn().At > len(s.Graph.Messages) }

// Commit records the key of a turn, and reports whether it was known.
func (s *Session) Commit(key string) (known bool, err error) {
	const kept = 64 // the host only ever repeats the last, and a repeated feed adds nothing anyway
	if _, known, err = sqlite.First(s.db, sqlite.Column[int], "SELECT 1 FROM commits WHERE key = ?", key); known || err != nil {
		return known, err
	}
	return false, cmp.Or(s.db.Exec("INSERT INTO commits VALUES (?)", key),
		s.db.Exec("DELETE FROM commits WHERE rowid <= (SELECT max(rowid) FROM commits) - ?", kept))
}
