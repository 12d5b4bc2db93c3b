package main

import (
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"compressor/internal/engine"
	"compressor/internal/settings"
	"compressor/sidecar"
)

func newServe() *cobra.Command {
	return &cobra.Command{
		Use:    "serve",
		Short:  "Run the sidecar; the plugin does this by itself",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := settings.Load()
			if err != nil {
				return err
			}
			logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			eng := engine.New(cfg, logger)
			err = sidecar.Serve(cmd.Context(), sidecar.NewService(eng), os.Getenv(sidecar.TokenEnv), logger)
			return errors.Join(err, eng.Close())
		},
	}
}
