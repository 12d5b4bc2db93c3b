package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Under the binary's name, the test binary is the binary.
func init() {
	if filepath.Base(os.Args[0]) == "compressor" {
		main()
	}
}

// TestDocsExamples runs the "$ " lines of every console block of the docs in a
// shell. Each page gets an empty folder and the store of playStory. What the
// page shows must be what is printed, but for figures, spacing, and "...",
// which stands for anything.
func TestDocsExamples(t *testing.T) {
	bin := t.TempDir()
	self, _ := os.Executable()
	if err := os.Symlink(self, filepath.Join(bin, "compressor")); err != nil {
		t.Fatal(err)
	}
	// The host passes what follows its own name on to the binary.
	if err := os.WriteFile(filepath.Join(bin, "openclaw"), []byte("#!/bin/sh\nexec \"$@\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	blocks, figures := regexp.MustCompile("(?s)```console(\n.*?)```"), regexp.MustCompile(`-?\d[\d,]*`)
	loose := func(text string) string {
		return strings.Join(strings.Fields(figures.ReplaceAllString(text, "0")), " ")
	}
	pages, _ := filepath.Glob("../../docs/*.md")
	top, _ := filepath.Glob("../../*.md")
	for _, page := range append(pages, top...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		if !blocks.Match(text) {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			playStory(t)
			t.Chdir(t.TempDir())
			for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
				for _, example := range strings.Split(block[1], "\n$ ")[1:] {
					line, shown, _ := strings.Cut(example, "\n")
					want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(loose(shown)), `\.\.\.`, ".*") + "$")
					if got, err := exec.CommandContext(t.Context(), "sh", "-c", line).CombinedOutput(); err != nil || !want.MatchString(loose(string(got))) {
						t.Errorf("$ %s\nprinted (error %v):\n%.2000s\nthe page shows:\n%s", line, err, got, shown)
					}
				}
			}
		})
	}
}
