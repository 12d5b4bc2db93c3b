package secret

// JSON is searched with its escapes decoded, so that a file or a command inside
// a string reads as it does outside. What is found is mapped back, and never
// reaches past the end of a string or splits an escape.

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func isJSON(text string) bool {
	s := strings.TrimLeft(text, " \t\r\n")
	return s != "" && strings.IndexByte(`{["`, s[0]) >= 0 && json.Valid([]byte(text))
}

// findInJSON is find for valid JSON.
func findInJSON(text string) []span {
	var decoded strings.Builder
	decoded.Grow(len(text))
	decode(text, func(piece string, _ int, _ bool) { decoded.WriteString(piece) })
	found := find(decoded.String())
	if len(found) == 0 {
		return nil
	}

	var spans []span
	at := 0 // in the decoded text
	decode(text, func(piece string, from int, inString bool) {
		for end := at + len(piece); piece != "" && len(found) > 0 && found[0].start < end; found = found[1:] {
			s := found[0]
			first, last := from+max(s.start-at, 0), from+min(s.end, end)-at
			if inString && text[from] == '\\' {
				first, last = from, from+escapeLen(text[from:])
			}
			switch n := len(spans); {
			case !inString:
				if s.start >= at && s.end <= end && isWholeNumber(text, first, last) {
					spans = append(spans, span{first, last, true})
				}
			case n > 0 && spans[n-1].end == first:
				spans[n-1].end = last
			default:
				spans = append(spans, span{start: first, end: last})
			}
			if s.end > end { // It goes on in the next piece.
				break
			}
		}
		at += len(piece)
	})
	return spans
}

func isWholeNumber(text string, start, end int) bool {
	return strings.Trim(text[start:end], digits) == "" && !keyChars[text[start-1]] && !keyChars[text[end]]
}

// decode passes valid JSON to yield in pieces, each with its offset: what is
// between strings, their plain parts, and the meaning of each escape. A string
// of several lines gets a line end on each side, to part its lines from the JSON.
func decode(text string, yield func(piece string, from int, inString bool)) {
	for i := 0; i < len(text); {
		open := strings.IndexByte(text[i:], '"')
		if open < 0 {
			yield(text[i:], i, false)
			return
		}
		yield(text[i:i+open+1], i, false)
		i += open + 1
		lineEnd := ""
		if strings.Contains(gjson.Parse(text[i-1:]).Raw, `\n`) {
			lineEnd = "\n"
		}
		yield(lineEnd, i, false)
		for text[i] != '"' {
			n := strings.IndexAny(text[i:], `"\`)
			if n > 0 {
				yield(text[i:i+n], i, true)
				i += n
				continue
			}
			n = escapeLen(text[i:])
			meaning := text[i+1 : i+2] // of \/, and good enough for half of a surrogate pair
			if r, _, _, err := strconv.UnquoteChar(text[i:i+n], '"'); err == nil {
				meaning = string(r)
			}
			yield(meaning, i, true)
			i += n
		}
		yield(lineEnd, i, false)
		yield(`"`, i, false)
		i++
	}
}

// escapeLen returns the length of the escape that s starts with.
func escapeLen(s string) int {
	if s[1] == 'u' {
		return len(`\u0000`)
	}
	return len(`\n`)
}
