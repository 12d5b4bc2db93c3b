package store

import (
	"iter"

	"compressor/internal/store/sqlite"
)

// A vector tells much of its text, so it goes whenever its message does. It can be
// made again, so backups and salvage leave it out, and storing it is no use of the session.

// StoredVectors yields the messages that have vectors under a tag, with those. It ends
// early at a row that cannot be read, and the rest are then encoded again.
func (s *Session) StoredVectors(tag string) iter.Seq2[int, []byte] {
	const page = 2048 // rows in memory at once
	type row struct {
		at   int
		data []byte
	}
	return func(yield func(int, []byte) bool) {
		for from := 0; ; {
			rows, err := sqlite.All(s.db, func(r *row) []any { return []any{&r.at, &r.data} },
				"SELECT at, data FROM vectors WHERE at >= ? AND tag = ? ORDER BY at LIMIT ?", from, tag, page)
			for _, r := range rows {
				if from = r.at + 1; !yield(r.at, r.data) {
					return
				}
			}
			if err != nil || len(rows) < page {
				return
			}
		}
	}
}

// StoreVectors stores a message's vectors, in place of any that another model made.
func (s *Session) StoreVectors(at int, tag string, data []byte) error {
	return s.db.Cache("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", at, tag, data)
}
