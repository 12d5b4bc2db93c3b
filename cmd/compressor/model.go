package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"compressor/internal/embed"
	"compressor/internal/settings"
)

func newModel() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Install the optional model that lets recall match related words",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newModelFetch())
	return cmd
}

func newModelFetch() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fetch [FOLDER]",
		Short: "Download the model, or take one from a folder",
		Long: "Fetch downloads sentence-transformers/all-MiniLM-L6-v2 (91 MB), checks it, and keeps a table of\n" +
			"related words (5 MB) in the state folder. A running Gateway uses it from the next turn on.\n" +
			"A FOLDER holds the vocab.txt and model.safetensors of this or another BERT-like model.",
		Example: "  compressor model fetch\n  compressor model fetch ./all-MiniLM-L6-v2",
		Args:    cobra.MaximumNArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "download even if a model is installed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, err := settings.Load()
		if err != nil {
			return err
		}
		model, err := embed.Load(cfg.StateDir)
		if err != nil || *force || len(args) > 0 {
			if model, err = buildModel(cmd, args); err != nil {
				return err
			}
			if err := model.Install(cfg.StateDir); err != nil {
				return fmt.Errorf("install the model: %w", err)
			}
		}
		path := filepath.Join(cfg.StateDir, embed.File)
		return output(cmd, map[string]any{"path": path, "words": model.Len()},
			fmt.Sprintf("A model of %d words is installed at %s.\n", model.Len(), path))
	}
	return cmd
}

// buildModel builds the model in the folder that args names, or else the default one.
func buildModel(cmd *cobra.Command, args []string) (embed.Model, error) {
	if len(args) > 0 {
		files, err := embed.Read(args[0])
		if err != nil {
			return embed.Model{}, err
		}
		return embed.Build(cmd.Context(), files)
	}
	source := embed.Default()
	progress, erase := showProgress(cmd, source.Weights.Size)
	files, err := embed.Fetch(cmd.Context(), source, progress)
	if erase(); err != nil {
		return embed.Model{}, fmt.Errorf("%w; try again, or name a folder that holds the model (recall works without one)", err)
	}
	return embed.Build(cmd.Context(), files)
}
