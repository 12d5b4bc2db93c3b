package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"compressor"
	"compressor/internal/settings"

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

// A gateway is what the plugin has reported.
type gateway struct {
	seen *compressorv1.Report // from the Gateway; empty if there is no report
	host *compressorv1.Report // the host as it is now, or failing that as it was seen

	pluginDir string // where the plugin keeps its own files
	now       time.Time
}

// readGateway reads the plugin's report in its folder. If it cannot, it returns the finding that says why.
func readGateway(pluginDir string, now time.Time) (gateway, *Finding) {
	g := gateway{seen: &compressorv1.Report{}, pluginDir: pluginDir, now: now}
	path := filepath.Join(pluginDir, "gateway.json")
	data, err := os.ReadFile(path)
	if err == nil {
		g.seen, err = parseReport(data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return g, &Finding{"last turn", Fault, fmt.Sprintf("cannot read %s: %v", path, err), "Send a message; each turn writes that file anew."}
	}
	g.host = g.seen
	if live := os.Getenv(hostEnv); live != "" {
		if g.host, err = parseReport([]byte(live)); err != nil {
			return g, &Finding{"host", Fault, fmt.Sprintf("cannot read %s: %v", hostEnv, err), "Unset that variable."}
		}
	}
	return g, nil
}

func parseReport(data []byte) (*compressorv1.Report, error) {
	var report compressorv1.Report
	return &report, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, &report)
}

// checkGateway checks what the plugin saw in the Gateway.
func checkGateway(ctx context.Context, config settings.Host, pluginDir, stateDir string, now time.Time) []Finding {
	g, fault := readGateway(pluginDir, now)
	if fault != nil {
		return []Finding{*fault}
	}
	findings := slices.Concat(checkRunningSidecar(ctx, g.seen.GetSidecarAddress()), g.checkLoss(stateDir),
		[]Finding{g.checkHost()}, g.checkRuntimes(config))
	if err := writable(pluginDir); err != nil {
		return append(findings, Finding{
			"fallbacks", Fault, "unknown: turns may be falling back, and the plugin cannot record that: " + err.Error(),
			"Make " + pluginDir + " writable and make room on its disk. A running Gateway then records what it has held back.",
		})
	}
	return slices.Concat(findings, g.checkClearing(), []Finding{g.checkFallbacks(), g.checkLastTurn()})
}

func (g gateway) checkHost() Finding {
	const remedy = "Install OpenClaw " + testedHost + ", or a release of compressor made for yours."
	version := g.host.GetHostVersion()
	name := strings.TrimSpace("OpenClaw " + version)
	switch {
	case len(g.host.GetMissing()) > 0:
		return Finding{"host", Fault, name + " lacks " + strings.Join(g.host.GetMissing(), ", "), remedy}
	case len(g.seen.GetChanged()) > 0 && g.seen.GetHostVersion() == version: // Only a turn shows that.
		return Finding{"host", Fault, name + " has changed " + strings.Join(g.seen.GetChanged(), ", "), remedy}
	case version == "":
		return Finding{"host", Warning, "the plugin has not yet reported on OpenClaw", "Run `openclaw compressor doctor`."}
	case version != testedHost:
		name += " (tested: " + testedHost + ")"
	}
	return Finding{Check: "host", Status: OK, Detail: name + " has every function that the plugin needs"}
}

func (g gateway) checkFallbacks() Finding {
	r := g.seen
	detail := fmt.Sprintf("turns answered without the sidecar: %d in all", r.GetFallbackCount())
	var lines []string
	for _, f := range r.GetFallbacks() {
		if g.now.Sub(time.UnixMilli(int64(f.GetTime()))) < recent {
			lines = append(lines, fmt.Sprintf("%s %q", g.clock(f.GetTime()), f.GetCause()))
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
func (g gateway) checkLastTurn() Finding {
	r := g.seen
	f := Finding{Check: "last turn", Status: Fault}
	turn := "the turn of " + g.clock(max(r.GetLastTurn(), r.GetLastAssemble()))
	switch {
	case r.GetLastTurn() == 0 && r.GetLastAssemble() == 0:
		f.Status, f.Detail = Warning, "the Gateway has run no turn with the plugin yet"
		f.Remedy = "Restart the Gateway if it is older than the install, send a message, and run doctor again."
	case r.GetLastRuntime() != "" && r.GetLastRuntime() != ownRuntime:
		f.Status, f.Detail = OK, fmt.Sprintf("%s ran on %s, which keeps its own thread", turn, r.GetLastRuntime())
	case r.GetLastAssemble() < r.GetLastTurn():
		f.Detail = turn + " did not go through the engine"
		f.Remedy = "Mend what is listed above, restart the Gateway and send a message. `openclaw logs` has the host's reason."
	case r.GetPluginVersion() != compressor.Version():
		f.Status = Warning
		f.Detail = fmt.Sprintf("%s went through compressor %s, but this is %s", turn, r.GetPluginVersion(), compressor.Version())
		f.Remedy = "Restart the Gateway."
	default:
		f.Status, f.Detail = OK, turn+" went through the engine"
	}
	return f
}

// clock writes a time of the report, in ms, in the user's zone. One that is unknown gives the machine's.
func (g gateway) clock(ms float64) string {
	t := time.UnixMilli(int64(ms))
	if zone, err := time.LoadLocation(cmp.Or(g.host.GetTimeZone(), "Local")); err == nil {
		t = t.In(zone)
	}
	return t.Format(time.DateTime + " MST")
}
