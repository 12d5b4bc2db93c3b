package graph

import (
	"slices"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/text"
)

// This file ends rules and open items. A rule that is lifted by mistake is
// gone from every later request, so each doubt is decided for keeping it.

// permit lifts the rules whose whole subject r allows, and nothing narrower:
// "you can push now" leaves "never push to main" standing, and so does "you can
// push to staging now". One exception serves everyday speech: leave to act
// without asking lifts the only rule about asking that names the act. A lasting
// permission that lifts nothing is kept as a rule, so that both are seen.
func (g *Graph) permit(r remark, topic extract.Topic) {
	var partial []int
	for i, n := range g.live(extract.Rule, r.at, ruleReach) {
		if !g.mayEnd(r.at, n) || len(topic.Subject) > 0 && g.mentions(n, topic.Subject) == 0 {
			continue
		}
		rule := extract.TopicOf(g.Quote(n))
		switch {
		case !releases(topic, rule), !within(topic.Values, rule.Values):
		case !within(topic.Subject, rule.Subject) || len(topic.Subject) == 0 && !rule.Asking:
		case len(topic.Subject) == len(rule.Subject):
			g.end(Supersedes, r, i)
			return
		case rule.Asking && !rule.Several && (len(topic.Subject) > 0 || len(rule.Subject) == 0):
			partial = append(partial, i)
		}
	}
	if len(partial) == 1 {
		g.end(Supersedes, r, partial[0])
	} else if topic.Standing || topic.Waives || topic.Asking && topic.Without {
		r.Kind = extract.Rule
		g.addNode(Node{Statement: r.Statement, Message: r.at})
	}
}

// releases reports whether a permission is of the sort that undoes a rule: leave
// not to ask for a duty to ask, leave for a ban, and a waiver for any other duty.
func releases(permission, rule extract.Topic) bool {
	if rule.Asking {
		return permission.Asking && (permission.Waives || permission.Without)
	}
	return rule.Forbids != permission.Waives
}

// overrule ends the rule that the new rule r plainly takes the place of.
func (g *Graph) overrule(r remark) {
	words := g.words(r)
	topic := extract.TopicOf(words)
	if r.Task || topic.Language == "" && len(topic.Rejected) == 0 && !topic.Changes {
		return
	}
	besidesLanguage := func(s, language string) []text.Term {
		return extract.TopicOf(strings.Replace(s, language, " ", 1)).Subject
	}
	for i, n := range g.live(extract.Rule, r.at, nodeReach) {
		if !g.mayEnd(r.at, n) || g.mentions(n, topic.Subject) < max(1, len(topic.Subject)/2) {
			continue
		}
		old := extract.TopicOf(g.Quote(n))
		chosen := slices.DeleteFunc(slices.Clone(old.Subject), func(t text.Term) bool { return slices.Contains(old.Rejected, t) })
		// "Answer in German", then "answer in English".
		language := old.Language != "" && topic.Language != "" && !old.Forbids && !topic.Forbids &&
			slices.Equal(besidesLanguage(g.Quote(n), old.Language), besidesLanguage(words, topic.Language))
		// "Use tabs", then "use spaces, not tabs".
		choice := r.Confidence > 0.5 && (!old.Forbids || len(old.Rejected) > 0) && !old.Asking && within(chosen, topic.Subject) &&
			len(topic.Subject) == len(chosen)+1 && shared(chosen, topic.Rejected) == 1 && len(topic.Rejected) == 1 && len(chosen) > 1
		// "Always wrap at 80", then "from now on wrap at 100".
		value := topic.Changes && !old.Forbids && !topic.Forbids && slices.Equal(old.Subject, topic.Subject) &&
			len(old.Values) == 1 && len(topic.Values) == 1
		if language || choice || value {
			g.end(Supersedes, r, i)
			return
		}
	}
}

// withdraw ends what r names, or else what its author said last. It lifts a
// rule only if r speaks of a rule, or follows it directly.
func (g *Graph) withdraw(r remark, topic extract.Topic) {
	if len(topic.Subject) == 0 {
		g.withdrawLast(r, topic)
		return
	}
	if topic.Rule {
		var named []int
		for i, n := range g.live(extract.Rule, r.at, ruleReach) {
			if g.mayEnd(r.at, n) && g.mentions(n, topic.Subject) > 0 && within(topic.Subject, extract.TopicOf(g.Quote(n)).Subject) {
				named = append(named, i)
			}
		}
		if len(named) == 1 {
			g.end(Supersedes, r, named[0])
		}
		return
	}
	if i := g.bestItem(r, topic); i != NoNode {
		g.end(Supersedes, r, i)
		return
	}
	g.update(r, topic)
}

