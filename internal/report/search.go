package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"compressor/graph"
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
	graph.Match
	in *searched
}

// searched is one session during a search.
type searched struct {
	Summary
	matches  []match
	wasReset bool
	err      error
}

// Run searches. Sessions that cannot be read are reported as troubles, unless only one was asked for.
func (search Search) Run(ctx context.Context, e *engine.Engine) (Results, error) {
	if strings.TrimSpace(search.Words) == "" || len(search.Words) > maxQuery {
		return Results{}, fmt.Errorf("%w: give some words, of at most 4,096 bytes", ErrLookup)
	}
	out, q, inAll := Results{Troubles: []Trouble{}}, queryOf(search.Words), search.Session.ID == ""
	summaries, open := []Summary{summaryFor(e, search.Session)}, e.With
	if inAll {
		summaries, out.Troubles = list(e)
		open = e.Glance
	}
	setTitles(ctx, summaries)

	sessions := make([]searched, len(summaries))
	parallel.Each(len(sessions), func(i int) {
		sessions[i].Summary = summaries[i]
		sessions[i].find(ctx, e, q)
	})
	var matches []match
	for _, s := range sessions {
		matches = append(matches, s.matches...)
	}
	matches = withMostTerms(matches)
	slices.SortFunc(matches, inOrder)
	out.Total, out.AllWords = len(matches), len(matches) > 0 && matches[0].Terms == len(q)
	out.Pages = max((out.Total+search.PerPage-1)/search.PerPage, 1)
	out.Page = min(max(search.Page, 1), out.Pages)
	out.Hits = search.fetch(ctx, open, matches[(out.Page-1)*search.PerPage:min(out.Page*search.PerPage, out.Total)])

	for _, s := range sessions {
		if s.wasReset {
			out.Reset = append(out.Reset, s.Summary)
		}
		if s.err != nil && !inAll {
			return out, s.err
		} else if s.err != nil {
			out.Troubles = append(out.Troubles, unreadableSession(s.Summary, s.err))
		}
	}
	if inAll {
		out.Troubles = append(out.Troubles, damageInAll(e.Store)...)
	}
	return out, ctx.Err()
}

// find sets the session's matches.
func (s *searched) find(ctx context.Context, e *engine.Engine, q query) {
	found, head, err := e.Store.Find(s.ref, q)
	if err != nil || s.ref.Ephemeral { // it needs mending or a new analysis, or it is not on the disk
		s.err = e.Glance(ctx, s.ref, func(session *engine.Session) (err error) {
			head = session.Head
			found, err = session.Graph.Find(q)
			return err
		})
	}
	for _, m := range found {
		s.matches = append(s.matches, match{m, s})
	}
	s.matches, s.wasReset = withMostTerms(s.matches), head.Conversation != ""
}

func withMostTerms(all []match) []match {
	most := 0
	for _, m := range all {
		most = max(most, m.Terms)
	}
	return slices.DeleteFunc(all, func(m match) bool { return m.Terms < most })
}

func inOrder(a, b match) int {
	switch {
	case a.IsOutput && !b.IsOutput:
		return 1
	case b.IsOutput && !a.IsOutput:
		return -1
	case a.Time != b.Time:
		return cmp.Compare(b.Time, a.Time)
	}
	return cmp.Or(strings.Compare(a.in.ID, b.in.ID), b.At-a.At)
}

// fetch returns the hits of some matches, less any whose message has changed since.
func (search Search) fetch(ctx context.Context, open func(context.Context, store.Ref, func(*engine.Session) error) error, matches []match) []Hit {
	var sessions []*searched
	for _, m := range matches {
		if !slices.Contains(sessions, m.in) {
			sessions = append(sessions, m.in)
		}
	}
	hits := make([]Hit, len(matches))
	parallel.Each(len(sessions), func(i int) {
		in := sessions[i]
		in.err = open(ctx, in.ref, func(s *engine.Session) error {
			v := viewOf(s, "", search.Now)
			v.replaced = !in.Current
			for n, m := range matches {
				if m.in == in && m.At < len(s.Graph.Messages) {
					hits[n] = v.hit(m.At, search.Words, in.Summary)
				}
			}
			return nil
		})
	})
	return slices.DeleteFunc(hits, func(h Hit) bool { return h.Text == "" })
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
