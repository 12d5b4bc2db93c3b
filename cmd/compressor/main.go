// Compressor is a context engine for the OpenClaw Gateway. This one binary is
// both the sidecar that the plugin starts and every command; run
// "compressor --help" for the list.
//
// The exit status is 0 on success, 1 if a command fails or finds a fault, and 2
// if the command line is wrong.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"compressor"

	"github.com/spf13/cobra"
)

const (
	exitOK = iota
	exitFault
	exitUsage
)

// errReported ends a command with exitFault after it has said why itself.
var errReported = errors.New("fault reported")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// newRoot returns the command tree. No command does any work until it runs.
func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "compressor",
		Short:         "A context engine for OpenClaw: long history at half the cost, with no model call",
		Version:       compressor.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool("json", false, "print JSON")
	root.AddCommand(
		newServe(), newDoctor(), newConfig(), newModel(), newReplay(),
		newSessions(), newStatus(), newExplain(), newSearch(), newPin(), newUnpin(), newCompact(), newNotes(),
		newExport(), newImport(), newForget(), newOriginals(),
		newCount(), newShrink(), newWorkspace(),
	)
	return root
}

// run carries out a command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case !understood:
		fmt.Fprintf(stderr, "compressor: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	case !errors.Is(err, errReported):
		fmt.Fprintf(stderr, "compressor: %v\n", err)
	}
	return exitFault
}

// output prints a command's result: value under --json, and else text.
func output(cmd *cobra.Command, value any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); !asJSON {
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
