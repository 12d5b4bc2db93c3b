package sidecar

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	pb "compressor/proto/compressor/v1"
)

// A Console serves the chat command and the dashboard.
type Console struct {
	pb.UnimplementedConsoleServiceServer
	service   *Service
	dashboard func(now time.Time) http.Handler
	offers    sync.Map // store.Ref to the [offer] that waits for its owner's word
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