func (g *Graph) withdrawLast(r remark, topic extract.Topic) {
	last := g.previous(r.at)
	if last < 0 {
		return
	}
	if !topic.Rule {
		g.correct(r, topic)
		return
	}
	// "That rule" is clear if the author's last message made just one, or they have just one.
	var own, recent []int
	for i, n := range g.live(extract.Rule, r.at, ruleReach) {
		if g.sameAuthor(r.at, n.Message) {
			if own = append(own, i); n.Message == last {
				recent = append(recent, i)
			}
		}
	}
	if len(recent) == 1 {
		g.end(Supersedes, r, recent[0])
	} else if len(own) == 1 {
		g.end(Supersedes, r, own[0])
	}
}

// complete resolves the open item that r reports as done.
func (g *Graph) complete(r remark, topic extract.Topic) {
	if i := g.bestItem(r, topic); i != NoNode {
		g.end(Resolves, r, i)
	}
}

// bestItem returns the open item that shares most of its subject with r, and
// at least half, or NoNode. A person may name an item more briefly than that.
func (g *Graph) bestItem(r remark, topic extract.Topic) int {
	model := g.Messages[r.at].Origin == chat.Model
	best, most := NoNode, 0
	for i, n := range g.live(extract.OpenItem, r.at, nodeReach) {
		if model && g.awaitsAnswer(n) || !model && !g.mayEnd(r.at, n) || g.mentions(n, topic.Subject) <= most {
			continue
		}
		item := extract.TopicOf(g.Quote(n)).Subject
		k := shared(item, topic.Subject)
		if k > most && (2*k > len(item) || k >= 2 && 2*k == len(item) || !model && k == len(topic.Subject)) {
			best, most = i, k
		}
	}
	return best
}

// answer resolves the plain requests that the final answer at deals with. One
// that only asks back or gives up leaves the newest of them open.
func (g *Graph) answer(at int) {
	s := g.Messages[at].Text
	r := remark{at: at}
	for start, end := range text.Sentences(text.Clip(s, 400)) {
		r.Start, r.End = start, end
		break
	}
	stalls := extract.Stalls(g.words(r))
	newest := -1
	for i, n := range g.live(extract.OpenItem, at, nodeReach) {
		if n.Task && g.Messages[n.Message].Origin == chat.Model {
			// A promise that nobody takes up lapses.
			if at-n.Message > messageReach/4 {
				g.end(Resolves, r, i)
			}
			continue
		}
		if !g.awaitsAnswer(n) {
			continue
		}
		if newest = max(newest, n.Message); !stalls || n.Message < newest {
			g.end(Resolves, r, i)
		}
	}
}

// moveOn ends the plain requests whose turn broke off, once their author asks
// for something else. A request that joins a running turn ends none.
func (g *Graph) moveOn(r remark) {
	if r.at == 0 || g.Messages[r.at-1].Role != chat.Assistant || !g.Messages[r.at-1].Failed || len(extract.TopicOf(g.words(r)).Subject) < 2 {
		return
	}
	for i, n := range g.live(extract.OpenItem, r.at, nodeReach) {
		if g.sameAuthor(r.at, n.Message) && g.awaitsAnswer(n) {
			g.end(Resolves, r, i)
		}
	}
}

// awaitsAnswer reports whether n is a plain request, which ends with its answer.
// One whose turn ended with only a promise stays open until it is reported done.
func (g *Graph) awaitsAnswer(n Node) bool {
	if !n.Task || !g.Messages[n.Message].Origin.Person() {
		return false
	}
	next := g.Messages[n.Message+1:]
	worksOn := len(next) > 1 && next[1].Origin == chat.Model
	return next[0].Origin != chat.Model || len(next[0].Calls) > 0 || worksOn || !extract.Promises(next[0].Text)
}

// endTask ends the rules that were given for the task that r closes.
func (g *Graph) endTask(r remark) {
	for i, n := range g.live(extract.Rule, r.at, nodeReach) {
		if n.Task && g.mayEnd(r.at, n) {
			g.end(Resolves, r, i)
		}
	}
}
