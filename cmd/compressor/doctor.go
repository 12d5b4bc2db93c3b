package main

import (
	"fmt"
	"os"

	"compressor/doctor"

	"github.com/spf13/cobra"
)

func newDoctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check that the engine is installed, healthy and really in use",
		Long: "Doctor checks the slot, the settings, the host, the sidecar and the stores, and whether the\n" +
			"Gateway's last turn went through the engine. It exits with status 1 on a fault.",
		Example: "  compressor doctor\n  openclaw compressor doctor --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			binary, err := os.Executable()
			if err != nil {
				return fmt.Errorf("find the sidecar: %w", err)
			}
			result := doctor.Run(cmd.Context(), binary)
			if err := output(cmd, result, result.String()); err != nil || result.OK {
				return err
			}
			return errReported
		},
	}
}
