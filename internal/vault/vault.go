// Package vault stores what the host's transcript cannot give back: the
// originals of shrunk results, pins, and epochs with their turns.
//
// It is a file apart from the graph's, so that a graph can be dropped or
// rebuilt without risk to the only copy of anything.
package vault

import (
	"context"
	"database/sql"
	_ "embed"

	"compressor/internal/db"
)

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

// Reset drops what a session's earlier conversations left, but for their
// originals, to which the host's transcript still refers.
func (v *Vault) Reset(ctx context.Context, s Scope) error {
	return v.delete(ctx, []string{"epochs", "turns", "blocks", "pins"}, " WHERE session = ? AND conversation <> ?", s.Session, s.Conversation)
}

// Delete removes all of a session.
func (v *Vault) Delete(ctx context.Context, session string) error {
	return v.delete(ctx, []string{"epochs", "turns", "blocks", "pins", "originals"}, " WHERE session = ?", session)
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
