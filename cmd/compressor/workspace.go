package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/settings"
	"compressor/internal/workspace"
)

func newWorkspace() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workspace",
		Short: "Measure and shrink the files that an agent reads, and take notes into them",
		Long: "The host sends AGENTS.md, SOUL.md, MEMORY.md and the skills' descriptions with every request, and the files\n" +
			"under memory/ whenever they are read. DIR defaults to the agent's workspace in OpenClaw's config.",
		Example: "  compressor workspace audit\n  compressor workspace compress --write",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().String("agent", "", "the agent, if not the default one")
	cmd.AddCommand(newAudit(), newCompress(), newRestore(), newTiers(), newObserve())
	return cmd
}

// agentOf returns the agent that --agent names, with the folder in dir as its
// workspace if one is given.
func agentOf(cmd *cobra.Command, dir ...string) (settings.Agent, error) {
	agents, err := settings.ReadAgents()
	if err != nil {
		return settings.Agent{}, err
	}
	id, _ := cmd.Flags().GetString("agent")
	i := slices.IndexFunc(agents, func(a settings.Agent) bool { return id == "" || strings.EqualFold(a.ID, id) })
	if i < 0 {
		return settings.Agent{}, fmt.Errorf("OpenClaw's config has no agent %q; its default is %q", id, agents[0].ID)
	}
	if len(dir) > 0 && dir[0] != "" {
		agents[i].Workspace = dir[0]
	}
	return agents[i], nil
}

func readWorkspace(cmd *cobra.Command, args []string) (*workspace.Workspace, error) {
	agent, err := agentOf(cmd, args...)
	if err != nil {
		return nil, err
	}
	return workspace.Read(agent.Workspace, workspace.Limits{File: agent.MaxChars, Total: agent.TotalMaxChars})
}

func newAudit() *cobra.Command {
	return &cobra.Command{
		Use:   "audit [DIR]",
		Short: "Show what each file costs, what the host cuts off, and what would save tokens",
		Long: "Audit counts each file's tokens and those that every request carries. It finds files that are cut off, stale,\n" +
			"empty or oversized, lines that several files repeat, and long skill descriptions. It changes nothing.",
		Example: "  compressor workspace audit\n  compressor workspace audit ~/agents/ops --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := readWorkspace(cmd, args)
			if err != nil {
				return err
			}
			a := w.Audit(time.Now())
			return output(cmd, a, auditText(w.Dir, a))
		},
	}
}

func auditText(dir string, a workspace.Audit) string {
	const listed = 6 // files of each kind
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\n%9s  %11s\n", dir, "tokens", "per request")
	row := func(tokens, perRequest int, name string) {
		fmt.Fprintf(&b, "%9s  %11s  %s\n", comma(tokens), comma(perRequest), name)
	}
	for _, kind := range []workspace.Kind{workspace.Bootstrap, workspace.Skill, workspace.Memory, workspace.Other} {
		files := slices.DeleteFunc(slices.Clone(a.Files), func(c workspace.Cost) bool { return c.Kind != kind || c.Fault != "" })
		slices.SortStableFunc(files, func(x, y workspace.Cost) int { return y.Tokens - x.Tokens })
		var tokens, perRequest int
		for i, c := range files {
			if i < listed {
				row(c.Tokens, c.PerRequest, c.Path)
			} else {
				tokens, perRequest = tokens+c.Tokens, perRequest+c.PerRequest
			}
		}
		if len(files) > listed {
			row(tokens, perRequest, fmt.Sprintf("(%d smaller %s files; --json lists them)", len(files)-listed, kind))
		}
	}
	row(a.Tokens, a.PerRequest, "total")
	for _, f := range a.Findings {
		paths := strings.Join(f.Paths[:min(len(f.Paths), 3)], ", ")
		if len(f.Paths) > 3 {
			paths += fmt.Sprintf(" and %d more", len(f.Paths)-3)
		}
		fmt.Fprintf(&b, "\n%s: %s\n  %s\n  Remedy: %s", f.Kind, paths, f.Detail, f.Remedy)
		switch {
		case f.PerRequest > 0:
			fmt.Fprintf(&b, " (saves %s tokens, %s per request)", comma(f.Saves), comma(f.PerRequest))
		case f.Saves > 0:
			fmt.Fprintf(&b, " (saves %s tokens)", comma(f.Saves))
		}
		b.WriteString("\n")
	}
	if len(a.Findings) == 0 {
		b.WriteString("\nNothing to improve.\n")
	}
	return b.String()
}

func newTiers() *cobra.Command {
	var budgets []int
	cmd := &cobra.Command{
		Use:   "tiers [DIR]",
		Short: "Print digests of the memory files in 200, 500 and 2,000 tokens",
		Long: "Tiers quotes the most important lines of MEMORY.md and memory/ first: rules, decisions and open items before\n" +
			"facts and events, and new before old. It leaves out what a later line replaced. It changes nothing.",
		Example: "  compressor workspace tiers\n  compressor workspace tiers --tokens 500 > digest.md",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(*cobra.Command, []string) error {
			if len(budgets) == 0 || slices.Min(budgets) < 1 {
				return errors.New("--tokens must be at least 1")
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := readWorkspace(cmd, args)
			if err != nil {
				return err
			}
			for _, f := range w.Files {
				if f.Fault != "" && f.IsMemory() {
					fmt.Fprintf(cmd.ErrOrStderr(), "compressor: %s is left out: %s\n", f.Path, f.Fault)
				}
			}
			if !slices.ContainsFunc(w.Files, workspace.File.IsMemory) {
				return fmt.Errorf("%s has no MEMORY.md and no files under memory/", w.Dir)
			}
			digests := w.Digests(budgets)
			var parts []string
			for _, d := range digests {
				if len(digests) > 1 {
					d.Text = fmt.Sprintf("# Memory in %s tokens\n\n%s", comma(d.Budget), d.Text)
				}
				parts = append(parts, d.Text)
			}
			return output(cmd, map[string]any{"tiers": digests}, strings.Join(parts, "\n"))
		},
	}
	cmd.Flags().IntSliceVar(&budgets, "tokens", []int{200, 500, 2000}, "the size of each digest")
	return cmd
}
