package sidecar

import (
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
	pb "compressor/proto/compressor/v1"
)

var (
	own   = &pb.Session{AgentId: "main", Id: "s1", Key: "agent:main:main"}
	other = &pb.Session{AgentId: "main", Id: "s2", Key: "agent:main:discord:group:7"}
)

// newConsole returns one on which the session "own" has outgrown its budget.
func newConsole(t *testing.T) *Console {
	t.Helper()
	t.Setenv("OPENCLAW_STATE_DIR", t.TempDir())
	cfg := settings.Default()
	cfg.StateDir = t.TempDir()
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	t.Cleanup(func() { _ = e.Close() })
	s := NewService(e)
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
	return NewConsole(s, nil)
}

func TestCommand(t *testing.T) {
	console := newConsole(t)
	const phone = 1500 // bytes
	for _, tt := range []struct {
		session        *pb.Session
		args           string
		owner, steered bool
		want           string
	}{
		{own, "", false, false, "/compressor status"},
		{own, "forget", true, false, "/compressor status"},
		{own, " Status ", false, false, "- checkpoint: "},
		{own, "status", false, false, "cost of history\n\n**Next"}, // no totals
		{own, "status", true, false, "**All sessions**\n- Today: "},
		{other, "status agent:main:main", true, false, "no request in this session yet."},
		{own, "why", false, false, "Never push to main"},
		{own, "why Where does the heron nest?", false, false, "by the mill"},
		{own, "why Did a purple zeppelin land near Kathmandu?", false, false, "Nothing in this session's history matches it."},
		{own, "search heron", false, false, "Only the owner"},
		{own, "search herons", true, false, "**1 message with these words**\n- #22, `assistant`, 1970-01-01 00:00: `The heron nests by the mill.` "},
		{own, "search filler", true, false, ".\n\nThe dashboard's search lists the rest."},
		{other, "search heron", true, false, "Nothing in this session"},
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

func TestAGroupHearsNothingOfOtherSessions(t *testing.T) {
	res, err := newConsole(t).Command(t.Context(), &pb.CommandRequest{Session: other, Args: "status", Owner: true})
	if err != nil || strings.Contains(res.GetText(), "All sessions") {
		t.Errorf("status in a group = %v, %v", res, err)
	}
}

func TestForgettingTakesTheOwnersCode(t *testing.T) {
	console, now := newConsole(t), time.Now()
	say := func(session *pb.Session, owner bool, args, want string) string {
		t.Helper()
		res, err := console.Command(t.Context(), &pb.CommandRequest{Session: session, Host: &pb.Host{Now: float64(now.UnixMilli())}, Args: args, Owner: owner})
		if err != nil || !strings.Contains(res.GetText(), want) || res.GetSteered() != strings.HasPrefix(want, "Forgotten") {
			t.Fatalf("/compressor %s = %v, %v; want %q", args, res, err, want)
		}
		return res.GetText()
	}
	offer := func() string {
		t.Helper()
		answer := say(own, true, `forget "The Mill"`, "from 1 message, for good")
		if strings.Contains(strings.ToLower(answer), "mill") {
			t.Errorf("the answer repeats the phrase: %s", answer)
		}
		return regexp.MustCompile(`confirm \d+`).FindString(answer)
	}
	const refused = "nothing was forgotten"

	say(own, false, "forget the mill", "Only the owner")
	say(own, true, `forget ""`, "/compressor status")
	say(own, true, "forget zeppelin", "Nothing in this chat")
	say(&pb.Session{AgentId: "main", Id: "s3", Ephemeral: true}, true, "forget the mill", "incognito")
	say(own, true, "confirm 1234", refused)

	confirm := offer()
	say(own, false, confirm, "Only the owner")
	say(other, true, confirm, refused)
	say(own, true, "confirm yes", refused)
	say(own, true, confirm, refused) // a wrong code has ended the offer

	confirm, now = offer(), now.Add(offerLasts+time.Second)
	say(own, true, confirm, refused)
	say(own, true, "search mill", "by the mill")

	say(own, true, offer(), "Forgotten, in 1 message.")
	say(own, true, "search mill", "Nothing in this session")
	say(own, true, "search heron", "The heron nests by "+store.ForgottenMark)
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

func TestASidecarThatEndsLeavesTheFiguresReady(t *testing.T) {
	e := newConsole(t).service.engine
	StartTidying(e, e.Log)()
	if figures, err := e.Store.Figures(ref(own)); err != nil || len(figures) == 0 {
		t.Errorf("the figures are %q, %v", figures, err)
	}
}
