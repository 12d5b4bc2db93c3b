package doctor

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"compressor/internal/settings"
	"compressor/sidecar"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

const (
	handshakeTimeout = 15 * time.Second
	// answerTimeout is longer than a turn waits for the sidecar.
	answerTimeout = 5 * time.Second
)

func checkSidecar(ctx context.Context, binary string) Finding {
	if err := trySidecar(ctx, binary); err != nil {
		return Finding{"sidecar", Fault, err.Error(), "Install the plugin again."}
	}
	return Finding{Check: "sidecar", Status: OK, Detail: binary + " starts, answers and stops"}
}

// checkRunningSidecar checks the Gateway's own sidecar, at the address that the
// plugin has reported. Only the plugin has its token, but a refusal is an answer too.
func checkRunningSidecar(ctx context.Context, address string) []Finding {
	if address == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	switch status.Code(askHealth(ctx, address, "")) { //nolint:exhaustive // any other code is no sidecar's
	case codes.Unauthenticated:
		return []Finding{{Check: "sidecar", Status: OK, Detail: "the Gateway's own sidecar answers"}}
	case codes.DeadlineExceeded:
		return []Finding{{
			"sidecar", Fault, "the Gateway's own sidecar is frozen, so turns go without its plan",
			"Restart the Gateway. The plugin also replaces the sidecar once a call to it has timed out.",
		}}
	default: // It has ended with its Gateway.
		return nil
	}
}

// trySidecar takes a sidecar through its life as the plugin does, on a scratch
// state folder. A go-plugin client will not do: it passes on our stdin, and the
// sidecar lives only as long as its stdin is open.
func trySidecar(ctx context.Context, binary string) error {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	dir, err := sidecar.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	config, err := json.Marshal(map[string]string{"stateDir": dir})
	if err != nil {
		return err
	}

	token, cookie := rand.Text(), sidecar.Handshake()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, binary, "serve")
	cmd.Stderr = &stderr
	cmd.Env = append(os.Environ(),
		cookie.MagicCookieKey+"="+cookie.MagicCookieValue, sidecar.TokenEnv+"="+token, settings.Env+"="+string(config),
		PluginDirEnv+"=")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := errors.Join(ping(ctx, stdout, token), stdin.Close(), cmd.Wait()); err != nil {
		return errors.New(strings.TrimSpace(stderr.String() + err.Error()))
	}
	return nil
}

// ping reads go-plugin's handshake, such as "1|1|unix|/tmp/plugin1|grpc|", and
// asks the server at that address for its health.
func ping(ctx context.Context, stdout io.Reader, token string) error {
	line, err := bufio.NewReader(stdout).ReadString('\n')
	fields := strings.Split(line, "|")
	if err != nil || len(fields) < 5 {
		return fmt.Errorf("want a handshake, got %q", line)
	}
	target := fields[3]
	if fields[2] == "unix" {
		target = "unix:" + target
	}
	return askHealth(ctx, target, token)
}

func askHealth(ctx context.Context, target, token string) error {
	conn, err := grpc.NewClient(target, grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(sidecar.Token(token)))
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: "plugin"})
	return err
}
