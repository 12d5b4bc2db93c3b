// Package graph is G_t: a session's messages, their spans, and the typed nodes
// and edges found in them.
//
// A [Graph] is one session in memory. [Analyze] prepares a message, and may run
// on many at once; [Graph.Append] adds it and links it to what came before. A
// [Store] keeps the graphs of one agent in SQLite. All of it can be derived
// again from the host's transcript.
package graph

import (
	"compressor/internal/chat"
	"compressor/internal/extract"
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
}

// A Message is a chat message with what was derived from it alone.
type Message struct {
	chat.Message
	Spans []Span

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
	// Whoever quotes the earlier message must quote the later one too.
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
	return &Graph{byKind: map[extract.Kind][]int{}, into: map[int][]int{}}
}

// Append adds a message from Analyze, with its nodes and edges.
func (g *Graph) Append(m *Message) {
	g.Messages = append(g.Messages, m)
	g.link(len(g.Messages)-1, m.found)
	m.found = nil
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

// Quote returns a node's words.
func (g *Graph) Quote(n Node) string { return g.Messages[n.Message].Text[n.Start:n.End] }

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
