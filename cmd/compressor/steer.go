package main

// The commands that change what the model sees.

import (
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
)

func newPin() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pin SESSION [RULE|HANDLE]",
		Short:   "Keep a rule or a message in every request, or list those that are kept",
		Example: "  compressor pin main \"Answer in German.\"\n  compressor pin main 38   # message #38\n  compressor pin main",
		Args:    cobra.MinimumNArgs(1),
	}
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, what string) error {
		if what == "" {
			rules, err := read(cmd, e, ref, (*engine.Session).Rules)
			return present(cmd, rules, err, report.Style.Rules)
		}
		rule, err := e.Pin(cmd.Context(), ref, what, time.Now())
		return present(cmd, rule, err, report.Style.Pinned)
	})
}

func newUnpin() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "unpin SESSION WORDS|HANDLE",
		Short:   "Remove a pin, or take a wrong or stale line out of the checkpoint",
		Example: "  compressor unpin main German\n  compressor unpin main 38",
		Args:    cobra.MinimumNArgs(2),
	}
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, what string) error {
		rule, err := e.Unpin(cmd.Context(), ref, what, time.Now())
		return present(cmd, rule, err, report.Style.Unpinned)
	})
}

func newCompact() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "compact SESSION",
		Short:   "Replace the older history by a checkpoint now, or undo that",
		Example: "  compressor compact main --dry-run --depth brief\n  compressor compact main\n  compressor compact main --undo",
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "print the checkpoint and change nothing")
	undo := cmd.Flags().Bool("undo", false, "bring back the view from before the last compaction")
	depth := addChoice(cmd, "depth", "how much the checkpoint holds", "balanced", "brief", "full")
	cmd.MarkFlagsMutuallyExclusive("undo", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("undo", "depth")
	// Checked with the arguments, a clash of flags gets the status of a wrong command line.
	cmd.Args = cobra.MatchAll(cobra.ExactArgs(1), func(cmd *cobra.Command, _ []string) error { return cmd.ValidateFlagGroups() })
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error {
		if *undo {
			undone, err := e.Undo(cmd.Context(), ref, time.Now())
			return present(cmd, undone, err, report.Style.Undone)
		}
		depths := map[string]engine.Depth{"brief": engine.Brief, "balanced": engine.Balanced, "full": engine.Full}
		out, err := e.Checkpoint(cmd.Context(), ref, depths[depth.word], *dryRun, time.Now())
		return present(cmd, out, err, func(s report.Style, c engine.Compacted) string { return s.Compacted(c, *dryRun) })
	})
}
