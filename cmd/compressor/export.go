package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"compressor/internal/backup"
	"compressor/internal/chat/transcript"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/show"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export SESSION",
		Short:   "Print a session as a backup, a document or a list of facts",
		Example: "  compressor export main > main.jsonl\n  compressor export main --as facts",
		Args:    cobra.ExactArgs(1),
	}
	as := addChoice(cmd, "as", "the form; jsonl imports again to the same state", "jsonl", "markdown", "facts")
	return onSession(cmd, func(e *engine.Engine, ref engine.Ref, _ string) error {
		if as.word == "facts" {
			facts, err := e.Facts(cmd.Context(), ref)
			if err != nil {
				return err
			}
			return printJSON(cmd, facts)
		}
		session, err := e.Export(cmd.Context(), ref)
		if err != nil {
			return err
		}
		if as.word == "markdown" {
			text := styleOf(cmd).Markdown(session)
			return output(cmd, map[string]string{"markdown": text}, text)
		}
		w := bufio.NewWriter(cmd.OutOrStdout())
		return errors.Join(backup.Write(safeWriter{w}, session), w.Flush())
	})
}

func newImport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "import FILE",
		Short:   "Store a backup, or any transcript that replay reads; - is standard input",
		Example: "  compressor import main.jsonl\n  zcat main.jsonl.gz | compressor import - --replace",
		Args:    cobra.ExactArgs(1),
	}
	agent := cmd.Flags().String("agent", "main", "the agent that a transcript goes to; a backup names its own")
	replace := cmd.Flags().Bool("replace", false, "replace the session if it is stored already")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := settings.Load()
		if err != nil {
			return err
		}
		session, err := readSaved(cmd, args[0], func(text string) (*backup.Session, error) {
			if backup.Is(text) {
				return backup.Read(text)
			}
			messages, err := transcript.Parse(text)
			return engine.FromTranscript(*agent, messages, cfg.SkipHeartbeats), err
		})
		if err != nil {
			return err
		}
		return withEngine(cmd, func(e *engine.Engine) error {
			progress, erase := showProgress(cmd, len(session.Messages))
			imported, err := e.Import(cmd.Context(), session, *replace, progress)
			if erase(); errors.Is(err, engine.ErrExists) {
				return fmt.Errorf("%w; add --replace to overwrite it", err)
			}
			return present(cmd, imported, err, show.Style.Imported)
		})
	}
	return cmd
}
