package secret

// This file reads the value after a label. The surer the syntax between the two,
// the less the value has to look like a credential: after "DB_PASSWORD=" any
// word is one, and after "password " only a word like "Tulip93".

import (
	"regexp"
	"strings"
	"unicode"
)

// A syntax is the way in which a value is joined to its label.
type syntax uint8

const (
	distant  syntax = iota // the password, which I set today, is Tulip93x
	beside                 // password Tulip93
	sentence               // the password is Tulip93
	field                  // password: Tulip93, which may be prose, config or code
	setting                // DB_PASSWORD=tulip, and other forms that are never prose or code
)

const (
	closing = `^(?:\\*["'` + "`" + `]|\*|\])*`
	opening = `[ \t]*(?:\*\*[ \t]*)?(?i:(?:token|basic|bearer) )?(\\*["'` + "`" + `]|[“«„「]|\*\*)?`
	// subject matches the words that say what a password is for.
	subject = `(?: \([^()\n]{1,30}\)| (?i:for|of|on|to|at|für|vom|zum|del?|d[aeiou]|para|pour|per|voor|от|для|к)(?: [\pL\pN.@'’_-]+){1,4}?)?`
	copula  = `(?:(?: (?i:is|was|to|as|ist|lautet|es|est|é|è|är|er|это|[-–—])|['’]s)(?: (?:now|still|just|set to|jetzt|ahora))? ?:?[ \t]| ?(?:是|为|為|は|는|은)[:：、]?)`
)

// element matches the end of an XML tag that a label is in.
var element = regexp.MustCompile(`^"?(?: \w+="[^"<>]*")*>(?:<!\[CDATA\[)?()`)

// links are tried in order. The last group of each is the quote that opens the value.
var links = []struct {
	syntax  syntax
	pattern *regexp.Regexp
}{
	{setting, regexp.MustCompile(closing + `[,\s]+\\*["']?value\\*["']? ?[:=]` + opening)}, // Kubernetes, XML attributes
	{setting, element},
	{field, regexp.MustCompile(closing + `[ \t]*(?::=|=>|->|[:=：→|])` + opening)},
	{field, regexp.MustCompile(`^(?:\\*["'], ?|\(| (?i:by) )(\\*["'])`)}, // arguments of a call
	{sentence, regexp.MustCompile(`^` + subject + `(?:` + copula + `| ?:)` + opening)},
	{distant, regexp.MustCompile(`^[,?]?(?: \pL+[,?]?){1,8}?(?: is|['’]s|:) ` + opening)},
	{beside, regexp.MustCompile(`^[ \t]` + opening)},
}

var (
	// netrcBefore matches what precedes "password" in a .netrc file.
	netrcBefore = regexp.MustCompile(`(machine \S+|default)\s+(login \S+\s+)?$`)
	// nextField matches what ends a bare value: the next setting, a tag, or the end of a string.
	nextField = regexp.MustCompile(`[;,][A-Za-z][\w ]{2,24}=|</|\]\]>|\\[nr"]|"(\W|$)`)
	// appPassword matches the four groups of four letters that Google gives out.
	appPassword = regexp.MustCompile(`^([a-z]{4} ){3}[a-z]{4}\s*("|$)`)
)

