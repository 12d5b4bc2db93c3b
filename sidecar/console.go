package sidecar

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
	"unicode"

	"compressor/internal/engine"
	"compressor/internal/report"
	pb "compressor/proto/compressor/v1"
)

const (
	commandHelp = "- `/compressor status`: size, saving and waste\n" +
		"- `/compressor why [QUESTION]`: what the model sees\n" +
		"- `/compressor pin [RULE or #38]`: send it every time, or list the pins\n" +
		"- `/compressor unpin WORDS`: remove a pin, a rule or any wrong line"
	ownerOnly = "Only the owner can pin and unpin. OpenClaw's `commands.ownerAllowFrom` says who that is."
)

// A Console serves the chat command and the dashboard.
type Console struct {
	pb.UnimplementedConsoleServiceServer
	service   *Service
	dashboard func(now time.Time) http.Handler
}

// NewConsole returns the console of a service. Dashboard gives the handler for
// a request that is made at a time, in the user's zone.
func NewConsole(s *Service, dashboard func(now time.Time) http.Handler) *Console {
	return &Console{service: s, dashboard: dashboard}
}

// Get answers an HTTP GET of the dashboard.
func (c *Console) Get(ctx context.Context, req *pb.GetRequest) (*pb.GetResponse, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, req.GetUrl(), http.NoBody)
	if err != nil {
		return &pb.GetResponse{Status: http.StatusBadRequest}, nil //nolint:nilerr // the status reports it
	}
	w := httptest.NewRecorder()
	c.dashboard(c.service.host(req.GetHost()).Now).ServeHTTP(w, r)
	res := &pb.GetResponse{Status: uint32(w.Code), Headers: map[string]string{}, Body: w.Body.Bytes()}
	for name := range w.Header() {
		res.Headers[name] = w.Header().Get(name)
	}
	return res, nil
}

// Command answers /compressor on the sender's own session.
func (c *Console) Command(ctx context.Context, req *pb.CommandRequest) (*pb.CommandResponse, error) {
	e, session, now := c.service.engine, ref(req.GetSession()), c.service.host(req.GetHost()).Now
	args := strings.TrimSpace(req.GetArgs())
	rest := strings.TrimLeftFunc(args, func(r rune) bool { return !unicode.IsSpace(r) })
	verb, text := strings.ToLower(strings.TrimSuffix(args, rest)), strings.TrimSpace(rest)
	switch {
	case verb == "status":
		status, err := report.StatusOf(ctx, e, session, now)
		return reply(status, err, report.ChatStatus), nil
	case verb == "why":
		x, err := report.Explain(ctx, e, session, text, now)
		return reply(x, err, report.ChatWhy), nil
	case verb != "pin" && verb != "unpin":
		return &pb.CommandResponse{Text: commandHelp}, nil
	case text == "":
		var rules []engine.Rule
		err := e.With(ctx, session, func(s *engine.Session) error {
			rules = s.Rules()
			return nil
		})
		return reply(rules, err, report.ChatRules), nil
	case !req.GetOwner():
		return &pb.CommandResponse{Text: ownerOnly}, nil
	case verb == "pin":
		rule, err := e.Pin(ctx, session, text, now)
		return steered(rule, err, report.ChatPinned), nil
	}
	rule, err := e.Unpin(ctx, session, text, now)
	return steered(rule, err, report.ChatUnpinned), nil
}

func reply[T any](value T, err error, write func(T) string) *pb.CommandResponse {
	if err != nil {
		return &pb.CommandResponse{Text: report.ChatError(err)}
	}
	return &pb.CommandResponse{Text: strings.TrimSpace(write(value))}
}

func steered(rule engine.Rule, err error, write func(engine.Rule) string) *pb.CommandResponse {
	res := reply(rule, err, write)
	res.Steered = err == nil
	return res
}
