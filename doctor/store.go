package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// stores is what the agents' files say of themselves.
type stores struct {
	health        []store.Health
	rulesOverflow []string // the sessions whose rules outgrow their checkpoint
	illegible     []string // the recent sessions in a language that the model cannot read
}

func inspect(ctx context.Context, cfg settings.Settings) (s stores, err error) {
	e := engine.New(cfg, slog.New(slog.DiscardHandler))
	defer func() { err = errors.Join(err, e.Close()) }()
	if s.health, err = e.Store.Inspect(ctx); err != nil {
		return s, err
	}
	// Opening a session mends it, and doctor is to report damage rather than hide it.
	if slices.ContainsFunc(s.health, func(h store.Health) bool { return h.Damage != nil }) {
		return s, nil
	}
	overview := report.OverviewOf(ctx, e, time.Now())
	for _, session := range overview.Sessions {
		if session.RulesLeftOut > 0 && session.Current {
			s.rulesOverflow = append(s.rulesOverflow, cmp.Or(session.Key, session.ID))
		}
	}
	if err = overview.Err(); err == nil {
		s.illegible, err = illegibleSessions(ctx, e)
	}
	return s, err
}

// checkStores reports on each agent's store.
func checkStores(s stores, err error) (findings []Finding) {
	if err != nil {
		findings = append(findings, Finding{"store", Fault, err.Error(), "Check that the state folder and its files are yours to read and write."})
	}
	for _, h := range s.health {
		agent := "agent " + h.Agent + ": "
		if h.Damage != nil {
			findings = append(findings, Finding{
				"store", Fault, agent + h.Damage.Error(),
				"If a newer compressor wrote it, upgrade. A damaged file is set aside at its next use, and all of it that can be read is kept.",
			})
		}
		if len(h.SetAside) > 0 {
			findings = append(findings, Finding{
				"store", Fault, agent + "damaged files were set aside, so pins, originals or bills may be lost: " + strings.Join(h.SetAside, ", "),
				`Messages are read again from OpenClaw. Check the disk, and each session's pins with "openclaw compressor pin SESSION". Then delete those files.`,
			})
		} else if h.Damage == nil {
			size := fmt.Sprintf("intact; sessions: %d, size: %.1f MB", h.Sessions, float64(h.Bytes)/1e6)
			findings = append(findings, Finding{Check: "store", Status: OK, Detail: agent + size})
		}
	}
	if len(s.rulesOverflow) > 0 {
		findings = append(findings, Finding{
			"rules", Warning, "not every rule fits in " + strings.Join(s.rulesOverflow, ", "),
			`Take out those that no longer hold with "openclaw compressor unpin SESSION WORDS", or move lasting ones to AGENTS.md.`,
		})
	}
	return findings
}
