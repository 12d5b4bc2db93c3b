package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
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
				var ref engine.Ref
				if !all {
					if ref, err = e.Resolve(cmd.Context(), args[0]); err != nil {
						return err
					}
				}
				if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON || to != "" {
					return writeOriginals(cmd, e, ref, cmp.Or(to, originalsDir))
				}
				originals := []engine.Original{}
				err = e.Originals(cmd.Context(), ref, func(o engine.Original) error {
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

func writeOriginals(cmd *cobra.Command, e *engine.Engine, ref engine.Ref, dir string) error {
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
		engine.Original
	}
	index := []entry{}
	err := e.Originals(cmd.Context(), ref, func(o engine.Original) error {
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
