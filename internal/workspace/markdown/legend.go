package markdown

// A file with codes opens, after its front matter, with a legend and a blank line:
//
//	Codes: $AA="/srv/backups/nightly/" $AB="the weekly planning meeting"
//
//	- Moved $AB to Monday; the minutes are in $AAminutes.txt
//
// A code has a fixed width and occurs nowhere else in the file, so replacing it
// needs no parser.

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"compressor/internal/text"
)

const (
	maxCodes  = 64
	maxPhrase = 10 // words
)

var (
	legend = regexp.MustCompile(`^Codes:((?: \$[A-Z]{2}="[^"\r\n]+")+)\r?\n\r?\n`)
	entry  = regexp.MustCompile(`(\$[A-Z]{2})="([^"]+)"`)

	prefix = regexp.MustCompile(`(?:[a-z]+://|~?/)?(?:[\w.:@-]+/)+|\b(?:\d{1,3}\.){3}`)
	list   = regexp.MustCompile(`[\pL\pN][\pL\pN./-]*(?:, [\pL\pN][\pL\pN/-]*){2,}`)
	phrase = regexp.MustCompile(`(?:^| )\pL+(?: \pL+){2,}(?: |[.,;:] |[.,;:]?$)`)
)

// Expand writes out the codes of a file that has a legend, and removes the legend.
func Expand(file string) string {
	head := len(frontMatter.FindString(file))
	m := legend.FindStringSubmatch(file[head:])
	if m == nil {
		return file
	}
	var pairs []string
	for _, e := range entry.FindAllStringSubmatch(m[1], -1) {
		pairs = append(pairs, e[1], e[2])
	}
	return file[:head] + strings.NewReplacer(pairs...).Replace(file[head+len(m[0]):])
}

// places holds where in a document each text that could have a code starts.
type places map[string][]int

// shorthand finds the prefixes of paths and addresses, and lists. A web address is a link, and stays.
func (d *doc) shorthand() places {
	found := places{}
	for at, run := range d.prose() {
		for _, m := range prefix.FindAllStringIndex(run, -1) {
			text := run[m[0]:m[1]]
			if word := run[strings.LastIndexByte(run[:m[0]], ' ')+1 : m[1]]; strings.Contains(word, "://") || strings.Contains(word, "www.") {
				continue
			}
			for end, parts := len(text), 0; end > 1 && parts < maxPhrase; end, parts = strings.LastIndexByte(text[:end-1], '/')+1, parts+1 {
				found[text[:end]] = append(found[text[:end]], at+m[0])
			}
		}
		for _, m := range list.FindAllStringIndex(run, -1) {
			found[run[m[0]:m[1]]] = append(found[run[m[0]:m[1]]], at+m[0])
		}
	}
	return found
}

// dictionary finds the phrases of three words or more.
func (d *doc) dictionary() places {
	found := places{}
	for at, run := range d.prose() {
		for _, m := range phrase.FindAllStringIndex(run, -1) {
			text := strings.TrimRight(run[m[0]:m[1]], " .,;:") + " "
			for start := 0; start < len(text); start += strings.IndexByte(text[start:], ' ') + 1 {
				for end, words := start, 1; text[start] != ' ' && end < len(text) && words <= maxPhrase; words++ {
					if end += strings.IndexByte(text[end:], ' ') + 1; words >= 3 {
						found[text[start:end-1]] = append(found[text[start:end-1]], at+m[0]+start)
					}
				}
			}
		}
	}
	return found
}

// encode returns the file with the codes of those forms that gain, legend included.
func (d *doc) encode(forms []Form, saved map[string]int) string {
	file, size := d.file, d.tokens
	var book codebook
	for _, form := range []Form{Shorthand, Dictionary} {
		if !slices.Contains(forms, form) {
			continue
		}
		found := d.shorthand
		if form == Dictionary {
			found = d.dictionary
		}
		more := book.with(d, found())
		if len(more.edits) == len(book.edits) {
			continue
		}
		body, _ := d.apply(slices.Clone(more.edits))
		coded := body[:d.head] + "Codes:" + more.legend + d.lineEnding() + d.lineEnding() + body[d.head:]
		if n := text.Tokens(strings.ReplaceAll(coded[d.head:], "\r\n", "\n")); n < size && Expand(coded) == d.file {
			saved[string(form)] = size - n
			file, size, book = coded, n, more
		}
	}
	return file
}

// A codebook is a choice of codes, and the edits that put them in.
type codebook struct {
	legend string
	edits  []edit
	next   int // the number of the first code that is not yet tried
}

// with returns the book with a code for each text that gains by one, the best
// first. A negation is never hidden in a code.
func (b codebook) with(d *doc, found places) codebook {
	const codeTokens, entryTokens = 2, 4
	size := map[string]int{}
	for s, at := range found {
		if len(at) > 1 {
			size[s] = text.Tokens(" " + s)
		}
	}
	gain := func(s string, uses int) int { return uses*(size[s]-codeTokens) - size[s] - entryTokens }
	maps.DeleteFunc(size, func(s string, _ int) bool { return gain(s, len(found[s])) <= 0 })
	best := slices.SortedFunc(maps.Keys(size), func(x, y string) int {
		return cmp.Or(gain(y, len(found[y]))-gain(x, len(found[x])), strings.Compare(x, y))
	})

	taken := make([]bool, len(d.src))
	take := func(e edit) {
		for i := e.start; i < e.end; i++ {
			taken[i] = true
		}
	}
	b.edits = slices.Clone(b.edits)
	for _, e := range b.edits {
		take(e)
	}
	for _, s := range best {
		var free []int
		for _, at := range found[s] {
			if !slices.Contains(taken[at:at+len(s)], true) && (free == nil || at >= free[len(free)-1]+len(s)) {
				free = append(free, at)
			}
		}
		if gain(s, len(free)) <= 0 || Negates(s) {
			continue
		}
		code := b.code(d.file)
		if code == "" {
			break
		}
		b.legend += " " + code + `="` + s + `"`
		for _, at := range free {
			b.edits = append(b.edits, edit{at, at + len(s), code})
			take(b.edits[len(b.edits)-1])
		}
	}
	return b
}

// code returns the next code that the file does not hold, or "" if none is left.
func (b *codebook) code(file string) string {
	for b.next < maxCodes {
		code := string([]rune{'$', 'A' + rune(b.next/26), 'A' + rune(b.next%26)})
		if b.next++; !strings.Contains(file, code) {
			return code
		}
	}
	return ""
}
