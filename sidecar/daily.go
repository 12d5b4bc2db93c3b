package sidecar

import (
	"context"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/workspace"
	pb "compressor/proto/compressor/v1"
)

// AppendDailyNotes appends the owner's lasting words to the daily memory files of a
// workspace, each once. It takes them only from a private chat in which no guest
// has written, and only from the first turn that we assembled: what came before
// was the host's to write down.
func (s *Service) AppendDailyNotes(ctx context.Context, req *pb.AppendDailyNotesRequest) (*pb.AppendDailyNotesResponse, error) {
	session := ref(req.GetSession())
	if session.Ephemeral || chat.SessionKindOf(session.Key) != chat.PrivateSession {
		return &pb.AppendDailyNotesResponse{}, nil
	}
	var due []workspace.DailyNote
	err := s.engine.With(ctx, session, func(open *engine.Session) error {
		if len(open.Turns) > 0 && open.Graph.OnlyOwnerSpoke() {
			due = workspace.Statements(open.Packer(), open.Turns[0].At, s.host(req.GetHost()).Now)
		}
		return nil
	})
	if err == nil {
		_, err = workspace.AppendNotes(ctx, req.GetWorkspace(), due)
	}
	return &pb.AppendDailyNotesResponse{}, err
}
