package db

// SQLite overwrites a row that is deleted. But when it moves rows between pages
// it leaves copies in the gap between a page's cell pointers and its cells, and
// those outlive the row: of 20 runs of rows deleted from a table of 16 MB, 8
// could still be read. VACUUM would clear them, but it writes the whole file
// twice and locks it meanwhile. Scrub zeroes the gaps in place instead.
//
// The layout of a page is at https://sqlite.org/fileformat.html#b_tree_pages.

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
)

// Scrub clears the file and its log of the bytes of deleted rows. It reads the
// whole file, in transactions short enough for others to write in between.
func (d *DB) Scrub(ctx context.Context) error {
	const batch = 2048 // pages
	ctx = context.WithoutCancel(ctx)
	size, err := d.Size(ctx)
	// A page only ever moves towards the file's start, so going that way misses none.
	for last := size / pageSize; last > 1 && err == nil; last -= batch {
		err = d.Update(ctx, func(tx *sql.Tx) error { return zeroGaps(ctx, tx, max(last-batch+1, 2), last) })
	}
	if err != nil {
		return err
	}
	return d.EmptyLog(ctx)
}

func zeroGaps(ctx context.Context, tx *sql.Tx, first, last int64) error {
	read, err := tx.PrepareContext(ctx, "SELECT data FROM sqlite_dbpage WHERE pgno = ?")
	if err != nil {
		return err
	}
	defer read.Close()
	for n := first; n <= last; n++ {
		var page []byte
		if err := read.QueryRowContext(ctx, n).Scan(&page); err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if gap := gapOf(n, page); bytes.Count(gap, []byte{0}) < len(gap) {
			clear(gap)
			if _, err := tx.ExecContext(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// gapOf returns the unallocated part of page n, if that is a page of a b-tree.
func gapOf(n int64, page []byte) []byte {
	const pointerMapEvery = pageSize/5 + 1 // from page 2; their first byte can pass for a b-tree's
	if len(page) != pageSize || (n-2)%pointerMapEvery == 0 {
		return nil
	}
	var header int
	switch page[0] { // 0 on an overflow page of any file below 128 GiB
	case 2, 5:
		header = 12
	case 10, 13:
		header = 8
	default:
		return nil
	}
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > pageSize {
		return nil
	}
	return page[start:end]
}

// EmptyLog moves the write-ahead log into the file, and cuts it to nothing.
func (d *DB) EmptyLog(ctx context.Context) error {
	var busy, pages, moved int
	if err := d.QueryRowContext(ctx, "PRAGMA wal_checkpoint(truncate)").Scan(&busy, &pages, &moved); err != nil || busy == 0 {
		return err
	}
	return errors.New("another process is using the store, so its log may still hold deleted text; try again")
}
