// Package graph is G_t: a session's messages, their spans, and the typed nodes
// and edges found in them.
//
// A [Graph] is one session in memory. [Analyze] prepares a message, and may run
// on many at once; [Graph.Append] adds it and links it to what came before. A
// [Store] keeps the graphs of one agent in SQLite. All of it can be derived
// again from the host's transcript.
package graph

import (
	"slices"
	"sort"
	"strings"

	"compressor/internal/chat"
	"compressor/internal/extract"
	"compressor/internal/secret"
)

// A Graph only grows. It is not safe for concurrent use.
//
// Messages, nodes and edges refer to each other by index. The handle that
// people and models see for Messages[i] is #i+1.
type Graph struct {
	Messages []*Message
	Nodes    []Node
	Edges    []Edge

	byKind map[extract.Kind][]int // nodes of each kind, oldest first
	into   map[int][]int          // edges that point at each message, oldest first
	steps  steps

	saved   size  // how much of the graph its store has
	cut     bool  // the store has rows past saved that must go
	changed []int // messages that differ from the store's
}

type size struct{ messages, nodes, edges int }

func (g *Graph) size() size { return size{len(g.Messages), len(g.Nodes), len(g.Edges)} }

// A Message is a chat message with what was derived from it alone.
type Message struct {
	chat.Message
	Spans []Span

	// Saved is the number of tokens that shrinking took off a tool result. Text
	// is then the original, and Tokens the size of the host's copy.
	Saved int

	// Forgotten marks a message of which the user had some or all erased. The
	// host's copy still has it, and so must never be sent.
	Forgotten bool

	// found holds the statements from Analyze until Append makes nodes of them.
	found []extract.Statement
}

// A Node is a statement worth keeping: a rule, an open item, a decision and so on.
type Node struct {
	extract.Statement
	Message int  // where it was said
	Ended   bool // an edge has resolved or superseded it
}

// EdgeKind is what a later message does to an earlier one.
type EdgeKind uint8

// Edge kinds. Their values are stored.
const (
	// Resolves ends an open item as done, or a rule along with its task.
	Resolves EdgeKind = iota + 1
	// Supersedes changes, withdraws, cancels, lifts or repeats a statement.
	// Unless it repeats, whoever quotes the earlier words must quote the later too.
	Supersedes
)

// NoNode marks an edge that points at a message as a whole.
const NoNode = -1

// An Edge leads from the sentence [Start, End) of message From back to message
// To, and there to one node or to NoNode.
type Edge struct {
	Kind       EdgeKind
	From, To   int
	Start, End int
	Node       int
}

// New returns an empty graph.
func New() *Graph {
	return &Graph{
		byKind: map[extract.Kind][]int{},
		into:   map[int][]int{},
		steps:  steps{waiting: map[string][]int{}, byResult: map[int]int{}, byPath: map[string][]int{}},
	}
}

// assemble makes a graph of its parts, and reports whether they fit together.
func assemble(messages []*Message, nodes []Node, edges []Edge) (*Graph, bool) {
	g := New()
	for _, m := range messages {
		g.addMessage(m)
	}
	quotes := func(message, start, end int) bool {
		return 0 <= message && message < len(messages) && 0 <= start && start <= end && end <= len(messages[message].Text)
	}
	for _, n := range nodes {
		if n.Ended = false; !quotes(n.Message, n.Start, n.End) {
			return nil, false
		}
		g.addNode(n)
	}
	for _, e := range edges {
		if !quotes(e.From, e.Start, e.End) || !quotes(e.To, 0, 0) || e.Node < NoNode || e.Node >= len(nodes) {
			return nil, false
		}
		g.addEdge(e)
	}
	return g, true
}

