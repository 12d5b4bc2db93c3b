package sidecar

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/settings"
	"compressor/internal/store"
	pb "compressor/proto/compressor/v1"
)

func TestServiceCarriesASessionsLife(t *testing.T) {
	const lateEvening = 1741044600000 // 2025-03-03 23:30 UTC
	ctx, cfg := t.Context(), settings.Default()
	cfg.StateDir = t.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer e.Close()
	s, session := NewService(e), &pb.Session{AgentId: "main", Id: "s1", Key: "agent:main:main"}
	host := &pb.Host{Now: lateEvening, TimeZone: "Asia/Tokyo", Recall: true}

	page, view := &pb.Feed{Cursor: "c1", Restart: true}, []*pb.Shown{}
	for i := range 40 {
		role, text := []string{"user", "assistant"}[i%2], strings.Repeat(fmt.Sprint("Filler ", i, ". "), 60)
		if i == 0 {
			text = "The heron nests by the mill."
		}
		page.Entries = append(page.Entries, &pb.Entry{Id: fmt.Sprint("e", i), Json: fmt.Sprintf(`{"role":%q,"content":%q,"timestamp":%d}`, role, text, lateEvening+i)})
		view = append(view, &pb.Shown{Role: role, Timestamp: float64(lateEvening + i)})
	}
	if res, err := s.Ingest(ctx, &pb.IngestRequest{Session: session, Feed: page}); err != nil || res.GetCursor() != "c1" {
		t.Fatalf("Ingest = %v, %v", res, err)
	}
	if _, err := s.Ingest(ctx, &pb.IngestRequest{Session: session, Feed: &pb.Feed{From: "c0"}}); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("a feed from elsewhere gave %v, want FailedPrecondition", err)
	}
	for _, want := range []bool{false, true} {
		if res, err := s.CommitTurn(ctx, &pb.CommitTurnRequest{Session: session, Key: "k"}); err != nil || res.GetDuplicate() != want {
			t.Errorf("CommitTurn = %v, %v; want duplicate: %t", res, err, want)
		}
	}

	plan, err := s.Assemble(ctx, &pb.AssembleRequest{Session: session, Host: host, View: view, Prompt: "Where does the heron nest?", Budget: 6000})
	if err != nil || plan.GetRebuild() != "budget" || plan.GetTail() == 0 || plan.GetThinking() != 40 || plan.GetTokens() > 6000 || !strings.Contains(plan.String(), "by the mill") {
		t.Errorf("Assemble = %v, %v", plan, err)
	}
	out, err := s.Compact(ctx, &pb.CompactRequest{Session: session, Host: host, Focus: "heron"})
	if err != nil || !out.GetCompacted() || !strings.HasPrefix(out.GetFirstKeptEntryId(), "e") || !strings.Contains(out.GetCheckpoint(), "heron") {
		t.Errorf("Compact = %v, %v", out, err)
	}
	short, err := s.Shrink(ctx, &pb.ShrinkRequest{Session: session, CallId: "c", Tool: "exec", Text: strings.Repeat("a line of the log\n", 3000), Room: 300, Recall: true})
	if err != nil || !strings.Contains(short.GetText(), "#r") || short.GetTokens() > 300 {
		t.Errorf("Shrink = %v, %v", short, err)
	}
	for zone, day := range map[string]string{"Asia/Tokyo": "2025-03-04", "Nowhere/Known": "2025-03-03"} {
		host.TimeZone = zone
		if res, err := s.Recall(ctx, &pb.RecallRequest{Session: session, Host: host, Handle: "#1"}); err != nil || !strings.Contains(res.GetText(), day) {
			t.Errorf("Recall in %s = %v, %v; want the day %s", host.GetTimeZone(), res, err, day)
		}
	}

	if _, err := s.CountRun(ctx, &pb.CountRunRequest{Session: session, Host: host, Kind: "other", Tokens: 900, Requests: 2}); err != nil {
		t.Error(err)
	}
	var run ledger.Run
	err = e.With(ctx, ref(session), func(s *engine.Session) error {
		_, err := s.Document(store.Runs, &run)
		return err
	})
	if want := (ledger.Run{At: 40, Time: lateEvening, Kind: "other", Tokens: 900, Requests: 2}); err != nil || run != want {
		t.Errorf("the stored run is %+v, error %v; want %+v", run, err, want)
	}
	if res, err := s.Sessions(ctx, &pb.SessionsRequest{}); err != nil || len(res.GetSessions()) != 1 || ref(res.GetSessions()[0]) != ref(session) {
		t.Errorf("Sessions = %v, %v", res, err)
	}

	if _, err := s.Delete(ctx, &pb.DeleteRequest{Session: session}); err != nil {
		t.Error(err)
	}
	if res, err := s.Ingest(ctx, &pb.IngestRequest{Session: session}); err != nil || res.GetCursor() != "" {
		t.Errorf("after Delete, Ingest = %v, %v", res, err)
	}
	if _, err := s.Assemble(ctx, &pb.AssembleRequest{}); err == nil {
		t.Error("a request without a session was answered")
	}
}
