// Package vault stores what the host's transcript cannot give back: the
// originals of shrunk results, pins, epochs with their turns, notes and tombstones.
//
// It is a file apart from the graph's, so that a graph can be dropped or
// rebuilt without risk to the only copy of anything.
package vault

import (
	"context"
	"database/sql"
	_ "embed"
	"time"

	"compressor/internal/db"
)

// Format is the version of the schema.
const Format = 1

//go:embed schema.sql
var schema string

// A Vault serves one agent. It is safe for concurrent use, also by several processes.
type Vault struct{ *db.DB }

// A Scope is one conversation: a session from one reset to the next.
type Scope struct{ Session, Conversation string }

// inScope selects a scope's rows, given its two fields as the first arguments.
const inScope = " WHERE session = ?1 AND conversation = ?2"

// Open opens or creates the vault at path, which may be [db.Memory].
func Open(ctx context.Context, path string) (*Vault, error) {
	d, err := db.Open(ctx, path, schema)
	if err != nil {
		return nil, err
	}
	return &Vault{d}, nil
}

// Salvage sets the closed, damaged vault at path aside, and puts in its place
// one with all that can still be read.
func Salvage(ctx context.Context, path string, now time.Time) error {
	return db.Salvage(ctx, path, now, schema)
}

// SessionIDs lists the sessions that it holds anything of.
func (v *Vault) SessionIDs(ctx context.Context) ([]string, error) {
	return db.All(ctx, v, db.Value[string],
		"SELECT session FROM originals UNION SELECT session FROM pins UNION SELECT session FROM epochs UNION SELECT session FROM turns UNION SELECT session FROM notes")
}

// InheritPins gives a conversation the pins of another, less those of messages past the first n.
func (v *Vault) InheritPins(ctx context.Context, s, from Scope, n int) error {
	return v.Durably(ctx, "INSERT OR IGNORE INTO pins SELECT ?3, ?4, time, message, text FROM pins"+inScope+" AND message <= ?5 ORDER BY rowid",
		from.Session, from.Conversation, s.Session, s.Conversation, n)
}

// Reset drops what a session's earlier conversations left, but for their
// originals, to which the host's transcript still refers.
func (v *Vault) Reset(ctx context.Context, s Scope) error {
	return v.delete(ctx, []string{"epochs", "turns", "blocks", "pins", "notes"}, " WHERE session = ? AND conversation <> ?", s.Session, s.Conversation)
}

// Delete removes all of a session but its tombstones.
func (v *Vault) Delete(ctx context.Context, session string) error {
	return v.delete(ctx, []string{"epochs", "turns", "blocks", "pins", "notes", "originals"}, " WHERE session = ?", session)
}

func (v *Vault) delete(ctx context.Context, tables []string, where string, args ...any) error {
	ctx = context.WithoutCancel(ctx)
	return v.Update(ctx, func(tx *sql.Tx) error {
		for _, table := range tables {
			if _, err := tx.ExecContext(ctx, "DELETE FROM "+table+where, args...); err != nil {
				return err
			}
		}
		return nil
	})
}
