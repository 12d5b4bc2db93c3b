package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/ledger"
	"compressor/internal/settings"
	"compressor/internal/transcript"
)

func newReplay() *cobra.Command {
	var (
		ask    string
		budget uint32
	)
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Show what the engine makes of a transcript, and what it would save",
		Long: "Replay runs the engine over a transcript, with no Gateway and no lasting state, and prints the pack\n" +
			"for one more turn. It reads OpenClaw, pi and Claude Code JSONL, JSON or JSONL of role and content,\n" +
			"and plain text; - is standard input. Under openclaw, FILE may also name a session of the Gateway.",
		Example: "  compressor replay session.jsonl --ask \"Which port did we choose?\"\n  openclaw compressor replay agent:main:main",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := settings.Load()
			if err != nil {
				return err
			}
			messages, err := readTranscript(cmd, args[0])
			if err != nil {
				return err
			}
			e := engine.New(cfg, slog.New(slog.DiscardHandler))
			replay, err := e.Replay(cmd.Context(), messages, ask, int(budget), time.Local)
			if err := errors.Join(err, e.Close()); err != nil {
				return err
			}
			return output(cmd, replay, replayText(replay))
		},
	}
	cmd.Flags().StringVar(&ask, "ask", "", "the next prompt, to see what is recalled for it")
	cmd.Flags().Uint32Var(&budget, "budget", engine.DefaultBudget, "tokens that the host allows for history")
	return cmd
}

// readTranscript reads the transcript in a file, or on standard input for "-".
func readTranscript(cmd *cobra.Command, name string) ([]chat.Message, error) {
	if name == "-" {
		return transcript.Read(cmd.InOrStdin())
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	messages, err := transcript.Read(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return messages, nil
}

func replayText(r engine.Replay) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n--- The newest %d messages follow whole ---\n", r.Checkpoint, len(r.Tail))
	for _, m := range r.Tail {
		b.WriteString(m.Quote)
	}
	if r.Ranked != "" {
		fmt.Fprintf(&b, "\n%s\n", r.Ranked)
	}
	fmt.Fprintf(&b, "\nHistory: %s tokens in %s messages. With compressor: %s tokens.\n%s",
		comma(r.HistoryTokens), comma(r.Messages), comma(r.PackTokens), billText(r.Bill))
	return b.String()
}

// billText sets a bill beside the built-in engine's.
func billText(bill ledger.Bill) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\nEstimate over %s requests  %14s  %14s\n", fmt.Sprintf("%-6s", comma(len(bill.Requests))), "tokens sent", "bill")
	for _, row := range []struct {
		name string
		ledger.Estimate
	}{{"built-in engine", bill.Builtin}, {"compressor", bill.Ours}} {
		fmt.Fprintf(&b, "  %-27s  %14s  %14s\n", row.name, comma(row.Tokens), comma(int(row.Cost)))
	}
	verdict, share := "saving", bill.Saving()
	if share < 0 {
		verdict, share = "LOSS", -share
	}
	fmt.Fprintf(&b, "Estimated %s: %.0f%% of the bill for history, in uncached tokens (cache reads at %g, writes at %g).\n",
		verdict, 100*share, bill.Prices.Read, bill.Prices.Write)
	var rebuilds []string
	for _, reason := range slices.Sorted(maps.Keys(bill.Rebuilds)) {
		rebuilds = append(rebuilds, fmt.Sprintf("%d %s", bill.Rebuilds[reason], reason))
	}
	if len(rebuilds) == 0 {
		rebuilds = []string{"none"}
	}
	fmt.Fprintf(&b, "Rebuilds: %s. Taken off tool results on arrival: %s tokens.\n", strings.Join(rebuilds, ", "), comma(bill.Shrunk))
	return b.String()
}

func comma(n int) string { return humanize.Comma(int64(n)) }
