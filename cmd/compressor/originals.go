package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/store"
)

const originalsDir = "compressor-originals"

func newOriginals() *cobra.Command {
	var (
		all bool
		to  string
	)
	cmd := &cobra.Command{
		Use:   "originals SESSION|--all",
		Short: "Give back the originals of shrunk tool results, as before an uninstall",
		Long: `OpenClaw's transcript has only the short copy of a result that was shrunk. This
writes each original to a file that only you can read, with an index.json that
says which call it answers. Secrets in them stay masked. The store is unchanged.

With --json and no --to, it prints the originals and writes no file.`,
		ValidArgsFunction: completeSession,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || all == (len(args) == 1) {
				return errors.New("name one session, or pass --all")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return withEngine(cmd, func(e *engine.Engine) (err error) {
				var ref store.Ref
				if !all {
					if ref, err = e.Store.Resolve(args[0]); err != nil {
						return err
					}
				}
				if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON || to != "" {
					return writeOriginals(cmd, e, ref, cmp.Or(to, originalsDir))
				}
				originals := []original{}
				err = eachOriginal(cmd, e, ref, func(o original) error {
					originals = append(originals, o)
					return nil
				})
				if err != nil {
					return err
				}
				return output(cmd, originals, "")
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "every session of every agent")
	cmd.Flags().StringVar(&to, "to", "", "a new or empty `DIR` for the files (default "+originalsDir+")")
	return cmd
}

func writeOriginals(cmd *cobra.Command, e *engine.Engine, ref store.Ref, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name another folder with --to", dir)
	}
	write := func(name string, data []byte) error {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), data, 0o600)
	}
	type entry struct {
		File string `json:"file"`
		original
	}
	index := []entry{}
	err := eachOriginal(cmd, e, ref, func(o original) error {
		name, text := fmt.Sprintf("%05d.txt", len(index)+1), o.Text
		o.Text = ""
		index = append(index, entry{name, o})
		return write(name, []byte(text))
	})
	if err != nil {
		return err
	}
	if len(index) == 0 {
		return output(cmd, index, "No result was shrunk, so there is nothing to give back.\n")
	}
	data, err := json.MarshalIndent(index, "", "  ")
	if err == nil {
		err = write("index.json", append(data, '\n'))
	}
	if err != nil {
		return err
	}
	return output(cmd, index, fmt.Sprintf("Originals written to %s: %d. Its index.json says which call each answers.\n", dir, len(index)))
}

// An original is a tool result of which the host's transcript has a shorter copy.
type original struct {
	Agent      string    `json:"agent"`
	SessionID  string    `json:"sessionId"`
	SessionKey string    `json:"sessionKey"`
	CallID     string    `json:"toolCallId"`
	Tool       string    `json:"tool"`
	Time       time.Time `json:"time"`
	Handle     string    `json:"handle"` // which a shrunk copy names; it tells apart two calls of one id
	Text       string    `json:"text,omitempty"`
}

// eachOriginal calls fn with each original of a session, or for the zero Ref of every session.
func eachOriginal(cmd *cobra.Command, e *engine.Engine, only store.Ref, fn func(original) error) error {
	all, err := e.Store.List()
	for _, l := range all {
		if only.ID != "" && (only.Agent != l.Agent || only.ID != l.ID) {
			continue
		}
		var originals []store.Original
		err = errors.Join(err, e.Glance(cmd.Context(), l.Ref, func(s *engine.Session) error {
			originals = nil
			return s.EachOriginal(func(o store.Original) error {
				originals = append(originals, o)
				return nil
			})
		}))
		for _, o := range originals {
			if err := fn(original{l.Agent, l.ID, l.Key, o.CallID, o.Tool, time.UnixMilli(o.Time).UTC(), o.Handle, o.Text}); err != nil {
				return err
			}
		}
	}
	return err
}
