package db

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const notes = "CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string, migrations ...string) *DB {
	t.Helper()
	d, err := Open(t.Context(), path, migrations...)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func tempPath(t *testing.T) string {
	t.Helper()
	return filepath.Join(t.TempDir(), "odd name #1%", "a.db")
}

func texts(t *testing.T, d *DB) []string {
	t.Helper()
	all, err := All(t.Context(), d, Value[string], "SELECT text FROM notes ORDER BY id")
	check(t, err)
	return all
}

func TestMigrationsRunOnceAndAnOlderReleaseStops(t *testing.T) {
	const second = "INSERT INTO notes (text) VALUES ('migrated')"
	path := tempPath(t)
	older := open(t, path, notes)
	check(t, older.Durably(t.Context(), "INSERT INTO notes (text) VALUES (?)", "first"))
	open(t, path, notes, second)
	if _, err := Open(t.Context(), path, notes); !errors.Is(err, ErrNewer) {
		t.Errorf("Open by an older release = %v, want ErrNewer", err)
	}
	if err := older.Durably(t.Context(), "DELETE FROM notes"); !errors.Is(err, ErrNewer) {
		t.Errorf("a write by an older release that had it open = %v, want ErrNewer", err)
	}
	if got := texts(t, open(t, path, notes, second)); !slices.Equal(got, []string{"first", "migrated"}) {
		t.Errorf("the notes are %q", got)
	}
}

func TestAFailedUpdateChangesNothing(t *testing.T) {
	d := open(t, Memory, notes)
	_, err := d.ExecContext(t.Context(), "PRAGMA max_page_count = 8")
	check(t, err)
	err = d.Update(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.ExecContext(t.Context(), "INSERT INTO notes (text) VALUES ('small'); INSERT INTO notes (text) VALUES (hex(zeroblob(99999)))")
		return err
	})
	if err == nil || IsDamage(err) || len(texts(t, d)) > 0 {
		t.Errorf("a write to a full database gave %v and left %q; want an error that is no damage, and nothing", err, texts(t, d))
	}
	check(t, d.Durably(t.Context(), "INSERT INTO notes (text) VALUES ('later')"))
}

func TestAnotherProcessIsNoticed(t *testing.T) {
	path := tempPath(t)
	d, other := open(t, path, notes), open(t, path, notes)
	var changes []int64
	for _, writer := range []*DB{d, d, other} {
		check(t, writer.Durably(t.Context(), "INSERT INTO notes (text) VALUES ('x')"))
		n, err := d.Changes(t.Context())
		check(t, err)
		changes = append(changes, n)
	}
	if changes[0] != changes[1] || changes[1] == changes[2] || d.Replaced() {
		t.Errorf("Changes gave %v and Replaced %t; want only the other's write to show", changes, d.Replaced())
	}
	check(t, other.Close())
	check(t, SetAside(path, time.Now()))
	fresh := open(t, path, notes)
	check(t, fresh.Durably(t.Context(), "INSERT INTO notes (text) VALUES ('fresh')"))
	if !d.Replaced() {
		t.Error("the file was replaced unnoticed")
	}
	check(t, d.Close()) // must leave the new file's log alone
	if got := texts(t, open(t, path, notes)); !slices.Equal(got, []string{"fresh"}) {
		t.Errorf("the new file has %q", got)
	}
}

func TestScrubLeavesNoCopyOfADeletedRow(t *testing.T) {
	const runs = 40
	path, r := tempPath(t), rand.New(rand.NewPCG(1, 1))
	d := open(t, path, notes)
	mark := func(run int) string { return fmt.Sprintf("mark%02d.", run) }
	want := map[int]int{}
	check(t, d.Update(t.Context(), func(tx *sql.Tx) (err error) {
		for i := 0; i < 18_000 && err == nil; i++ { // past the second pointer map
			run, n := r.IntN(runs), 1+r.IntN(1+r.IntN(400))
			want[run] += n
			_, err = tx.ExecContext(t.Context(), "INSERT INTO notes VALUES (?, ?)", run<<20+i, strings.Repeat(mark(run), n))
		}
		return err
	}))
	for run := 1; run < runs; run += 4 {
		check(t, d.Durably(t.Context(), "DELETE FROM notes WHERE id >> 20 = ?", run))
		check(t, d.Scrub(t.Context()))
		for _, file := range []string{path, path + "-wal"} {
			if data, err := os.ReadFile(file); err != nil || strings.Contains(string(data), mark(run)) {
				t.Errorf("%s still has %s (%v)", file, mark(run), err)
			}
		}
		want[run] = 0
	}
	check(t, d.Check(t.Context()))
	left := strings.Join(texts(t, d), "")
	for run, n := range want {
		if got := strings.Count(left, mark(run)); got != n {
			t.Errorf("%s is there %d times, want %d", mark(run), got, n)
		}
	}
}

func TestSalvageKeepsTheRowsAroundADamagedPage(t *testing.T) {
	const rows, perPage = 400, 8
	path := tempPath(t)
	d := open(t, path, notes)
	check(t, d.Durably(t.Context(),
		"WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO notes SELECT i, printf('%1000d', i) FROM n", rows))
	check(t, d.Close())
	data, err := os.ReadFile(path)
	check(t, err)
	for _, page := range []int{0, 10, 30} {
		clear(data[page*pageSize:][:pageSize])
	}
	check(t, os.WriteFile(path, data, 0o600))
	if _, err := Open(t.Context(), path, notes); !IsDamage(err) {
		t.Fatalf("Open = %v, want damage", err)
	}

	check(t, Salvage(t.Context(), path, time.Now(), notes))
	if got := len(texts(t, open(t, path, notes))); got != rows-2*perPage {
		t.Errorf("%d rows are left, want %d", got, rows-2*perPage)
	}
	aside, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*"+Aside+"*[0-9]"))
	if err != nil || len(aside) != 1 {
		t.Fatalf("%q is set aside (%v), want one file", aside, err)
	}
	if kept, err := os.ReadFile(aside[0]); err != nil || !slices.Equal(kept, data) {
		t.Errorf("the damaged file was changed (%v)", err)
	}
}

func TestExpandUndoesCompressOrReportsDamage(t *testing.T) {
	for _, text := range []string{"", "short", strings.Repeat("long ", 100_000)} {
		blob := Compress([]byte(text))
		if got, err := Expand(blob); got != text || err != nil {
			t.Errorf("Expand gives %d of %d bytes, and %v", len(got), len(text), err)
		}
		blob[len(blob)-1] ^= 0x55
		if _, err := Expand(blob); !IsDamage(err) {
			t.Errorf("Expand of %d garbled bytes = %v, want damage", len(text), err)
		}
	}
}
