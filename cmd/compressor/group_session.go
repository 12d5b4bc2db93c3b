package main

import "github.com/spf13/cobra"

func sessionCommands() []*cobra.Command {
	return []*cobra.Command{
		newSessions(), newStatus(), newExplain(), newSearch(), newPin(), newUnpin(), newCompact(), newExport(), newImport(), newConfig(), newNotes(),
	}
}
