package shrink

import (
	"regexp"
	"strings"
)

// onlyLinks matches a line of Markdown that is links or images and no more.
var onlyLinks = regexp.MustCompile(`^[-*+ ]*(\[?!?\[[^\]]{0,40}\]\([^)]*\)(\]\([^)]*\))?[ |·•]*)+$`)

// reducePage leaves out the middle of a web page's menus, which are long runs
// of short links, and ranks headings and what follows them first.
func (d *doc) reducePage() {
	const minMenu, keep = 12, 3 // lines
	d.dropRuns(minMenu, keep, &cut{"page", "links"}, func(i int) bool {
		text := strings.TrimSpace(strings.TrimSuffix(d.lines[i].text, `\n`))
		if strings.HasPrefix(text, "#") {
			d.raise(i, i+1, major)
			d.raise(i, i+3, useful)
		}
		return text == "" || onlyLinks.MatchString(text)
	})
}
