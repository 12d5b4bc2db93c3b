package graph

import (
	"iter"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/extract"
)

// Linking keeps no state beside the nodes and edges, so a loaded graph goes on
// exactly as the one that was stored. These bounds on looking back keep its
// cost the same in a session of any length.
const (
	nodeReach    = 256  // nodes of one kind
	ruleReach    = 2048 // rules, for the rare message that lifts one
	messageReach = 400  // messages, tool traffic included
)

// link makes nodes of what message at states, and edges to what that ends.
func (g *Graph) link(at int, found []extract.Statement) {
	m := g.Messages[at]
	for _, s := range found {
		if s.Kind.Acts() {
			g.act(remark{s, at})
		}
	}
	for _, s := range found {
		if !s.Kind.Acts() {
			g.replace(remark{s, at})
			g.addNode(Node{Statement: s, Message: at})
		}
	}
	// An agent that has answered through a tool ends its turn with a silent token.
	silent := at > 0 && m.Role == chat.Assistant && g.Messages[at-1].Origin == chat.Tool
	if (m.Origin == chat.Model || silent) && len(m.Calls) == 0 && !m.Failed && m.Text != "" {
		g.answer(at)
	}
}

// A remark is a statement of the message that is being linked.
type remark struct {
	extract.Statement
	at int
}

func (g *Graph) words(r remark) string { return g.Messages[r.at].Text[r.Start:r.End] }

func (g *Graph) act(r remark) {
	topic := extract.TopicOf(g.words(r))
	switch r.Kind {
	case extract.Permission:
		g.permit(r, topic)
	case extract.Withdrawal:
		g.withdraw(r, topic)
	case extract.Correction:
		if !g.update(r, topic) {
			g.correct(r, topic)
		}
	case extract.Update:
		g.update(r, extract.TopicOf(extract.ChangeIn(g.words(r))))
	case extract.Completion:
		g.complete(r, topic)
	case extract.TaskEnd:
		g.endTask(r)
	default:
	}
}

// replace ends the statements that r repeats or gives another value.
func (g *Graph) replace(r remark) {
	if r.Kind == extract.OpenItem && r.Task {
		g.moveOn(r)
		return
	}
	words := bare(g.words(r))
	for i, n := range g.live(r.Kind, r.at, nodeReach) {
		if extra := n.End - n.Start - len(words); extra < 0 || extra > len("。") {
			continue
		}
		// Only the author's own copy stands in for a statement: another's has other authority.
		if n.Task == r.Task && strings.EqualFold(bare(g.Quote(n)), words) && g.sameAuthor(r.at, n.Message) {
			g.end(Supersedes, r, i)
			return
		}
	}
	switch r.Kind {
	case extract.Rule:
		g.overrule(r)
	case extract.Fact, extract.Decision:
		g.revalue(r)
	default:
	}
}

func bare(sentence string) string { return strings.TrimRight(sentence, ".!。！ ") }

// live yields, newest first, the nodes from before message at that have not
// ended, among the last reach of a kind.
func (g *Graph) live(kind extract.Kind, at, reach int) iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		all := g.byKind[kind]
		for k := len(all) - 1; k >= max(0, len(all)-reach); k-- {
			if n := g.Nodes[all[k]]; !n.Ended && n.Message < at && !yield(all[k], n) {
				return
			}
		}
	}
}

// end adds an edge from r to a node.
func (g *Graph) end(kind EdgeKind, r remark, node int) {
	g.addEdge(Edge{Kind: kind, From: r.at, To: g.Nodes[node].Message, Start: r.Start, End: r.End, Node: node})
}

// sameAuthor compares ids, since two people may share a name. Guests who have
// neither cannot be told apart, so none of them counts as another's author.
func (g *Graph) sameAuthor(i, j int) bool {
	a, b := g.Messages[i], g.Messages[j]
	if a.Origin != b.Origin || a.SenderID != b.SenderID {
		return false
	}
	return a.SenderID != "" || a.Origin != chat.Guest && a.Sender == b.Sender
}

// mayEnd reports whether the author of message at may lift or cancel what n says.
func (g *Graph) mayEnd(at int, n Node) bool {
	return g.Messages[at].Origin == chat.Owner || g.sameAuthor(at, n.Message)
}

// previous returns the last message before at by the same author, or -1.
func (g *Graph) previous(at int) int {
	for i := at - 1; i >= max(0, at-messageReach); i-- {
		if g.sameAuthor(at, i) {
			return i
		}
	}
	return -1
}
