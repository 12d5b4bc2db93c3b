// Package sidecar serves the engine to the plugin, as a go-plugin gRPC server.
//
// [NewService] translates between the wire types and the engine's, and [Serve]
// runs it on a private socket for as long as the Gateway lives.
package sidecar

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"
	_ "time/tzdata" // the user's zone, also where the system has no table of zones

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/store"
	pb "compressor/proto/compressor/v1"
)

// A Service implements the gRPC contract on an engine.
type Service struct {
	pb.UnimplementedCompressorServiceServer
	engine *engine.Engine
	zones  sync.Map // name to *time.Location
}

// NewService returns the service of an engine, which the caller still owns.
func NewService(e *engine.Engine) *Service { return &Service{engine: e} }

// Ingest takes in a page of the transcript.
func (s *Service) Ingest(ctx context.Context, req *pb.IngestRequest) (*pb.IngestResponse, error) {
	cursor, err := s.engine.Ingest(ctx, ref(req.GetSession()), feed(req.GetFeed()))
	return &pb.IngestResponse{Cursor: cursor}, coded(err)
}

// CommitTurn takes in a page and records the turn's key, atomically.
func (s *Service) CommitTurn(ctx context.Context, req *pb.CommitTurnRequest) (*pb.CommitTurnResponse, error) {
	duplicate, err := s.engine.CommitTurn(ctx, ref(req.GetSession()), feed(req.GetFeed()), req.GetKey())
	return &pb.CommitTurnResponse{Duplicate: duplicate}, coded(err)
}

// Assemble decides what the model sees of the history.
func (s *Service) Assemble(ctx context.Context, req *pb.AssembleRequest) (*pb.AssembleResponse, error) {
	turn := engine.Turn{
		Host: s.host(req.GetHost()), Feed: feed(req.GetFeed()),
		Prompt: req.GetPrompt(), Budget: int(req.GetBudget()), System: req.GetSystem(), MidTurn: req.GetFurther(), Partial: req.GetPartial(),
		Retention: req.GetCacheRetention(),
	}
	for _, m := range req.GetView() {
		turn.View = append(turn.View, engine.Shown{Role: m.GetRole(), Time: int64(m.GetTimestamp()), Text: m.GetText()})
	}
	plan, err := s.engine.Assemble(ctx, ref(req.GetSession()), turn)
	res := &pb.AssembleResponse{
		Checkpoint: plan.Checkpoint, Tail: uint32(plan.Tail), Thinking: uint32(plan.Thinking),
		Tokens: int32(plan.Tokens), Rebuild: string(plan.Rebuild), Stubs: stubs(plan.Stubs), TurnStart: uint32(plan.End),
	}
	res.CheckpointId = fmt.Sprintf("%x", sha256.Sum256([]byte(plan.Checkpoint)))
	if res.GetCheckpointId() == req.GetKnownCheckpoint() { // sending it is a tenth of a warm turn
		res.Checkpoint = ""
	}
	for _, b := range plan.Blocks {
		res.Blocks = append(res.Blocks, &pb.Block{Before: uint32(b.Before), Text: b.Text})
	}
	return res, coded(err)
}

// Clear decides which tool results a turn's next request does without.
func (s *Service) Clear(ctx context.Context, req *pb.ClearRequest) (*pb.ClearResponse, error) {
	out, err := s.engine.Clear(ctx, ref(req.GetSession()), engine.Round{
		Host: s.host(req.GetHost()), Feed: feed(req.GetFeed()), Prompt: req.GetPrompt(), Start: int(req.GetTurnStart()),
		Budget: int(req.GetBudget()), OnlyWhenNeeded: req.GetOnlyWhenNeeded(), Bare: req.GetBare(),
	})
	return &pb.ClearResponse{Stubs: stubs(out.Stubs), Tokens: int32(out.Tokens), Clearable: int32(out.Clearable), Replan: out.Replan}, coded(err)
}

// Compact forces a rebuild.
func (s *Service) Compact(ctx context.Context, req *pb.CompactRequest) (*pb.CompactResponse, error) {
	out, err := s.engine.Compact(ctx, ref(req.GetSession()), engine.Compaction{
		Host: s.host(req.GetHost()), Feed: feed(req.GetFeed()),
		Budget: int(req.GetBudget()), Focus: req.GetFocus(), Overflow: req.GetOverflow(),
	})
	return &pb.CompactResponse{
		Compacted: out.Done, Checkpoint: out.Checkpoint, FirstKeptEntryId: out.FirstKept,
		TokensBefore: int32(out.Before), TokensAfter: int32(out.After), Kept: out.Kept,
	}, coded(err)
}

