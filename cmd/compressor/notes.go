package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"compressor/internal/engine"
	"compressor/internal/notes"
	"compressor/internal/report"
	"compressor/internal/settings"
	"compressor/internal/store"
	pb "compressor/proto/compressor/v1"
	"compressor/sidecar"
)

// "openclaw compressor" lends these commands the host's model. It takes each
// line of their output that opens with jobMark for a job, and answers it with a
// line on their input. Both are JSON.
const (
	jobMark = "\x1e"                  // a control character, which no other output holds
	zoneEnv = "COMPRESSOR_NOTES_ZONE" // the user's time zone; set only where the model is lent
)

func newNotes() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "notes",
		Short: "Show a session's model-written notes, or have them written now",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newNotesShow(),
		newNotesWrite("observe", "Have a model note all the history that has no notes yet", notes.Observe),
		newNotesWrite("reflect", "Have a model condense the notes that are not critical", notes.Reflect),
		newNotesSummarize())
	return cmd
}

func newNotesShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show SESSION",
		Short:   "List the notes, and what they have cost",
		Example: "  compressor notes show main",
		Args:    cobra.ExactArgs(1),
	}
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error { return showNotes(cmd, e, ref) })
}

func showNotes(cmd *cobra.Command, e *engine.Engine, ref store.Ref) error {
	var desk notes.Desk
	err := e.With(cmd.Context(), ref, func(s *engine.Session) (err error) {
		desk, err = s.Desk(time.Now())
		return err
	})
	if cfg, err := settings.Load(); err == nil && !cfg.Notes {
		cmd.PrintErrln(`The setting "notes" is off, so none are written in the background or sent to the model.`)
	}
	return present(cmd, desk.Book, err, report.Style.Notes)
}

func newNotesWrite(name, short string, kind notes.Kind) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " SESSION",
		Short:   short,
		Example: "  openclaw compressor notes " + name + " main",
		Args:    cobra.ExactArgs(1),
	}
	return withModel(cmd, func(w *writer) error {
		for {
			job, _, err := w.write(kind)
			if err != nil {
				return err
			}
			if job == nil || kind == notes.Reflect {
				return showNotes(cmd, w.engine, w.ref)
			}
		}
	})
}

func newNotesSummarize() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "summarize SESSION",
		Short:   "Have a model write a hand-over: done, decided, current state, pending, context",
		Example: "  openclaw compressor notes summarize main\n  openclaw compressor notes summarize main --replace",
		Args:    cobra.ExactArgs(1),
	}
	replace := cmd.Flags().Bool("replace", false, `let the session go on from the hand-over; "compact --undo" reverses it`)
	return withModel(cmd, func(w *writer) error {
		job, lines, err := w.write(notes.Summarize)
		if err != nil {
			return err
		} else if job == nil {
			return errors.New("nothing has been said in the session")
		}
		out := struct {
			Handover string `json:"handover"`
			Replaced bool   `json:"replaced"`
		}{Handover: strings.Join(lines, "\n") + "\n"}
		if *replace { // the hand-over is paid for, so it is printed even if this fails
			var c engine.Compacted
			if c, err = w.engine.HandOver(cmd.Context(), w.ref, job.Ticket, lines, w.now()); err == nil {
				out.Replaced = true
				defer cmd.PrintErrf("The session goes on from this: %s tokens in place of %s. \"compact --undo\" reverses it.\n", comma(c.After), comma(c.Before))
			}
		}
		return errors.Join(output(cmd, out, report.Safe(out.Handover)), err)
	})
}

// A writer has the host's model work on one session.
type writer struct {
	cmd     *cobra.Command
	engine  *engine.Engine
	ref     store.Ref
	zone    *time.Location
	answers *bufio.Reader
}

// withModel is onSession for a command that needs the host's model.
func withModel(cmd *cobra.Command, fn func(*writer) error) *cobra.Command {
	return onSession(cmd, func(e *engine.Engine, ref store.Ref, _ string) error {
		name, lent := os.LookupEnv(zoneEnv)
		if !lent {
			return fmt.Errorf(`only OpenClaw can call its model: run this as "openclaw %s"`, cmd.CommandPath())
		}
		zone, err := time.LoadLocation(name)
		if err != nil {
			zone = time.UTC // as in the sidecar
		}
		return fn(&writer{cmd, e, ref, zone, bufio.NewReader(cmd.InOrStdin())})
	})
}

func (w *writer) now() time.Time { return time.Now().In(w.zone) }

// write runs one job of a kind, if there is one, again for as long as its failure is worth a retry.
func (w *writer) write(kind notes.Kind) (job *notes.Job, handover []string, err error) {
	ctx := w.cmd.Context()
	for failures := 1; ; failures++ {
		if job, err = w.engine.Job(ctx, w.ref, kind, w.now()); job == nil || err != nil {
			return nil, nil, err
		}
		result, err := w.call(job)
		if err != nil {
			return nil, nil, fmt.Errorf("reach the host's model: %w", err)
		}
		// An answer that has come is kept, even after an interrupt.
		handover, err = w.engine.Finish(context.WithoutCancel(ctx), w.ref, result, w.now())
		wait, retry := notes.Backoff(result, failures)
		if !retry {
			return job, handover, err
		}
		w.cmd.PrintErrf("The provider answered %d; trying again in %s.\n", result.Status, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func (w *writer) call(job *notes.Job) (notes.Result, error) {
	line, err := protojson.Marshal(sidecar.EncodeJob(job, w.ref.Agent))
	if err == nil {
		_, err = fmt.Fprintf(w.cmd.OutOrStdout(), "%s%s\n", jobMark, line)
	}
	if err == nil {
		line, err = w.answers.ReadBytes('\n')
	}
	var result pb.JobResult
	if err == nil {
		err = protojson.Unmarshal(line, &result)
	}
	out := sidecar.DecodeResult(&result)
	out.Ticket = job.Ticket
	return out, err
}
