package vault

import (
	"context"
	"slices"

	"compressor/internal/db"
	"compressor/internal/notes"
	"compressor/internal/tombstone"
)

// SetNotes replaces a conversation's model-written notes.
func (v *Vault) SetNotes(ctx context.Context, s Scope, b notes.Book) error {
	return v.apply(ctx, s, []statement{setNotes(b)})
}

func setNotes(b notes.Book) statement {
	if b.Spent.Calls == 0 && len(b.Notes) == 0 {
		return statement{query: "DELETE FROM notes" + inScope}
	}
	return statement{"INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", []any{encode(b)}}
}

// notes returns a conversation's book. One that does not decode is written again.
func (v *Vault) notes(ctx context.Context, s Scope) (notes.Book, error) {
	blobs, err := db.All(ctx, v, db.Value[[]byte], "SELECT book FROM notes"+inScope, s.Session, s.Conversation)
	var b notes.Book
	if len(blobs) == 0 || decode(blobs[0], &b) != nil {
		return notes.Book{}, err
	}
	return b, err
}

// blankNotes returns the statements that blank a session's books, and whether
// any of those holds a forgotten phrase. A model may have put what is forgotten
// in other words, so no part of a book can be kept.
func (v *Vault) blankNotes(ctx context.Context, session string, tombstones tombstone.List) (edits []statement, quotes bool, _ error) {
	conversations, err := db.All(ctx, v, db.Value[string], "SELECT conversation FROM notes WHERE session = ?", session)
	for _, conversation := range conversations {
		b, err := v.notes(ctx, Scope{session, conversation})
		if err != nil {
			return nil, false, err
		}
		text, edit := notes.Text(b.Notes)+b.Failure, setNotes(b.Blank())
		quotes = quotes || slices.ContainsFunc(tombstones, func(t tombstone.Tombstone) bool { return tombstone.List{t}.Text(t.Since, text) != text })
		edits = append(edits, statement{edit.query, append([]any{session, conversation}, edit.args...)})
	}
	return edits, quotes, err
}
