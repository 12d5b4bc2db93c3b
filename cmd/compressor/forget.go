package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/internal/workspace"
)

const otherCopies = "OpenClaw's own transcript, and whatever the agent itself wrote into its memory files, keep their copies; remove those there.\n"

func newForget() *cobra.Command {
	var (
		f   store.Forgetting
		yes bool
	)
	cmd := &cobra.Command{
		Use:   "forget [SESSION]",
		Short: "Remove a session, a stretch of time or a phrase for good",
		Long: `Remove what meets all the given conditions from the store, its files' bytes and
our notes in memory/. The model no longer sees it, and reading the transcript
again does not bring it back. Without SESSION, every session of every agent is
searched. What is said again afterwards is remembered.

` + otherCopies,
		Example: `  compressor forget telegram:direct:123
  compressor forget main --since 2026-03-02 --until 2026-03-04
  compressor forget main --since 20m
  compressor forget --phrase "12 Quokka Lane"`,
		ValidArgsFunction: completeSession,
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(cmd *cobra.Command, args []string) error {
			switch {
			case slices.Contains(args, ""), cmd.Flags().Changed("phrase") && strings.TrimSpace(f.Phrase) == "":
				return errors.New("the session or the phrase is blank")
			case len(args) == 0 && f.Phrase == "" && f.Since.IsZero() && f.Until.IsZero():
				return errors.New("name a session, --since, --until or --phrase")
			case !f.Until.IsZero() && !f.Since.Before(f.Until):
				return errors.New("--since is after --until")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withEngine(cmd, func(e *engine.Engine) (err error) {
				if len(args) > 0 {
					if f.Session, err = e.Store.Resolve(args[0]); err != nil {
						return err
					}
				}
				return forget(cmd, e, f, yes)
			})
		},
	}
	cmd.Flags().Func("since", "forget from this `TIME` on, such as 2026-03-02, \"2026-03-02 14:30\", yesterday or 20m", func(value string) error {
		period, err := readTime(value)
		f.Since = period.From
		return err
	})
	cmd.Flags().Func("until", "forget up to this `TIME`; a day is included", func(value string) error {
		period, err := readTime(value)
		f.Until = period.To
		return err
	})
	cmd.Flags().StringVar(&f.Phrase, "phrase", "", "remove only these whole `WORDS`, whatever their case and spacing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// readTime reads an option's time, in this machine's zone unless it names another.
func readTime(value string) (text.Period, error) {
	period, ok := text.Instant(value, time.Now())
	if !ok {
		return period, errors.New(`write a time as 2026-03-02, "2026-03-02 14:30", yesterday or 20m`)
	}
	return period, nil
}

func forget(cmd *cobra.Command, e *engine.Engine, f store.Forgetting, yes bool) error {
	if !yes {
		preview := f
		preview.DryRun = true
		found, err := workspace.Forget(cmd.Context(), e.Store, preview)
		if err != nil {
			return err
		}
		cmd.PrintErr("To be forgotten:\n", listForgotten(found, true), otherCopies, "This cannot be undone. Forget it? [y/N] ")
		if !confirmed(cmd) {
			return errors.New("nothing was forgotten; answer y, or pass --yes")
		}
	}
	gone, err := workspace.Forget(cmd.Context(), e.Store, f)
	if err != nil {
		return fmt.Errorf("%w; not all may be forgotten yet, so run this again", err)
	}
	return output(cmd, gone, "Forgotten:\n"+listForgotten(gone, false)+otherCopies)
}

// confirmed reads a line, and reports whether it says yes. An interrupt says no.
func confirmed(cmd *cobra.Command) bool {
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes"
	case <-cmd.Context().Done():
		return false
	}
}

func listForgotten(f store.Forgotten, examples bool) string {
	var b strings.Builder
	for _, s := range f.Sessions {
		fmt.Fprintf(&b, "  %q  messages: %d, originals: %d, pins: %d\n", cmp.Or(s.Key, s.ID), s.Messages, s.Originals, s.Pins)
		if examples && s.Example != "" {
			fmt.Fprintf(&b, "    the first begins %q\n", s.Example)
		}
	}
	if len(f.Sessions) == 0 {
		b.WriteString("  nothing that is stored matches; any match in a transcript that is yet to be read stays out\n")
	}
	if f.Notes > 0 {
		fmt.Fprintf(&b, "  lines of our notes in memory/: %d\n", f.Notes)
	}
	for _, path := range f.SetAside {
		fmt.Fprintf(&b, "  %s  whole, as a damaged file cannot be edited\n", path)
	}
	return b.String()
}
