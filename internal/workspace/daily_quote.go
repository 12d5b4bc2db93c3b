package workspace

import (
	"regexp"
	"strings"
	"unicode"

	"compressor/internal/text"
)

// markup matches what Markdown would not read as text in the middle of a line,
// and the mark that would end a quote. An underscore within a word is text.
var markup = regexp.MustCompile("[\\\\\"`*\\[~]|&[#A-Za-z]|[\\pL\\pN](?:_+[\\pL\\pN]+)+|_")

// quote returns text on one line and in quotation marks. It renders as itself.
func quote(text string) string {
	text = markup.ReplaceAllStringFunc(oneLine(text), func(m string) string {
		if len(m) > len("&a") {
			return m
		}
		return `\` + m
	})
	// The host finds its own <!-- annotations --> even after a backslash.
	return `"` + strings.ReplaceAll(text, "<", "&lt;") + `"`
}

// excerpt quotes the start of a text, up to limit bytes.
func excerpt(s string, limit int) string {
	s = strings.TrimSpace(s)
	if head := text.Clip(s, limit); len(head) < len(s) {
		s = head + " …"
	}
	return quote(s)
}

// pathAsCode returns a file's name as code, or quoted if code cannot hold it.
func pathAsCode(name string) string {
	if strings.ContainsAny(name, "`<") || name != oneLine(name) {
		return quote(name)
	}
	return "`" + name + "`"
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// unquote undoes quote, for the text between the quotation marks.
func unquote(quoted string) string {
	return escaped.ReplaceAllString(strings.ReplaceAll(quoted, "&lt;", "<"), "$1")
}

var escaped = regexp.MustCompile(`\\(.)`)
