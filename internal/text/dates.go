package text

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file finds the times that a text speaks of, in English, Spanish, German,
// Chinese, Japanese and Korean. It takes three steps:
//
//  1. Each word gets a class and a value (dates_words.go). "three weeks ago"
//     becomes numberWord 3, weekUnit, agoAfter.
//  2. The classes are matched against the patterns of a list of rules (dates_rules.go).
//  3. The rule that matched works out the period from the values.
//
// A class is one letter, so a text's classes form a string and the patterns one regular expression.

// A Period is the time from From up to, but without, To.
type Period struct{ From, To time.Time }

// Dates returns the times that text names, in order and in now's location. What is
// ambiguous lies in the past. Weeks start on Monday, and seasons are the northern ones.
func Dates(text string, now time.Time) (periods []Period) {
	for _, m := range findDates(dateWords(text), now) {
		periods = append(periods, m.Period)
	}
	return periods
}

// WithoutRelativeDates returns text with a space for each phrase that names a time by its
// distance from now, as "last week" does. Said on another day, the same words meant another time.
func WithoutRelativeDates(text string, now time.Time) string {
	const fixed = yearNumber + monthName + maybeMay + monthNumber + weekdayName + seasonName + ordinalNumber + dateEdge
	words, ends := locateDateWords(text)
	for _, m := range slices.Backward(findDates(words, now)) {
		if !slices.ContainsFunc(words[m.start:m.end], func(w dateWord) bool { return w.isAny(fixed) }) {
			text = text[:ends[m.start]] + " " + text[ends[m.end]:]
		}
	}
	return text
}

// A dateMatch is a period, and the words [start, end) that name it.
type dateMatch struct {
	Period
	start, end int
}

// dateGrammar has one group for each of dateRules.
var dateGrammar = func() *regexp.Regexp {
	var groups []string
	for _, rule := range dateRules {
		groups = append(groups, "("+string(rule.pattern)+")")
	}
	return regexp.MustCompile(strings.Join(groups, "|"))
}()

// timeWords are the classes of which every rule needs one. Most texts have none.
const timeWords = yearNumber + monthName + maybeMay + monthNumber + weekdayName + seasonName + relativeDay +
	weekendWord + partOfDay + dayUnit + weekUnit + monthUnit + yearUnit

func findDates(words []dateWord, now time.Time) (found []dateMatch) {
	classes := make([]byte, len(words))
	for i, word := range words {
		classes[i] = word.class[0]
	}
	if !bytes.ContainsAny(classes, string(timeWords)) {
		return nil
	}
	is := func(i int, class pattern) bool { return i >= 0 && i < len(words) && words[i].class == class }
	for _, groups := range dateGrammar.FindAllSubmatchIndex(classes, -1) {
		m := dateMatch{start: groups[0], end: groups[1]}
		rule := dateRules[slices.Index(groups[2:], m.start)/2]
		p := phrase{words[m.start:m.end], wallClockIn(time.UTC, now)}
		if m.Period = rule.period(p); !m.From.Before(m.To) {
			continue
		}
		if since := is(m.start-1, sinceBefore) || p.has(sinceBefore) || is(m.end, sinceAfter); since && m.To.Before(p.now) {
			m.To = p.days(0, 1).To
		}
		m.Period = Period{wallClockIn(now.Location(), m.From), wallClockIn(now.Location(), m.To)}
		found = append(found, m)
	}
	return found
}

// wallClockIn returns the time at which the zone's clocks show what t's do. The
// rules reckon in UTC, where every day has a midnight and 24 hours.
func wallClockIn(zone *time.Location, t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// Instant reads all of s as one time, as a person gives it in an option such as
// --since, and reports whether it could. It takes
//
//   - a date with a time of day: "2026-03-02 14:30", or RFC 3339;
//   - a while ago: "90m", "1h30m", "3d", "2w", "2 hours ago", "now";
//   - whatever [Dates] finds, and a month or a year alone.
//
// The first two name a moment, so From equals To. Where s names no zone, now's applies.
func Instant(s string, now time.Time) (Period, bool) {
	s = strings.Join(strings.Fields(s), " ")
	if clockTime.MatchString(s) {
		t, ok := timestamp(s, now.Location())
		return Period{t, t}, ok
	}
	if d, ok := whileAgo(strings.ToLower(s)); ok {
		return Period{now.Add(-d), now.Add(-d)}, true
	}
	if period, ok := wholeDate(s, now); ok {
		return period, true
	}
	return wholeDate("in "+s, now) // "March" and "2022" are times only after such a word
}

// wholeDate returns the period that s names, if s says nothing else.
func wholeDate(s string, now time.Time) (Period, bool) {
	words := dateWords(s)
	found := findDates(words, now)
	if len(found) != 1 {
		return Period{}, false
	}
	for _, word := range slices.Concat(words[:found[0].start], words[found[0].end:]) {
		if !word.isAny(inWord + sinceBefore + sinceAfter + punctuation + dateEdge + dayUnit) { // "日" ends "4月7日"
			return Period{}, false
		}
	}
	return found[0].Period, true
}

// clockTime matches the start of an ISO date that goes on with a time of day.
var clockTime = regexp.MustCompile(`^\d{4}[-/]\d\d?[-/]\d\d?[Tt ]`)

func timestamp(s string, zone *time.Location) (time.Time, bool) {
	s = strings.ReplaceAll(strings.Replace(strings.ToUpper(s), " ", "T", 1), " ", "")
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, offset := range []string{"", "Z07:00", "Z0700"} {
			if t, err := time.ParseInLocation("2006-01-02T"+clock+offset, s, zone); err == nil {
				return t.In(zone), true
			}
		}
	}
	return time.Time{}, false
}

var (
	// amountAndUnit matches "3d" and "two hours". Four digits of weeks still fit a Duration.
	amountAndUnit = regexp.MustCompile(`^(?:(\d{1,4}) ?|([a-z]+) )([a-z]+)$`)
	// The units leave out "days" and "weeks", with which "ago" means a whole day or week.
	durationUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": 24 * time.Hour, "w": 7 * 24 * time.Hour,
	}
)

// whileAgo returns how long before now the lower-case words in s lie.
func whileAgo(s string) (time.Duration, bool) {
	if s == "now" {
		return 0, true
	}
	s = strings.TrimSuffix(s, " ago")
	if d, err := time.ParseDuration(s); err == nil {
		return d, d > 0
	}
	match := amountAndUnit.FindStringSubmatch(s)
	if match == nil {
		return 0, false
	}
	amount, _ := strconv.Atoi(match[1])
	if word := dateLexicon[match[2]]; word.class == numberWord {
		amount = word.value
	}
	d := time.Duration(amount) * durationUnits[match[3]]
	return d, d > 0
}
