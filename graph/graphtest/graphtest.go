// Package graphtest makes graphs for tests, in a real SQLite database in memory.
// Its functions panic if that fails.
package graphtest

import (
	"compressor/graph"
	"compressor/internal/chat"
	"compressor/internal/store/sqlite"
)

// New returns an empty graph that indexes tool results.
func New() *graph.Graph {
	db, err := sqlite.Open(sqlite.Memory, sqlite.Schema{Format: 1, SQL: graph.Schema})
	if err != nil {
		panic(err)
	}
	g, err := graph.Load(db, graph.Options{IndexToolResults: true})
	if err != nil {
		panic(err)
	}
	return g
}

// Append adds a message.
func Append(g *graph.Graph, m chat.Message) {
	if err := g.Append([]graph.Record{{Message: m}}); err != nil {
		panic(err)
	}
}
