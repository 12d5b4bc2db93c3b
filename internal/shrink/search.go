package shrink

import (
	"regexp"
	"strings"

	"compressor/internal/chat"
)

// hit matches grep's "path:12:" before a match.
var hit = regexp.MustCompile(`^([^\s:]*[./][^\s:]*):\d+:`)

// reduceSearch handles grep's output, and reports whether the text is that.
// Each file's first match ranks highest and context lowest. Matches stay whole,
// while the lines of context around one lose its path:
//
//	src/pool.go-11-// Close waits.        11-// Close waits.
//	src/pool.go:12:func Close() {    →    src/pool.go:12:func Close() {
func (d *doc) reduceSearch() bool {
	paths := make([]string, len(d.lines))
	hits := 0
	for i, l := range d.lines {
		if m := hit.FindStringSubmatch(l.text); m != nil {
			paths[i] = m[1]
			hits++
		}
	}
	context, roots := map[int]string{}, map[string]bool{}
	for i, path := range paths {
		if path == "" {
			continue
		}
		for _, step := range []int{-1, 1} {
			for j := i + step; j >= 0 && j < len(paths) && paths[j] == ""; j += step {
				// Some tools make the path relative on matches only.
				root, rest, ok := strings.Cut(d.lines[j].text, path+"-")
				if !ok || strings.Contains(root, " ") || !strings.HasPrefix(strings.TrimLeft(rest, "0123456789"), "-") {
					break
				}
				if context[j] = rest; root != "" && !roots[root] {
					roots[root] = true
					d.raise(j, j+1, useful) // it shows where the files are
				}
			}
		}
	}
	if 3*(hits+len(context)) < 2*len(d.lines) {
		return false
	}

	previous := ""
	for i, path := range paths {
		if rest, ok := context[i]; ok && d.lines[i].rank == plain && !chat.IsFailureLine(rest) {
			d.lines[i].rank = minor
			d.undress(&d.lines[i], rest, "search", "paths removed from context lines")
		} else if path != "" && path != previous {
			d.raise(i, i+1, useful)
			previous = path
		}
	}
	return true
}
