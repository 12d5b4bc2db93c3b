package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"
)

// This file finds the times that a prompt speaks of, in English, Spanish,
// German, Chinese, Japanese and Korean.
//
// [Dates] gives each word a one-letter class and matches one grammar against
// the letters: "three weeks ago" reads "cwA". What is ambiguous lies in the past.

// A Period is the time from From up to, but without, To.
type Period struct{ From, To time.Time }

var grammar = regexp.MustCompile(strings.NewReplacer("YEAR", `(?:yz?|[Ll]z)`, " ", "").Replace(
	`x(?:[WME]|Fw) | Pyx | dbD | [nc]EA | [Ll]?E | L?FwL? | LN | NL | [fL]wP?[Mm]YEAR? | YEAR?K(?:fw|n|cd)? | [nc][dwtz]A | B[nc][dwtz] | L[nc][dwt]` +
		`| P?(?:[no]\.?M|M[no])YEAR? | P?(?:[no]m|mn)(?:y|\.) | P?moy? | P?[Mm]YEAR | [PL]M | [PL]m\.` +
		`| YEAR S | S YEAR | [Ll]w?W | [Ll][Swtz] | [WSwtz]L | Py | yz | W | D`))

// Dates returns the times that text names, in order and in now's location.
// Weeks start on Monday, and seasons are the northern ones.
func Dates(text string, now time.Time) []Period {
	words := lex(text)
	classes := make([]byte, len(words))
	for i, w := range words {
		classes[i] = w.class
	}
	if !bytes.ContainsAny(classes, "yMmKWSDENdwtz") {
		return nil
	}
	var found []Period
	for _, at := range grammar.FindAllIndex(classes, -1) {
		p := phrase{}
		for _, w := range words[at[0]:at[1]] {
			p[w.class] = w.value
		}
		r := p.resolve(now)
		if p.has("x") || !r.From.Before(r.To) {
			continue
		}
		since := slices.Contains(words[max(at[0]-1, 0):at[1]], token{'P', 1}) || at[1] < len(words) && classes[at[1]] == 'U'
		if since && r.To.Before(now) {
			r.To = phrase{'D': 0}.resolve(now).To
		}
		found = append(found, r)
	}
	return found
}

// A phrase holds the value of each class in one match.
type phrase map[byte]int

func (p phrase) has(classes string) bool {
	return strings.ContainsFunc(classes, func(c rune) bool { _, ok := p[byte(c)]; return ok })
}

// resolve returns an empty range for a date that does not exist.
func (p phrase) resolve(now time.Time) Period {
	year, month, day := now.Date()
	date := func(y int, m time.Month, d int) time.Time { return time.Date(y, m, d, 0, 0, 0, 0, now.Location()) }
	days := func(from, n int) Period { return Period{date(year, month, from), date(year, month, from+n)} }
	months := func(from time.Month, n time.Month) Period { return Period{date(year, from, 1), date(year, from+n, 1)} }
	n, shift := p['n']+p['c']+p['o'], p['L']+p['l']
	weekday := (int(now.Weekday()) + 6) % 7
	if p.has("AB") {
		shift = -n
	}
	if p.has("y") {
		year = p['y']
	} else if p.has("z") {
		year += shift
	}
	switch {
	case p.has("MmK"):
		named := time.Month(p['M'] + p['m'] + p['K'])
		if !p.has("yz") && (date(year, named, max(n, 1)).After(now) || shift < 0 && named == month) {
			year--
		}
		month = named
		switch {
		case date(year, month, max(n, 1)).Month() != month:
			return Period{}
		case p.has("f"):
			return days(7*p['f']-6, 7)
		case p.has("w"):
			month++
			return days(-6, 7)
		case n > 0:
			return days(n, 1)
		}
		return months(month, 1)
	case p.has("S"):
		start := time.Month(3 * p['S'])
		for !p.has("yz") && shift < 0 && months(start, 3).To.After(now) || p['S'] == 4 && month < 3 && year == now.Year() {
			year--
		}
		return months(start, 3)
	case p.has("EF"):
		if weekday < 5 { // this week's is still to come
			shift = min(shift, -1)
		}
		return days(day-weekday+7*shift+5, 2)
	case p.has("N"):
		return days(day+shift, 1)
	case p.has("b"):
		return days(day+p['D']-1, 1)
	case p.has("W") && (p.has("lw") || p.has("L") && shift == 0):
		return days(day-weekday+7*shift+p['W'], 1)
	case p.has("W"):
		return days(day-(weekday-p['W']+6)%7-1, 1)
	case p.has("L") && n > 0: // "the last three days"
		if p.has("w") {
			n *= 7
		} else if p.has("t") {
			n *= 31
		}
		return days(day-n, n+1)
	case p.has("Dd"):
		return days(day+p['D']+shift, 1)
	case p.has("w") && p.has("AB"):
		return days(day+7*shift-3, 7)
	case p.has("w"):
		return days(day-weekday+7*shift, 7)
	case p.has("t"):
		return months(month+time.Month(shift), 1)
	}
	return months(time.January, 12)
}
