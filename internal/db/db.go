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
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Memory is the path of a database that never touches the disk.
const Memory = ":memory:"

// ErrNewer reports a file that a later release wrote. The file is left untouched.
var ErrNewer = errors.New("written by a newer compressor; upgrade the plugin to open it")

// ErrDamaged marks stored bytes that do not decode.
var ErrDamaged = errors.New("damaged")

// A DB is one connection to one file. It is safe for concurrent use.
type DB struct{ *sql.DB }

// Open opens or creates the database at path. Migration i takes the schema
// from version i to i+1.
//
// A commit survives the death of the process. To survive that of the machine
// too, it must go through [DB.Durably].
func Open(ctx context.Context, path string, migrations ...string) (*DB, error) {
	name := Memory
	if path != Memory {
		if err := create(path); err != nil {
			return nil, err
		}
		name = "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
	}
	conn, err := sql.Open("sqlite", name+"?"+url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(2000)", "secure_delete(1)", "temp_store(memory)", "journal_size_limit(1048576)"},
	}.Encode())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	conn.SetMaxOpenConns(1)
	d := &DB{conn}
	if err := d.migrate(ctx, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), conn.Close())
	}
	return d, nil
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
	var version int
	if err := d.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("format %d is %w", version, ErrNewer)
	}
	setup := "PRAGMA journal_mode = wal; PRAGMA synchronous = normal; PRAGMA wal_autocheckpoint = 256"
	if version == 0 {
		setup = "PRAGMA page_size = 8192; PRAGMA auto_vacuum = full; " + setup
	}
	if _, err := d.ExecContext(ctx, setup); err != nil || version == len(migrations) {
		return err
	}
	return d.Update(ctx, func(tx *sql.Tx) error {
		// Another process may have migrated while this one waited for the lock.
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version >= len(migrations) {
			return err
		}
		steps := strings.Join(migrations[version:], ";")
		_, err := tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", steps, len(migrations)))
		return err
	})
}

// Update runs fn in a transaction, which commits unless fn fails.
func (d *DB) Update(ctx context.Context, fn func(*sql.Tx) error) error {
	// database/sql drops the connection of a cancelled transaction, and with it a database in memory.
	tx, err := d.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing is left to undo after a commit
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Durably runs one statement and waits until the disk has it.
func (d *DB) Durably(ctx context.Context, query string, args ...any) error {
	conn, err := d.Conn(ctx)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if _, err = conn.ExecContext(ctx, "PRAGMA synchronous = full"); err == nil {
		_, err = conn.ExecContext(ctx, query, args...)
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
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}

// Value is the fields argument of [All] for a query of one column.
func Value[T any](v *T) []any { return []any{v} }

// Check returns an error for which [IsDamage] holds if the file is damaged.
func (d *DB) Check(ctx context.Context) error {
	var verdict string
	if err := d.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", ErrDamaged, verdict)
}

// Scrub empties the write-ahead log, which still holds the bytes of deleted rows.
func (d *DB) Scrub(ctx context.Context) error {
	var busy, pages, moved int
	if err := d.QueryRowContext(ctx, "PRAGMA wal_checkpoint(truncate)").Scan(&busy, &pages, &moved); err != nil || busy == 0 {
		return err
	}
	return errors.New("another process is reading the store, so its log still holds deleted text; try again")
}

// IsDamage reports whether err means that a file's content is broken.
func IsDamage(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		primary := e.Code() & 0xff
		return primary == sqlite3.SQLITE_CORRUPT || primary == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, ErrDamaged)
}

// Aside is in the name of every file that SetAside has moved.
const Aside = ".damaged-"

// SetAside renames a closed database and its log, so that a new one can take their place.
func SetAside(path string, now time.Time) error {
	aside := path + Aside + now.UTC().Format("20060102T150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
