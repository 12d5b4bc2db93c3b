package graph

import (
	"slices"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/text"
)

// This file ties a changed value to its correction. An edge too many costs a
// quoted sentence, and one too few serves a stale value as current.

// valued lists the kinds that a later value can supersede.
var valued = [...]extract.Kind{extract.Fact, extract.Decision, extract.Preference}

// revalue supersedes the author's earlier statement that differs from r only in its values.
func (g *Graph) revalue(r remark) {
	topic := extract.TopicOf(g.words(r))
	if len(topic.Values) == 0 || len(topic.Subject) == 0 {
		return
	}
	for i, n := range g.live(r.Kind, r.at, nodeReach) {
		if n.End-n.Start > 2*(r.End-r.Start) || !g.sameAuthor(r.at, n.Message) || g.mentions(n, topic.Subject) < len(topic.Subject) {
			continue
		}
		// With several values, one may be a name: "worker 1 is on port 80".
		old := extract.TopicOf(g.Quote(n))
		if slices.Equal(old.Subject, topic.Subject) && len(old.Values) == 1 && len(topic.Values) == 1 && old.Values[0] != topic.Values[0] {
			g.end(Supersedes, r, i)
			return
		}
	}
}

// update supersedes the author's nearest statement or sentence on the subject
// of r that has another value, and reports whether there was one.
func (g *Graph) update(r remark, topic extract.Topic) bool {
	if len(topic.Subject) == 0 {
		return false
	}
	need := max(min(2, len(topic.Subject)), (2*len(topic.Subject)+2)/3)
	differs := func(text string) bool {
		old := extract.TopicOf(text)
		k := shared(old.Subject, topic.Subject)
		switch {
		case len(topic.Values) > 0:
			// A short sentence has one subject, so most of it must match.
			const short = 150 // bytes
			return k >= need && (3*k >= 2*len(old.Subject) || k > 2 && len(text) > short) &&
				len(old.Values) > 0 && !within(topic.Values, old.Values)
		case r.Kind == extract.Update:
			return renames(topic, old)
		}
		return k >= need && 2*k >= len(old.Subject)
	}
	// Without a number, only a statement is firm enough to be updated, and it may share few words.
	wordy := r.Kind == extract.Update && len(topic.Values) == 0
	if wordy {
		need = max(1, len(topic.Subject)/2)
	}
	best := NoNode
	for _, kind := range valued {
		for i, n := range g.live(kind, r.at, nodeReach) {
			if i < best {
				break
			}
			if g.sameAuthor(r.at, n.Message) && (topic.Home || g.mentions(n, topic.Former) > 0 || g.mentions(n, topic.Subject) >= need) && differs(g.Quote(n)) {
				best = i
			}
		}
	}
	if best != NoNode {
		g.end(Supersedes, r, best)
		return true
	}
	return !wordy && g.updateMessage(r, topic.Subject, need, differs)
}

// renames reports whether now gives old another value in words: it names the
// old one as given up, or it is the same sentence but for a word or two.
func renames(now, old extract.Topic) bool {
	k := shared(old.Subject, now.Subject)
	gone, added := len(old.Subject)-k, len(now.Subject)-k
	switch {
	case len(now.Former) > 0 && within(now.Former, old.Subject):
		return len(old.Former) == 0
	case now.Home && old.Home:
		return added > 0 && gone > 0
	}
	return gone > 0 && added > 0 && max(gone, added) <= min(k, 2)
}

// updateMessage is update for a sentence that made no node, or that is a rule.
func (g *Graph) updateMessage(r remark, subject []text.Term, need int, differs func(string) bool) bool {
	spans := messageReach
	for at := r.at - 1; at >= max(0, r.at-messageReach); at-- {
		if !g.sameAuthor(r.at, at) {
			continue
		}
		m := g.Messages[at]
		for _, span := range m.Spans {
			if spans--; spans < 0 {
				return false
			}
			if shared(subject, span.Terms) < need {
				continue
			}
			s := m.Text[span.Start:span.End]
			for start, end := range text.Sentences(s) {
				if differs(s[start:end]) {
					g.supersedeMessage(r, at)
					return true
				}
			}
		}
	}
	return false
}

// correct supersedes what the author of r said last, for a correction that
// names no subject. One with a value passes over a few remarks without any.
func (g *Graph) correct(r remark, topic extract.Topic) {
	const passes = 4
	last := g.previous(r.at)
	for at, k := last, 0; at >= 0 && k < passes && len(topic.Values) > 0; at, k = g.previous(at), k+1 {
		if extract.HasValue(g.Messages[at].Text) {
			last = at
			break
		}
	}
	if last < 0 {
		return
	}
	// With several statements to choose from, the edge leads to the message and ends none.
	var said []int
	for i := len(g.Nodes) - 1; i >= max(0, len(g.Nodes)-nodeReach) && g.Nodes[i].Message >= last; i-- {
		n := g.Nodes[i]
		if n.Message == last && !n.Ended && n.Kind != extract.Rule && (len(topic.Values) == 0 || extract.HasValue(g.Quote(n))) {
			said = append(said, i)
		}
	}
	if len(said) == 1 {
		g.end(Supersedes, r, said[0])
	} else {
		g.supersedeMessage(r, last)
	}
	g.correctEcho(r, last)
}

// correctEcho supersedes the answers that repeated a value of the corrected message.
func (g *Graph) correctEcho(r remark, corrected int) {
	const longest = 2000 // bytes of a message that are searched for values
	valuesOf := func(at int) []string { return extract.TopicOf(text.Clip(g.Messages[at].Text, longest)).Values }
	old := valuesOf(corrected)
	for at := corrected + 1; at < r.at && len(old) > 0 && !g.Messages[at].Origin.Person(); at++ {
		if g.Messages[at].Origin == chat.Model && shared(old, valuesOf(at)) > 0 {
			g.supersedeMessage(r, at)
		}
	}
}

func (g *Graph) supersedeMessage(r remark, to int) {
	g.addEdge(Edge{Kind: Supersedes, From: r.at, To: to, Start: r.Start, End: r.End, Node: NoNode})
}

// mentions returns an upper bound on how many terms of subject n holds. It
// reads the spans' terms, and so spares most nodes the work of TopicOf.
func (g *Graph) mentions(n Node, subject []text.Term) int {
	spans := g.Messages[n.Message].Spans
	first, _ := slices.BinarySearchFunc(spans, n.Start+1, func(s Span, at int) int { return int(s.End) - at })
	count := 0
	for _, span := range spans[first:] {
		if int(span.Start) >= n.End {
			break
		}
		count += shared(subject, span.Terms)
	}
	return count
}

// shared counts the elements of a that b holds.
func shared[T comparable](a, b []T) int {
	count := 0
	for _, v := range a {
		if slices.Contains(b, v) {
			count++
		}
	}
	return count
}

func within[T comparable](a, b []T) bool { return shared(a, b) == len(a) }
