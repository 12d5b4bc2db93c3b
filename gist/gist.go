// Package gist is C_t: what a session means, as vectors.
//
// A [Model] encodes the spans of each session in the background, and [Vectors]
// keeps them and finds those that are close to a prompt. Without a model there
// are no vectors, and nothing fails.
//
// [Vectors.Episodes] pools the vectors into a bounded [Matrix] of what the
// session has been about, which reports show. It plays no part in ranking.
package gist

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"compressor/graph"
)

const (
	// Pooling costs this many times more across a pause, and for a protected row.
	pauseCost     = 8
	protectedCost = 2

	turnCost = 1.0 / 32 // of each turn in a pooled row
)

// A Vector places a text among others. Vectors of alike texts point the same way.
type Vector []float32

// Similarity returns the cosine of two vectors, or 0 if either is empty.
func Similarity(a, b Vector) float32 {
	norms := vek32.Dot(a, a) * vek32.Dot(b, b)
	if norms == 0 {
		return 0
	}
	return vek32.Dot(a, b) / float32(math.Sqrt(float64(norms)))
}

// A Row stands for messages [From, To).
type Row struct {
	Vector    Vector
	From, To  int
	Pause     bool // the session had rested before From
	Protected bool // it holds something that should not blur

	// Topic is what a person said in it that is most typical of it, or nil. [Vectors.Episodes] sets it.
	Topic *graph.Span

	turns float32
	cost  float32 // of pooling with the row before
}

// A Matrix holds rows in time order. A turn adds a row. At the bound, the two
// neighbours that lose least by it are pooled, so the rows settle into episodes
// and the matrix keeps its size however long the session runs:
//
//	turns  login login login | invoices invoices | login
//	rows   [0, 6)              [6, 10)             [10, 12)
//
// It is derived when it is asked for and never stored. It is not safe for concurrent use.
type Matrix struct {
	Rows []Row

	limit int
	ema   float32
	spare Vector // of the last row that was pooled away
}

// New returns a matrix of at most limit rows. Ema, from 0 to 1, is the weight
// of the newer turns in a pooled row; at 0.5 all turns count alike.
func New(limit int, ema float64) *Matrix { return &Matrix{limit: max(limit, 1), ema: float32(ema)} }

// Add appends a turn's row. It keeps a copy of the vector.
func (m *Matrix) Add(row Row) {
	row.Vector, m.spare = append(m.spare[:0], row.Vector...), nil
	if norm := vek32.Norm(row.Vector); norm > 0 {
		vek32.MulNumber_Inplace(row.Vector, 1/norm)
	}
	row.turns = 1
	m.Rows = append(m.Rows, row)
	m.price(len(m.Rows) - 1)
	if len(m.Rows) <= m.limit {
		return
	}
	cheapest := 1
	for i := 2; i < len(m.Rows); i++ {
		if m.Rows[i].cost < m.Rows[cheapest].cost {
			cheapest = i
		}
	}
	m.pool(cheapest)
}

// pool merges row i into the one before it.
func (m *Matrix) pool(i int) {
	older, newer := &m.Rows[i-1], m.Rows[i]
	a, b := (1-m.ema)*older.turns, m.ema*newer.turns
	vek32.MulNumber_Inplace(older.Vector, a/(a+b))
	vek32.MulNumber_Inplace(newer.Vector, b/(a+b))
	vek32.Add_Inplace(older.Vector, newer.Vector)
	older.To = newer.To
	older.turns += newer.turns
	older.Protected = older.Protected || newer.Protected
	m.Rows, m.spare = slices.Delete(m.Rows, i, i+1), newer.Vector
	m.price(i - 1)
	m.price(i)
}

// price sets the cost of pooling row i with the one before. As in Ward's
// method it grows with the smaller row's size. It also grows, slowly, with the
// size of the result, or else a large row would swallow each new turn.
func (m *Matrix) price(i int) {
	if i == 0 || i >= len(m.Rows) {
		return
	}
	older, newer := &m.Rows[i-1], &m.Rows[i]
	const floor = 1.05 // so that size still decides between equal rows
	turns := older.turns + newer.turns
	newer.cost = (floor - Similarity(older.Vector, newer.Vector)) * (older.turns*newer.turns/turns + turnCost*turns)
	if newer.Pause {
		newer.cost *= pauseCost
	}
	if older.Protected || newer.Protected {
		newer.cost *= protectedCost
	}
}
