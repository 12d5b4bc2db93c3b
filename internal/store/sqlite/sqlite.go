// Package sqlite opens the store's SQLite files: private to their owner,
// versioned, and safe to share between processes.
//
// Start with [Open]. All changes go through [Conn.Transact], whose write lock is
// also what makes two processes take turns on a file.
package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

// Memory is the path of a database that never touches the disk.
const Memory = ":memory:"

var (
	// ErrNewer reports a file that a later release wrote. The file is left untouched.
	ErrNewer = errors.New("written by a newer compressor; upgrade the plugin to open it")
	// ErrMoved reports that the file was removed or replaced after it was opened.
	ErrMoved = errors.New("the file was removed or replaced")
)

// A Schema is the tables of one format of a file.
type Schema struct {
	Format int
	SQL    string
}

// A Conn is one connection to one file. It is not safe for concurrent use.
//
// Its calls take no context. Each is short or waits at most two seconds for
// another process, and a change that has begun is worth finishing.
type Conn struct {
	db       *sql.DB
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
	path     string
	file     fs.FileInfo // nil in memory
	format   int
	writes   int
	// aborted is the failure of a write in the current transaction. SQLite may have
	// rolled that back, and any further write would then be committed by itself.
	aborted error
	inside  bool // of a transaction

	// What [Conn.Readable] has met.
	skipped bool
	failure error
}

// Open opens the database at path, and creates it if there is none.
func Open(path string, schema Schema) (*Conn, error) {
	if path != Memory {
		if err := createPrivate(path); err != nil {
			return nil, err
		}
	}
	c, err := OpenExisting(path, schema.Format)
	if err != nil {
		return nil, err
	}
	if err := c.create(schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), c.Close())
	}
	return c, nil
}

// OpenExisting opens a database of at most the given format, and changes nothing in it.
func OpenExisting(path string, format int) (*Conn, error) {
	// The page cache is small because many sessions are open at once, and the system has its own.
	return open(path, format, "secure_delete(1)", "synchronous(normal)", "cache_size(-512)", "wal_autocheckpoint(128)", "journal_size_limit(1048576)")
}

// OpenDamaged is [OpenExisting] for a file that may have lost its end, which SQLite otherwise refuses whole.
func OpenDamaged(path string, format int) (*Conn, error) {
	return open(path, format, "writable_schema(1)")
}

func open(path string, format int, pragmas ...string) (_ *Conn, err error) {
	c, name := &Conn{prepared: map[string]*sql.Stmt{}, path: path, format: format}, Memory
	if path != Memory {
		if c.file, err = os.Stat(path); err != nil {
			return nil, err
		}
		name = URI(path)
	}
	c.db, err = sql.Open("sqlite", name+"?"+url.Values{"mode": {"rw"}, "_pragma": append(pragmas, "busy_timeout(2000)")}.Encode())
	if err != nil {
		return nil, err
	}
	if c.conn, err = c.db.Conn(context.Background()); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), c.db.Close())
	}
	if _, err := c.Format(); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), c.Close())
	}
	return c, nil
}

// URI returns the name under which the driver opens a path.
func URI(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}

// createPrivate makes the file before SQLite does, since SQLite gives its log
// the file's own mode. It never opens a file that exists, because closing that
// would drop the locks that SQLite holds on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

// Format returns the version of the file's schema, which is 0 for an empty file.
func (c *Conn) Format() (int, error) {
	found, _, err := First(c, Column[int], "PRAGMA user_version")
	switch {
	case err != nil:
		return 0, err
	case found < 0:
		return 0, fmt.Errorf("%w: format %d", ErrDamaged, found)
	case found > c.format:
		return 0, fmt.Errorf("format %d is %w", found, ErrNewer)
	}
	return found, nil
}

func (c *Conn) create(schema Schema) error {
	if found, err := c.Format(); err != nil || found > 0 {
		return err
	}
	if err := c.Script("PRAGMA page_size = 8192; PRAGMA journal_mode = wal"); err != nil {
		return err
	}
	return c.Transact(func() error {
		if found, err := c.Format(); err != nil || found > 0 { // another process was quicker
			return err
		}
		return c.Script(fmt.Sprintf("%s; PRAGMA user_version = %d", schema.SQL, schema.Format))
	})
}

