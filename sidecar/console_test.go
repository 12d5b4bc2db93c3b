package sidecar

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	pb "compressor/proto/compressor/v1"
)

func TestCommand(t *testing.T) {
	cfg := settings.Default()
	cfg.StateDir = t.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer e.Close()
	s := NewService(e)
	console := NewConsole(s, nil)
	own, other := &pb.Session{AgentId: "main", Id: "s1", Key: "agent:main:main"}, &pb.Session{AgentId: "main", Id: "s2", Key: "agent:main:other"}

	page, view := &pb.Feed{Cursor: "c", Restart: true}, []*pb.Shown{}
	for i := range 60 {
		role, text := []string{"user", "assistant"}[i%2], strings.Repeat(fmt.Sprint("Filler ", i, ". "), 60)
		switch i {
		case 0:
			text = "Never push to main without asking."
		case 21:
			text = "The heron nests by the mill."
		}
		page.Entries = append(page.Entries, &pb.Entry{Id: fmt.Sprint(i), Json: fmt.Sprintf(`{"role":%q,"content":%q,"timestamp":%d}`, role, text, i+1)})
		view = append(view, &pb.Shown{Role: role, Timestamp: float64(i + 1)})
	}
	if _, err := s.Assemble(t.Context(), &pb.AssembleRequest{Session: own, Host: &pb.Host{Recall: true}, Feed: page, View: view[:58], Budget: 6000}); err != nil {
		t.Fatal(err)
	}

	const phone = 1000 // bytes
	for _, tt := range []struct {
		session        *pb.Session
		args           string
		owner, steered bool
		want           string
	}{
		{own, "", false, false, "/compressor status"},
		{own, "forget it", true, false, "/compressor status"},
		{own, " Status ", false, false, "- checkpoint: "},
		{own, "status", false, false, "of the window)\n\n**Next"}, // too small a bill for a saving
		{other, "status agent:main:main", true, false, "no request yet"},
		{own, "why", false, false, "Never push to main"},
		{own, "why Where does the heron nest?", false, false, "by the mill"},
		{own, "pin Answer in French.", false, false, "Only the owner"},
		{own, "unpin push", false, false, "Only the owner"},
		{own, "pin", false, false, "**Pins and rules**\n- `Never push to main without asking.` (#1)"},
		{own, "pin\nTell `@everyone`\n[so](x).", true, true, "on: `Tell '@everyone' [so](x).`"},
		{other, "pin", true, false, "no pins"},
		{own, "pin #900", true, false, "there is no message #900"},
		{own, "unpin EVERYONE", true, true, "Unpinned"},
		{own, "unpin push", true, true, "Lifted"},
		{own, "unpin push", true, false, "no pin or rule matches"},
	} {
		res, err := console.Command(t.Context(), &pb.CommandRequest{Session: tt.session, Args: tt.args, Owner: tt.owner})
		if text := res.GetText(); err != nil || !strings.Contains(text, tt.want) || len(text) > phone || res.GetSteered() != tt.steered {
			t.Errorf("/compressor %s = %v, %v; want a short answer with %q, steered: %t", tt.args, res, err, tt.want, tt.steered)
		}
	}
}

func TestGetCarriesARequestAndItsAnswer(t *testing.T) {
	console := NewConsole(NewService(nil), func(now time.Time) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Zone", now.Location().String())
			http.Error(w, r.URL.Query().Get("q"), http.StatusTeapot)
		})
	})
	res, err := console.Get(t.Context(), &pb.GetRequest{Url: "/a?q=b%20c", Host: &pb.Host{TimeZone: "Asia/Tokyo"}})
	if err != nil || res.GetStatus() != http.StatusTeapot || res.GetHeaders()["Zone"] != "Asia/Tokyo" || string(res.GetBody()) != "b c\n" {
		t.Errorf("Get = %v, %v", res, err)
	}
	if res, err := console.Get(t.Context(), &pb.GetRequest{Url: "/%zz"}); err != nil || res.GetStatus() != http.StatusBadRequest {
		t.Errorf("Get of a malformed path = %v, %v", res, err)
	}
}
