package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"compressor/internal/text"
)

// maxTextBytes is the size of the largest text that count and shrink take.
const maxTextBytes = 256 << 20

// readText reads a text file, or standard input for "-".
func readText(cmd *cobra.Command, name string) (string, error) {
	in := cmd.InOrStdin()
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer f.Close()
		in = f
	}
	s, err := text.Read(in, maxTextBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// savingText sets a count of tokens beside an earlier one.
func savingText(before, after int) string {
	verdict, change := "saved", before-after
	if change < 0 {
		verdict, change = "added", -change
	}
	return fmt.Sprintf("%s -> %s tokens, %s %s (%.1f%%)", comma(before), comma(after), comma(change), verdict, 100*float64(change)/float64(max(before, 1)))
}
