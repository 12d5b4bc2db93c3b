package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrDamaged marks stored bytes that do not decode.
var ErrDamaged = errors.New("damaged")

// IsDamage reports whether err means that a file's content is broken.
func IsDamage(err error) bool {
	return errors.Is(err, ErrDamaged) || hasCode(err, codes.SQLITE_CORRUPT) || hasCode(err, codes.SQLITE_NOTADB)
}

func isConstraint(err error) bool { return hasCode(err, codes.SQLITE_CONSTRAINT) }

func hasCode(err error, primary int) bool {
	e, ok := errors.AsType[*driver.Error](err)
	return ok && e.Code()&0xff == primary
}

// Check reads the whole file, and returns an error for which [IsDamage] holds if it is damaged.
func (c *Conn) Check() error {
	verdict, _, err := First(c, Column[string], "PRAGMA integrity_check(1)")
	if err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, verdict)
}

// AsideMark is in the name of every file that [SetAside] has moved.
const AsideMark = ".damaged-"

// SetAside renames a closed database and its log, so that a new one can take their place.
func SetAside(path string) error {
	aside := path + AsideMark + time.Now().UTC().Format("20060102T150405.000000")
	for _, suffix := range fileSuffixes {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Readable yields the rows of a table that can still be read, by rising row id
// from first up to but without end. Each row is its id and then its columns.
func (c *Conn) Readable(table, columns string, first, end int64) iter.Seq[[]any] {
	const (
		batch  = 256
		maxGap = 20_000 // unreadable row ids in a run, after which the table is taken to end
	)
	query := fmt.Sprintf("SELECT rowid, %s FROM %s WHERE rowid >= ? AND rowid < ? ORDER BY rowid LIMIT %d", columns, table, batch)
	return func(yield func([]any) bool) {
		for next, gap := first, 0; gap < maxGap; {
			rows, err := c.anyRows(query, next, end)
			for _, row := range rows {
				id, _ := row[0].(int64)
				if id < next || !yield(row) { // a garbled id could lead in a circle
					return
				}
				next, gap = id+1, 0
			}
			switch {
			case err == nil && len(rows) < batch, err != nil && !IsDamage(err):
				c.failure = errors.Join(c.failure, err)
				return
			case err != nil && len(rows) == 0:
				c.skipped = true
				next, gap = next+1, gap+1
			}
		}
	}
}

// Skipped reports whether [Conn.Readable] has passed over damage, and any other failure that ended it early.
func (c *Conn) Skipped() (bool, error) { return c.skipped, c.failure }

// anyRows returns a query's rows whatever their columns, up to the first that cannot be read.
func (c *Conn) anyRows(query string, args ...any) (all [][]any, err error) {
	rows, err := c.query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, into := make([]any, len(names)), make([]any, len(names))
		for i := range row {
			into[i] = &row[i]
		}
		if err = rows.Scan(into...); err == nil {
			all = append(all, row)
		}
	}
	return all, errors.Join(err, rows.Err())
}

// Salvage copies every row of some tables that can still be read from the file
// at path, which has the same schema. Rows that c has already are kept. A file
// that is missing or too damaged to open gives nothing.
func (c *Conn) Salvage(path string, tables ...string) error {
	from, err := OpenDamaged(path, c.format)
	if IsDamage(err) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	if found, err := from.Format(); err != nil || found == 0 {
		return err
	}
	return c.Transact(func() error {
		for _, table := range tables {
			for row := range from.Readable(table, "*", 0, 1<<62) {
				if err := c.insertSalvaged(table, row[1:]); err != nil {
					return err
				}
			}
		}
		return from.failure
	})
}

func (c *Conn) insertSalvaged(table string, values []any) error {
	for i, v := range values {
		if blob, ok := v.([]byte); ok && blob == nil {
			values[i] = []byte{} // the driver would bind it as NULL
		}
	}
	err := c.Exec("INSERT OR IGNORE INTO "+table+" VALUES (?"+strings.Repeat(", ?", len(values)-1)+")", values...)
	if isConstraint(err) { // the row is garbled
		return nil
	}
	return err
}
