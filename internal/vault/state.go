package vault

import (
	"context"
	"database/sql"
	"fmt"

	"compressor/internal/db"
	"compressor/internal/ledger"
	"compressor/packer"
)

// Replace makes state all that a conversation has, its originals aside.
func (v *Vault) Replace(ctx context.Context, s Scope, state State) error {
	edits := append(setPins(state.Pins), setEpoch(state.Epoch)...)
	edits = append(edits, setNotes(state.Notes), statement{query: "DELETE FROM turns" + inScope})
	for _, t := range state.Turns {
		edits = append(edits, statement{"INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", []any{t.At, t.Time, t.Tokens, t.Budget, t.Rebuild}})
	}
	return v.apply(ctx, s, edits)
}

// SetPins replaces a conversation's pins.
func (v *Vault) SetPins(ctx context.Context, s Scope, pins []packer.Pin) error {
	return v.apply(ctx, s, setPins(pins))
}

// LastTurn returns a conversation's newest turn, or the zero Turn.
func (v *Vault) LastTurn(ctx context.Context, s Scope) (ledger.Turn, error) {
	turns, err := db.All(ctx, v, func(t *ledger.Turn) []any { return []any{&t.At, &t.Time, &t.Tokens, &t.Budget, &t.Rebuild} },
		"SELECT at, time, tokens, budget, rebuild FROM turns"+inScope+" ORDER BY at DESC LIMIT 1", s.Session, s.Conversation)
	return append(turns, ledger.Turn{})[0], err
}

func setPins(pins []packer.Pin) []statement {
	edits := []statement{{query: "DELETE FROM pins" + inScope}}
	for _, p := range pins {
		edits = append(edits, statement{"INSERT OR REPLACE INTO pins VALUES (?, ?, ?, ?, ?)", []any{p.Time, p.Message, p.Text}})
	}
	return edits
}

func setEpoch(e packer.Epoch) []statement {
	edits := []statement{{"INSERT OR REPLACE INTO epochs VALUES (?, ?, ?)", []any{encode(e)}}, {query: "DELETE FROM blocks" + inScope}}
	for _, b := range e.Blocks {
		edits = append(edits, statement{"INSERT INTO blocks VALUES (?, ?, ?, ?)", []any{b.At, encode(b)}})
	}
	return edits
}

// apply runs statements whose first two arguments are a scope's fields, all or none.
func (v *Vault) apply(ctx context.Context, s Scope, edits []statement) error {
	ctx = context.WithoutCancel(ctx)
	return v.Update(ctx, func(tx *sql.Tx) error {
		for _, edit := range edits {
			if _, err := tx.ExecContext(ctx, edit.query, append([]any{s.Session, s.Conversation}, edit.args...)...); err != nil {
				return fmt.Errorf("save state: %w", err)
			}
		}
		return nil
	})
}
