package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	legend = regexp.MustCompile(`(?m)^Codes: \$.*\n\n`)
	code   = regexp.MustCompile(`(\$[A-Z]{2})="([^"]*)"`)
)

// protected finds, by pattern alone, what must survive. Whole blocks must stay
// in number and order. Of the rest, a copy may go with a repeated line.
var protected = []struct {
	name    string
	whole   bool
	pattern *regexp.Regexp
}{
	{"front matters", true, regexp.MustCompile(`(?s)\A---\n.*?\n---\n`)},
	{"code blocks", true, regexp.MustCompile("(?ms)^ *```.*?^ *```$")},
	{"code spans", false, regexp.MustCompile("`[^`\n]+`")},
	{"links", false, regexp.MustCompile(`\[[^\]\n]*\]\([^)\n]*\)|https?://[^\s;]+`)},
	{"numbers", false, regexp.MustCompile(`\d+(?:[.:,-]\d+)*`)},
	{"paths", false, regexp.MustCompile(`[\w.~-]*(?:/[\w.-]+)+`)},
	{"negations", false, regexp.MustCompile(`(?i)\b(?:not|no|never|without|\w+n't)[ ]\w+`)},
}

// compare reports whatever is protected in a file before and differs after.
func compare(before, after []string) error {
	var faults []error
	fmt.Print("  unaltered:")
	for _, p := range protected {
		total := 0
		for i := range before {
			was, is := p.pattern.FindAllString(before[i], -1), p.pattern.FindAllString(decode(after[i]), -1)
			total += len(was)
			if !p.whole {
				// Joining wrapped lines can bring a negation and its word together.
				is = slices.DeleteFunc(is, func(s string) bool { return p.name == "negations" && !slices.Contains(was, s) })
				was, is = slices.Compact(slices.Sorted(slices.Values(was))), slices.Compact(slices.Sorted(slices.Values(is)))
			}
			if !slices.Equal(was, is) {
				faults = append(faults, fmt.Errorf("%s altered in file %d:\n%q\n%q", p.name, i, was, is))
			}
		}
		fmt.Printf(" %d %s;", total, p.name)
	}
	fmt.Println()
	return errors.Join(faults...)
}

// decode reads a file's codes as its legend says.
func decode(text string) string {
	key := legend.FindString(text)
	text = strings.Replace(text, key, "", 1)
	for _, m := range code.FindAllStringSubmatch(key, -1) {
		text = strings.ReplaceAll(text, m[1], m[2])
	}
	return text
}
