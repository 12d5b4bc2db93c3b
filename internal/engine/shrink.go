package engine

import (
	"context"
	"time"

	"compressor/internal/chat"
	"compressor/internal/secret"
	"compressor/internal/shrink"
	"compressor/internal/vault"
)

// An Arrival is a tool result on its way to the model.
type Arrival struct {
	Call   chat.Call
	Text   string
	Room   int  // tokens that the turn can still grow by
	Recall bool // we assembled this turn, and the model can call recall
}

// Shrink returns a shorter text for a result, or "" to leave it alone, and the
// size of whichever goes out. The original is on the disk before it returns.
func (e *Engine) Shrink(ctx context.Context, ref Ref, a Arrival) (text string, tokens int, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		// Memory is no place for an only copy.
		result, err := s.shrink(ctx, a, !ref.Ephemeral)
		if tokens = result.After; result.Reducer != "" {
			text = result.Text
		}
		return err
	})
	return text, tokens, err
}

// shrink shrinks a result freely only where the model can get all of the
// original back, and else just as far as the window forces.
func (s *session) shrink(ctx context.Context, a Arrival, lasting bool) (shrink.Result, error) {
	actions := chat.ActionsOf(a.Call.Name, a.Call.Args)
	original := vault.Original{CallID: a.Call.ID, Tool: actions[0].Tool, Time: time.Now().UnixMilli(), Text: secret.Mask(a.Text)}
	original.Handle = vault.Handle(original.CallID, original.Text)
	o := shrink.Options{Action: actions[0], Room: max(a.Room, 1), Forced: !a.Recall || !lasting || original.Text != a.Text}
	if a.Recall {
		o.Handle = original.Handle
	}
	result := shrink.Reduce(a.Text, o)
	if result.Reducer != "" {
		original.Saved, original.Copy = result.Before-result.After, vault.Digest(0, result.Text)
		if err := s.vault.Keep(ctx, s.scope(), original); err != nil {
			return shrink.Result{}, err
		}
	}
	return result, nil
}
