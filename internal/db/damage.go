package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDamaged marks stored bytes that do not decode.
var ErrDamaged = errors.New("damaged")

// IsDamage reports whether err means that a file's content is broken.
func IsDamage(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		if primary := e.Code() & 0xff; primary == sqlite3.SQLITE_CORRUPT || primary == sqlite3.SQLITE_NOTADB {
			return true
		}
	}
	return errors.Is(err, ErrDamaged)
}

// Check returns an error for which [IsDamage] holds if the file is damaged.
func (d *DB) Check(ctx context.Context) error {
	var verdict string
	if err := d.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, verdict)
}

// Aside is in the name of every file that SetAside has moved.
const Aside = ".damaged-"

// SetAside renames a closed database and its log, so that a new one can take their place.
func SetAside(path string, now time.Time) error {
	aside := path + Aside + now.UTC().Format("20060102T150405.000000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Salvage sets a closed, damaged database aside, and puts in its place one with
// every row that can still be read. All its tables must have row ids.
func Salvage(ctx context.Context, path string, now time.Time, migrations ...string) error {
	// The folder's name marks what a crash leaves of it as set aside.
	work, err := os.MkdirTemp(filepath.Dir(path), filepath.Base(path)+Aside)
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	fresh, grafted := filepath.Join(work, "fresh"), filepath.Join(work, "grafted")
	d, err := Open(ctx, fresh, migrations...)
	if err != nil {
		return err
	}
	if err := d.Close(); err != nil {
		return err
	}
	if err := graft(grafted, fresh, path); err != nil {
		return err
	}
	if d, err = Open(ctx, fresh, migrations...); err != nil {
		return err
	}
	readable, err := d.copyRows(ctx, path)
	if !readable && err == nil {
		_, err = d.copyRows(ctx, grafted)
	}
	if err := errors.Join(err, d.Close()); err != nil {
		return err
	}
	if err := SetAside(path, now); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}

// graft writes the damaged file with the first page of a fresh one. That page
// holds the header and the schema, without which SQLite reads nothing, and both
// files have their tables' roots in the same places.
func graft(to, fresh, damaged string) error {
	const pageCountAt = 28 // in the header; zero stands for the size of the file
	first, err := os.ReadFile(filepath.Clean(fresh))
	if err != nil {
		return err
	}
	clear(first[pageCountAt : pageCountAt+4])
	in, err := os.Open(filepath.Clean(damaged))
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(filepath.Clean(to), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(out, in)
	_, writeErr := out.WriteAt(first[:pageSize], 0)
	return errors.Join(copyErr, writeErr, out.Close())
}

// copyRows copies what it can from a file of the same schema, and reports
// whether that schema could be read.
func (d *DB) copyRows(ctx context.Context, from string) (readable bool, err error) {
	tables, err := All(ctx, d, Value[string], "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
	if err != nil {
		return false, err
	}
	old, err := sql.Open("sqlite", uri(from)+"?mode=ro")
	if err != nil {
		return false, err
	}
	defer old.Close()
	if _, err := All(ctx, old, Value[string], "SELECT name FROM sqlite_schema"); err != nil {
		return false, nil
	}
	return true, d.Update(ctx, func(tx *sql.Tx) error {
		for _, table := range tables {
			if err := copyTable(ctx, tx, old, table); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyTable scans a table, and after each fault goes on from the next row id.
func copyTable(ctx context.Context, tx *sql.Tx, old *sql.DB, table string) error {
	const maxGap = 20_000 // unreadable row ids in a run, after which the table is taken to end
	for next, gap := int64(0), 0; gap < maxGap; next, gap = next+1, gap+1 {
		rows, err := old.QueryContext(ctx, "SELECT rowid, * FROM "+table+" WHERE rowid >= ? ORDER BY rowid", next)
		if err != nil {
			continue
		}
		last, err := insertRows(ctx, tx, table, rows)
		if err != nil || rows.Err() == nil {
			return err
		}
		if last >= next {
			next, gap = last, 0
		}
	}
	return nil
}

// insertRows copies rows that begin with their id, and returns the last id or -1.
func insertRows(ctx context.Context, tx *sql.Tx, table string, rows *sql.Rows) (last int64, err error) {
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return -1, err
	}
	values, into, marks := make([]any, len(columns)-1), []any{&last}, ""
	for i := range values {
		into, marks = append(into, &values[i]), marks+",?"
	}
	for last = -1; rows.Next() && rows.Scan(into...) == nil; {
		for i, v := range values {
			if blob, ok := v.([]byte); ok && blob == nil {
				values[i] = []byte{} // the driver would bind it as NULL
			}
		}
		_, err := tx.ExecContext(ctx, "INSERT OR IGNORE INTO "+table+" VALUES ("+marks[1:]+")", values...)
		// A garbled row breaks a constraint, and is left out.
		if e, ok := errors.AsType[*sqlite.Error](err); err != nil && (!ok || e.Code()&0xff != sqlite3.SQLITE_CONSTRAINT) {
			return last, err
		}
	}
	return last, nil
}
