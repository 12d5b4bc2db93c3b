package markdown

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"compressor/internal/extract"
	"compressor/internal/text"
)

// Phrases and what says the same, in English.
var (
	// openers say nothing at the start of a sentence.
	openers = []string{
		"It is important to note that ", "It's important to note that ", "It is worth noting that ", "It's worth noting that ",
		"It should be noted that ", "Please note that ", "Please be aware that ", "Needless to say, ", "As a matter of fact, ", "Basically, ",
	}
	wordy = [][2]string{
		{"in order to", "to"},
		{"due to the fact that", "because"},
		{"in spite of the fact that", "although"},
		{"in the event that", "if"},
		{"at this point in time", "now"},
		{"on a daily basis", "daily"},
		{"on a regular basis", "regularly"},
		{"has the ability to", "can"},
		{"each and every", "every"},
	}
	abbreviated = [][2]string{
		{"as soon as possible", "ASAP"},
		{"by the way,", "BTW,"},
		{"for your information,", "FYI,"},
		{"pull request", "PR"},
		{"operating system", "OS"},
		{"user interface", "UI"},
		{"command line interface", "CLI"},
		{"continuous integration", "CI"},
		{"virtual machine", "VM"},
		{"end of day", "EOD"},
		{"with respect to", "re"},
		{"as well as", "and"},
		{"the", ""},
	}
)

// filler removes empty bullets and words that say nothing.
func (d *doc) filler() []edit {
	edits := d.reword(wordy)
	for at, run := range d.prose() {
		for _, opener := range openers {
			i := strings.Index(run, opener)
			if i < 0 || i > 0 && !strings.HasSuffix(run[:i], ". ") {
				continue
			}
			// Any other word may be a name whose case matters, or a negation.
			next, _, _ := strings.Cut(run[i+len(opener):], " ")
			if next != "" && next[0] < 0x80 && text.IsStopWord(next) && !Negates(next) {
				edits = append(edits, edit{at + i, at + i + len(opener) + 1, strings.ToUpper(next[:1])})
			} else if isWord(next) {
				edits = append(edits, edit{at + i, at + i + len(opener), ""})
			}
		}
	}
	for _, list := range children(d.root) {
		for item := list.FirstChild(); isBullets(list) && item != nil; item = item.NextSibling() {
			if !item.HasChildren() {
				edits = append(edits, d.remove(item))
			}
		}
	}
	return edits
}

func (d *doc) abbreviations() []edit { return d.reword(abbreviated) }

// reword replaces phrases that stand between two words. It leaves alone a line
// with a negation, which may be about the phrase itself.
func (d *doc) reword(phrases [][2]string) []edit {
	var edits []edit
	for at, run := range d.prose() {
		var found []edit
		for _, p := range phrases {
			for from := 0; ; {
				i := strings.Index(run[from:], p[0])
				if i < 0 {
					break
				}
				start := from + i
				if from = start + len(p[0]); start > 0 && run[start-1] == ' ' && strings.HasPrefix(run[from:], " ") {
					found = append(found, edit{at + start, at + from + 1, strings.TrimLeft(p[1]+" ", " ")})
				}
			}
		}
		if len(found) > 0 && !Negates(run) {
			edits = append(edits, found...)
		}
	}
	return edits
}

var negative = regexp.MustCompile(`(?i)\b(no|not|never|none|nothing|nobody|nowhere|neither|nor|cannot|without)\b|n['’]t\b`)

// Negates reports whether text holds a negation. The extractor knows those of
// other languages, but passes over an English one that bans nothing.
func Negates(text string) bool { return negative.MatchString(text) || extract.TopicOf(text).Forbids }

// tags writes a heading and its bullets as one line: [Tools] git; jq; make.
func (d *doc) tags() []edit {
	var edits []edit
	for _, s := range d.sections() {
		if s.heading.Level == 1 || !s.leaf || len(s.body) != 1 || !isBullets(s.body[0]) || !isProse(s.body[0]) {
			continue
		}
		var items []string
		for _, item := range children(s.body[0]) {
			if p := item.FirstChild(); item.ChildCount() == 1 && isParagraph(p) && p.Lines().Len() == 1 {
				items = append(items, strings.TrimSpace(string(p.Lines().Value(d.src))))
			}
		}
		line := strings.Join(items, "; ")
		if len(items) == s.body[0].ChildCount() && strings.Count(line, ";") < len(items) && !strings.ContainsAny(s.title, "[]") && !isLinked(s.heading) {
			edits = append(edits, edit{d.start(s.heading), d.remove(s.body[0]).end, "\n[" + s.title + "] " + line + "\n"})
		}
	}
	return edits
}

func isLinked(h *ast.Heading) bool {
	return h.ChildCount() != 1 || h.FirstChild().Kind() != ast.KindText
}
