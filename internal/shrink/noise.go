package shrink

// This file finds what a test run or a build prints while all goes well. A line
// is noise only if it has a known form, holds no sign of trouble, and is one of
// many with that form.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"compressor/internal/chat"
)

// Reasons for a gap, as its marker gives them.
const (
	passingTests = "passing tests"
	progress     = "progress"
)

// manyAlike is the least number of lines of one form that count as noise. The
// names of fewer tests stay, as the agent has probably picked them.
const manyAlike = 16

var (
	// terminalCode matches a colour or a cursor movement, also as a JSON string spells it.
	terminalCode = regexp.MustCompile(`(\x1b|\\u001b)(\[[0-?]*[ -/]*[@-~]|[()][0-9A-B]|[=>78])`)

	// The patterns below see a line without the space around it.
	passed = regexp.MustCompile(`^(--- PASS: |PASS +\S|ok \d+ [^#]*$|[✓✔√] |(test .+|\S+ \(.+\)) \.\.\. ok$|\S+::\S.* PASSED( +\[ *\d+%\])?$|` +
		`\S+\.py \.+ +\[ *\d+%\]$|Passed \S+ \[.+\]$|\d+/\d+ Test +#\d+: .+ Passed |\S+ > .+ PASSED$|\[ +OK \] )`)
	// framing matches what runners print around each test, whatever its outcome.
	framing = regexp.MustCompile(`^(=== (RUN|PAUSE|CONT|NAME) |\[ RUN +\] |# Subtest: |duration_ms: [\d.]+$|type: 'test'$|---$|\.\.\.$|$)`)
	bar     = regexp.MustCompile(`^[^|\[]{0,40}(\d%\|.*\||\[[=#>. -]{8,}\] +\d+%|\d% +\[[=#>. -]{8,}\])`)
	// stepPrefix matches the tags, times and counters before the verb of a step.
	stepPrefix = regexp.MustCompile(`^((\[[^\]]{1,30}\]|\(\d+/\d+\)|#\d+|[\d:.TZ/%-]+|[a-z0-9-]{2,12}:|[^\pL\pN\s]{1,3}) +)*`)
	trouble    = regexp.MustCompile(`(?i)(^|[\s\[(])(warn(ing)?s?|err(or)?s?|fail\w*|fatal|deprecat\w+|skip\w*|retry\w*|time(d )?out|denied|missing|` +
		`cannot|not)($|[\s\]):,!])|\s[45]\d\d($|\s[A-Z][a-z]|\s\()`)

	// stepVerbs begin the lines in which a build says what it is working on.
	stepVerbs = strings.Fields(`compiling compiled building built bundling bundled transforming transformed transpiling transpiled
		processing processed parsing parsed minifying minified optimizing optimized rendering rendered generating generated
		emitting emitted linking linked copying copied writing packing packaging checking scanning analyzing indexing
		resolving resolved fetching fetched downloading downloaded collecting receiving extracting unpacking
		preparing selecting setting installing installed loading loaded assembling archiving
		compile build transform bundle emit cc cxx gcc g++ c++ clang clang++`)
)

// dropNoise leaves out terminal codes, passing tests and progress. The first and
// the last line of each run stay: the last names what was going on when the next
// thing happened, which may be a crash or a hang.
func (d *doc) dropNoise() {
	reasons, forms := make([]string, len(d.lines)), make([]string, len(d.lines))
	count := map[string]int{}
	for i := range d.lines {
		l := &d.lines[i]
		if strings.Contains(l.text, "\x1b") || d.escaped && strings.Contains(l.text, `\u001b`) {
			l.text, d.undressed = terminalCode.ReplaceAllLiteralString(l.text, ""), true
		}
		if !l.piece {
			reasons[i], forms[i] = classify(d.content(i))
			count[forms[i]]++
		}
	}
	isNoise := func(i int) bool { return i >= 0 && i < len(forms) && reasons[i] != "" && count[forms[i]] >= manyAlike }
	for i := range d.lines {
		if isNoise(i-1) && isNoise(i) && isNoise(i+1) {
			d.lines[i].omitted = reasons[i]
		}
	}
	d.keepShortGaps()
}

// classify returns why a line could be left out, or "", and the form that it
// must share with many others.
func classify(line string) (reason, form string) {
	switch {
	case chat.IsFailureLine(line):
		return "", ""
	case passed.MatchString(line):
		return passingTests, passingTests
	case framing.MatchString(line):
		return progress, "framing"
	case trouble.MatchString(line):
		return "", ""
	case bar.MatchString(line):
		return progress, "bar"
	}
	words := strings.Fields(strings.ToLower(line[len(stepPrefix.FindString(line)):]))
	if len(words) < 2 || !slices.Contains(stepVerbs, words[0]) {
		return "", ""
	}
	// Steps differ in their subject, and in paths, versions and sizes. One that
	// differs in a plain word has something else to say.
	for i := 1; i < len(words); i++ {
		word := strings.Trim(words[i], "()[],.:")
		if i == 1 || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			words[i] = "*"
		}
	}
	return progress, strings.Join(words, " ")
}
