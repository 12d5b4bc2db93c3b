// Package doctor checks that the engine is installed, healthy and really in use.
//
// The host falls back on its own engine without telling anyone, so a sound
// installation proves little. [Run] therefore also reads what the plugin saw in
// the Gateway. It changes no state, and works with the Gateway running or not.
package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"compressor/internal/settings"
)

// Status is how much a finding matters.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning" // worth knowing, but the engine does its job
	Fault   Status = "fault"
)

// A Finding is the outcome of one check.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"` // what to do; always set unless the status is OK
}

// Result is what [Run] found.
type Result struct {
	OK       bool      `json:"ok"` // no finding is a fault
	Findings []Finding `json:"findings"`
}

// Run makes every check. It tries the sidecar by starting binary.
func Run(ctx context.Context, binary string) Result {
	config, err := settings.ReadHost()
	findings := checkHostConfig(config, err)
	cfg, err := settings.Load()
	findings = append(findings, checkSettings(cfg, err), checkSidecar(ctx, binary))
	if err == nil { // Without settings, the state folder is unknown.
		stored, storeErr := inspect(ctx, cfg)
		findings = append(findings, checkFolder(cfg.StateDir), checkModel(cfg.Model, stored.illegible))
		findings = append(findings, checkStores(stored, storeErr)...)
		if hostDir, err := settings.HostDir(); err == nil { // the slot's finding has the error
			findings = append(findings, checkBackup(hostDir, cfg.StateDir)...)
			findings = append(findings, checkGateway(ctx, config, filepath.Join(hostDir, "compressor"), cfg.StateDir, time.Now())...)
		}
	}
	faulty := slices.ContainsFunc(findings, func(f Finding) bool { return f.Status == Fault })
	return Result{OK: !faulty, Findings: findings}
}

// String returns the findings as a table, each remedy under its finding.
func (r Result) String() string {
	var b strings.Builder
	row := func(status Status, check, text string) {
		for line := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(&b, "%-8s %-10s %s\n", status, check, line)
			status, check = "", ""
		}
	}
	for _, f := range r.Findings {
		row(f.Status, f.Check, f.Detail)
		if f.Remedy != "" {
			row("", "", "-> "+f.Remedy)
		}
	}
	return b.String()
}