// Shrink stores a tool result's original and returns a shorter text.
func (s *Service) Shrink(ctx context.Context, req *pb.ShrinkRequest) (*pb.ShrinkResponse, error) {
	text, tokens, err := s.engine.Shrink(ctx, ref(req.GetSession()), engine.Arrival{
		Call: chat.Call{ID: req.GetCallId(), Name: req.GetTool(), Args: req.GetArgsJson()},
		Text: req.GetText(), Room: int(req.GetRoom()), Recall: req.GetRecall(), Stubs: req.GetStubs(),
	})
	return &pb.ShrinkResponse{Text: text, Tokens: int32(tokens)}, coded(err)
}

// Recall serves the recall tool.
func (s *Service) Recall(ctx context.Context, req *pb.RecallRequest) (*pb.RecallResponse, error) {
	found, err := s.engine.Recall(ctx, ref(req.GetSession()), engine.Lookup{
		Now:    s.host(req.GetHost()).Now,
		Handle: req.GetHandle(), Page: int(req.GetPage()), Line: int(req.GetLine()),
		Query: req.GetQuery(), Exact: req.GetExact(), File: req.GetFile(), Since: req.GetSince(), Until: req.GetUntil(),
	})
	return &pb.RecallResponse{Text: found.Text}, coded(err)
}

// Delete removes all that is held of a session.
func (s *Service) Delete(ctx context.Context, req *pb.DeleteRequest) (*pb.DeleteResponse, error) {
	return &pb.DeleteResponse{}, coded(s.engine.Delete(ctx, ref(req.GetSession())))
}

// Remind gives the text to put before a prompt, on a runtime that keeps its own thread.
func (s *Service) Remind(ctx context.Context, req *pb.RemindRequest) (*pb.RemindResponse, error) {
	reminder, err := s.engine.Remind(ctx, ref(req.GetSession()), engine.Prompt{
		Host: s.host(req.GetHost()), Feed: feed(req.GetFeed()),
		Text: req.GetPrompt(), CompactedAt: int64(req.GetCompactedAt()), Given: req.GetGiven(),
	})
	return &pb.RemindResponse{Text: reminder.Text, Given: reminder.Given}, coded(err)
}

// CountRun records a run that the host made on a session's history.
func (s *Service) CountRun(ctx context.Context, req *pb.CountRunRequest) (*pb.CountRunResponse, error) {
	return &pb.CountRunResponse{}, s.engine.CountRun(ctx, ref(req.GetSession()), ledger.Run{
		Time: int64(req.GetHost().GetNow()), Kind: req.GetKind(), Tokens: int(req.GetTokens()), Requests: int(req.GetRequests()),
	})
}

// Sessions lists the stored sessions that came from the host.
func (s *Service) Sessions(context.Context, *pb.SessionsRequest) (*pb.SessionsResponse, error) {
	listings, err := s.engine.Store.List()
	res := &pb.SessionsResponse{}
	for _, l := range listings {
		if l.FromHost {
			res.Sessions = append(res.Sessions, &pb.Session{AgentId: l.Agent, Id: l.ID, Key: l.Key})
		}
	}
	if len(listings) > 0 { // One agent's damaged store, which doctor reports, must not keep the others from being pruned.
		return res, nil
	}
	return res, err
}

// Ping shows that the sidecar is not frozen, and whether it is encoding.
func (s *Service) Ping(context.Context, *pb.PingRequest) (*pb.PingResponse, error) {
	return &pb.PingResponse{Encoding: uint32(s.engine.Model.Queued())}, nil
}

func coded(err error) error {
	if errors.Is(err, engine.ErrCursor) || errors.Is(err, engine.ErrPartial) {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return err
}

func ref(s *pb.Session) store.Ref {
	return store.Ref{Agent: s.GetAgentId(), ID: s.GetId(), Key: s.GetKey(), Ephemeral: s.GetEphemeral()}
}

func feed(f *pb.Feed) *engine.Feed {
	if f == nil {
		return nil
	}
	out := &engine.Feed{From: f.GetFrom(), Cursor: f.GetCursor(), Restart: f.GetRestart(), More: f.GetMore(), Conversation: f.GetConversation()}
	for _, e := range f.GetEntries() {
		out.Entries = append(out.Entries, engine.Entry{ID: e.GetId(), JSON: e.GetJson()})
	}
	return out
}

func stubs(all []engine.Stub) (out []*pb.Stub) {
	for _, s := range all {
		out = append(out, &pb.Stub{Position: uint32(s.Position), EntryId: s.Entry, Text: s.Text, Saved: int32(s.Saved)})
	}
	return out
}

func (s *Service) host(h *pb.Host) engine.Host {
	return engine.Host{Now: time.UnixMilli(int64(h.GetNow())).In(s.zone(h.GetTimeZone())), Model: h.GetModel(), Recall: h.GetRecall()}
}

// zone returns a time zone by name. One that is unknown dates in UTC rather than fail the turn.
func (s *Service) zone(name string) *time.Location {
	cached, _ := s.zones.Load(name)
	if zone, ok := cached.(*time.Location); ok {
		return zone
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		zone = time.UTC
	}
	s.zones.Store(name, zone)
	return zone
}
