package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/workspace"
	"compressor/internal/workspace/markdown"
)

func newCompress() *cobra.Command {
	var (
		write bool
		names []string
		dense []markdown.Form
	)
	cmd := &cobra.Command{
		Use:   "compress [DIR]",
		Short: "Remove repeats, filler and costly formatting from the workspace's Markdown",
		Long: "Compress prints the diff and the saving of each layer; --write applies it, with a backup for \"workspace restore\".\n" +
			"It never alters code, front matter, links, numbers, paths or a negation. It suits cron: a second run changes\n" +
			"nothing, and a file that is edited meanwhile is left alone.\n\n" +
			"--dense adds forms that are harder to read, each only where it saves tokens:\n" +
			"  dictionary     codes such as $AA for repeated phrases; a run without it writes them out again\n" +
			"  shorthand      the same for repeated path and address prefixes, and lists\n" +
			"  abbreviations  no \"the\", and common short forms\n" +
			"  tags           a heading and its bullets on one line, for local models",
		Example: "  compressor workspace compress\n  compressor workspace compress --write --dense dictionary,shorthand",
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), func(*cobra.Command, []string) error {
			for _, name := range names {
				form := markdown.Form(strings.ToLower(strings.TrimSpace(name)))
				if dense = append(dense, form); !slices.Contains(markdown.Forms(), form) {
					return fmt.Errorf("--dense has no form %q; it has %v", name, markdown.Forms())
				}
			}
			return nil
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := readWorkspace(cmd, args)
			if err != nil {
				return err
			}
			plan := w.Compress(dense)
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
	cmd.Flags().StringSliceVar(&names, "dense", nil, "denser `forms`: dictionary, shorthand, abbreviations, tags")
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
	for _, layer := range markdown.Layers() {
		if n := p.Layers[layer]; n != 0 {
			fmt.Fprintf(&b, "%9s  %s\n", comma(n), layer)
		}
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
		Example: "  compressor workspace restore",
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
