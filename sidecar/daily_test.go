package sidecar

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"compressor/internal/engine"
	"compressor/internal/settings"
	pb "compressor/proto/compressor/v1"
)

func TestOnlyAPrivateChatIsNotedAndOnlyOnce(t *testing.T) {
	const (
		morning   = 1740992400000 // 2025-03-03 09:00 UTC
		old, rule = "Never use tabs in YAML files.", "Never push to main without asking."
	)
	for _, tc := range []struct {
		name, key        string
		ephemeral, guest bool
		want             int
	}{
		{name: "private", key: "agent:main:main", want: 1},
		{name: "group", key: "agent:main:discord:group:7"},
		{name: "incognito", key: "agent:main:main", ephemeral: true},
		{name: "with a guest", key: "agent:main:main", guest: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cfg, workspace := settings.Default(), t.TempDir()
			cfg.StateDir = t.TempDir()
			e := engine.New(cfg, slog.New(slog.DiscardHandler))
			defer e.Close()
			s, host := NewService(e), &pb.Host{Now: morning, TimeZone: "UTC"}
			session := &pb.Session{AgentId: "main", Id: "s1", Key: tc.key, Ephemeral: tc.ephemeral}
			said := func(n int, words string, byOwner bool) *pb.Entry {
				const message = `{"role":"user","content":%q,"timestamp":%d,"__openclaw":{"senderId":"%d","senderIsOwner":%t}}`
				return &pb.Entry{Id: fmt.Sprint(n), Json: fmt.Sprintf(message, words, morning+n, n/2, byOwner)}
			}

			before := &pb.Feed{Cursor: "c1", Restart: true, Entries: []*pb.Entry{said(0, old, true)}}
			view := []*pb.Shown{{Role: "user", Timestamp: morning}}
			if _, err := s.Assemble(t.Context(), &pb.AssembleRequest{Session: session, Host: host, Feed: before, View: view, Budget: 6000}); err != nil {
				t.Fatal(err)
			}
			since := &pb.Feed{From: "c1", Cursor: "c2", Entries: []*pb.Entry{said(1, rule, true), said(2, "Hello.", !tc.guest)}}
			if _, err := s.Ingest(t.Context(), &pb.IngestRequest{Session: session, Feed: since}); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				if _, err := s.AppendDailyNotes(t.Context(), &pb.AppendDailyNotesRequest{Session: session, Host: host, Workspace: workspace}); err != nil {
					t.Fatal(err)
				}
			}
			file, _ := os.ReadFile(filepath.Join(workspace, "memory", "2025-03-03.md"))
			if got := string(file); strings.Count(got, rule) != tc.want || strings.Contains(got, old) {
				t.Errorf("the day's file is %q, want the new rule %d times and the old one never", got, tc.want)
			}
		})
	}
}
