package packer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/rank"
	"compressor/internal/text"
)

// A Search asks for the spans that meet all its conditions.
type Search struct {
	Query    string    // words that rank them; without it the newest come first
	Exact    string    // text that they hold, case aside
	File     string    // a path, or its end, that they touch or name
	From, To time.Time // when they were said; zero for no bound

	Now     time.Time // in the user's zone
	Budget  int       // tokens
	Handles bool      // offer handles
	Strict  bool      // offer no near misses
}

// Search returns what a search finds, the best match first. A match for words
// alone comes with the rest of its exchange, and with later words on its subject.
func (s *Session) Search(search Search) []Line {
	end := len(s.Graph.Messages)
	unsteered := *s
	unsteered.Pins = nil // what was taken out of the checkpoint can still be looked up
	p, room := unsteered.newPack(Request{First: end, End: end, Now: search.Now, Handles: search.Handles}), purse(search.Budget)

	var files []Line
	if search.File != "" {
		steps := slices.DeleteFunc(slices.Clone(p.g.Steps(0, end)), func(s graph.Step) bool { return !isFile(s.Path, search.File) })
		for _, file := range p.recentPaths(steps, 3) {
			if line := p.pathLine(file); room.buy(line) {
				room.spend(search.Budget/4, func(room *purse) {
					files = append(append(files, line), p.excerpts([]string{file}, end, room)[file]...)
				})
			}
		}
	}
	hits := p.find(search)
	var lines []Line
	if search.Query != "" && search.Exact+search.File == "" {
		if hits = withinShare(hits, ofBest); !anyClose(hits) && search.Strict {
			hits = nil
		} else if !anyClose(hits) {
			hits = nearOnly(hits)
			if hits = hits[:min(len(hits), mostNearMisses)]; len(hits) > 0 && room.buy(noCloseMatch) {
				lines = append(lines, noCloseMatch)
			}
		}
	}
	quotes := p.bestFirst(hits, !search.hasConditions(), &room)
	if len(quotes) == 0 {
		lines = nil
	}
	lines = slices.Concat(lines, quotes, p.callsWith(search, &room), files)
	for i := range lines {
		lines[i].Section = Ranked
	}
	return lines
}

const mostNearMisses = 4

// noCloseMatch heads near misses, so that its reader does not take them for the answer.
var noCloseMatch = frame("Nothing matches closely. These come nearest:")

// find returns the hits of a search.
func (p *pack) find(search Search) (hits []rank.Hit) {
	const mostUnranked = 200
	meets := p.conditions(search)
	if search.Query != "" {
		return p.Index.Search(rank.Query{Text: search.Query, End: p.End, Now: search.Now, Keywords: true, Only: meets})
	}
	for n := len(p.g.Spans) - 1; meets != nil && n >= 0 && len(hits) < mostUnranked; n-- {
		if meets(n) {
			hits = append(hits, rank.Hit{Span: n, Score: 1 / float32(len(hits)+1)})
		}
	}
	return hits
}

// bestFirst quotes as many hits as fit, in their order, and perhaps each with what belongs to it.
func (p *pack) bestFirst(hits []rank.Hit, inContext bool, room *purse) (lines []Line) {
	const maxMisses = 8
	shown, lastDay := map[graph.Extent]bool{}, ""
	for i, misses := 0, 0; i < len(hits) && misses < maxMisses; i++ {
		hit := hits[i]
		span := p.g.Spans[hit.Span]
		if shown[span.Extent] || p.isOutdated(int(span.Message)) {
			continue
		}
		group := []graph.Extent{span.Extent}
		if inContext && isFollowed(i, hit) {
			group = append(p.withLatestWord(hit.Span, p.End), p.restOfExchange(span, p.End)...)
		}
		group = slices.DeleteFunc(group, func(e graph.Extent) bool { return shown[e] })
		one, unbounded := p.newSelection(), *room*2
		one.take(&unbounded, group...)
		found, day := one.lines(), lastDay
		found = slices.DeleteFunc(found, func(l Line) bool {
			repeated := l.Kind == Frame && l.Text == day
			if l.Kind == Frame {
				day = l.Text
			}
			return repeated
		})
		if i := slices.IndexFunc(found, func(l Line) bool { return l.Source == int(span.Message)+1 }); i >= 0 {
			p.sayWhere(&found[i], span.Extent)
			found[i].Score, found[i].Parts = hit.Score, new(hit.Parts)
		}
		if len(found) == 0 || !room.buy(found...) {
			misses++
			continue
		}
		for _, e := range group {
			shown[e] = true
		}
		lines, lastDay = append(lines, found...), day
	}
	return lines
}

// sayWhere ends the quote of a span deep in a long message with the line to open that at.
func (p *pack) sayWhere(l *Line, e graph.Extent) {
	const deep = 4000 // bytes
	if whole := p.g.Record(int(e.Message)).Text; e.Start > deep && p.Handles {
		passage := strings.Index(whole, p.g.Passage(e).Text)
		if passage < 0 {
			return
		}
		l.Line, l.Page = text.Locate(whole, passage+int(e.Start), PageBytes)
		where := fmt.Sprint("line ", l.Line)
		if l.Page > 1 {
			where += fmt.Sprint(", page ", l.Page)
		}
		l.Text = fmt.Sprintf("%s (%s)\n", strings.TrimSuffix(l.Text, "\n"), where)
	}
}

