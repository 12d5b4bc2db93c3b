package markdown

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/text"
)

// minTerms is the least that a block must say to be a duplicate. "Done." and
// "Yes" mean something else each time.
const minTerms = 3

// Rules is a set of standing instructions, each with the headings that it is under.
type Rules map[string]bool

// Add takes in the rules of a file that nothing later in it touches on.
func (r Rules) Add(file string) {
	d := parse(Expand(file))
	for scope, list := range d.openings() {
		items := d.units(children(list))
		later := map[text.Term]bool{}
		for _, u := range slices.Backward(items) {
			if u.acts() {
				break
			}
			if u.isRule() && !u.shares(later) {
				r[scope+"\n"+u.text] = true
			}
			u.addTo(later)
		}
	}
}

// openings yields the lists of bullets that follow a heading directly, each with
// the headings above it. The file's title is left out.
func (d *doc) openings() iter.Seq2[string, ast.Node] {
	return func(yield func(string, ast.Node) bool) {
		all := d.sections()
		for _, s := range all {
			path := s.path
			if all[0].heading.Level == 1 && path[0] == all[0].title {
				path = path[1:]
			}
			if len(path) > 0 && len(s.body) > 0 && isBullets(s.body[0]) && !yield(strings.ToLower(strings.Join(path, "\n")), s.body[0]) {
				return
			}
		}
	}
}

// A unit is a bullet with all below it, or a paragraph.
type unit struct {
	node  ast.Node
	text  string
	terms []text.Term
}

func (d *doc) units(blocks []ast.Node) []unit {
	all := make([]unit, len(blocks))
	for i, n := range blocks {
		text := d.source(n)
		if n.Kind() == ast.KindListItem && text != "" {
			text = strings.TrimSpace(text[1:])
		}
		all[i] = unit{node: n, text: text}
	}
	return all
}

func (u *unit) subject() []text.Term {
	if u.terms == nil {
		u.terms = text.Terms(u.text)
	}
	return u.terms
}

func (u *unit) addTo(set map[text.Term]bool) {
	for _, t := range u.subject() {
		set[t] = true
	}
}

func (u *unit) shares(set map[text.Term]bool) bool {
	return slices.ContainsFunc(u.subject(), func(t text.Term) bool { return set[t] })
}

func (u *unit) states(test func(extract.Statement) bool) bool {
	return slices.ContainsFunc(extract.Statements(&chat.Message{Role: chat.User, Origin: chat.Owner, Text: u.text}), test)
}

func (u *unit) isRule() bool {
	return u.states(func(s extract.Statement) bool { return s.Kind == extract.Rule && s.Start == 0 && s.End == len(u.text) })
}

// acts reports whether a unit changes what came before it, or heads what follows.
func (u *unit) acts() bool {
	return u.heads() || u.states(func(s extract.Statement) bool { return s.Kind.Acts() })
}

func (u *unit) heads() bool {
	text := strings.TrimRight(u.text, "*_")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || len(u.subject()) < minTerms
}

// leaners are words by which a sentence refers to the one before.
var leaners = strings.Fields(`it its this that these those they them their he she him his her then again also too same otherwise
	instead but except unless however above previous latter former
	esto eso luego pero excepto dies dann aber außer sonst cela puis mais это затем но`)

func (u *unit) leans() bool {
	words := strings.FieldsFunc(strings.ToLower(u.text), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.ContainsAny(u.text, "这這它那但") || slices.ContainsFunc(words, func(w string) bool { return slices.Contains(leaners, w) })
}

// standsAlone reports whether items[i] neither needs its neighbours nor is needed by them.
func standsAlone(items []unit, i int) bool {
	u := &items[i]
	return isProse(u.node) && !u.heads() && !u.leans() && (i+1 == len(items) || !items[i+1].leans())
}

// duplicates removes what says again, word for word and in the same place, what
// is still in force. The place is one list of bullets or one run of paragraphs,
// or for a rule the same headings in a file that is given.
func (o Options) duplicates(d *doc) []edit {
	var edits []edit
	var paragraphs []ast.Node
	for _, n := range append(children(d.root), nil) {
		if isParagraph(n) {
			paragraphs = append(paragraphs, n)
			continue
		}
		edits, paragraphs = append(edits, o.repeats(d, d.units(paragraphs))...), nil
		if n != nil && isBullets(n) {
			edits = append(edits, o.repeats(d, d.units(children(n)))...)
		}
	}
	if len(o.Given) == 0 {
		return edits
	}
	for scope, list := range d.openings() {
		items, earlier := d.units(children(list)), map[text.Term]bool{}
		for i := range items {
			u := &items[i]
			if u.acts() {
				break
			}
			if o.Given[scope+"\n"+u.text] && standsAlone(items, i) && !u.shares(earlier) && !annotated(u.node) {
				edits = append(edits, d.remove(u.node))
			}
			u.addTo(earlier)
		}
	}
	return edits
}

// annotated reports whether a comment follows a bullet, and so may belong to it.
func annotated(item ast.Node) bool {
	next := item.Parent().NextSibling()
	return item.NextSibling() == nil && next != nil && next.Kind() == ast.KindHTMLBlock
}

// repeats removes a run of units that repeats the run just before it, and a
// bullet that repeats an earlier one if nothing in between touches its subject.
func (o Options) repeats(d *doc, items []unit) []edit {
	const reach = 200 // units; it keeps the work linear
	var edits []edit
	last := map[string]int{}
	for i := 0; i < len(items); i++ {
		before, seen := last[items[i].text]
		if last[items[i].text] = i; !seen || i-before > reach {
			continue
		}
		run := items[i:min(2*i-before, len(items))]
		again := slices.EqualFunc(items[before:i], run, func(a, b unit) bool { return a.text == b.text && isProse(b.node) && !b.heads() })
		if !again || len(run) == 1 && o.Log {
			run = items[i : i+1]
			if !again && !untouched(items, before, i) || o.Log && !run[0].states(isLasting) {
				continue
			}
		}
		for k, u := range run {
			last[u.text] = i + k
			edits = append(edits, d.remove(u.node))
		}
		i += len(run) - 1
	}
	return edits
}

// isLasting reports whether a statement is no event, so that saying it twice adds nothing.
func isLasting(s extract.Statement) bool {
	return s.Kind == extract.Rule || s.Kind == extract.Decision || s.Kind == extract.Preference || s.Kind == extract.OpenItem && !s.Task
}

// untouched reports whether the bullet items[again] adds nothing to items[first].
func untouched(items []unit, first, again int) bool {
	if items[again].node.Kind() != ast.KindListItem || !standsAlone(items, again) {
		return false
	}
	subject := map[text.Term]bool{}
	items[again].addTo(subject)
	for i := first + 1; i < again; i++ {
		if u := &items[i]; u.shares(subject) || u.acts() || i == first+1 && u.leans() {
			return false
		}
	}
	return true
}
