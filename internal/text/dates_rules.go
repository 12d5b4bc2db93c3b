package text

import (
	"slices"
	"time"
)

// A pattern is a regular expression over word classes. Patterns that are joined
// with + follow each other.
type pattern string

func either(choices ...pattern) pattern {
	all := choices[0]
	for _, choice := range choices[1:] {
		all += "|" + choice
	}
	return "(?:" + all + ")"
}

func maybe(p pattern) pattern { return "(?:" + p + ")?" }

// Parts that several rules share.
var (
	anyIn     = either(inWord, sinceBefore)
	anyLast   = either(lastOrThis, calendarLast)
	anyMonth  = either(monthName, maybeMay)
	anyAmount = either(smallNumber, numberWord)
	anyDay    = either(smallNumber, ordinalNumber)
	anyYear   = either(yearNumber+maybe(yearUnit), anyLast+yearUnit) // "2023", "2023年", "last year"
)

// ago is the pattern of "two days ago" and "hace dos días", for any unit.
func ago(unit pattern) pattern { return either(anyAmount+unit+agoAfter, agoBefore+anyAmount+unit) }

// lastOne is the pattern of "last week", "this week" and "semana pasada", for any unit.
func lastOne(unit pattern) pattern { return either(anyLast+unit, unit+lastOrThis) }

// dateRules are the forms in which people name a time. The match that starts first
// wins, and of two that start at one word, the rule that comes first here. Each
// rule's example is matched by that rule, which a test checks.
var dateRules = []struct {
	example string
	pattern pattern
	period  func(phrase) Period
}{
	// These two use up words that would otherwise pass for a time in the past.
	{"next Monday", notPast + either(weekdayName, monthName, weekendWord, endWord+weekUnit), phrase.noTime},
	{"in 2000 ms", anyIn + yearNumber + notPast, phrase.noTime},

	{"the day before yesterday", dayUnit + beforeWord + relativeDay, phrase.dayBefore},
	{"two weekends ago", anyAmount + weekendWord + agoAfter, phrase.weekend},
	{"last weekend", maybe(anyLast) + weekendWord, phrase.weekend},
	{"el fin de semana pasado", maybe(lastOrThis) + endWord + weekUnit + maybe(lastOrThis), phrase.weekend},
	{"last night", either(lastOrThis+partOfDay, partOfDay+lastOrThis), phrase.day},

	{"the first week of June", either(ordinalWord, lastOrThis) + weekUnit + maybe(anyIn) + anyMonth + maybe(anyYear), phrase.weekOfMonth},
	{"6月第一周", maybe(anyYear) + monthNumber + ordinalWord + weekUnit, phrase.weekOfMonth},
	{"2023-05-08", maybe(anyYear) + monthNumber + either(smallNumber, numberWord+dayUnit), phrase.dayOfMonth},
	{"2023年5月", maybe(anyYear) + monthNumber, phrase.namedMonth},

	{"two days ago", ago(dayUnit), phrase.day},
	{"three weeks ago", ago(weekUnit), phrase.weekAround},
	{"a month ago", ago(monthUnit), phrase.month},
	{"vor zwei Jahren", ago(yearUnit), phrase.year},
	{"the last three days", lastOrThis + anyAmount + either(dayUnit, weekUnit, monthUnit), phrase.upToToday},

	{"on 8 June 2023", maybe(anyIn) + either(anyDay+maybe(punctuation)+monthName, monthName+anyDay) + maybe(anyYear), phrase.dayOfMonth},
	// A lower-case "may" is a month only where it cannot be the verb.
	{"8 may 2023", maybe(anyIn) + either(anyDay+maybeMay, maybeMay+smallNumber) + either(yearNumber, punctuation), phrase.dayOfMonth},
	{"may 8th", maybe(anyIn) + maybeMay + ordinalNumber + maybe(yearNumber), phrase.dayOfMonth},
	{"June 2023", maybe(anyIn) + anyMonth + anyYear, phrase.namedMonth},
	{"in March", either(anyIn, lastOrThis) + either(monthName, maybeMay+punctuation), phrase.namedMonth},

	{"summer 2022", either(anyYear+seasonName, seasonName+anyYear), phrase.season},
	{"last summer", lastOne(seasonName), phrase.season},
	{"last week, Tuesday", either(anyLast+weekUnit, calendarLast) + weekdayName, phrase.dayOfWeek},
	{"last Tuesday", either(lastOne(weekdayName), weekdayName), phrase.weekday},
	{"last week", lastOne(weekUnit), phrase.week},
	{"this month", lastOne(monthUnit), phrase.month},
	{"last year", lastOne(yearUnit), phrase.year},
	{"in 2022", either(anyIn+yearNumber, yearNumber+yearUnit), phrase.year},
	{"yesterday", relativeDay, phrase.day},
}

// A phrase is the words that a rule matched, and the moment at which they are read.
type phrase struct {
	words []dateWord
	now   time.Time
}

// has reports whether the phrase has a word of one of the classes.
func (p phrase) has(classes pattern) bool {
	return slices.ContainsFunc(p.words, func(word dateWord) bool { return word.isAny(classes) })
}

