package extract

import (
	"iter"
	"regexp"
	"strings"

	"compressor/internal/text"
)

// sentences yields the sentences that the author of text wrote as prose. It
// leaves out code fences, quotations, pasted output, and lines that a non-nil want refuses.
func sentences(s string, want func(line string) bool) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		next, closer := 0, ""
		for line := range strings.Lines(s) {
			at := next
			next += len(line)
			bare := strings.TrimSpace(line)
			if closer != "" {
				if strings.HasPrefix(bare, closer) || strings.HasSuffix(bare, closer) {
					closer = ""
				}
				continue
			}
			if closer = opens(bare, s[next:]); closer != "" || bare == "" || pasted(line, bare) || want != nil && !want(bare) {
				continue
			}
			quoteEnd := 0
			for start, end := range text.Sentences(line) {
				inside := start < quoteEnd
				quoteEnd = pastQuotes(line, max(start, quoteEnd), end)
				if !inside && !yield(at+start, at+end) {
					return
				}
			}
		}
	}
}

// pastQuotes returns the end of the last quotation that opens in line[start:end], or start.
func pastQuotes(line string, start, end int) int {
	past := start
	for i, r := range line[start:max(start, end)] {
		if i += start; i >= past && (r == '"' || r == '`' || r >= '«') {
			i += len(string(r))
			if n := quoted(r, line[min(i, len(line)):]); n > 0 {
				past = i + n
			}
		}
	}
	return past
}

// opens returns the mark that closes the block which line opens, if it opens one.
func opens(line, rest string) string {
	const longestBlock = 1 << 13 // bytes searched for a closing tag or quotation mark
	for _, fence := range [...]string{"```", "~~~", `"""`} {
		if (strings.HasPrefix(line, fence) || strings.HasSuffix(line, fence)) && strings.Count(line, fence) == 1 {
			return fence
		}
	}
	closer := ""
	if strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">") && !strings.Contains(line, "</") {
		name, _, _ := strings.Cut(line[1:len(line)-1], " ")
		closer = "</" + name + ">"
	} else if strings.HasPrefix(line, `"`) && strings.Count(line, `"`) == 1 {
		closer = `"`
	}
	if closer != "" && strings.Contains(rest[:min(len(rest), longestBlock)], closer) {
		return closer
	}
	return ""
}

// pasted reports whether a line looks quoted, or like code or a program's output.
func pasted(line, bare string) bool {
	if strings.IndexByte(">|{}<$@+", bare[0]) >= 0 || strings.IndexByte("{}", bare[len(bare)-1]) >= 0 {
		return true
	}
	if (strings.HasPrefix(line, "    ") || line[0] == '\t') && !isItem(bare) {
		return true
	}
	for _, prefix := range [...]string{"//", "/*", "│", "⎿", "Error:", "error:", "ERROR", "Warning:", "warning:", "WARN", "INFO", "DEBUG", "hint:", "fatal:", "npm ERR", "npm WARN", "remote:"} {
		if strings.HasPrefix(strings.TrimPrefix(bare, "["), prefix) {
			return true
		}
	}
	return strings.Count(bare, ":") >= 2 && logTime.MatchString(bare) || strings.HasSuffix(bare, ");")
}

// logTime matches the time, to the second, that opens a line of a log.
var logTime = regexp.MustCompile(`^\[?(?:[A-Z][a-z]{2} +\d+ |[\d/.-]+[T ])?\d\d:\d\d:\d\d`)

// isItem reports whether a trimmed line is an item of a list.
func isItem(line string) bool {
	rest := strings.TrimLeft(line, digits)
	if len(rest) < len(line) {
		return strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ") || strings.HasPrefix(rest, "、")
	}
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "•") || strings.HasPrefix(line, "・")
}

// withList extends a lead-in that ends with a colon over the items after it
// that fit in limit bytes, and returns the new end.
func withList(text string, start, end, limit int) int {
	if lead := text[start:end]; !strings.HasSuffix(lead, ":") && !strings.HasSuffix(lead, "：") {
		return end
	}
	at := end
	for line := range strings.Lines(text[end:min(len(text), end+limit)]) {
		bare := strings.TrimSpace(line)
		if bare != "" {
			if !isItem(bare) || at+len(line)-start > limit {
				break
			}
			end = at + len(strings.TrimRight(line, " \t\r\n"))
		}
		at += len(line)
	}
	return end
}
