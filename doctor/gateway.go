package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"compressor"

	"google.golang.org/protobuf/encoding/protojson"

	compressorv1 "compressor/proto/compressor/v1"
)

const (
	// hostEnv names the variable in which `openclaw compressor doctor` passes a
	// Report of the host as it is now, without any turns.
	hostEnv = "COMPRESSOR_HOST"
	// testedHost is the OpenClaw that the end-to-end tests run on.
	testedHost = "2026.9.6"
	// recent is how long a fallback stays worth a warning.
	recent = 24 * time.Hour
)

// checkGateway checks what the plugin saw in the Gateway.
func checkGateway(stateDir string, now time.Time) []Finding {
	path := filepath.Join(stateDir, "gateway.json")
	data, err := os.ReadFile(path)
	report := &compressorv1.Report{}
	if err == nil {
		report, err = parseReport(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return []Finding{{"last turn", Fault, fmt.Sprintf("cannot read %s: %v", path, err), "Delete that file; the next turn writes it again."}}
	}
	host := report
	if live := os.Getenv(hostEnv); live != "" {
		if host, err = parseReport([]byte(live)); err != nil {
			return []Finding{{"host", Fault, fmt.Sprintf("cannot read %s: %v", hostEnv, err), "Unset that variable."}}
		}
	}
	return []Finding{checkHost(host), checkFallbacks(report, now), checkLastTurn(report)}
}

func parseReport(data []byte) (*compressorv1.Report, error) {
	var report compressorv1.Report
	return &report, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, &report)
}

func checkHost(r *compressorv1.Report) Finding {
	name := strings.TrimSpace("OpenClaw " + r.GetHostVersion())
	switch {
	case len(r.GetMissing()) > 0:
		return Finding{
			"host", Fault, name + " lacks " + strings.Join(r.GetMissing(), ", "),
			"Install OpenClaw " + testedHost + ", or a release of compressor made for yours.",
		}
	case r.GetHostVersion() == "":
		return Finding{"host", Warning, "the plugin has not yet reported on OpenClaw", "Run `openclaw compressor doctor`."}
	case r.GetHostVersion() != testedHost:
		name += " (tested: " + testedHost + ")"
	}
	return Finding{Check: "host", Status: OK, Detail: name + " has every function that the plugin needs"}
}

func checkFallbacks(r *compressorv1.Report, now time.Time) Finding {
	detail := fmt.Sprintf("turns answered without the sidecar: %d in all", r.GetFallbackCount())
	var lines []string
	for _, f := range r.GetFallbacks() {
		if now.Sub(time.UnixMilli(int64(f.GetTime()))) < recent {
			lines = append(lines, fmt.Sprintf("%s %q", clock(f.GetTime()), f.GetCause()))
		}
	}
	if len(lines) == 0 {
		return Finding{Check: "fallbacks", Status: OK, Detail: detail + ", none in the last day"}
	}
	return Finding{
		"fallbacks", Warning, detail + "\n" + strings.Join(lines, "\n"),
		"The sidecar restarts by itself. If this recurs, look for \"compressor\" in `openclaw logs`.",
	}
}

// checkLastTurn looks for proof that the newest turn got its history from us:
// a plan that was made after the turn began.
func checkLastTurn(r *compressorv1.Report) Finding {
	f := Finding{Check: "last turn", Status: Fault}
	turn := "the turn of " + clock(max(r.GetLastTurn(), r.GetLastAssemble()))
	switch {
	case r.GetLastTurn() == 0 && r.GetLastAssemble() == 0:
		f.Status, f.Detail = Warning, "the Gateway has run no turn with the plugin yet"
		f.Remedy = "Restart the Gateway if it is older than the install, send a message, and run doctor again."
	case r.GetLastRuntime() != "" && r.GetLastRuntime() != ownRuntime:
		f.Detail = fmt.Sprintf("%s ran on %s, where a context engine has no say", turn, r.GetLastRuntime())
		f.Remedy = runtimeRemedy
	case r.GetLastAssemble() < r.GetLastTurn():
		f.Detail = turn + " did not go through the engine"
		f.Remedy = "Mend what is listed above, restart the Gateway and send a message. `openclaw logs` has the host's reason.\n" +
			"On Codex or a CLI backend no context engine has a say. " + runtimeRemedy
	case r.GetPluginVersion() != compressor.Version():
		f.Status = Warning
		f.Detail = fmt.Sprintf("%s went through compressor %s, but this is %s", turn, r.GetPluginVersion(), compressor.Version())
		f.Remedy = "Restart the Gateway."
	default:
		f.Status, f.Detail = OK, turn+" went through the engine"
	}
	return f
}

// clock writes a time of the report, in ms, as local time.
func clock(ms float64) string { return time.UnixMilli(int64(ms)).Format(time.DateTime) }
