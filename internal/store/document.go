package store

import (
	"encoding/json"

	"compressor/internal/notes"
	"compressor/internal/store/sqlite"
)

// A Kind names a sort of document. Documents are JSON whose form the store does
// not know. All but the notes are derived from the messages: one that is lost, or
// that a later release no longer reads, costs one rebuild. Any of them may quote
// messages, so forgetting removes them.
type Kind string

// The kinds of document. Their values are stored.
const (
	Checkpoint Kind = "checkpoint" // the present epoch
	Block      Kind = "block"      // what that epoch recalled for one turn
	Undo       Kind = "undo"       // the epoch that the last compaction replaced
	Runs       Kind = "runs"       // the host's own runs on the session's history

	modelNotes Kind = "notes"
	pastBills  Kind = "bills" // see bill.go
)

// Documents returns those of a kind, in the order of their places. If one is damaged, it returns none.
func (s *Session) Documents(kind Kind) ([]json.RawMessage, error) {
	blobs, err := sqlite.All(s.db, sqlite.Column[[]byte], "SELECT data FROM documents WHERE kind = ? ORDER BY at", kind)
	documents := make([]json.RawMessage, len(blobs))
	for i, blob := range blobs {
		var damage error
		if documents[i], damage = sqlite.Expand(blob); damage != nil {
			return nil, err
		}
	}
	return documents, err
}

// Document decodes the one document of a kind into value, and reports whether it could.
func (s *Session) Document(kind Kind, value any) (found bool, err error) {
	documents, err := s.Documents(kind)
	return len(documents) > 0 && json.Unmarshal(documents[0], value) == nil, err
}

// PutDocument stores a value at a place, which is 0 for a kind that has only one document.
func (s *Session) PutDocument(kind Kind, at int, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.db.Exec("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", kind, at, sqlite.Compress(data))
}

// RemoveDocuments removes those of a kind from a place on.
func (s *Session) RemoveDocuments(kind Kind, from int) error {
	return s.db.Exec("DELETE FROM documents WHERE kind = ? AND at >= ?", kind, from)
}

// Notes returns the model-written notes on the messages as they now are.
func (s *Session) Notes() (notes.Book, error) {
	var book notes.Book
	found, err := s.Document(modelNotes, &book)
	if !found {
		return notes.Book{}, err
	}
	return book, err
}

// SetNotes replaces the model-written notes.
func (s *Session) SetNotes(book notes.Book) error { return s.PutDocument(modelNotes, 0, book) }
