package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"compressor/doctor"
	"compressor/internal/engine"
	"compressor/internal/report/dashboard"
	"compressor/internal/settings"
	"compressor/internal/text"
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
			// Most of a long session's heap is its index, which the collector need not scan.
			debug.SetGCPercent(30)
			go text.LoadTokenizer()
			logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if dir := os.Getenv(doctor.PluginDirEnv); dir != "" {
				if err := doctor.MarkInUse(dir, cfg.StateDir, time.Now()); err != nil {
					logger.Warn("cannot mark the state folder as in use", "error", err)
				}
			}
			eng := engine.New(cfg, logger)
			eng.Model.Start()
			service := sidecar.NewService(eng)
			board := dashboard.Dashboard{Engine: eng, Doctor: func(ctx context.Context) doctor.Result { return doctor.Run(ctx, os.Args[0]) }}
			stopTidying := sidecar.StartTidying(eng, logger)
			err = sidecar.Serve(cmd.Context(), service, sidecar.NewConsole(service, board.At), os.Getenv(sidecar.TokenEnv), logger)
			stopTidying()
			return errors.Join(err, eng.Close())
		},
	}
}
