package vault

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"compressor/internal/db"
	"compressor/internal/tombstone"
	"compressor/packer"
)

// Bury records a tombstone, and returns once it is on the disk.
func (v *Vault) Bury(ctx context.Context, t tombstone.Tombstone) error {
	return v.Durably(ctx, "INSERT INTO tombstones VALUES (?, ?, ?, ?)", t.Subject, t.Since, t.Until, t.Phrase)
}

// Tombstones returns those that apply to a session, oldest first.
func (v *Vault) Tombstones(ctx context.Context, id, key string) (tombstone.List, error) {
	return db.All(ctx, v, func(t *tombstone.Tombstone) []any { return []any{&t.Subject, &t.Since, &t.Until, &t.Phrase} },
		"SELECT subject, since, until, phrase FROM tombstones WHERE subject IN ('', ?, ?) ORDER BY rowid",
		tombstone.Subject(id), tombstone.Subject(key))
}

// InheritTombstones makes those of one session apply to another too.
func (v *Vault) InheritTombstones(ctx context.Context, id, from string) error {
	return v.Durably(ctx, "INSERT INTO tombstones SELECT ?, since, until, phrase FROM tombstones WHERE subject = ?",
		tombstone.Subject(id), tombstone.Subject(from))
}

// An Erasure says what is to go of a session.
type Erasure struct {
	Tombstones tombstone.List
	// Original and Pin report whether one goes whole, for the sake of its message.
	Original func(Original) bool
	Pin      func(packer.Pin) bool
	// Epoch says that the epoch may quote what goes, whether or not that shows in its text.
	Epoch bool
	// DryRun only counts.
	DryRun bool
}

// A statement is SQL with its arguments.
type statement struct {
	query string
	args  []any
}

// Erase removes what is forgotten from a session's originals and pins, and
// returns how many it changed. An epoch that may hold any of it is voided: it
// is left rebuilt, but at no message and with no text. Model-written notes go with it.
func (v *Vault) Erase(ctx context.Context, session string, e Erasure) (originals, pins int, err error) {
	var edits []statement
	edit := func(query string, args ...any) { edits = append(edits, statement{query, args}) }
	err = v.EachOriginal(ctx, session, func(s Scope, o Original) error {
		const one = inScope + " AND handle = ?3"
		if e.Tombstones.Covers(o.Time) || e.Original(o) {
			edit("DELETE FROM originals"+one, s.Session, s.Conversation, o.Handle)
		} else if text := e.Tombstones.Text(o.Time, o.Text); text != o.Text {
			edit("UPDATE originals SET text = ?4"+one, s.Session, s.Conversation, o.Handle, db.Compress([]byte(text)))
		}
		return nil
	})
	originals = len(edits)

	held, pinsErr := db.All(ctx, v, func(p *packer.Pin) []any { return []any{&p.Time, &p.Message, &p.Text} },
		"SELECT time, message, text FROM pins WHERE session = ?", session)
	for _, p := range held {
		const one = " WHERE session = ?1 AND text = ?2"
		if e.Tombstones.Covers(p.Time) || e.Pin(p) {
			edit("DELETE FROM pins"+one, session, p.Text)
		} else if text := e.Tombstones.Text(p.Time, p.Text); text != p.Text {
			edit("UPDATE OR REPLACE pins SET text = ?3"+one, session, p.Text, text)
		}
	}
	pins = len(edits) - originals

	quotes, epochErr := v.epochQuotes(ctx, session, e.Tombstones)
	blank, noted, notesErr := v.blankNotes(ctx, session, e.Tombstones)
	if err := errors.Join(err, pinsErr, epochErr, notesErr); err != nil || e.DryRun {
		return originals, pins, err
	}
	if e.Epoch || quotes || noted || len(edits) > 0 {
		edits = append(edits, blank...)
		edit("DELETE FROM blocks WHERE session = ?", session)
		edit("UPDATE epochs SET epoch = ? WHERE session = ?", encode(packer.Epoch{Rebuilt: true}), session)
	}
	return originals, pins, v.Update(ctx, func(tx *sql.Tx) error {
		for _, s := range edits {
			if _, err := tx.ExecContext(context.WithoutCancel(ctx), s.query, s.args...); err != nil {
				return err
			}
		}
		return nil
	})
}

// epochQuotes reports whether a session's checkpoint holds a forgotten phrase,
// as it can by way of a /compact's focus, which is in no message.
func (v *Vault) epochQuotes(ctx context.Context, session string, tombstones tombstone.List) (bool, error) {
	blobs, err := db.All(ctx, v, db.Value[[]byte], "SELECT epoch FROM epochs WHERE session = ?", session)
	return slices.ContainsFunc(blobs, func(blob []byte) bool {
		var e packer.Epoch
		return decode(blob, &e) != nil || slices.ContainsFunc(tombstones, func(t tombstone.Tombstone) bool {
			return tombstone.List{t}.Text(t.Since, e.Checkpoint) != e.Checkpoint
		})
	}), err
}
