package sidecar

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	compressorv1 "compressor/proto/compressor/v1"
)

const (
	// TokenEnv names the variable that hands the sidecar its per-launch token.
	TokenEnv = "COMPRESSOR_TOKEN"
	// TokenKey is the metadata key under which every call must carry the token.
	TokenKey = "compressor-token"
	// PluginName is the service's name in a go-plugin set.
	PluginName = "compressor"

	maxMessageBytes = 64 << 20
	// A socket's path has at most 103 bytes on macOS. Our folder's name and the socket's take up to 38 of them.
	maxTempDirBytes = 103 - 38
	// drainTime bounds the wait for calls in flight. A go-plugin client's
	// streams never end by themselves.
	drainTime = 5 * time.Second
)

// Handshake returns what a go-plugin client and the sidecar must agree on.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "COMPRESSOR_PLUGIN", MagicCookieValue: "context-engine"}
}

// Plugin adapts the service to go-plugin. A client uses the zero value, and is
// dispensed a [compressorv1.CompressorServiceClient].
type Plugin struct {
	plugin.NetRPCUnsupportedPlugin
	service compressorv1.CompressorServiceServer
	console *Console
}

// GRPCServer implements [plugin.GRPCPlugin].
func (p Plugin) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	compressorv1.RegisterCompressorServiceServer(server, p.service)
	compressorv1.RegisterConsoleServiceServer(server, p.console)
	if s, ok := p.service.(*Service); ok {
		compressorv1.RegisterNotesServiceServer(server, newNotesService(s))
	}
	return nil
}

// GRPCClient implements [plugin.GRPCPlugin].
func (Plugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return compressorv1.NewCompressorServiceClient(conn), nil
}

// Token is a client's credentials, for [grpc.WithPerRPCCredentials].
type Token string

// GetRequestMetadata puts the token on a call.
func (t Token) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{TokenKey: string(t)}, nil
}

// RequireTransportSecurity is false, as the socket is private to its owner.
func (Token) RequireTransportSecurity() bool { return false }

// Serve answers calls that carry token on a private socket, which it announces
// on stdout. When stdin closes, as it does if the parent dies, or when ctx
// ends, it lets calls in flight finish, removes the socket and returns.
//
// It takes over the process's standard streams, so call it once, with a log
// that already holds the real stderr.
func Serve(ctx context.Context, service compressorv1.CompressorServiceServer, console *Console, token string, log *slog.Logger) error {
	if token == "" {
		return errors.New(TokenEnv + " is not set: the OpenClaw plugin starts the sidecar by itself")
	}
	dir, err := TempDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.Setenv(plugin.EnvUnixSocketDir, dir); err != nil {
		return fmt.Errorf("name the socket's folder: %w", err)
	}

	// go-plugin swaps these for pipes that nobody may be draining.
	stdout, stderr := os.Stdout, os.Stderr
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { // A read of stdin cannot be interrupted, so this may outlive Serve.
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()

	var server *grpc.Server
	g := guard{token: token, log: log}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: Handshake(),
		Plugins:         plugin.PluginSet{PluginName: Plugin{service: service, console: console}},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			server = grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(maxMessageBytes), grpc.WaitForHandlers(true),
				// A fixed window spares each call the ping that sizes it, and workers keep their grown stacks.
				grpc.StaticConnWindowSize(1<<24), grpc.StaticStreamWindowSize(1<<22), grpc.NumStreamWorkers(2),
				grpc.UnaryInterceptor(g.unary), grpc.StreamInterceptor(g.stream))...)
			context.AfterFunc(ctx, func() {
				defer time.AfterFunc(drainTime, server.Stop).Stop()
				server.GracefulStop()
			})
			return server
		},
	})
	if server == nil {
		return fmt.Errorf("cannot listen in %s: set TMPDIR to a short, writable path", dir)
	}
	return nil
}

// TempDir makes a private folder whose path is short enough for a socket in it.
// It is in TMPDIR if that will do, and else in the system's own place for such files.
func TempDir() (string, error) {
	var errs []error
	for _, parent := range []string{os.TempDir(), "/tmp", "/var/tmp"} {
		// Windows has no limit, as go-plugin listens on a loopback port there.
		if runtime.GOOS != "windows" && (len(parent) > maxTempDirBytes || !filepath.IsAbs(parent)) {
			continue
		}
		dir, err := os.MkdirTemp(parent, "compressor")
		if err == nil {
			return dir, nil
		}
		errs = append(errs, err)
	}
	return "", fmt.Errorf("make the socket's folder; set TMPDIR to a short, writable path: %w", errors.Join(errs...))
}

// guard admits calls that carry the token, and keeps a panic to its own call.
type guard struct {
	token string
	log   *slog.Logger
}

func (g guard) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (resp any, err error) {
	err = g.run(ctx, info.FullMethod, func() (err error) {
		resp, err = handle(ctx, req)
		return err
	})
	return resp, err
}

func (g guard) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return g.run(stream.Context(), info.FullMethod, func() error { return handle(service, stream) })
}

func (g guard) run(ctx context.Context, method string, call func() error) (err error) {
	got := metadata.ValueFromIncomingContext(ctx, TokenKey)
	if len(got) != 1 || subtle.ConstantTimeCompare([]byte(got[0]), []byte(g.token)) != 1 {
		return status.Error(codes.Unauthenticated, "wrong or missing token")
	}
	defer func() {
		if cause := recover(); cause != nil {
			g.log.ErrorContext(ctx, "call panicked", "method", method, "cause", cause, "stack", string(debug.Stack()))
			err = status.Errorf(codes.Internal, "%s panicked; the Gateway's log has the stack", method)
		}
	}()
	return call()
}
