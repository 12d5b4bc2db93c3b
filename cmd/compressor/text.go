package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxTextBytes+1))
	switch {
	case err != nil:
		return "", err
	case text.Len() > maxTextBytes:
		err = fmt.Errorf("larger than %d MiB; split it", maxTextBytes>>20)
	case strings.Contains(text.String(), "\x00"):
		err = errors.New("not text: it has NUL bytes")
	default:
		return text.String(), nil
	}
	return "", fmt.Errorf("%s: %w", name, err)
}

// savingText sets a count of tokens beside an earlier one.
func savingText(before, after int) string {
	verdict, change := "saved", before-after
	if change < 0 {
		verdict, change = "added", -change
	}
	return fmt.Sprintf("%s -> %s tokens, %s %s (%.1f%%)", comma(before), comma(after), comma(change), verdict, 100*float64(change)/float64(max(before, 1)))
}
