// Package when finds the times that a prompt speaks of.
package when

import (
	"regexp"
	"time"
)

// A Range is the time from From up to, but without, To.
type Range struct{ From, To time.Time }

var iso = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// Find returns the times that text names, in now's location.
func Find(text string, now time.Time) []Range {
	var found []Range
	for _, s := range iso.FindAllString(text, -1) {
		if t, err := time.ParseInLocation(time.DateOnly, s, now.Location()); err == nil {
			found = append(found, Range{t, t.AddDate(0, 0, 1)})
		}
	}
	return found
}
