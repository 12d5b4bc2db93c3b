package workspace

import (
	"fmt"
	"html"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"compressor/internal/text"
	"compressor/internal/workspace/markdown"
)

// Limits are the characters that the host injects of each bootstrap file, and of all.
type Limits struct{ File, Total int }

// The host's fixed limits, in characters.
const (
	maxUserChars   = 4000   // of USER.md
	minFileChars   = 64     // with less left of the total, a file is left out
	maxSkillsChars = 18_000 // of the list of skills, unless the user has set another
)

// chars counts as the host does, in UTF-16 units.
func chars(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// A budget hands out the host's limits to the bootstrap files, in their order.
type budget Limits

// take returns how many characters a file has, and how many of them the host injects.
func (b *budget) take(name, text string) (size, injected int) {
	size = chars(strings.TrimRightFunc(text, unicode.IsSpace))
	if b.Total >= minFileChars {
		injected = min(size, b.File, b.Total)
	}
	if name == "USER.md" {
		injected = min(injected, maxUserChars)
	}
	b.Total -= injected
	return size, injected
}

// cutTokens estimates the tokens of a file that is cut to some characters. The
// host keeps three quarters of them from the start and the rest from the end.
func cutTokens(s string, injected int) int {
	units := utf16.Encode([]rune(s))
	head := injected * 3 / 4
	return text.Tokens(string(utf16.Decode(units[:head]))) + text.Tokens(string(utf16.Decode(units[len(units)-injected+head:])))
}

// A skill is what the front matter of a SKILL.md tells the host.
type skill struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Hidden      bool   `yaml:"disable-model-invocation"`
}

// skillOf reads the front matter as YAML, and like the host makes do with its
// lines where it is not valid.
func skillOf(f File) skill {
	s, front := skill{Name: path.Base(path.Dir(f.Path))}, markdown.FrontMatter(f.text)
	if yaml.Unmarshal([]byte(front), &s) != nil {
		for line := range strings.Lines(front) {
			if value, ok := strings.CutPrefix(line, "description:"); ok && s.Description == "" {
				s.Description = value
			}
		}
	}
	s.Description = strings.TrimSpace(s.Description)
	return s
}

// listing returns a skill's entry in the system prompt.
func (w *Workspace) listing(f File, s skill) string {
	if s.Hidden || s.Description == "" {
		return ""
	}
	return fmt.Sprintf("  <skill>\n    <name>%s</name>\n    <description>%s</description>\n    <location>%s</location>\n  </skill>\n",
		html.EscapeString(s.Name), html.EscapeString(s.Description), html.EscapeString(filepath.Join(w.Dir, f.Path)))
}