// Before returns the graph as it stood with its first n messages. Saving it
// removes the later ones from the store.
func (g *Graph) Before(n int) *Graph {
	nodes := sort.Search(len(g.Nodes), func(i int) bool { return g.Nodes[i].Message >= n })
	edges := sort.Search(len(g.Edges), func(i int) bool { return g.Edges[i].From >= n })
	early, _ := assemble(g.Messages[:n], g.Nodes[:nodes], g.Edges[:edges])
	early.saved = size{min(g.saved.messages, n), min(g.saved.nodes, nodes), min(g.saved.edges, edges)}
	early.cut, early.changed = true, slices.DeleteFunc(slices.Clone(g.changed), func(at int) bool { return at >= n })
	return early
}

// Append adds a message from Analyze, with its nodes and edges.
func (g *Graph) Append(m *Message) {
	g.addMessage(m)
	g.link(len(g.Messages)-1, m.found)
	m.found = nil
}

// Holds reports whether c is the message at an index, read from the host's
// transcript again. The host may have renamed it, and cut a tool result's text.
func (g *Graph) Holds(at int, c chat.Message) bool {
	m := g.Messages[at]
	if m.Role != c.Role || m.Time != c.Time || m.CallID != c.CallID {
		return false
	}
	return m.Role == chat.ToolResult || m.Tokens == c.Tokens && (m.Forgotten || m.Text == c.Text || m.Text == secret.Mask(c.Text))
}

// Refresh gives the message at an index the id and size of c, the host's copy.
// It keeps its text.
func (g *Graph) Refresh(at int, c chat.Message) {
	if m := g.Messages[at]; m.ID != c.ID || m.Tokens != c.Tokens {
		m.ID, m.Tokens, m.Saved = c.ID, c.Tokens, max(m.Saved+m.Tokens-c.Tokens, 0)
		g.changed = append(g.changed, at)
	}
}

// NextPrompt returns the first message in the user's role after at, or limit
// if there is none before that.
func (g *Graph) NextPrompt(at, limit int) int {
	next := at + 1
	for next < limit && g.Messages[next].Role != chat.User {
		next++
	}
	return next
}

// LastPrompt returns the last message in the user's role before end, or limit
// if there is none after that.
func (g *Graph) LastPrompt(end, limit int) int {
	at := end - 1
	for at > limit && g.Messages[at].Role != chat.User {
		at--
	}
	return max(at, limit)
}

// OfKind returns the indexes of the nodes of a kind, ended ones too, oldest
// first. The caller must not change them.
func (g *Graph) OfKind(kind extract.Kind) []int { return g.byKind[kind] }

// Into returns the edges that point at a message, oldest first.
func (g *Graph) Into(message int) []Edge {
	var edges []Edge
	for _, i := range g.into[message] {
		edges = append(edges, g.Edges[i])
	}
	return edges
}

// Superseding returns those of them that supersede it from before message end.
func (g *Graph) Superseding(message, end int) []Edge {
	return slices.DeleteFunc(g.Into(message), func(e Edge) bool { return e.Kind != Supersedes || e.From >= end })
}

// Repeats reports whether an edge only says its node again.
func (g *Graph) Repeats(e Edge) bool {
	return e.Node != NoNode && strings.EqualFold(bare(g.Sentence(e)), bare(g.Quote(g.Nodes[e.Node])))
}

// Sentence returns the words that an edge leads from.
func (g *Graph) Sentence(e Edge) string { return g.Messages[e.From].Text[e.Start:e.End] }

// Quote returns a node's words.
func (g *Graph) Quote(n Node) string { return g.Messages[n.Message].Text[n.Start:n.End] }

func (g *Graph) addMessage(m *Message) {
	g.steps.add(len(g.Messages), m)
	g.Messages = append(g.Messages, m)
}

func (g *Graph) addNode(n Node) {
	g.byKind[n.Kind] = append(g.byKind[n.Kind], len(g.Nodes))
	g.Nodes = append(g.Nodes, n)
}

func (g *Graph) addEdge(e Edge) {
	g.into[e.To] = append(g.into[e.To], len(g.Edges))
	g.Edges = append(g.Edges, e)
	if e.Node != NoNode {
		g.Nodes[e.Node].Ended = true
	}
}
