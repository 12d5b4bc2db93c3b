package sidecar

import (
	"context"
	"errors"
	"time"

	"compressor/internal/engine"
	"compressor/internal/notes"
	pb "compressor/proto/compressor/v1"
)

// notesService gives out the model calls that are due for notes, for the plugin to make in the background.
type notesService struct {
	pb.UnimplementedNotesServiceServer

	service *Service
	queue   *notes.Queue
}

func newNotesService(s *Service) notesService {
	return notesService{service: s, queue: &notes.Queue{QuietHours: s.engine.Settings.NotesQuietHours}}
}

// Step takes in the result of a session's last job, if any, and gives its next.
// Without one it says when to ask again, where 0 means after the next turn.
func (n notesService) Step(ctx context.Context, req *pb.StepRequest) (res *pb.StepResponse, err error) {
	e, session, now := n.service.engine, ref(req.GetSession()), n.service.host(req.GetHost()).Now
	if !e.Settings.Notes || session.Ephemeral {
		return &pb.StepResponse{}, nil
	}
	name := session.Agent + "/" + session.ID
	if req.GetResult() != nil {
		last := DecodeResult(req.GetResult())
		_, err := e.Finish(ctx, session, last, now)
		failed := err != nil && !errors.Is(err, notes.ErrOvertaken)
		if n.queue.Done(name, last, failed, now); failed {
			e.Log.WarnContext(ctx, "writing notes", "session", session.Key, "error", err)
		}
	}
	err = e.With(ctx, session, func(s *engine.Session) error {
		res = &pb.StepResponse{}
		desk, err := s.Desk(now)
		kind := desk.Book.Due(desk.Messages)
		if err != nil || kind == 0 || s.IsPartial() {
			return err
		}
		wait, admitted := n.queue.Admit(name, now)
		if res.WaitMs = uint32((wait + time.Millisecond - 1).Milliseconds()); !admitted {
			return nil
		}
		if job := desk.Job(kind); job != nil {
			res.Job = EncodeJob(job, session.Agent)
		}
		return nil
	})
	return res, err
}

// EncodeJob returns an agent's job as the plugin reads it.
func EncodeJob(j *notes.Job, agent string) *pb.Job {
	return &pb.Job{
		Ticket:  &pb.Ticket{Kind: uint32(j.Kind), End: uint32(j.End), Basis: j.Basis},
		AgentId: agent, Model: j.Model, System: j.System, Prompt: j.Prompt,
		MaxTokens: notes.MaxAnswer, TimeoutMs: uint32(notes.Timeout.Milliseconds()),
	}
}

// DecodeResult returns a result that the plugin wrote.
func DecodeResult(r *pb.JobResult) notes.Result {
	t := r.GetTicket()
	return notes.Result{
		Ticket: notes.Ticket{Kind: notes.Kind(t.GetKind()), End: int(t.GetEnd()), Basis: t.GetBasis()},
		Text:   r.GetText(), Input: int(r.GetInputTokens()), Output: int(r.GetOutputTokens()), Dollars: r.GetDollars(),
		Error: r.GetError(), Status: int(r.GetStatus()), RetryAfter: time.Duration(r.GetRetryAfterMs()) * time.Millisecond,
	}
}
