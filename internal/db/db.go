// Package db opens the SQLite files of the store: private to their owner,
// versioned, safe to share between processes, and overwritten on delete.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Memory is the path of a database that never touches the disk.
const Memory = ":memory:"

// ErrNewer reports a file that a later release wrote. The file is left untouched.
var ErrNewer = errors.New("written by a newer compressor; upgrade the plugin to open it")

const pageSize = 8192

// A DB is one connection to one file. It is safe for concurrent use.
type DB struct {
	*sql.DB
	path   string
	file   fs.FileInfo // nil in memory
	format int
}

// Open opens or creates the database at path. Migration i takes the schema
// from version i to i+1.
//
// A commit survives the death of the process. To survive that of the machine
// too, it must go through [DB.Durably].
func Open(ctx context.Context, path string, migrations ...string) (*DB, error) {
	d, name := &DB{path: path, format: len(migrations)}, Memory
	if path != Memory {
		err := create(path)
		if err == nil {
			err = CheckFormat(ctx, path, len(migrations))
		}
		if err == nil {
			d.file, err = os.Stat(path)
		}
		if err != nil {
			return nil, err
		}
		name = uri(path)
	}
	conn, err := sql.Open("sqlite", name+"?"+url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(2000)", "secure_delete(1)", "temp_store(memory)", "journal_size_limit(1048576)"},
	}.Encode())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	conn.SetMaxOpenConns(1)
	d.DB = conn
	if err := d.migrate(ctx, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), conn.Close())
	}
	return d, nil
}

func uri(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

// CheckFormat returns [ErrNewer] if the file at path has a format above the
// given one. It writes nothing, and leaves any other fault for [Open] to find.
func CheckFormat(ctx context.Context, path string, format int) error {
	mode := "?mode=ro"
	if _, err := os.Stat(path + "-wal"); err != nil {
		mode += "&immutable=1" // or SQLite would make a log
	}
	conn, err := sql.Open("sqlite", uri(path)+mode)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := version(ctx, conn, format); errors.Is(err, ErrNewer) {
		return fmt.Errorf("open %s: %w", path, err)
	}
	return nil
}

// version returns a database's format, which must not be above the given one.
func version(ctx context.Context, q Querier, format int) (int, error) {
	found, err := All(ctx, q, Value[int], "PRAGMA user_version")
	switch {
	case err != nil:
		return 0, err
	case found[0] < 0:
		return 0, fmt.Errorf("%w: format %d", ErrDamaged, found[0])
	case found[0] > format:
		return 0, fmt.Errorf("format %d is %w", found[0], ErrNewer)
	}
	return found[0], nil
}

// create makes the file first, as SQLite gives its log the file's own mode.
// It never opens one that exists: closing it would drop SQLite's locks.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func (d *DB) migrate(ctx context.Context, migrations []string) error {
	from, err := version(ctx, d, d.format)
	if err != nil {
		return err
	}
	setup := "PRAGMA journal_mode = wal; PRAGMA synchronous = normal; PRAGMA wal_autocheckpoint = 256"
	if from == 0 {
		setup = fmt.Sprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = full; %s", pageSize, setup)
	}
	if _, err := d.ExecContext(ctx, setup); err != nil || from == d.format {
		return err
	}
	return d.Update(ctx, func(tx *sql.Tx) error {
		// Another process may have migrated while this one waited for the lock.
		from, err := version(ctx, tx, d.format)
		if err != nil || from == d.format {
			return err
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", strings.Join(migrations[from:], ";"), d.format))
		return err
	})
}

// Replaced reports whether the file has been moved or removed since it was
// opened. What is written to it from then on is lost.
func (d *DB) Replaced() bool {
	if d.file == nil {
		return false
	}
	now, err := os.Stat(d.path)
	return err != nil || !os.SameFile(d.file, now)
}

// Update runs fn in a transaction, which commits unless fn fails.
func (d *DB) Update(ctx context.Context, fn func(*sql.Tx) error) error {
	return d.update(ctx, d.BeginTx, fn)
}

func (d *DB) update(ctx context.Context, begin func(context.Context, *sql.TxOptions) (*sql.Tx, error), fn func(*sql.Tx) error) error {
	// database/sql drops the connection of a cancelled transaction, and with it a database in memory.
	tx, err := begin(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing is left to undo after a commit
	// A newer release may have migrated the file while this one had it open.
	if _, err := version(ctx, tx, d.format); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Durably runs one statement and waits until the disk has it.
func (d *DB) Durably(ctx context.Context, query string, args ...any) error {
	ctx = context.WithoutCancel(ctx)
	conn, err := d.Conn(ctx)
	if err != nil {
		return err
	}
	if _, err = conn.ExecContext(ctx, "PRAGMA synchronous = full"); err == nil {
		err = d.update(ctx, conn.BeginTx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, query, args...)
			return err
		})
	}
	_, restore := conn.ExecContext(ctx, "PRAGMA synchronous = normal")
	return errors.Join(err, restore, conn.Close())
}

// A Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// All runs a query and returns a T for each row. Fields names where the columns go.
func All[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var (
		all []T
		row T
	)
	for into := fields(&row); rows.Next(); all = append(all, row) {
		if err := rows.Scan(into...); err != nil { // the tables are strict, so only damage changes a type
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	return all, rows.Err()
}

// Value is the fields argument of [All] for a query of one column.
func Value[T any](v *T) []any { return []any{v} }

// Changes returns a number that differs after each commit of another process.
func (d *DB) Changes(ctx context.Context) (n int64, err error) {
	err = d.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(&n)
	return n, err
}

// Size returns the bytes that the database takes once its log is emptied.
func (d *DB) Size(ctx context.Context) (size int64, err error) {
	err = d.QueryRowContext(ctx, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size)
	return size, err
}
