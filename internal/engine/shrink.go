package engine

import (
	"context"
	"time"

	"compressor/internal/chat"
	"compressor/internal/secret"
	"compressor/internal/shrink"
	"compressor/internal/store"
)

// An Arrival is a tool result on its way to the model.
type Arrival struct {
	Call   chat.Call
	Text   string
	Room   int  // tokens that the turn can still grow by
	Recall bool // we assembled this turn, and the model can call recall
	// Stubs says that a call of [Engine.Clear] comes next, and that its stubs will be sent.
	Stubs bool
}

// Shrink returns a shorter text for a result, or "" to leave it alone, and the
// size of whichever goes out. The original is on the disk before it returns.
//
// A shorter text takes the result's place in the host's transcript for good. So
// where it can wait and become a stub, it does.
func (e *Engine) Shrink(ctx context.Context, ref store.Ref, a Arrival) (shorter string, tokens int, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		// Memory is no place for an only copy.
		result, err := s.Shrink(a, !ref.Ephemeral)
		delete(s.shortened, a.Call.ID) // some providers use an id again
		switch shorter, tokens = "", result.Before; {
		case result.Reducer == "" || err != nil:
		case result.Optional && a.Stubs:
			s.shortened[a.Call.ID] = result.Text
		default:
			shorter, tokens = result.Text, result.After
		}
		return err
	})
	return shorter, tokens, err
}

// Shrink shrinks a result freely only where the model can get all of the
// original back, and else just as far as the window forces.
func (s *Session) Shrink(a Arrival, lasting bool) (shrink.Result, error) {
	action := chat.ActionsOf(a.Call.Name, a.Call.Args)[0]
	original := store.Original{CallID: a.Call.ID, Tool: action.Tool, Time: time.Now().UnixMilli(), Text: secret.Mask(a.Text)}
	original.Handle = store.HandleOf(original.CallID, original.Text)
	o := shrink.Options{Action: action, Room: max(a.Room, 1), Forced: !a.Recall || !lasting || original.Text != a.Text}
	if a.Recall {
		o.Handle = original.Handle
	}
	result := shrink.Reduce(a.Text, o)
	if result.Reducer == "" {
		return result, nil
	}
	original.Saved, original.Copy = result.Before-result.After, store.Digest(0, result.Text)
	return result, s.Keep(original)
}
