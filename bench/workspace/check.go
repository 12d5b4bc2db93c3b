package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// protected finds, by pattern alone, what must stay in number and order.
var protected = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"words", regexp.MustCompile(`[\pL\pN]+`)},
	{"front matters", regexp.MustCompile(`(?s)\A---\n.*?\n---\n`)},
	{"code blocks", regexp.MustCompile("(?ms)^ *```.*?^ *```$")},
	{"code spans", regexp.MustCompile("`[^`\n]+`")},
	{"links", regexp.MustCompile(`\[[^\]\n]*\]\([^)\n]*\)|https?://[^\s;]+`)},
}

// compare reports whatever is protected in a file before and differs after.
func compare(before, after []string) error {
	var faults []error
	fmt.Print("  unaltered:")
	for _, p := range protected {
		total := 0
		for i := range before {
			was, is := p.pattern.FindAllString(before[i], -1), p.pattern.FindAllString(after[i], -1)
			total += len(was)
			if !slices.Equal(was, is) {
				faults = append(faults, fmt.Errorf("%s altered in file %d:\n%q\n%q", p.name, i, was, is))
			}
		}
		fmt.Printf(" %d %s;", total, p.name)
	}
	fmt.Println()
	return errors.Join(faults...)
}
