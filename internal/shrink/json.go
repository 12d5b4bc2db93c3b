package shrink

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"compressor/internal/chat"
)

const (
	minRows  = 3 // of an array that is worth a table
	maxDepth = 4 // to which tables are looked for; each level reads the text again
)

// reduceJSON rewrites JSON without its indentation and with each array of like
// objects as a table, and reports whether the text is JSON. No value changes:
//
//	[{"id": 1, "ok": true},         [table of objects with keys "id","ok":
//	 {"id": 2, "ok": false},   →    1,true
//	 {"id": 3, "ok": true}]         2,false
//	                                3,true
//	                                ]
func (d *doc) reduceJSON() bool {
	text := strings.TrimSpace(d.text)
	// The standard library's check bounds the nesting.
	if text == "" || text[0] != '{' && text[0] != '[' || !json.Valid([]byte(text)) {
		return false
	}
	if slices.ContainsFunc(d.lines, func(l line) bool { return !l.piece && chat.IsFailureLine(l.text) }) {
		return true // a failure's line stays exact
	}
	w := jsonWriter{text: d.text, line: 1}
	root := gjson.Parse(text)
	root.Index = strings.IndexByte(d.text, text[0])
	w.value("", root, "", 0)
	if saved := len(d.text) - w.size; saved > len(d.text)/10 {
		d.lines, d.saved["json"] = w.out.lines, saved
		d.notes = append(d.notes, "JSON laid out compactly")
	}
	return true
}

// A jsonWriter makes a doc's lines from JSON, and tracks where they came from.
type jsonWriter struct {
	text string
	pos  int   // an offset in text
	line int32 // the line that holds pos
	out  doc
	size int // bytes written
}

// emit writes a line that stands for the text from one offset to another.
func (w *jsonWriter) emit(s string, from, to int) {
	lineAt := func(pos int) int32 {
		w.line += int32(strings.Count(w.text[w.pos:pos], "\n"))
		w.pos = pos
		return w.line
	}
	w.out.add(s+"\n", lineAt(from), lineAt(to))
	w.size += len(s) + 1
}

// frame writes a line that opens or closes a container.
func (w *jsonWriter) frame(s string, at int) {
	n := len(w.out.lines)
	w.emit(s, at, at)
	w.out.raise(n, len(w.out.lines), useful)
}

// value writes v between a prefix, which is its key, and a suffix.
func (w *jsonWriter) value(prefix string, v gjson.Result, suffix string, depth int) {
	const small = 200 // bytes of a value that stays on one line
	end := v.Index + len(v.Raw) - 1
	if v.Type != gjson.JSON || depth == maxDepth || len(v.Raw) < small {
		w.emit(prefix+compact(v)+suffix, v.Index, end)
		return
	}
	keys, values := members(v)
	if columns := columns(values); v.IsArray() && columns != "" {
		w.frame(prefix+"[table of objects with keys "+columns+":", v.Index)
		for _, row := range values {
			_, cells := members(row)
			texts := make([]string, len(cells))
			for i, cell := range cells {
				texts[i] = compact(cell)
			}
			w.emit(strings.Join(texts, ","), row.Index, row.Index+len(row.Raw)-1)
		}
	} else {
		w.frame(prefix+v.Raw[:1], v.Index)
		for i, member := range values {
			key, comma := "", ","
			if v.IsObject() {
				key = keys[i] + ":"
			}
			if i == len(values)-1 {
				comma = ""
			}
			w.value(key, member, comma, depth+1)
		}
	}
	w.frame(v.Raw[len(v.Raw)-1:]+suffix, end)
}

func members(v gjson.Result) (keys []string, values []gjson.Result) {
	for key, value := range v.ForEach {
		keys, values = append(keys, key.Raw), append(values, value)
	}
	return keys, values
}

// columns returns the keys that all rows have in the same order, or "".
func columns(rows []gjson.Result) string {
	if len(rows) < minRows {
		return ""
	}
	first, _ := members(rows[0])
	for _, row := range rows {
		if keys, _ := members(row); !row.IsObject() || !slices.Equal(keys, first) {
			return ""
		}
	}
	return strings.Join(first, ",")
}

func compact(v gjson.Result) string { return string(pretty.Ugly([]byte(v.Raw))) }
