package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/workspace"
)

func newCompress() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "compress [DIR]",
		Short: "Lay out the workspace's Markdown in fewer tokens, changing no word",
		Long: "Compress removes spare space, table padding, and bold on labels and headings. It prints the diff; --write\n" +
			"applies it, with a backup for \"workspace restore\". Every word stays, and so do code, links and front matter.",
		Example: "  openclaw compressor workspace compress\n  openclaw compressor workspace compress --write",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := readWorkspace(cmd, args)
			if err != nil {
				return err
			}
			plan := w.Compress()
			if write {
				if err := plan.Write(cmd.Context(), time.Now()); err != nil {
					return err
				}
			}
			var diff strings.Builder
			for _, r := range plan.Rewrites {
				if !write {
					diff.WriteString(r.Diff())
				}
			}
			return output(cmd, struct {
				*workspace.Plan
				Written bool   `json:"written"`
				Diff    string `json:"diff,omitempty"`
			}{plan, write, diff.String()}, diff.String()+planText(w, plan, write))
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "change the files")
	return cmd
}

func planText(w *workspace.Workspace, p *workspace.Plan, written bool) string {
	var b strings.Builder
	if len(p.Rewrites) > 0 && !written {
		b.WriteString("\n")
	}
	if s := p.Since; s != nil {
		fmt.Fprintf(&b, "Since %s: %+d tokens in %s.\n", s.Time.Local().Format("2006-01-02 15:04"), s.Tokens, filesText(s.Files))
	}
	b.WriteString(leftText(p.LeftAlone))
	if len(p.Rewrites) == 0 {
		return b.String() + fmt.Sprintf("Nothing to compress in %s tokens.\n", comma(p.Before))
	}
	fmt.Fprintf(&b, "%s, in %s.\n", savingText(p.Before, p.After), filesText(len(p.Rewrites)))
	if written {
		return b.String() + "Written. To undo it: " + w.Command("restore") + "\n"
	}
	return b.String() + "Nothing was written. To apply it, add --write.\n"
}

func leftText(left []workspace.Left) string {
	var b strings.Builder
	for _, l := range left {
		fmt.Fprintf(&b, "Left alone: %s (%s)\n", l.Path, l.Reason)
	}
	return b.String()
}

func filesText(n int) string {
	if n == 1 {
		return "1 file"
	}
	return comma(n) + " files"
}

func newRestore() *cobra.Command {
	return &cobra.Command{
		Use:   "restore [DIR]",
		Short: "Undo the last compress --write, byte for byte",
		Long: "Restore undoes one run at a time, the newest first. Lines that were appended since then stay. A file that was\n" +
			"edited in another way is left alone and its original is saved beside the backups; the status is then 1.",
		Example: "  openclaw compressor workspace restore",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, err := agentOf(cmd, args...)
			if err != nil {
				return err
			}
			r, err := workspace.Restore(cmd.Context(), agent.Workspace)
			if err != nil {
				return err
			}
			text := fmt.Sprintf("%sRestored %s. Earlier runs that can be undone: %d.\n", leftText(r.LeftAlone), filesText(len(r.Files)), r.Earlier)
			if err := output(cmd, r, text); err != nil || len(r.LeftAlone) == 0 {
				return err
			}
			return errReported
		},
	}
}
