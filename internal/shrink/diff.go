package shrink

import (
	"regexp"
	"slices"
	"strings"
)

// generated matches the header of a file that no one writes by hand.
var generated = regexp.MustCompile(`(\.lock|-lock\.(json|yaml)|go\.sum|\.min\.(js|css)|\.map|\.pb\.go)\s*$`)

// reduceDiff handles git's diffs, and reports whether the text holds one. It
// leaves out the hunks of generated and deleted files, and ranks headers over
// changes over context.
func (d *doc) reduceDiff() bool {
	isHeader := func(l line) bool { return strings.HasPrefix(l.text, "diff --git ") }
	start := slices.IndexFunc(d.lines, isHeader)
	if start < 0 {
		return false
	}
	var (
		skip   *cut
		inHunk bool
	)
	for i := start; i < len(d.lines); i++ {
		l := &d.lines[i]
		switch {
		case isHeader(*l):
			skip, inHunk = nil, false
			if generated.MatchString(l.text) {
				skip = &cut{"diff", "changes to a generated file"}
			}
			d.raise(i, i+1, major)
		case strings.HasPrefix(l.text, "deleted file mode"):
			skip = &cut{"diff", "the deleted file"}
		case strings.HasPrefix(l.text, "@@"), inHunk && strings.IndexAny(l.text, "+-") == 0:
			inHunk = true
			d.raise(i, i+1, useful)
		case !l.piece && !strings.HasPrefix(l.text, " "):
			inHunk = false
		}
		if inHunk && skip != nil {
			d.drop(i, i+1, skip)
		}
	}
	return true
}
