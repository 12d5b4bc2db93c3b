package packer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
)

// A Search asks for the spans that meet all its conditions.
type Search struct {
	Query    string    // words that rank them; without it the newest come first
	Exact    string    // text that they hold, case aside
	File     string    // a path, or its end, that they touch or name
	From, To time.Time // when they were said; zero for no bound

	Now    time.Time // in the user's zone
	Budget int       // tokens
}

// Recall returns what a search finds, quoted as in a block, or "".
func (s *Session) Recall(search Search) string {
	end := len(s.Graph.Messages)
	p := &pack{s, Request{First: end, End: end, Now: search.Now, Handles: true}, s.Graph}
	room := purse(search.Budget)

	var files strings.Builder
	steps := slices.DeleteFunc(slices.Clone(p.g.Steps(0, end)), func(s graph.Step) bool { return !isFile(s.Path, search.File) })
	for _, file := range p.recentPaths(steps, 3) {
		if line := p.ledgerLine(file) + "\n"; room.buy(line) {
			files.WriteString(line)
			room.spend(search.Budget/4, func(room *purse) { files.WriteString(p.excerpts([]string{file}, end, room)[file]) })
		}
	}

	meets := p.conditions(search)
	var hits []rank.Hit
	if search.Query != "" {
		hits = p.Index.Search(rank.Query{Text: search.Query, End: end, Now: search.Now, Only: meets})
	} else if last, _ := p.Index.Spans(end); meets != nil {
		const most = 200
		for n := last - 1; n >= 0 && len(hits) < most; n-- {
			if meets(n) {
				hits = append(hits, rank.Hit{Span: n, Score: 1 / float32(len(hits)+1)})
			}
		}
	}
	return p.print(p.pick(hits, end, nil, &room)) + p.callsWith(search, &room) + files.String()
}

func isFile(path, end string) bool {
	return end != "" && (path == end || strings.HasSuffix(path, "/"+strings.TrimPrefix(end, "./")))
}

func (s Search) inTime(ms int64) bool {
	t := time.UnixMilli(ms)
	return (s.From.IsZero() || !t.Before(s.From)) && (s.To.IsZero() || t.Before(s.To))
}

// finder returns a function that tells where a text holds the search's exact text, or nil.
func (s Search) finder() func(string) []int {
	if s.Exact == "" {
		return nil
	}
	exact := strings.ToValidUTF8(s.Exact, "\uFFFD")
	pattern, lower := regexp.MustCompile("(?i)"+regexp.QuoteMeta(exact)), strings.ToLower(exact)
	return func(text string) []int {
		if !strings.Contains(strings.ToLower(text), lower) { // many times faster than the pattern
			return nil
		}
		return pattern.FindStringIndex(text)
	}
}

// conditions returns a test of whether a span meets a search's conditions, or
// nil if it has none.
func (p *pack) conditions(s Search) func(span int) bool {
	if s.Exact == "" && s.File == "" && s.From.IsZero() && s.To.IsZero() {
		return nil
	}
	find := s.finder()
	return func(n int) bool {
		at, span := p.Index.Span(n)
		m := p.g.Messages[at]
		if !s.inTime(m.Time) {
			return false
		}
		if s.File != "" && !strings.Contains(m.Text[span.Start:span.End], s.File) {
			if step, _ := p.g.StepOf(at); !isFile(step.Path, s.File) {
				return false
			}
		}
		if find == nil {
			return true
		}
		// A match may run on into the next span.
		match := find(m.Text[span.Start:min(int(span.End)+len(s.Exact), len(m.Text))])
		return match != nil && match[0] < int(span.End-span.Start)
	}
}

// callsWith quotes the exact text where the agent's own calls hold it, as they have no spans.
func (p *pack) callsWith(s Search, room *purse) string {
	const around = 160 // bytes
	find, q := s.finder(), p.quoter()
	var lines []string
	for _, step := range slices.Backward(p.g.Steps(0, p.End)) {
		if find == nil || *room < minClip {
			break
		}
		if step.Op == chat.Recall || !s.inTime(p.g.Messages[step.Call].Time) || s.File != "" && !isFile(step.Path, s.File) {
			continue
		}
		texts := []string{step.Target, step.Path}
		for _, c := range step.Changes {
			texts = append(texts, c.New)
		}
		for _, text := range texts {
			if match := find(text); match != nil {
				quote := strings.ToValidUTF8(text[max(match[0]-around, 0):min(match[1]+around, len(text))], "")
				line := fmt.Sprintf(">%s assistant's call of %s, %s:\n%s", q.handle(step.Call), cmp.Or(name(step.Tool), "a tool"), q.Day(step.Call), indent(quote))
				if room.buy(line) {
					lines = append(lines, line)
				}
				break
			}
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "")
}