// findValue masks the value that follows a label, if it is a credential.
func (f *finder) findValue(l label) {
	if l.kind == password {
		f.findValueBefore(l)
	}
	rest := f.after(l.end)
	if rest == "" || l.kind == generated && !l.qualified && !looksGenerated(rest) || strings.IndexByte(".);/", rest[0]) >= 0 {
		return
	}
	for _, link := range links {
		m := link.pattern.FindStringSubmatch(rest)
		if m == nil {
			continue
		}
		v := value{syntax: link.syntax, quote: m[len(m)-1], start: l.end + len(m[0])}
		operator, name, before := m[0], f.text[l.start:l.end], f.before(l.start)
		if v.syntax == field && strings.Contains(operator, ",") && !strings.HasSuffix(strings.TrimRight(before, `"'\`), "(") {
			return // a list, not a call
		}
		v.inQuery = operator == "=" && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"))
		v.inCode = strings.Contains(operator, "=") || strings.ContainsAny(operator[:1], `"'\`)
		v.read(f, strings.HasSuffix(strings.TrimSpace(operator), ":"))
		switch {
		case link.pattern == element && (!strings.HasPrefix(v.rest, "</") && !strings.HasPrefix(v.rest, "]]>") || isLabel(v.text)):
			return // a caption, or no element at all
		case strings.HasPrefix(operator, "(") && !strings.HasPrefix(v.rest, ")"):
			return // one argument of several
		case v.syntax == field && (l.variable && !strings.Contains(operator, " =") && !strings.Contains(operator, "|") && !v.wordsFollow() || v.inQuery),
			operator == "=" && !strings.HasPrefix(v.rest, ",") && !strings.HasPrefix(v.rest, ")"),
			v.syntax == beside && strings.HasPrefix(name, "--") && !strings.HasPrefix(v.text, "-"),
			v.syntax == beside && (strings.HasSuffix(v.quote, "'") || netrcBefore.MatchString(before)):
			v.syntax = setting
		}
		if v.fits(l) {
			end := v.start + len(v.text)
			if len(v.text) > reach/2 { // It may go on past what was read.
				end = keyChars.skip(f.text, end)
			}
			f.add(v.start, end)
			f.valueEnd = end
		}
		return
	}
}

// findValueBefore masks the password in "use Tulip93 as the password".
func (f *finder) findValueBefore(l label) {
	before := f.before(l.start)
	for _, link := range []string{" as the ", " as my ", " as your ", " as ", " is the ", " is my "} {
		if words, ok := strings.CutSuffix(before, link); ok {
			word := words[strings.LastIndexAny(words, " \t\n\"")+1:]
			if v := (value{syntax: beside, text: word}); v.fits(l) {
				f.add(l.start-len(link)-len(word), l.start-len(link))
			}
		}
	}
}

// A value is what follows a label.
type value struct {
	syntax     syntax
	start      int
	quote      string // that opens it, if any
	text, rest string // itself, and what follows on its line
	inQuery    bool   // it is a parameter of a web address
	inCode     bool   // it is assigned, or its label is quoted
}

// wordsFollow reports whether a bare value is the first word of several, as in a description.
func (v *value) wordsFollow() bool {
	return v.quote == "" && !v.inCode && len(v.rest) > 1 && v.rest[0] == ' ' && isLetter(v.rest[1]) && !looksGenerated(v.text)
}

var closers = map[string]string{"“": "”", "«": "»", "„": "“", "「": "」"}

// read finds the end of the value. After a colon, it may be alone on the next line.
func (v *value) read(f *finder, colon bool) {
	s := f.after(v.start)
	if next := strings.TrimLeft(s, " \r\n"); colon && v.quote == "" && len(next) < len(s) {
		if line, _, _ := strings.Cut(next, "\n"); !strings.ContainsAny(strings.TrimSpace(line), " :=") {
			v.start, v.syntax, s = v.start+len(s)-len(next), beside, next
		}
	}
	if end := strings.IndexAny(s, "\r\n"); end >= 0 {
		s = s[:end]
	}
	closer, special := closers[v.quote]
	if !special {
		closer = v.quote
	}
	if end := strings.Index(s, closer); v.quote != "" && end >= 0 {
		v.text, v.rest = s[:end], s[end+len(closer):]
		return
	}
	v.text = s
	if words := appPassword.FindString(s); words != "" && !isCommonWord(words[:4]) {
		v.text, v.syntax = strings.TrimRight(words, `" `), setting
		return
	}
	if end := strings.IndexFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || r >= 0x2000 || r == '`' || v.inQuery && (r == '&' || r == '#')
	}); end >= 0 {
		v.text = s[:end]
	}
	if at := nextField.FindStringIndex(s[:min(len(s), len(v.text)+24)]); at != nil && at[0] < len(v.text) {
		v.text = v.text[:at[0]]
	}
	v.text = strings.TrimRight(v.text, `.,;:?)}'\`)
	v.rest = s[len(v.text):]
}