// PageBytes is the size of a page of an opened message. The host cuts a tool result to 16,000 characters in a small window.
const PageBytes = 12_000

// Locate returns the line, and the page from that line on, at which to open a text for a search:
// where it holds the exact text, or else most of the query's words. That is the start if the first page will do.
func (s Search) Locate(whole string) (line, page int) {
	var best []int
	if find := s.finder(); find != nil {
		best = find(whole)
	} else if wanted, most := graph.TermsOf(s.Query), 0; len(wanted) > 0 {
		for start, end := range text.Sentences(whole) {
			held := slices.DeleteFunc(graph.TermsOf(whole[start:end]), func(t text.Term) bool { return !slices.Contains(wanted, t) })
			if len(held) > most {
				best, most = []int{start, end}, len(held)
			}
		}
	}
	if best == nil || best[1] <= len(text.PageOf(whole, 1, 1, PageBytes).Text) {
		return 1, 1
	}
	return text.Locate(whole, best[0], PageBytes)
}

func isFile(path, end string) bool {
	return end != "" && (path == end || strings.HasSuffix(path, "/"+strings.TrimPrefix(end, "./")))
}

func (s Search) hasConditions() bool {
	return s.Exact != "" || s.File != "" || !s.From.IsZero() || !s.To.IsZero()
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
	return func(in string) []int {
		if !strings.Contains(strings.ToLower(in), lower) { // many times faster than the pattern
			return nil
		}
		return pattern.FindStringIndex(in)
	}
}

// conditions returns a test of whether a span meets a search's conditions, or
// nil if it has none.
func (p *pack) conditions(s Search) func(span int) bool {
	if !s.hasConditions() {
		return nil
	}
	find, mayHoldExact, mayNameFile := s.finder(), p.mayHold(s.Exact), p.mayHold(s.File)
	return func(n int) bool {
		span := p.g.Spans[n]
		at := int(span.Message)
		if !s.inTime(p.g.Messages[at].Time) || !mayHoldExact(at) {
			return false
		}
		if step := p.g.StepOf(at); s.File != "" && (step == nil || !isFile(step.Path, s.File)) &&
			(!mayNameFile(at) || !strings.Contains(p.g.Quote(span.Extent), s.File)) {
			return false
		}
		if find == nil {
			return true
		}
		// A match may run on into the next span.
		whole := p.g.Passage(span.Extent).Text
		match := find(whole[min(int(span.Start), len(whole)):min(int(span.End)+len(s.Exact), len(whole))])
		return match != nil && match[0] < span.Len()
	}
}

// mayHold returns a test that spares fetching the messages which cannot hold a
// text: those that lack one of its inner words. The outer two may be parts of words.
func (p *pack) mayHold(s string) func(message int) bool {
	words := strings.FieldsFunc(" x"+s+"x ", func(r rune) bool { return r < utf8.RuneSelf && r != '_' && !text.IsSpacedLetter(r) })
	var lists [][]int32
	for _, word := range words[min(1, len(words)-1) : len(words)-1] {
		// The first term is that of the whole word, whatever its case.
		if terms := text.Terms(word); len(terms) == 1 && word == strings.ToLower(word) {
			lists = append(lists, p.g.SpansWith(terms[0]))
		}
	}
	return func(at int) bool {
		return !slices.ContainsFunc(lists, func(spans []int32) bool {
			i, _ := slices.BinarySearch(spans, int32(p.g.FirstSpan(at)))
			return i == len(spans) || int(spans[i]) >= p.g.FirstSpan(at+1)
		})
	}
}

// callsWith quotes the exact text where the agent's own calls hold it, as they have no spans.
func (p *pack) callsWith(s Search, room *purse) (lines []Line) {
	const around, leastRoom = 160, 60 // bytes; tokens
	find := s.finder()
	for _, step := range slices.Backward(p.g.Steps(0, p.End)) {
		if find == nil || *room < leastRoom {
			break
		}
		if step.Op == chat.Recall || !s.inTime(p.g.Messages[step.Call].Time) || s.File != "" && !isFile(step.Path, s.File) {
			continue
		}
		texts := []string{step.Target, step.Path}
		if step.Clipped || step.Op == chat.Create || step.Op == chat.Edit {
			action := p.g.Action(&step)
			texts[0] = action.Target
			for _, c := range action.Changes {
				texts = append(texts, c.New)
			}
		}
		for _, in := range texts {
			if match := find(in); match != nil {
				words := strings.ToValidUTF8(in[max(match[0]-around, 0):min(match[1]+around, len(in))], "")
				line := p.quote(step.Call, fmt.Sprintf("assistant's call of %s, %s", cmp.Or(name(step.Tool), "a tool"), p.Day(step.Call)), words)
				if line.Partial = true; room.buy(line) {
					lines = append(lines, line)
				}
				break
			}
		}
	}
	return lines
}
