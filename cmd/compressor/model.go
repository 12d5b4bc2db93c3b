package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"compressor/gist/encoder"
	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/internal/store"
)

func newModel() *cobra.Command {
	model := &cobra.Command{
		Use:   "model",
		Short: "Manage the model with which recall goes by meaning",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	model.AddCommand(&cobra.Command{
		Use:   "fetch [NAME]",
		Short: "Download the model, unless it is already there and whole",
		Long: "Fetch downloads a model from the Hugging Face hub, or from the mirror in HF_ENDPOINT, into your\n" +
			"cache folder. Without a name, it fetches the one in the model setting.",
		Example:   "  openclaw compressor model fetch\n  openclaw compressor model fetch " + encoder.Multilingual,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{encoder.English, encoder.Multilingual},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return fetchModel(cmd, args[0])
			}
			cfg, err := settings.Load()
			if err != nil {
				return err
			}
			return fetchModel(cmd, cfg.Model)
		},
	})
	return model
}

// fetched is what "model fetch" prints under --json.
type fetched struct {
	Model      string `json:"model"`
	Folder     string `json:"folder,omitempty"`
	Downloaded bool   `json:"downloaded"`
}

// fetchModel downloads the model that a setting names, if it is a known one, and checks that it opens.
func fetchModel(cmd *cobra.Command, setting string) error {
	dir, err := encoder.Dir(setting)
	if errors.Is(err, encoder.ErrOff) {
		return output(cmd, fetched{Model: encoder.Off}, "The model is turned off, so there is nothing to fetch.\n")
	}
	if err != nil {
		return err
	}
	result := fetched{Folder: dir}
	if model, known := encoder.Known(setting); known {
		set, erase := showProgress(cmd, int(model.Size()))
		result.Downloaded, err = encoder.Fetch(cmd.Context(), model, func(bytes int64) { set(int(bytes)) })
		if erase(); err != nil {
			return err
		}
	}
	e, err := encoder.Open(setting)
	if err != nil {
		return err
	}
	defer e.Close()
	result.Model = e.Model().Name
	if !result.Downloaded {
		return output(cmd, result, fmt.Sprintf("%s is already in %s.\n", result.Model, dir))
	}
	return output(cmd, result, fmt.Sprintf("Downloaded %s (%s) to %s.\nIf the Gateway is running, restart it to use the model.\n",
		result.Model, humanize.Bytes(uint64(e.Model().Size())), dir))
}

// encodeBacklog encodes for a few seconds what no sidecar has, as after an import. The next search goes on from there.
func encodeBacklog(cmd *cobra.Command, e *engine.Engine, ref store.Ref) error {
	const patience = 5 * time.Second
	messages := 0
	err := e.With(cmd.Context(), ref, func(s *engine.Session) error {
		messages = len(s.Graph.Messages)
		return nil
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), patience)
	defer cancel()
	progress, erase := showProgress(cmd, messages)
	defer erase()
	if err := e.Model.CatchUp(ctx, e.VectorsOf(ref), func(left int) { progress(messages - left) }); ctx.Err() == nil {
		return err
	}
	return cmd.Context().Err()
}
