package sidecar

import (
	"context"
	"log/slog"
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
