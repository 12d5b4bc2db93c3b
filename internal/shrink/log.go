package shrink

import (
	"regexp"
	"strings"
	"unicode"

	"compressor/internal/tools"
)

var (
	escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9A-B]|[=>78])`)

	// The patterns below see a line without the space around it.
	passing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |--- PASS|PASS[: ]|ok \d+ |[✓✔√] |test .* \.\.\. ok$|\S+::\S+ PASSED|` +
		`\? .*\[no test files\]|\S+ \(.*\) \.\.\. ok$)`)
	progress = regexp.MustCompile(`^((Compiling|Downloading|Downloaded|Collecting|Installing|Fetching|Resolving|Unpacking|Generated|Checking|` +
		`Building|Preparing to|Selecting previously|Setting up|Using cached|Requirement already|go: downloading|==>) |` +
		`Get:\d|\[ *\d+(%|/\d+)\] |[0-9a-f]{12}: (Pull|Wait|Download|Verif|Extract)|\.{8,}$)`)
	chatter = regexp.MustCompile(`^[\[\d][\d\-/:.,TZ+ \]]{7,}\s*\[?(?i:info|debug|trace)\b`)
	notable = regexp.MustCompile(`(?i)^\W*warn|\b\d+ (tests?|passed|failed|passing|failing|errors?|warnings?|failures?|examples?)\b`)
)

// stripEscapes shows lines as a terminal would leave them: without colours,
// and with only the last state of a progress bar.
func (d *doc) stripEscapes() {
	for i := range d.lines {
		l := &d.lines[i]
		text := l.text
		if strings.Contains(text, "\x1b") {
			text = escape.ReplaceAllLiteralString(text, "")
		}
		if r := strings.LastIndexByte(strings.TrimRight(text, " \r\n"), '\r'); r >= 0 && !failsIn(text[:r]) {
			text = text[r+1:]
		}
		d.undress(l, text, "escapes", "terminal codes removed")
	}
}

// failsIn reports whether any of the states of a redrawn line is a failure.
func failsIn(states string) bool {
	for s := range strings.SplitSeq(states, "\r") {
		if tools.IsFailure(s) {
			return true
		}
	}
	return false
}

// rankFailures makes the first of each failure vital, whatever a reducer made
// of it, and ranks the lines around it next. Past maxFailures, when one fault
// has usually caused the rest, they are only major.
func (d *doc) rankFailures() {
	const maxFailures, before, after = 60, 2, 10
	known := map[string]bool{}
	for i := range d.lines {
		l := &d.lines[i]
		text := strings.TrimSpace(l.text)
		if known[text] || !tools.IsFailure(text) {
			continue
		}
		known[text] = true
		if len(known) > maxFailures {
			d.raise(i, i+1, major)
			continue
		}
		l.rank, l.cut = vital, nil
		d.raise(i-before, i+after+1, useful)
		d.raise(i, i+3, major)
	}
}

// reduceLog leaves out what a build or test run says while all goes well, and
// repeats. Output that has such lines is a log, and is cut at maxLog.
func (d *doc) reduceLog() {
	const minLog, tail = 8, 6 // lines
	d.rankFailures()
	kinds := []struct {
		pattern *regexp.Regexp
		cut     *cut
	}{
		{passing, &cut{"log", "passing tests"}},
		{progress, &cut{"log", "progress"}},
		{chatter, &cut{"log", "info messages"}},
	}
	routine := map[int]*cut{}
	for i, l := range d.lines {
		if l.piece {
			continue
		}
		text := strings.TrimSpace(l.text)
		for _, k := range kinds {
			if k.pattern.MatchString(text) {
				routine[i] = k.cut
				break
			}
		}
		if routine[i] == nil && (strings.Contains(text, "arn") || i >= len(d.lines)-50) && notable.MatchString(text) {
			d.raise(i, i+1, useful)
		}
	}
	if len(routine) >= minLog {
		d.limit = maxLog
		d.raise(len(d.lines)-tail, len(d.lines), major)
		for i, c := range routine {
			// An info message next to a failure may explain it.
			if r := d.lines[i].rank; i > 0 && (r < useful || r < major && c != kinds[2].cut) {
				d.drop(i, i+1, c)
			}
		}
	}
	d.dropRepeats()
}

// dropRepeats leaves out blocks that the text has already shown, and the middle
// of a run of lines that differ only in their numbers. Rows of figures are
// data, so only lines that are mostly words count as alike.
func (d *doc) dropRepeats() {
	const minBlock, minAlike = 4, 8
	shown := map[string]bool{}
	d.dropRuns(minBlock, 0, &cut{"repeats", "repeats of lines above"}, func(i int) bool {
		l := d.lines[i]
		again := shown[l.text]
		shown[l.text] = again || l.cut == nil
		return again && l.rank < major
	})

	previous := ""
	d.dropRuns(minAlike, 1, &cut{"repeats", "alike but for numbers"}, func(i int) bool {
		text := d.lines[i].text
		words := strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, text)
		alike := words == previous && len(words) > len(text)/2 && len(strings.Fields(words)) >= 3
		previous = words
		return alike
	})
}
