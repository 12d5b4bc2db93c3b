package sidecar

import (
	"context"
	"time"

	"compressor/internal/engine"
	"compressor/internal/notes"
	pb "compressor/proto/compressor/v1"
)

// notesService implements the contract of model-written notes.
type notesService struct {
	pb.UnimplementedNotesServiceServer
	service *Service
	scribe  *engine.Scribe
}

// Step takes in the result of a session's last job, and gives its next.
func (n notesService) Step(ctx context.Context, req *pb.StepRequest) (*pb.StepResponse, error) {
	var last *notes.Result
	if req.GetResult() != nil {
		last = new(DecodeResult(req.GetResult()))
	}
	session := ref(req.GetSession())
	job, wait, err := n.scribe.Step(ctx, session, last, n.service.host(req.GetHost()).Now)
	if job != nil {
		return &pb.StepResponse{Job: EncodeJob(job, session.Agent)}, err
	}
	return &pb.StepResponse{WaitMs: uint32((wait + time.Millisecond - 1).Milliseconds())}, err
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