// Close closes the file.
func (c *Conn) Close() error {
	var errs []error
	for _, stmt := range c.prepared {
		errs = append(errs, stmt.Close())
	}
	return errors.Join(append(errs, c.conn.Close(), c.db.Close())...)
}

// Moved reports whether the file is no longer at its path. Whatever is written to it from then on is lost.
func (c *Conn) Moved() bool {
	if c.file == nil {
		return false
	}
	now, err := os.Stat(c.path)
	return err != nil || !os.SameFile(c.file, now)
}

// Transact runs fn while it holds the file's write lock, and commits unless fn
// fails or panics. A commit survives the death of the process. To survive that
// of the machine too, it must be followed by [Conn.Sync].
func (c *Conn) Transact(fn func() error) error {
	c.writes = 0
	if err := c.run("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	c.inside = true
	defer func() {
		c.inside, c.aborted = false, nil
		if !committed {
			_ = c.run("ROLLBACK") // fails only if SQLite has rolled back by itself
		}
	}()
	if c.Moved() {
		return ErrMoved
	}
	// A newer release may have migrated the file while this one had it open.
	if _, err := c.Format(); err != nil {
		return err
	}
	if err := fn(); err != nil || c.aborted != nil {
		return cmp.Or(c.aborted, err)
	}
	err := c.run("COMMIT")
	committed = err == nil
	return err
}

// Writes counts the changes that the current or last transaction has tried to make.
func (c *Conn) Writes() int { return c.writes }

// Exec runs one statement that changes rows.
func (c *Conn) Exec(query string, args ...any) error {
	return c.write(func() error { return c.run(query, args...) })
}

// Cache is [Conn.Exec] for rows that only save work, which [Conn.Writes] does not count.
func (c *Conn) Cache(query string, args ...any) error {
	defer func() { c.writes-- }()
	return c.Exec(query, args...)
}

// Script runs several statements that take no arguments.
func (c *Conn) Script(statements string) error {
	return c.write(func() error {
		_, err := c.conn.ExecContext(context.Background(), statements)
		return err
	})
}

// write refuses once a write of the transaction has failed, so callers may check several at once.
func (c *Conn) write(fn func() error) error {
	if c.writes++; c.aborted != nil {
		return c.aborted
	}
	err := fn()
	if c.inside && !isConstraint(err) {
		c.aborted = err
	}
	return err
}

func (c *Conn) run(query string, args ...any) error {
	stmt, err := c.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

func (c *Conn) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = c.prepared[query]; stmt != nil {
		return stmt, nil
	}
	if stmt, err = c.conn.PrepareContext(context.Background(), query); err == nil {
		c.prepared[query] = stmt
	}
	return stmt, err
}

// Sync waits until the disk has all that was committed.
func (c *Conn) Sync() error { return c.run("PRAGMA wal_checkpoint(passive)") }

// Vacuum writes the file anew and empties its log, so that neither holds the
// bytes of a deleted row. SQLite's secure_delete alone does not do that: it
// misses the copies that a row leaves behind when it moves between pages.
func (c *Conn) Vacuum() error {
	if err := c.run("VACUUM"); err != nil {
		return err
	}
	busy, _, err := First(c, func(busy *int) []any { return []any{busy, new(int), new(int)} }, "PRAGMA wal_checkpoint(truncate)")
	if err == nil && busy != 0 {
		err = errors.New("another process is using the store, so its log may still hold deleted text")
	}
	return err
}

// CopyTo puts a consistent copy of the database at path, in place of any that is there.
func (c *Conn) CopyTo(path string) error {
	draft := path + ".draft"
	if err := errors.Join(Remove(draft), createPrivate(draft)); err != nil {
		return err
	}
	if err := c.run("VACUUM INTO ?", draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// fileSuffixes name a database's log, its index and the database itself.
var fileSuffixes = [...]string{"-wal", "-shm", ""}

// Remove deletes a database with its log, if there is one.
func Remove(path string) error {
	for _, suffix := range fileSuffixes {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
