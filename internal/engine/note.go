package engine

import (
	"context"
	"time"

	"compressor/internal/chat"
	"compressor/internal/daily"
)

// Note appends the owner's rules, decisions and open items to the daily memory
// files of a workspace, each once. It notes only a private chat in which no
// guest has written, and only from the first turn that we assembled: what came
// before was the host's to note.
func (e *Engine) Note(ctx context.Context, ref Ref, workspace string, now time.Time) error {
	if ref.Ephemeral || chat.SessionKindOf(ref.Key) != chat.PrivateSession {
		return nil
	}
	var notes []daily.Note
	err := e.with(ctx, ref, func(s *session) error {
		if len(s.turns) > 0 && s.onlyOwnerSpoke() {
			notes = daily.Statements(s.Graph, s.turns[0].At, len(s.Graph.Messages), now)
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = daily.Append(ctx, workspace, notes)
	return err
}
