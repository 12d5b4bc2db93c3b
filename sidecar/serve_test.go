package sidecar

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

func TestGuard(t *testing.T) {
	g := guard{token: "right", log: slog.New(slog.DiscardHandler)}
	answer := func(context.Context, any) (any, error) { return "ok", nil }
	for _, tt := range []struct {
		name   string
		tokens []string
		handle grpc.UnaryHandler
		want   codes.Code
	}{
		{"right token", []string{"right"}, answer, codes.OK},
		{"wrong token", []string{"wrong"}, answer, codes.Unauthenticated},
		{"no token", nil, answer, codes.Unauthenticated},
		{"panic", []string{"right"}, func(context.Context, any) (any, error) { panic("boom") }, codes.Internal},
	} {
		ctx := metadata.NewIncomingContext(t.Context(), metadata.MD{TokenKey: tt.tokens})
		if _, err := g.unary(ctx, nil, &grpc.UnaryServerInfo{}, tt.handle); status.Code(err) != tt.want {
			t.Errorf("%s: got %v, want %v", tt.name, err, tt.want)
		}
	}
}

func TestTempDirHoldsASocketWhateverTMPDIRIs(t *testing.T) {
	long := filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	if err := os.Mkdir(long, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, tmp := range []string{long, "/no/such/folder", "relative", ""} {
		t.Setenv("TMPDIR", tmp)
		dir, err := TempDir()
		if err != nil {
			t.Fatalf("with TMPDIR=%q: %v", tmp, err)
		}
		listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(dir, "plugin4294967295"))
		if err == nil {
			err = listener.Close()
		}
		if err := errors.Join(err, os.Remove(dir)); err != nil {
			t.Errorf("with TMPDIR=%q: %v", tmp, err)
		}
	}
}
