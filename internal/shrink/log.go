package shrink

import (
	"regexp"
	"strings"
	"unicode"

	"compressor/internal/chat"
)

var (
	escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9A-B]|[=>78])`)

	// The patterns below see a line without the space around it.
	passing = regexp.MustCompile(`^(--- PASS|PASS[: ]|ok \d+ |[✓✔√] |test .* \.\.\. ok$|\S+::\S+ PASSED|` +
		`\? .*\[no test files\]|\S+ \(.*\) \.\.\. ok$)`)
	progress = regexp.MustCompile(`^((Compiling|Downloading|Downloaded|Collecting|Installing|Fetching|Resolving|Unpacking|Generated|Checking|` +
		`Building|Preparing to|Selecting previously|Setting up|Using cached|Requirement already|go: downloading|==>) |` +
		`=== (RUN|PAUSE|CONT|NAME) |Get:\d|\[ *\d+(%|/\d+)\] |[0-9a-f]{12}: (Pull|Wait|Download|Verif|Extract)|\.{8,}$)`)
	chatter = regexp.MustCompile(`^[\[\d][\d\-/:.,TZ+ \]]{7,}\s*\[?(?i:info|debug|trace)\b`)
	notable = regexp.MustCompile(`(?i)^\W*warn|\b\d+ (tests?|passed|failed|passing|failing|errors?|warnings?|failures?|examples?)\b`)
)

// stripEscapes shows lines as a terminal would leave them: without colours,
// and with only the last state of a progress bar. It runs before other reducers.
func (d *doc) stripEscapes() {
	if !strings.ContainsAny(d.text, "\x1b\r") {
		return
	}
	d.lines = d.lines[:0] // a long line is split anew, so that no piece ends inside a code
	var n int32
	for text := range strings.Lines(d.text) {
		l := line{text: text}
		if strings.Contains(text, "\x1b") {
			text = escape.ReplaceAllLiteralString(text, "")
		}
		if r := strings.LastIndexByte(strings.TrimRight(text, " \r\n"), '\r'); r >= 0 && !failsIn(text[:r]) {
			text = text[r+1:]
		}
		d.undress(&l, text, "escapes", "terminal codes removed")
		n++
		d.add(text, n, n)
	}
}

// failsIn reports whether any of the states of a redrawn line is a failure.
func failsIn(states string) bool {
	for s := range strings.SplitSeq(states, "\r") {
		if chat.IsFailureLine(s) {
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
		if known[text] || !chat.IsFailureLine(text) {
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
	const fewTests = 12       // whose names stay, as the agent probably picked them
	d.rankFailures()
	passed, info := &cut{"log", "passing tests"}, &cut{"log", "info messages"}
	kinds := []struct {
		pattern *regexp.Regexp
		cut     *cut
	}{
		{passing, passed},
		{progress, &cut{"log", "progress"}},
		{chatter, info},
	}
	routine, count := map[int]*cut{}, map[*cut]int{}
	for i, l := range d.lines {
		if l.piece {
			continue
		}
		text := strings.TrimSpace(l.text)
		for _, k := range kinds {
			if k.pattern.MatchString(text) {
				routine[i] = k.cut
				count[k.cut]++
				break
			}
		}
		if routine[i] == nil && notable.MatchString(text) {
			d.raise(i, i+1, useful)
		}
	}
	if len(routine) >= minLog {
		d.limit = maxLog
		d.raise(len(d.lines)-tail, len(d.lines), major)
		for i, c := range routine {
			switch r := d.lines[i].rank; {
			case i == 0 || r >= major:
			case c == passed && count[passed] <= fewTests:
			case c == info && r == useful: // it may explain the failure beside it
			default:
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
	const minAlike = 16
	repeats := &cut{"repeats", "repeats of lines above"}
	shown := map[uint64]bool{}
	for i, w := range windows(d.lines) {
		for j := i; shown[w.all] && j < i+window; j++ {
			if d.lines[j].rank < major {
				d.drop(j, j+1, repeats)
			}
		}
		shown[w.all] = true
	}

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
