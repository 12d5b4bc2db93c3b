package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/internal/workspace"
	"compressor/packer"
)

// An observation is what observe has read and written.
type observation struct {
	Sessions int                   `json:"sessions"`
	Tokens   int                   `json:"tokens"`     // of the sessions
	Noted    int                   `json:"noteTokens"` // of the new notes
	Notes    []workspace.DailyNote `json:"notes"`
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
			var notes []workspace.DailyNote
			take := func(s *packer.Session) {
				o.Sessions++
				for _, m := range s.Graph.Messages {
					o.Tokens += m.Tokens
				}
				notes = append(notes, workspace.Story(s, time.Now().In(agent.Zone))...)
			}
			if len(names) == 0 {
				err = withEngine(cmd, func(e *engine.Engine) error { return eachPrivateChat(cmd, e, agent.ID, take) })
			}
			for _, name := range names {
				messages, err := readTranscript(cmd, name)
				if err != nil {
					return err
				}
				take(&packer.Session{Graph: graph.Of(messages, graph.Options{})})
			}
			if err != nil {
				return err
			}
			added, err := workspace.AppendNotes(cmd.Context(), agent.Workspace, slices.DeleteFunc(notes, func(n workspace.DailyNote) bool { return n.Day < since }))
			if err != nil {
				return err
			}
			o.Notes = append([]workspace.DailyNote{}, added...)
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

// eachPrivateChat calls take on each of an agent's stored chats in which only the owner spoke, the oldest first.
func eachPrivateChat(cmd *cobra.Command, e *engine.Engine, agent string, take func(*packer.Session)) error {
	all, err := e.Store.List()
	if all = slices.DeleteFunc(all, func(l store.Listing) bool { return l.Agent != agent }); len(all) == 0 {
		return cmp.Or(err, fmt.Errorf("%w: none of agent %q is stored in %s yet; name transcript files", store.ErrNoSession, agent, e.Settings.StateDir))
	}
	for _, l := range slices.Backward(all) {
		if chat.SessionKindOf(l.Key) != chat.PrivateSession {
			continue
		}
		err := e.Glance(cmd.Context(), l.Ref, func(s *engine.Session) error {
			if s.Graph.OnlyOwnerSpoke() {
				take(s.Packer())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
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
