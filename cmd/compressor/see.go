package main

// The commands that only look.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/settings"
	"compressor/internal/store"
)

// onSession makes a command run fn on the session that its first argument
// names. Fn gets the other arguments as one text.
func onSession(cmd *cobra.Command, fn func(e *engine.Engine, ref store.Ref, text string) error) *cobra.Command {
	cmd.ValidArgsFunction = completeSession
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{""}
		}
		return withSession(cmd, args[0], func(e *engine.Engine, ref store.Ref) error { return fn(e, ref, strings.Join(args[1:], " ")) })
	}
	return cmd
}

func newSessions() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "sessions",
		Short:             "List the sessions with their size, bill and saving, and the totals of all",
		Example:           "  compressor sessions --sort saved\n  compressor sessions --over 80 || echo 'a session is nearly full'",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	over := cmd.Flags().Float64("over", 0, "list only those in use past this `percent` of their window, and exit with status 1 if there are any")
	order := addChoice(cmd, "sort", "what to list first: the last used, by name, or the largest of a figure", report.Orders()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withEngine(cmd, func(e *engine.Engine) error {
			o := report.OverviewOf(cmd.Context(), e, time.Now())
			report.Sort(o.Sessions, order.word)
			if !cmd.Flags().Changed("over") {
				// The sessions that can be read are printed, whatever became of the others.
				return cmp.Or(present(cmd, o.Sessions, nil, func(s report.Style, _ []report.Summary) string { return s.Overview(o) }), o.Err())
			}
			full := slices.DeleteFunc(o.Sessions, func(s report.Summary) bool { return !s.Current || 100*s.Share <= *over })
			if len(full) == 0 {
				return cmp.Or(output(cmd, full, ""), o.Err()) // cron mails whatever is printed
			}
			return failUnless(false, cmp.Or(present(cmd, full, nil, report.Style.Sessions), o.Err()))
		})
	}
	return cmd
}

// failUnless gives a command that has printed its result the status that goes with it.
func failUnless(ok bool, err error) error {
	if err == nil && !ok {
		return errReported
	}
	return err
}

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status [SESSION]",
		Short:   "Show what a session's requests are made of, what they cost, and what is wasted",
		Example: "  compressor status        # the session used last\n  compressor status main --json",
		Args:    cobra.MaximumNArgs(1),
	}
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error {
		status, err := report.StatusOf(cmd.Context(), e, ref, time.Now())
		return present(cmd, status, err, report.Style.Status)
	})
}

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain SESSION",
		Short:   "Show what the model sees of the history, why, and what just missed",
		Example: "  compressor explain main\n  compressor explain main --ask \"Which port did we choose?\"",
		Args:    cobra.ExactArgs(1),
	}
	ask := cmd.Flags().String("ask", "", "show what the model would see for this `question`")
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error {
		x, err := report.Explain(cmd.Context(), e, ref, *ask, time.Now())
		return present(cmd, x, err, report.Style.Explanation)
	})
}

func newSearch() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "search SESSION [WORDS...]",
		Short:   "Search a session as the recall tool does; exit with status 1 if nothing matches",
		Example: "  compressor search main staging port\n  compressor search main --file auth.ts --since yesterday\n  compressor search main --open 38",
		Args:    cobra.MinimumNArgs(1),
	}
	var l engine.Lookup
	flags := cmd.Flags()
	flags.StringVar(&l.Exact, "exact", "", "only what holds this `text`, case aside")
	flags.StringVar(&l.File, "file", "", "only what touches or names this `path`")
	flags.StringVar(&l.Since, "since", "", "only from this `day` on, such as 2026-03-02 or yesterday")
	flags.StringVar(&l.Until, "until", "", "only up to this `day`")
	flags.StringVar(&l.Handle, "open", "", "print what is behind a `handle`, such as 38 or r3fa9c107")
	flags.IntVar(&l.Page, "page", 1, "the page to open")
	flags.IntVar(&l.Line, "line", 1, "the line to open at")
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, words string) error {
		l.Query, l.Now = words, time.Now()
		if words != "" {
			if err := encodeBacklog(cmd, e, ref); err != nil {
				return err
			}
		}
		found, err := report.Recall(cmd.Context(), e, ref, l)
		return failUnless(found.Found, present(cmd, found, err, report.Style.Found))
	})
}

func newConfig() *cobra.Command {
	return &cobra.Command{
		Use:               "config",
		Short:             "Show each setting's value and where it came from",
		Example:           "  compressor config",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := settings.Load()
			return present(cmd, cfg.Values(), err, report.Style.Settings)
		},
	}
}
