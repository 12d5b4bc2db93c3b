package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/engine"
	"compressor/internal/parallel"
	"compressor/internal/store"
	"compressor/internal/text"
	"compressor/packer"
)

// A model's search ranks, and stops at a budget. A person's must be complete and
// foreseeable, also across sessions, whose scores do not compare. So it finds
// every message with all the words, or failing that with the most of them. What
// was said comes before what tools returned, and of each the newest first.

const (
	maxQuery = 4096 // bytes
	hitBytes = 400
)

// A Search asks for one page of the messages that hold some words.
type Search struct {
	Words   string
	Session store.Ref // the zero Ref for all that are stored
	Page    int       // from 1
	PerPage int
	Now     time.Time // in the user's zone
}

// Results are one page of a search.
type Results struct {
	Hits  []Hit `json:"hits"`
	Total int   `json:"total"`
	Page  int   `json:"page"`
	Pages int   `json:"pages"`
	// AllWords is false if no message has them all.
	AllWords bool `json:"allWords"`
	// Reset names the sessions that were reset, and so no longer hold all that was said in them.
	Reset    []Summary `json:"-"`
	Troubles []Trouble `json:"troubles"`
}

// A Hit is a message that a search has found.
type Hit struct {
	Session string `json:"session"` // its id
	Name    string `json:"name"`    // of the session
	Source  int    `json:"source"`  // the message's handle
	Page    int    `json:"page"`    // of the message, from 1, on which Text is
	Who     string `json:"who"`
	Time    int64  `json:"time"` // Unix ms
	Text    string `json:"text"` // the passage that matches best
	Sight   Sight  `json:"sight"`
}

// A match is a hit before its text is fetched.
type match struct {
	session, at int
	terms       int
	time        int64
	isOutput    bool
}

// Run searches. Sessions that cannot be read are reported as troubles, unless only one was asked for.
func (search Search) Run(ctx context.Context, e *engine.Engine) (Results, error) {
	if strings.TrimSpace(search.Words) == "" || len(search.Words) > maxQuery {
		return Results{}, fmt.Errorf("%w: give some words, of at most 4,096 bytes", ErrLookup)
	}
	out, q := Results{Hits: []Hit{}, Troubles: []Trouble{}}, queryOf(search.Words)
	sessions, open := []Summary{summaryFor(e, search.Session)}, e.With
	if search.Session.ID == "" {
		sessions, out.Troubles = list(e)
		open = e.Glance
	}
	setTitles(ctx, sessions)

	found, wasReset, errs := make([][]match, len(sessions)), make([]bool, len(sessions)), make([]error, len(sessions))
	parallel.Each(len(sessions), func(i int) {
		errs[i] = open(ctx, sessions[i].ref, func(s *engine.Session) error {
			found[i], wasReset[i] = q.matches(s.Graph, i), s.Conversation != ""
			return nil
		})
	})
	matches := slices.Concat(found...)
	matches = withMostTerms(matches)
	slices.SortFunc(matches, inOrder)
	out.Total, out.AllWords = len(matches), len(matches) > 0 && matches[0].terms == len(q)
	out.Pages = max((out.Total+search.PerPage-1)/search.PerPage, 1)
	out.Page = min(max(search.Page, 1), out.Pages)
	matches = matches[(out.Page-1)*search.PerPage : min(out.Page*search.PerPage, out.Total)]

	hits := make([]Hit, len(matches))
	parallel.Each(len(sessions), func(i int) {
		if !slices.ContainsFunc(matches, func(m match) bool { return m.session == i }) {
			return
		}
		errs[i] = open(ctx, sessions[i].ref, func(s *engine.Session) error {
			v := viewOf(s, "", search.Now)
			v.replaced = !sessions[i].Current
			for n, m := range matches {
				if m.session == i && m.at < len(s.Graph.Messages) { // it may have been reset since
					hits[n] = v.hit(m.at, search.Words, sessions[i])
				}
			}
			return nil
		})
	})
	out.Hits = append(out.Hits, slices.DeleteFunc(hits, func(h Hit) bool { return h.Source == 0 })...)
	for i, session := range sessions {
		if wasReset[i] {
			out.Reset = append(out.Reset, session)
		}
		if errs[i] != nil {
			out.Troubles = append(out.Troubles, unreadableSession(session, errs[i]))
		}
	}
	if search.Session.ID != "" {
		return out, errors.Join(errs...)
	}
	out.Troubles = append(out.Troubles, damageInAll(e.Store)...)
	return out, ctx.Err()
}

// matches returns those of a session's messages that have the most of the query's terms.
func (q query) matches(g *graph.Graph, session int) (all []match) {
	counts := make([]int32, len(g.Messages))
	for _, term := range q {
		last := int32(-1)
		for _, span := range g.SpansWith(term) {
			if at := g.Spans[span].Message; at != last {
				counts[at]++
				last = at
			}
		}
	}
	for at, n := range counts {
		if n == 0 {
			continue
		}
		// What the recall tool returned only repeats other messages.
		if m, step := &g.Messages[at], g.StepOf(at); step == nil || step.Op != chat.Recall {
			all = append(all, match{session, at, int(n), m.Time, m.Origin == chat.Tool})
		}
	}
	return withMostTerms(all)
}

func withMostTerms(all []match) []match {
	most := 0
	for _, m := range all {
		most = max(most, m.terms)
	}
	return slices.DeleteFunc(all, func(m match) bool { return m.terms < most })
}

func inOrder(a, b match) int {
	switch {
	case a.isOutput == b.isOutput:
		return cmp.Or(cmp.Compare(b.time, a.time), a.session-b.session, b.at-a.at)
	case a.isOutput:
		return 1
	}
	return -1
}

func (v view) hit(at int, words string, in Summary) Hit {
	g, q := v.Graph, queryOf(words)
	best, most := graph.Extent{Message: int32(at)}, 0
	for span := g.FirstSpan(at); span < g.FirstSpan(at+1); span++ {
		n := 0
		for _, term := range q {
			if _, found := slices.BinarySearch(g.SpansWith(term), int32(span)); found {
				n++
			}
		}
		if n > most {
			best, most = g.Spans[span].Extent, n
		}
	}
	passage := g.Quote(best)
	sentence := q.bestSentence(passage)
	before, _, _ := strings.Cut(g.Record(at).Text, passage)
	lead, _, _ := strings.Cut(passage, sentence)
	return Hit{
		Session: in.ID, Name: in.Heading(), Source: at + 1, Page: text.PageOf(before+lead+sentence, 1, 1, packer.PageBytes).Pages,
		Who: packer.NewQuoter(g, time.UTC, false).Who(at), Time: g.Messages[at].Time,
		Text: around(passage, words, hitBytes), Sight: v.sight(at, sentence),
	}
}
