package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"compressor/internal/text"
)

// claudeScale is the number of Claude's tokens to one of o200k; docs/workspace.md has the measurement.
const claudeScale = 1.17

var (
	o200kModel  = regexp.MustCompile(`^(o200k|gpt-4o|gpt-4\.[15]|gpt-5|gpt-oss|chatgpt-4o|o[134](-|$)|codex-mini)`)
	cl100kModel = regexp.MustCompile(`^(cl100k|gpt-4(-|$)|gpt-3\.?5|text-embedding-(3|ada-002))`)
)

// A counter counts tokens for one model.
type counter struct {
	Method string `json:"method"`
	Exact  bool   `json:"exact"`
	count  func(string) int
}

func counterFor(model string) counter {
	switch name := strings.ToLower(model[strings.LastIndexByte(model, '/')+1:]); {
	case o200kModel.MatchString(name):
		return counter{"o200k_base", true, text.Tokens}
	case cl100kModel.MatchString(name):
		return counter{"cl100k_base", true, text.TokensCL100K}
	case regexp.MustCompile(`claude|sonnet|opus|haiku`).MatchString(name):
		scaled := func(s string) int { return int(math.Round(claudeScale * float64(text.Tokens(s)))) }
		return counter{fmt.Sprintf("o200k_base times %g, as Claude's tokenizer is not public", claudeScale), false, scaled}
	}
	return counter{"o200k_base, as the tokenizer of " + model + " is not built in", false, text.Tokens}
}

type fileCount struct {
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
}

type counts struct {
	counter
	Files []fileCount `json:"files"`
	Total int         `json:"total"`
	Other *fileCount  `json:"other,omitempty"`
}

func newCount() *cobra.Command {
	var model, other string
	cmd := &cobra.Command{
		Use:   "count [FILE...]",
		Short: "Count the tokens of files",
		Long: "Count is exact for models on OpenAI's o200k and cl100k tokenizers, and gives a labelled estimate for\n" +
			"others. Without FILE, or with -, it reads standard input.",
		Example: "  compressor count AGENTS.md MEMORY.md --model claude-sonnet-4-5\n  compressor count notes.md --diff notes.short.md",
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{"-"}
			}
			c := counts{counter: counterFor(model)}
			for _, name := range names {
				text, err := readText(cmd, name)
				if err != nil {
					return err
				}
				n := c.count(text)
				c.Files, c.Total = append(c.Files, fileCount{name, n}), c.Total+n
			}
			if other != "" {
				text, err := readText(cmd, other)
				if err != nil {
					return err
				}
				c.Other = &fileCount{other, c.count(text)}
			}
			return output(cmd, c, countsText(c))
		},
	}
	cmd.Flags().StringVar(&model, "model", "o200k_base", "a model or a tokenizer, such as gpt-5, gpt-4, cl100k_base, claude or gemma")
	cmd.Flags().StringVar(&other, "diff", "", "another `file`, to see what it saves against these")
	return cmd
}

func countsText(c counts) string {
	var b strings.Builder
	for _, f := range c.Files {
		fmt.Fprintf(&b, "%11s  %s\n", comma(f.Tokens), f.Path)
	}
	if len(c.Files) > 1 {
		fmt.Fprintf(&b, "%11s  total\n", comma(c.Total))
	}
	if c.Other != nil {
		fmt.Fprintf(&b, "%11s  %s\n%s\n", comma(c.Other.Tokens), c.Other.Path, savingText(c.Total, c.Other.Tokens))
	}
	if c.Exact {
		return b.String() + "Exact tokens: " + c.Method + "\n"
	}
	return b.String() + "Estimated tokens: " + c.Method + "\n"
}