// value returns the value of the phrase's last word of one of the classes, or 0.
func (p phrase) value(classes pattern) int {
	for _, word := range slices.Backward(p.words) {
		if word.isAny(classes) {
			return word.value
		}
	}
	return 0
}

func (p phrase) number() int { return p.value(smallNumber + numberWord + ordinalNumber) }

// shift returns how many of its units the phrase lies from now: -1 for "last week",
// 0 for "this week", -3 for "three weeks ago".
func (p phrase) shift() int {
	if p.has(agoAfter + agoBefore) {
		return -p.number()
	}
	return p.value(lastOrThis + calendarLast + relativeDay)
}

// namedYear returns the year that the phrase gives by number or from now, and else the present one.
func (p phrase) namedYear() (year int, named bool) {
	switch {
	case p.has(yearNumber):
		return p.value(yearNumber), true
	case p.has(yearUnit):
		return p.now.Year() + p.shift(), true
	}
	return p.now.Year(), false
}

func midnight(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func daysFrom(start time.Time, n int) Period   { return Period{start, start.AddDate(0, 0, n)} }
func monthsFrom(start time.Time, n int) Period { return Period{start, start.AddDate(0, n, 0)} }

// days returns n days, of which the first is offset days from today.
func (p phrase) days(offset, n int) Period {
	return daysFrom(midnight(p.now.Year(), p.now.Month(), p.now.Day()+offset), n)
}

// sinceMonday returns 0 on a Monday and 6 on a Sunday.
func (p phrase) sinceMonday() int { return (int(p.now.Weekday()) + 6) % 7 }

// The rest of this file has the periods of the rules. An empty one stands for no time.

func (phrase) noTime() Period       { return Period{} }
func (p phrase) day() Period        { return p.days(p.shift(), 1) }
func (p phrase) dayBefore() Period  { return p.days(p.shift()-1, 1) }
func (p phrase) week() Period       { return p.days(7*p.shift()-p.sinceMonday(), 7) }
func (p phrase) weekAround() Period { return p.days(7*p.shift()-3, 7) }
func (p phrase) dayOfWeek() Period {
	return p.days(7*p.shift()-p.sinceMonday()+p.value(weekdayName), 1)
}

func (p phrase) month() Period {
	return monthsFrom(midnight(p.now.Year(), p.now.Month()+time.Month(p.shift()), 1), 1)
}

func (p phrase) year() Period {
	year, _ := p.namedYear()
	return monthsFrom(midnight(year, time.January, 1), 12)
}

// weekday is the newest such day before today, but "this Friday" is in this week.
func (p phrase) weekday() Period {
	if p.has(lastOrThis) && p.shift() == 0 {
		return p.dayOfWeek()
	}
	return p.days(-1-(p.sinceMonday()-p.value(weekdayName)+6)%7, 1)
}

func (p phrase) weekend() Period {
	const saturday = 5
	weeks := p.shift()
	if p.sinceMonday() < saturday { // this week's is still to come
		weeks = min(weeks, -1)
	}
	return p.days(7*weeks-p.sinceMonday()+saturday, 2)
}

func (p phrase) upToToday() Period {
	days := p.number()
	if p.has(weekUnit) {
		days *= 7
	} else if p.has(monthUnit) {
		days *= 31
	}
	return p.days(-days, days+1)
}

// dayInNamedMonth returns a day of the month that the phrase names, and whether there
// is such a day. Without a year it is the newest that has begun, but in March "last
// March" is a year ago.
func (p phrase) dayInNamedMonth(day int) (t time.Time, exists bool) {
	month := time.Month(p.value(monthName + maybeMay + monthNumber))
	year, named := p.namedYear()
	if !named && (midnight(year, month, day).After(p.now) || p.shift() < 0 && month == p.now.Month()) {
		year--
	}
	t = midnight(year, month, day)
	return t, t.Month() == month
}

func (p phrase) namedMonth() Period {
	if first, exists := p.dayInNamedMonth(1); exists {
		return monthsFrom(first, 1)
	}
	return Period{}
}

func (p phrase) dayOfMonth() Period {
	if day, exists := p.dayInNamedMonth(p.number()); exists {
		return daysFrom(day, 1)
	}
	return Period{}
}

// weekOfMonth counts weeks from the month's first day. Its last week is its last seven days.
func (p phrase) weekOfMonth() Period {
	switch month := p.namedMonth(); {
	case month == Period{}:
		return month
	case p.has(ordinalWord):
		return daysFrom(month.From.AddDate(0, 0, 7*(p.value(ordinalWord)-1)), 7)
	default:
		return daysFrom(month.To.AddDate(0, 0, -7), 7)
	}
}

// season takes three months, from March for spring. "Last summer" is the newest that is over.
func (p phrase) season() Period {
	start := time.Month(3 * p.value(seasonName))
	year, named := p.namedYear()
	if start == time.December && p.now.Month() < time.March && year == p.now.Year() {
		year-- // this winter began last year
	}
	for !named && p.shift() < 0 && midnight(year, start+3, 1).After(p.now) {
		year--
	}
	return monthsFrom(midnight(year, start, 1), 3)
}
