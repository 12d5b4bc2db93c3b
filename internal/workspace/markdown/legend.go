package markdown

// Version 0.1.0 could write codes for repeated phrases. Such a file opens, after
// its front matter, with a legend and a blank line:
//
//	Codes: $AA="/srv/backups/nightly/" $AB="the weekly planning meeting"
//
//	- Moved $AB to Monday; the minutes are in $AAminutes.txt

import (
	"regexp"
	"strings"
)

var (
	legend      = regexp.MustCompile(`^Codes:((?: \$[A-Z]{2}="[^"\r\n]+")+)\r?\n\r?\n`)
	legendEntry = regexp.MustCompile(`(\$[A-Z]{2})="([^"]+)"`)
)

// HasLegend reports whether a file opens with a legend of codes.
func HasLegend(file string) bool {
	return legend.MatchString(file[len(frontMatter.FindString(file)):])
}

// Expand writes out the codes of a file that has a legend, and removes the legend.
// It must be given only text that we wrote: in a user's, "$AA" is no code.
func Expand(file string) string {
	head := len(frontMatter.FindString(file))
	m := legend.FindStringSubmatch(file[head:])
	if m == nil {
		return file
	}
	var pairs []string
	for _, e := range legendEntry.FindAllStringSubmatch(m[1], -1) {
		pairs = append(pairs, e[1], e[2])
	}
	return file[:head] + strings.NewReplacer(pairs...).Replace(file[head+len(m[0]):])
}
