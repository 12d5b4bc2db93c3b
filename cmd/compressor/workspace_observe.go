package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/daily"
	"compressor/internal/engine"
	"compressor/internal/parallel"
	"compressor/internal/text"
)

// An observation is what observe has read and written.
type observation struct {
	Sessions int          `json:"sessions"`
	Tokens   int          `json:"tokens"`     // of the sessions
	Noted    int          `json:"noteTokens"` // of the new notes
	Notes    []daily.Note `json:"notes"`
}

func newObserve() *cobra.Command {
	var dir, since string
	cmd := &cobra.Command{
		Use:   "observe [FILE...]",
		Short: "Append dated notes on sessions to the files in memory/",
		Long: "Observe notes your rules, decisions and open items, what you asked, how it ended and which files were edited.\n" +
			"It reads transcripts in the forms that replay takes, or without FILE the agent's private chats that the engine\n" +
			"has stored. Each note is taken once, even if you delete it. Secrets are masked.",
		Example: "  compressor workspace observe --since 2026-03-01\n  compressor workspace observe old/*.jsonl --workspace ~/agents/ops",
		Args: func(_ *cobra.Command, names []string) error {
			if _, err := time.Parse(time.DateOnly, since); since != "" && err != nil {
				return fmt.Errorf("--since takes a date such as 2026-03-01, not %q", since)
			}
			for _, name := range names {
				if info, err := os.Stat(name); err == nil && info.IsDir() {
					return fmt.Errorf("%s is a folder; name the transcripts in it, or give it to --workspace", name)
				}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, names []string) error {
			agent, err := agentOf(cmd, dir)
			if err != nil {
				return err
			}
			var o observation
			var notes []daily.Note
			take := func(g *graph.Graph) {
				o.Sessions++
				for _, m := range g.Messages {
					o.Tokens += m.Tokens
				}
				notes = append(notes, daily.Story(g, 0, len(g.Messages), time.Now().In(agent.Zone))...)
			}
			if len(names) == 0 {
				err = withEngine(cmd, func(e *engine.Engine) error { return e.PrivateChats(cmd.Context(), agent.ID, take) })
			}
			for _, name := range names {
				messages, err := readTranscript(cmd, name)
				if err != nil {
					return err
				}
				take(graphOf(messages))
			}
			if err != nil {
				return err
			}
			added, err := daily.Append(cmd.Context(), agent.Workspace, slices.DeleteFunc(notes, func(n daily.Note) bool { return n.Day < since }))
			if err != nil {
				return err
			}
			o.Notes = append([]daily.Note{}, added...)
			for _, n := range o.Notes {
				o.Noted += text.Tokens("- " + n.Text + "\n")
			}
			return output(cmd, o, observationText(agent.Workspace, o))
		},
	}
	cmd.Flags().StringVar(&dir, "workspace", "", "the `folder` to write in, if not the agent's workspace")
	cmd.Flags().StringVar(&since, "since", "", "the first `date` to take notes on, as YYYY-MM-DD")
	return cmd
}

func graphOf(messages []chat.Message) *graph.Graph {
	analysed := make([]*graph.Message, len(messages))
	parallel.For(len(messages), func(i int) {
		m := messages[i]
		if m.Role == chat.ToolResult {
			m.Text = "" // no note quotes it, and masking it would be most of the work
		}
		analysed[i] = graph.Analyze(m, false)
	})
	g := graph.New()
	for _, m := range analysed {
		g.Append(m)
	}
	return g
}

func observationText(dir string, o observation) string {
	var b strings.Builder
	for rest := o.Notes; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Day == rest[0].Day {
			n++
		}
		fmt.Fprintf(&b, "%6s  %s\n", "+"+comma(n), filepath.Join(dir, "memory", rest[0].Day+".md"))
		rest = rest[n:]
	}
	fmt.Fprintf(&b, "Sessions read: %s, of %s tokens. New notes: %s, of %s tokens.\n", comma(o.Sessions), comma(o.Tokens), comma(len(o.Notes)), comma(o.Noted))
	return b.String()
}
