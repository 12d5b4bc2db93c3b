package secret

// This file finds the credentials in a column that a label heads.

import (
	"regexp"
	"strings"
)

var columnName = regexp.MustCompile(`^\x{feff}?\pL[\pL\pN _-]{0,40}$`)

// findColumn masks the cells under a label that heads a column of a table, whose
// cells are parted by commas, semicolons, tabs or bars.
func (f *finder) findColumn(l label) {
	before, after := f.before(l.start), f.after(l.end)
	next := strings.TrimLeft(after, ` "`)
	length := strings.IndexByte(after, '\n')
	if length < 0 || strings.IndexByte(",;\t|\r\n", next[0]) < 0 {
		return
	}
	start, end := l.start-len(before)+strings.LastIndexByte(before, '\n')+1, l.end+length
	at := strings.IndexAny(f.text[start:end], ",;\t|")
	if at < 0 {
		return
	}
	separator, column := f.text[start+at], 0
	header := f.cells(start, end, separator, '"')
	for i, c := range header {
		// A table between bars has an empty cell at each side.
		if name := f.text[c.start:c.end]; !columnName.MatchString(name) && (separator != '|' || name != "") {
			return
		}
		if c.start <= l.start {
			column = i
		}
	}
	for line := range strings.Lines(f.text[end+1:]) {
		row := f.cells(end+1, end+1+len(line), separator, '"')
		if end += len(line); len(row) != len(header) {
			break
		}
		c := row[column]
		if v := (value{syntax: field, text: f.text[c.start:c.end]}); v.fits(l) {
			f.add(c.start, c.end)
		} else if columnName.MatchString(v.text) && strings.Contains(strings.ToLower(v.text), l.word) {
			break // It may head another table. Stopping here keeps the time linear.
		}
	}
}

var (
	insertValues = regexp.MustCompile(`^[\w\s,"` + "`" + `]*\)\s*(?i:values)`)
	insertRow    = regexp.MustCompile(`^[\s,]*\(((?:'[^']*'|[^'()]|\(\))*)\)`)
)

// findInserted masks the values that SQL's INSERT gives to the column that a label names.
func (f *finder) findInserted(l label) {
	before, heading := f.before(l.start), insertValues.FindString(f.after(l.end))
	if heading == "" {
		return
	}
	column := strings.Count(before[strings.LastIndexByte(before, '(')+1:], ",")
	for at := l.end + len(heading); ; {
		m := insertRow.FindStringSubmatchIndex(f.text[at:min(len(f.text), at+4*reach)])
		if m == nil {
			return
		}
		if row := f.cells(at+m[2], at+m[3], ',', '\''); column < len(row) && f.text[row[column].start-1] == '\'' {
			c := row[column]
			if v := (value{syntax: setting, quote: "'", text: f.text[c.start:c.end]}); v.fits(l) {
				f.add(c.start, c.end)
			}
		}
		at += m[1]
	}
}

// cells splits the line text[start:end], leaving out each cell's quotes and padding.
func (f *finder) cells(start, end int, separator, quote byte) []span {
	padding := " `\r\n" + string(rune(quote))
	var all []span
	quoted := false
	for i := start; i <= end; i++ {
		if i < end && (f.text[i] != separator || quoted) {
			quoted = quoted != (f.text[i] == quote)
			continue
		}
		cell := strings.TrimLeft(f.text[start:i], padding)
		from := i - len(cell)
		all, start = append(all, span{start: from, end: from + len(strings.TrimRight(cell, padding))}), i+1
	}
	return all
}
