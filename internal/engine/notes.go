package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"compressor/internal/notes"
	"compressor/internal/store"
	"compressor/packer"
)

// Model-written notes. No session is held while a model works: a job is made in
// one call and its result taken in by another, which first checks that the
// session is still the one that the job was made from.

// Desk returns what the notes are written from.
func (s *Session) Desk(now time.Time) (notes.Desk, error) {
	book, err := s.Notes()
	q := packer.NewQuoter(s.Graph, now.Location(), false)
	return notes.Desk{
		Book: book.Of(s.Graph.Messages), Messages: s.Graph.Messages, Now: now, Settings: s.Settings,
		State: fmt.Sprint(s.Conversation, len(s.Tombstones)),
		Quote: func(at int) string { return q.Whole(at).Text },
		Digest: func() string {
			r := s.NextRequest(now)
			r.Force = packer.Asked
			return s.Packer().Pack(s.Epoch, r).Checkpoint()
		},
	}, err
}

// Job returns a job of a kind whether or not it is due, or nil if it would have nothing to work on.
func (e *Engine) Job(ctx context.Context, ref store.Ref, kind notes.Kind, now time.Time) (job *notes.Job, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		if s.IsPartial() {
			return errors.New("the session's history is not all here; it is read again at its next turn")
		}
		desk, err := s.Desk(now)
		job = desk.Job(kind)
		return err
	})
	return job, err
}

// Finish takes in a job's result, and returns the hand-over if that is what it
// was for. If the call failed or its answer is of no use, only its cost is recorded.
func (e *Engine) Finish(ctx context.Context, ref store.Ref, r notes.Result, now time.Time) (handover []string, _ error) {
	failure := notes.ErrOvertaken
	err := e.With(ctx, ref, func(s *Session) error {
		desk, err := s.Desk(now)
		if err != nil || len(s.Graph.Messages) == 0 { // nothing of a deleted session may come back
			return err
		}
		var book notes.Book
		book, handover, failure = desk.Finish(r)
		return s.SetNotes(book)
	})
	return handover, cmp.Or(err, failure)
}

// HandOver starts an epoch whose checkpoint has the rules and, in place of the
// working set, the hand-over that a ticket's job gave. [Engine.Undo] reverses it.
func (e *Engine) HandOver(ctx context.Context, ref store.Ref, t notes.Ticket, lines []string, now time.Time) (out Compacted, err error) {
	err = e.With(ctx, ref, func(s *Session) error {
		r := s.NextRequest(now)
		if desk, err := s.Desk(now); err != nil || desk.Ticket(notes.Summarize, r.End) != t {
			return cmp.Or(err, notes.ErrOvertaken)
		}
		r.Force, r.Handover = packer.Asked, lines
		plan := s.Packer().Pack(s.Epoch, r)
		if out = s.outcome(plan, r, true); !out.Done {
			return errors.New("the session is too short to be replaced")
		}
		if !slices.ContainsFunc(plan.Lines, func(l packer.Line) bool { return l.Kind == packer.Handover }) {
			return errors.New("the hand-over does not fit the session's budget")
		}
		return s.adoptUndoably(plan, turnOf(r), false)
	})
	return out, err
}
