package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"compressor/internal/shrink"
	"compressor/internal/text"
)

func newShrink() *cobra.Command {
	var (
		ratio  float64
		budget int
		name   string
	)
	cmd := &cobra.Command{
		Use:   "shrink [FILE]",
		Short: "Print a shorter form of a log, source code or prose",
		Long: "Shrink leaves out a log's passing tests and progress, and the licence and imports of source code. With\n" +
			"--ratio or --tokens it cuts further, and keeps a log's failures, the outline of code, or the most informative\n" +
			"sentences of prose. It prints the result, and the saving on standard error; it never writes a file. Without\n" +
			"FILE, or with -, it reads standard input.",
		Example: "  openclaw compressor shrink notes.md --ratio 0.25\n  go test ./... 2>&1 | openclaw compressor shrink --tokens 500\n" +
			"  git show HEAD:main.go | openclaw compressor shrink --name main.go",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(cmd *cobra.Command, _ []string) error {
			switch given := cmd.Flags().Changed; {
			case given("ratio") && given("tokens"):
				return errors.New("give --ratio or --tokens, not both")
			case given("ratio") && !(ratio > 0 && ratio <= 1):
				return errors.New("--ratio is the share to keep: above 0 and at most 1")
			case given("tokens") && budget < 1:
				return errors.New("--tokens must be at least 1")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := append(args, "-")[0]
			text, err := readText(cmd, file)
			if err != nil {
				return err
			}
			if name == "" {
				name = file
			}
			r := shrinkFile(text, name, ratio, budget)
			if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
				defer fmt.Fprintln(cmd.ErrOrStderr(), savingText(r.Before, r.After))
			}
			return output(cmd, map[string]any{"text": r.Text, "reducer": r.Reducer, "before": r.Before, "after": r.After}, r.Text)
		},
	}
	cmd.Flags().Float64Var(&ratio, "ratio", 0, "the share of the tokens to keep, such as 0.25")
	cmd.Flags().IntVar(&budget, "tokens", 0, "the most tokens to keep")
	cmd.Flags().StringVar(&name, "name", "", "a file name whose extension tells the kind of the input")
	return cmd
}

// shrinkFile shrinks a text as if its lines ended in LF, and ends them as it did.
func shrinkFile(s, name string, ratio float64, budget int) shrink.Result {
	plain := strings.ReplaceAll(s, "\r\n", "\n")
	if ratio > 0 {
		budget = max(int(ratio*float64(text.Tokens(plain))), 1)
	}
	r := shrink.Fit(plain, name, budget)
	if r.Reducer == "" {
		r.Text = s
		return r
	}
	ended := strings.TrimSuffix(r.Text, "\n") + "\n"
	if size := text.Tokens(ended); budget == 0 || size <= budget {
		r.Text, r.After = ended, size
	}
	if len(plain) < len(s) {
		r.Text = strings.ReplaceAll(r.Text, "\n", "\r\n")
	}
	return r
}
