package graph

import (
	"cmp"
	"fmt"
	"math"

	"compressor/internal/store/sqlite"
)

// Check reads every message and chunk, and returns an error for which
// [sqlite.IsDamage] holds if one is missing or fails its checksum.
func Check(db *sqlite.Conn) error {
	broken, err := unreadable(db, "messages", "body")
	brokenChunks, chunksErr := unreadable(db, "chunks", "data")
	missing, _, countErr := sqlite.First(db, sqlite.Column[int],
		"SELECT max(coalesce((SELECT max(stop) FROM chunks), 0) - (SELECT count(*) FROM messages), 0)")
	if err := cmp.Or(err, chunksErr, countErr); err != nil || len(broken)+len(brokenChunks)+missing == 0 {
		return err
	}
	return fmt.Errorf("%w: %d messages and %d parts of the index cannot be read", sqlite.ErrDamaged, len(broken)+missing, len(brokenChunks))
}

// RemoveUnreadable removes the messages that fail their checksum, and those whose key is garbled.
func RemoveUnreadable(db *sqlite.Conn) error {
	const longestGap = 100_000 // messages
	broken, err := unreadable(db, "messages", "body")
	for _, at := range broken {
		err = cmp.Or(err, db.Exec("DELETE FROM messages WHERE at = ?", at))
	}
	return cmp.Or(err, db.Exec("DELETE FROM messages WHERE at > (SELECT count(*) FROM messages) + ?", longestGap))
}

// unreadable returns the keys of the rows whose compressed column does not expand.
func unreadable(db *sqlite.Conn, table, column string) (keys []any, err error) {
	for row := range db.Readable(table, column, 0, math.MaxInt64) {
		blob, _ := row[1].([]byte)
		if _, err := sqlite.Expand(blob); err != nil {
			keys = append(keys, row[0])
		}
	}
	_, err = db.Skipped()
	return keys, err
}
