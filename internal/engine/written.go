package engine

// Model-written notes. No session is held while a model works: a job is made in
// one call and its result taken in by another, which first checks that the
// session is still the one that the job was made from.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"compressor/internal/chat"
	"compressor/internal/notes"
	"compressor/internal/text"
	"compressor/packer"
)

// ErrOvertaken reports an answer about a session that has since been reset,
// deleted, forgotten in part, or given other notes.
var ErrOvertaken = errors.New("the session changed while the model was writing; try again")

// Notes returns a session's model-written notes.
func (e *Engine) Notes(ctx context.Context, ref Ref) (book notes.Book, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		book = s.book()
		return nil
	})
	return book, err
}

func (s *session) book() notes.Book { return s.Notes.Of(s.Graph.Messages) }

// Job returns a job of a kind whether or not it is due, or nil if it would have
// nothing to work on.
func (e *Engine) Job(ctx context.Context, ref Ref, kind notes.Kind, now time.Time) (job *notes.Job, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		if s.behind() {
			return errors.New("the session's history is not all here; it is read again at its next turn")
		}
		job = s.job(kind, now)
		return nil
	})
	return job, err
}

// behind reports whether the graph was dropped and has not been read again in full.
func (s *session) behind() bool { return s.lastTurn().At > len(s.Graph.Messages) }

func (s *session) job(kind notes.Kind, now time.Time) *notes.Job {
	const earlier = 30 // notes that the observer is shown
	book, end, record := s.book(), len(s.Graph.Messages), ""
	switch kind {
	case notes.Observe:
		end, _ = book.Unobserved(s.Graph.Messages)
		if record = s.transcript(book.Through, end, now); record != "" && len(book.Notes) > 0 {
			record = "Earlier notes:\n" + notes.Text(book.Notes[max(len(book.Notes)-earlier, 0):]) + "\n" + record
		}
	case notes.Reflect:
		if len(book.Lesser()) > 0 {
			record = "Notes:\n" + notes.Text(book.Notes)
		}
	case notes.Summarize:
		from := end
		for size := 0; from > 0 && size < notes.Stretch; from-- {
			size += notes.Size(s.Graph.Messages[from-1])
		}
		if record = s.transcript(from, end, now); from > 0 {
			r := s.next(now)
			r.Force = packer.Asked
			record = "Digest of the whole conversation:\n" + s.Pack(s.epoch, r).Checkpoint + "\n\n" + record
		}
	}
	if record == "" {
		return nil
	}
	return notes.NewJob(s.ticket(kind, end), s.Settings, record)
}

// transcript quotes messages [from, to) under their dates, or is empty if nothing was said in them.
func (s *session) transcript(from, to int, now time.Time) string {
	const longestResult, longestOther = 4000, 60_000 // bytes
	var b strings.Builder
	q, day := packer.Quoter{Graph: s.Graph, Zone: now.Location()}, ""
	for at := from; at < to; at++ {
		m, longest := s.Graph.Messages[at], longestOther
		if m.Origin == chat.Noise {
			continue
		} else if m.Origin == chat.Tool {
			longest = longestResult
		}
		if today := s.dayOf(at, now); today != day {
			day = today
			b.WriteString("Transcript of " + day + ":\n")
		}
		quote := q.Whole(at)
		if len(quote) > longest {
			quote = text.Clip(quote, longest) + " …\n"
		}
		b.WriteString(quote)
	}
	return b.String()
}

// dayOf returns the date of a message, or today's if it has none.
func (s *session) dayOf(at int, now time.Time) string {
	return time.UnixMilli(cmp.Or(s.Graph.Messages[at].Time, now.UnixMilli())).In(now.Location()).Format(time.DateOnly)
}

// ticket returns that of a job on the first end messages.
func (s *session) ticket(kind notes.Kind, end int) notes.Ticket {
	if end < 1 || end > len(s.Graph.Messages) {
		return notes.Ticket{}
	}
	basis := fmt.Append(nil, s.head.Conversation, len(s.tombstones), s.Graph.Messages[end-1].Time)
	if book := s.book(); kind != notes.Summarize {
		basis = fmt.Append(basis, book.Through, book.Notes)
	}
	return notes.Ticket{Kind: kind, End: end, Basis: crc32.ChecksumIEEE(basis)}
}

