package vault

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"compressor/internal/db"
	"compressor/internal/ledger"
	"compressor/internal/notes"
	"compressor/packer"
)

// State is what the vault holds of a conversation, its originals aside.
type State struct {
	Epoch packer.Epoch
	Turns []ledger.Turn
	Pins  []packer.Pin
	Notes notes.Book
}

// Load returns a conversation's state. An epoch that does not decode is left
// out, which costs one rebuild.
func (v *Vault) Load(ctx context.Context, s Scope) (State, error) {
	turns, turnsErr := db.All(ctx, v, func(t *ledger.Turn) []any { return []any{&t.At, &t.Time, &t.Tokens, &t.Budget, &t.Rebuild} },
		"SELECT at, time, tokens, budget, rebuild FROM turns"+inScope+" ORDER BY at", s.Session, s.Conversation)
	pins, pinsErr := db.All(ctx, v, func(p *packer.Pin) []any { return []any{&p.Time, &p.Message, &p.Text} },
		"SELECT time, message, text FROM pins"+inScope+" ORDER BY rowid", s.Session, s.Conversation)
	blobs, epochErr := db.All(ctx, v, db.Value[[]byte],
		"SELECT data FROM (SELECT -1 AS at, epoch AS data FROM epochs"+inScope+" UNION ALL SELECT at, block FROM blocks"+inScope+") ORDER BY at",
		s.Session, s.Conversation)
	book, notesErr := v.notes(ctx, s)
	if err := errors.Join(turnsErr, pinsErr, epochErr, notesErr); err != nil {
		return State{}, fmt.Errorf("load epoch: %w", err)
	}
	return State{decodeEpoch(blobs), turns, pins, book}, nil
}

// decodeEpoch decodes an epoch followed by its blocks.
func decodeEpoch(blobs [][]byte) packer.Epoch {
	var e packer.Epoch
	if len(blobs) == 0 || decode(blobs[0], &e) != nil {
		return packer.Epoch{}
	}
	e.Blocks = make([]packer.Block, len(blobs)-1)
	for i := range e.Blocks {
		if decode(blobs[i+1], &e.Blocks[i]) != nil {
			return packer.Epoch{}
		}
	}
	return e
}

// SaveTurn records a turn in place of any from the same message on, with the
// block that the epoch has for it. If fresh, the epoch replaces the stored one.
func (v *Vault) SaveTurn(ctx context.Context, s Scope, t ledger.Turn, e packer.Epoch, fresh bool) error {
	ctx = context.WithoutCancel(ctx)
	err := v.Update(ctx, func(tx *sql.Tx) (err error) {
		exec := func(query string, args ...any) {
			if err == nil {
				_, err = tx.ExecContext(ctx, query, append([]any{s.Session, s.Conversation}, args...)...)
			}
		}
		exec("DELETE FROM turns"+inScope+" AND at >= ?3", t.At)
		exec("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", t.At, t.Time, t.Tokens, t.Budget, t.Rebuild)
		from := t.At
		if fresh {
			from = 0
			exec("INSERT OR REPLACE INTO epochs VALUES (?, ?, ?)", encode(e))
		}
		exec("DELETE FROM blocks"+inScope+" AND at >= ?3", from)
		for _, b := range e.Blocks {
			if b.At >= from {
				exec("INSERT INTO blocks VALUES (?, ?, ?, ?)", b.At, encode(b))
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("save turn: %w", err)
	}
	return nil
}

func encode[T packer.Epoch | packer.Block | notes.Book](v T) []byte {
	data, _ := json.Marshal(v) // strings and finite numbers always encode
	return db.Compress(data)
}

func decode(blob []byte, v any) error {
	data, err := db.Expand(blob)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(data), v)
}
