package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"compressor/internal/chat/transcript"
	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/settings"
	"compressor/internal/store"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export SESSION",
		Short:   "Print a session as a backup, a document or a list of facts",
		Example: "  compressor export main > main.jsonl\n  compressor export main --as facts",
		Args:    cobra.ExactArgs(1),
	}
	as := addChoice(cmd, "as", "the form; jsonl imports again to the same state", "jsonl", "markdown", "facts")
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error {
		switch as.word {
		case "facts":
			facts, err := read(cmd, e, ref, report.FactsOf)
			if err != nil {
				return err
			}
			return printJSON(cmd, facts)
		case "markdown":
			document, err := read(cmd, e, ref, styleOf(cmd).Markdown)
			if err != nil {
				return err
			}
			return output(cmd, map[string]string{"markdown": document}, document)
		}
		var backup *store.Backup
		err := e.With(cmd.Context(), ref, func(s *engine.Session) (err error) {
			backup, err = s.Export()
			return err
		})
		if err != nil {
			return err
		}
		w := bufio.NewWriter(cmd.OutOrStdout())
		return errors.Join(backup.Write(safeWriter{w}), w.Flush())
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
		session, err := readSaved(cmd, args[0], func(text string) (*store.Backup, error) {
			if store.IsBackup(text) {
				return store.ReadBackup(text)
			}
			messages, err := transcript.Parse(text)
			return store.BackupOf(*agent, messages, cfg.SkipHeartbeats), err
		})
		if err != nil {
			return err
		}
		return withEngine(cmd, func(e *engine.Engine) error {
			progress, erase := showProgress(cmd, len(session.Messages))
			imported, err := e.Store.Import(cmd.Context(), session, *replace, progress)
			if erase(); errors.Is(err, store.ErrExists) {
				return fmt.Errorf("%w; add --replace to overwrite it", err)
			}
			if err == nil {
				report.KeepFigures(cmd.Context(), e, store.Ref{Agent: imported.Agent, ID: imported.ID})
			}
			return present(cmd, imported, err, report.Style.Imported)
		})
	}
	return cmd
}