// Finish takes in a job's result, and returns the hand-over if that is what it
// was for. If the call failed or its answer is of no use, only its cost is recorded.
func (e *Engine) Finish(ctx context.Context, ref Ref, r notes.Result, now time.Time) (handover []string, _ error) {
	var failure error
	err := e.with(ctx, ref, func(s *session) error {
		if len(s.Graph.Messages) == 0 { // nothing of a deleted session may come back
			failure = ErrOvertaken
			return nil
		}
		book := s.book()
		switch {
		case r.Kind == 0 || s.ticket(r.Kind, r.End) != r.Ticket:
			book, failure = s.Notes, ErrOvertaken
		case r.Error != "":
			failure = r.Err()
		case r.Kind == notes.Observe:
			book, failure = book.Observed(r.Text, s.Graph.Messages[:r.End], s.dayOf(book.Through, now), s.dayOf(r.End-1, now))
		case r.Kind == notes.Reflect:
			book, failure = book.Reflected(r.Text)
		default:
			handover, failure = notes.Handover(r.Text)
		}
		s.Notes = book.Charged(r, failure)
		return s.vault.SetNotes(ctx, s.scope(), s.Notes)
	})
	return handover, cmp.Or(err, failure)
}

// HandOver starts an epoch whose checkpoint has the rules and, in place of the
// working set, the hand-over that a ticket's job gave. [Engine.Undo] reverses it.
func (e *Engine) HandOver(ctx context.Context, ref Ref, t notes.Ticket, lines []string, now time.Time) (out Compacted, err error) {
	err = e.with(ctx, ref, func(s *session) error {
		r := s.next(now)
		if s.ticket(notes.Summarize, r.End) != t {
			return ErrOvertaken
		}
		r.Force = packer.Asked
		book := s.Notes
		s.Notes = notes.Book{} // the hand-over stands for them too
		plan := s.packAt(0, r)
		s.Notes = book
		if plan.Checkpoint == "" || plan.Tail == 0 {
			return errors.New("the session is too short to be replaced")
		}
		var fits bool
		if plan.Epoch, fits = s.HandOver(plan.Epoch, r, lines); !fits {
			return errors.New("the hand-over does not fit the session's budget")
		}
		plan.Size = plan.Opening
		out = s.outcome(plan, s.Size(s.epoch, r), true)
		return s.adoptUndoably(ctx, plan, turnOf(r), packer.Asked)
	})
	return out, err
}

// A Scribe gives out the jobs that are due, for the background. It is safe for concurrent use.
type Scribe struct {
	engine *Engine
	queue  notes.Queue
}

// NewScribe returns a scribe with no call under way.
func (e *Engine) NewScribe() *Scribe {
	return &Scribe{e, notes.Queue{QuietHours: e.cfg.NotesQuietHours}}
}

// Step takes in the result of a session's last job, if any, and returns its
// next. Without one, wait says when to ask again; 0 means after the next turn.
func (sc *Scribe) Step(ctx context.Context, ref Ref, last *notes.Result, now time.Time) (job *notes.Job, wait time.Duration, err error) {
	e, name := sc.engine, ref.Agent+"/"+ref.ID
	if !e.cfg.Notes || ref.Ephemeral {
		return nil, 0, nil
	}
	if last != nil {
		_, err := e.Finish(ctx, ref, *last, now)
		failed := err != nil && !errors.Is(err, ErrOvertaken)
		if sc.queue.Done(name, *last, failed, now); failed {
			e.log.WarnContext(ctx, "writing notes", "session", ref.Key, "error", err)
		}
	}
	err = e.with(ctx, ref, func(s *session) error {
		job, wait = nil, 0
		if kind := s.book().Due(s.Graph.Messages); kind != 0 && !s.behind() {
			var admitted bool
			if wait, admitted = sc.queue.Admit(name, now); admitted {
				job = s.job(kind, now)
			}
		}
		return nil
	})
	return job, wait, err
}
