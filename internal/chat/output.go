package chat

import (
	"regexp"
	"strconv"
	"strings"
)

// NumberedLine returns a line of a Read result without the number that some tools
// put before it, as in "    12→text", or with a tab as cat -n does. The number
// is 0 if there is none. A tab counts only after a padded number, which tells
// it from a row of tab-separated data.
func NumberedLine(line string) (number int, text string) {
	digits := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(digits, "0123456789")
	text, ok := strings.CutPrefix(rest, "→")
	if !ok && len(digits) < len(line) {
		text, ok = strings.CutPrefix(rest, "\t")
	}
	if !ok {
		return 0, line
	}
	number, err := strconv.Atoi(digits[:len(digits)-len(rest)])
	if err != nil || number == 0 {
		return 0, line
	}
	return number, text
}

// CommandFailed reports whether a command's output says that it ended badly.
func CommandFailed(text string) bool { return commandOutcome(text) == Failed }

var (
	// failureStart matches a line from its first word on.
	failureStart = regexp.MustCompile(`^(FAIL|panic:|Traceback|ERROR\b|FATAL\b|[Ff]atal[: ]|not ok\b|npm ERR!|Segmentation fault|` +
		`Exception in thread|Caused by: |BUILD FAIL|thread '.*' .*panicked|make(\[\d+\])?: \*\*\*|E {3}\S)`)
	// errorEnd matches what follows "error" in "error TS2304: " or "error[E0308]: ".
	errorEnd = regexp.MustCompile(`^( \w+)?(\[\w+\])?: `)
	// diagnostic matches "main.go:3:14: undefined: x", which has no word to go by.
	diagnostic = regexp.MustCompile(`^[\w./\\-]+\.\w+:\d+:\d+: \S`)
)

// failureWords report a failure anywhere in a line.
var failureWords = []string{
	"FAILED", "Exception: ", "Error)", "[ERROR]", " ERROR ", " FATAL ", "✗", "✕", "✖", "✘",
	"command not found", "No such file or directory", "Permission denied", "undefined reference",
}

// IsFailureLine reports whether a line of output reports a failure: of a compiler,
// a test runner, a shell or a crashing program. The line must be free of
// terminal escapes.
func IsFailureLine(line string) bool {
	for rest := line; ; {
		i := strings.Index(rest, "rror")
		if i < 0 {
			break
		}
		named := i > 0 && rest[i-1]|0x20 == 'e'
		rest = rest[i+len("rror"):]
		if named && errorEnd.MatchString(rest[:min(len(rest), maxMatch)]) {
			return true
		}
	}
	start := strings.TrimLeftFunc(line, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
	start = start[:min(len(start), maxMatch)]
	if start != "" && strings.IndexByte("FpTEfnSCBtm", start[0]) >= 0 && failureStart.MatchString(start) {
		return true
	}
	for _, word := range failureWords {
		if strings.Contains(line, word) {
			return true
		}
	}
	return strings.Contains(start, ": ") && diagnostic.MatchString(start)
}

// maxMatch bounds the bytes that a pattern sees, which keeps IsFailureLine linear.
const maxMatch = 300
