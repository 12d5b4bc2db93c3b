package workspace

import (
	"regexp"
	"slices"
	"strings"

	"compressor/internal/text"
)

var (
	number   = regexp.MustCompile(`\pN+`)
	negation = regexp.MustCompile(`(?i)(^|\PL)(no|not|never|none|nothing|nobody|neither|nor|cannot|without|nunca|jamás|sin|não|sem|` +
		`nicht|nie|niemals|kein\pL*|ohne|pas|jamais|sans|не|нет|никогда|без)($|\PL)|n['’]t\b|[不别別没勿]|ない|ません|禁止`)
)

// alike groups texts that have four fifths of their terms in common, and
// agree in their numbers and in whether they negate.
type alike struct {
	sets    [][]text.Term
	buckets map[bucket][]int // groups
}

type bucket struct {
	term    text.Term // one of the lowest of a set
	values  string
	negates bool
}

// group returns the number of a text's group, and whether it is the first in it.
// Terms are hashes, so two sets that are alike nearly always share one of their lowest.
func (a *alike) group(s string) (n int, first bool) {
	const lowest, reach = 3, 32
	set := slices.Compact(slices.Sorted(slices.Values(text.Terms(s))))
	values, negates := strings.Join(number.FindAllString(s, -1), " "), negation.MatchString(s)
	var keys []bucket
	for _, term := range set[:min(len(set), lowest)] {
		keys = append(keys, bucket{term, values, negates})
	}
	for _, key := range keys {
		near := a.buckets[key]
		for _, n := range near[max(len(near)-reach, 0):] {
			if both := shared(set, a.sets[n]); 5*both >= 4*(len(set)+len(a.sets[n])-both) {
				return n, false
			}
		}
	}
	if a.buckets == nil {
		a.buckets = map[bucket][]int{}
	}
	for _, key := range keys {
		a.buckets[key] = append(a.buckets[key], len(a.sets))
	}
	a.sets = append(a.sets, set)
	return len(a.sets) - 1, true
}

// shared counts the terms that two sorted sets have in common.
func shared(a, b []text.Term) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}
