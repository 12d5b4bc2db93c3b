package graph

import "compressor/internal/extract"

// link makes nodes of what message at states, and edges to what that ends.
func (g *Graph) link(at int, found []extract.Statement) {
	for _, s := range found {
		if !s.Kind.Acts() {
			g.addNode(Node{Statement: s, Message: at})
		}
	}
}
