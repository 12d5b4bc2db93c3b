package graph

import (
	"slices"
	"unicode/utf8"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/secret"
	"compressor/internal/text"
)

const (
	// Short is the length, in characters, up to which a message is quoted whole or not at all.
	Short = 600
	// spanBytes is the size that the spans of a longer message grow to.
	spanBytes = 480
)

// A Span is the unit that is ranked and quoted: a short message, or a few
// sentences or lines of a long one.
type Span struct {
	Start, End int32       // offsets into the message's text
	Terms      []text.Term // sorted, each once
}

// Analyze masks a message's secrets and finds its spans and statements. Tool
// results get no spans, and so are never ranked, unless indexTools is set.
func Analyze(c chat.Message, indexTools bool) *Message {
	m := &Message{Message: c}
	m.Text = secret.Mask(c.Text)
	m.Calls = slices.Clone(c.Calls)
	for i := range m.Calls {
		m.Calls[i].Args = secret.Mask(m.Calls[i].Args)
	}
	if m.Origin != chat.Noise && (indexTools || m.Role != chat.ToolResult) {
		m.Spans = cut(m.Text)
		m.found = extract.Statements(&m.Message)
	}
	return m
}

// IsShort reports whether text has at most Short characters.
func IsShort(text string) bool {
	return len(text) <= Short || len(text) <= Short*utf8.UTFMax && utf8.RuneCountInString(text) <= Short
}

func cut(content string) []Span {
	limit := spanBytes
	if IsShort(content) {
		limit = len(content)
	}
	var spans []Span
	for start, end := range text.Sentences(content) {
		if n := len(spans) - 1; n >= 0 && end-int(spans[n].Start) <= limit {
			spans[n].End = int32(end)
			continue
		}
		for end-start > 2*limit { // a sentence without end, such as minified code
			size := max(len(text.Clip(content[start:end], limit)), 1)
			spans = append(spans, Span{Start: int32(start), End: int32(start + size)})
			start += size
		}
		spans = append(spans, Span{Start: int32(start), End: int32(end)})
	}
	var found []text.Term
	for i, s := range spans {
		found = text.AppendTerms(found[:0], content[s.Start:s.End])
		slices.Sort(found)
		spans[i].Terms = slices.Clone(slices.Compact(found))
	}
	return spans
}
