package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"compressor/internal/report"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func onTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func styleOf(cmd *cobra.Command) report.Style {
	return report.Style{Colour: onTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "", Zone: time.Local}
}

// present is output for a result that holds a session's text, or for the error that came in its place.
func present[T any](cmd *cobra.Command, value T, err error, text func(report.Style, T) string) error {
	if err != nil {
		return err
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		return printJSON(cmd, value)
	}
	return output(cmd, nil, text(styleOf(cmd), value))
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(safeWriter{cmd.OutOrStdout()})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A safeWriter passes each write, which must hold whole characters, through [report.Safe].
type safeWriter struct{ w io.Writer }

func (s safeWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(s.w, report.Safe(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}

// showProgress draws a bar if standard error is a terminal, until it is cleared.
func showProgress(cmd *cobra.Command, total int) (set func(int), erase func()) {
	bar := progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(onTerminal(cmd.ErrOrStderr())),
		progressbar.OptionSetDescription(cmd.Name()), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A bar that cannot be drawn is no reason to stop the work.
	return func(done int) { _ = bar.Set(done) }, func() { _ = bar.Finish() }
}

// A choice is a flag that takes one of some words.
type choice struct {
	word  string
	words []string
}

// addChoice adds such a flag, with the first word as its default.
func addChoice(cmd *cobra.Command, name, usage string, words ...string) *choice {
	c := &choice{words[0], words}
	cmd.Flags().Var(c, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return c
}

func (c *choice) String() string { return c.word }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if c.word = strings.ToLower(word); !slices.Contains(c.words, c.word) {
		return fmt.Errorf("choose %s", strings.Join(c.words, " or "))
	}
	return nil
}

func comma(n int) string { return humanize.Comma(int64(n)) }
