package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/chat"
	"compressor/internal/chat/transcript"
	"compressor/internal/engine"
	"compressor/internal/report"
	"compressor/internal/store"
)

func newReplay() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Show what the engine makes of a transcript, and what it would save",
		Long: "Replay runs the engine over a transcript, with no Gateway and no lasting state, and prints what the\n" +
			"model would get for one more turn. It reads the files of OpenClaw, pi, Claude Code, Codex and ChatGPT,\n" +
			"JSON or JSONL messages, and plain text; - is standard input.\nUnder openclaw, FILE may also name a session of the Gateway.",
		Example: "  compressor replay session.jsonl --ask \"Which port did we choose?\"\n  openclaw compressor replay agent:main:main",
		Args:    cobra.ExactArgs(1),
	}
	ask := cmd.Flags().String("ask", "", "the next prompt, to see what is recalled for it")
	budget := cmd.Flags().Uint32("budget", engine.DefaultBudget, "tokens that the host allows for history")
	as := addChoice(cmd, "as", "what to print", "pack", "facts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		messages, err := readTranscript(cmd, args[0])
		if err != nil {
			return err
		}
		return withEngine(cmd, func(e *engine.Engine) error {
			steps := len(messages)
			if *ask != "" { // each message is played, and then encoded
				steps *= 2
			}
			progress, erase := showProgress(cmd, steps)
			replay, err := report.RunReplay(cmd.Context(), e, messages, *ask, int(*budget), time.Local, progress)
			if erase(); err == nil && as.word == "facts" {
				return printJSON(cmd, replay.Facts)
			}
			return present(cmd, replay, err, report.Style.Replay)
		})
	}
	return cmd
}

// readTranscript reads the messages of a transcript or a backup.
func readTranscript(cmd *cobra.Command, name string) ([]chat.Message, error) {
	return readSaved(cmd, name, func(text string) (messages []chat.Message, err error) {
		if !store.IsBackup(text) {
			return transcript.Parse(text)
		}
		session, err := store.ReadBackup(text)
		if err != nil {
			return nil, err
		}
		for _, m := range session.Messages {
			m.Tokens += m.Saved // its text is the original
			messages = append(messages, m.Message)
		}
		return messages, nil
	})
}

// readSaved parses a file, or standard input for "-".
func readSaved[T any](cmd *cobra.Command, name string, parse func(string) (T, error)) (value T, err error) {
	r := cmd.InOrStdin()
	if name == "-" {
		name = "standard input"
	} else {
		f, err := os.Open(name)
		if err != nil {
			return value, err
		}
		defer f.Close()
		r = f
	}
	text, err := transcript.Text(r)
	if err == nil {
		value, err = parse(text)
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}
