package encoder

import (
	"fmt"
	"math"
	"slices"

	"compressor/gist/encoder/internal/kernel"
)

// Quantize returns the form of a vector that is stored: a signed byte for each
// dimension, scaled so that the largest is ±127. Only the direction is kept,
// and cosines change by less than 0.003.
func Quantize(vector []float32) []byte {
	stored := make([]byte, len(vector))
	for i, x := range roundTo(math.MaxInt8, vector) {
		stored[i] = byte(x)
	}
	return stored
}

// roundTo scales a vector so that its largest element is ±limit, and rounds it.
func roundTo(limit float64, vector []float32) []int16 {
	largest := math.SmallestNonzeroFloat32
	for _, x := range vector {
		largest = max(largest, math.Abs(float64(x)))
	}
	rounded := make([]int16, len(vector))
	for i, x := range vector {
		rounded[i] = int16(math.Round(float64(x) / largest * limit))
	}
	return rounded
}

// blockRows is the number of vectors in each allocation of a table, so that a table grows without copying.
const blockRows = 256

// A Table holds quantized vectors, in numbered rows, and compares a query with
// all of them at once. Reading is safe for concurrent use; [Table.Set] is not.
type Table struct {
	dimensions int
	blocks     [][]byte
	scales     []float32 // what gives each row a length of 1, or 0 if the row is empty
}

// NewTable returns an empty table for vectors of an [Encoder.Dimensions].
func NewTable(dimensions int) *Table { return &Table{dimensions: dimensions} }

// Len returns the number of rows, which is one more than the last that was set.
func (t *Table) Len() int { return len(t.scales) }

// Has reports whether a row holds a vector.
func (t *Table) Has(row int) bool { return row < t.Len() && t.scales[row] != 0 }

// Set copies what [Quantize] returned into a row, or erases the row if stored is
// empty. The table grows as needed, and rows that have not been set are empty.
func (t *Table) Set(row int, stored []byte) error {
	if len(stored) != 0 && len(stored) != t.dimensions {
		return fmt.Errorf("a stored vector has %d dimensions, and should have %d", len(stored), t.dimensions)
	}
	for len(t.blocks) <= row/blockRows {
		t.blocks = append(t.blocks, make([]byte, blockRows*t.dimensions))
	}
	if row >= t.Len() {
		t.scales = append(t.scales, make([]float32, row+1-t.Len())...)
	}
	clear(t.row(row))
	copy(t.row(row), stored)
	squares := 0
	for _, b := range stored {
		squares += int(int8(b)) * int(int8(b))
	}
	t.scales[row] = inverseRoot(squares)
	return nil
}

func (t *Table) row(row int) []byte {
	return t.blocks[row/blockRows][row%blockRows*t.dimensions:][:t.dimensions]
}

// inverseRoot returns what scales a vector with this sum of squares to a length of 1, or 0 if nothing does.
func inverseRoot(squares int) float32 {
	if squares == 0 {
		return 0
	}
	return float32(1 / math.Sqrt(float64(squares)))
}

// Vector returns the vector in a row, with a length of 1, or nil if the row is empty.
func (t *Table) Vector(row int) []float32 {
	if !t.Has(row) {
		return nil
	}
	vector := make([]float32, t.dimensions)
	for i, b := range t.row(row) {
		vector[i] = float32(int8(b)) * t.scales[row]
	}
	return vector
}

// Cosines returns the cosine between query and each row, which is 0 for an empty
// row. The query has the table's dimensions and any length. The result reuses
// buffer, which may be nil.
func (t *Table) Cosines(query, buffer []float32) []float32 {
	// The query keeps as many bits as it can without a dot product overflowing.
	limit := min(math.MaxInt16, math.MaxInt32/-math.MinInt8/t.dimensions)
	rounded, squares := roundTo(float64(limit), query[:t.dimensions]), 0
	for _, x := range rounded {
		squares += int(x) * int(x)
	}
	scale := inverseRoot(squares)

	cosines, dots := slices.Grow(buffer[:0], t.Len()), make([]int32, blockRows)
	for _, block := range t.blocks {
		scales := t.scales[len(cosines):min(len(cosines)+blockRows, t.Len())]
		kernel.Dots(dots[:len(scales)], block, rounded)
		for i, rowScale := range scales {
			cosines = append(cosines, float32(dots[i])*scale*rowScale)
		}
	}
	return cosines
}

// Cosine returns the cosine between two rows, which is 0 if either is empty.
func (t *Table) Cosine(a, b int) float32 {
	x, y, dot := t.row(a), t.row(b), int32(0)
	for i := range x {
		dot += int32(int8(x[i])) * int32(int8(y[i]))
	}
	return float32(dot) * t.scales[a] * t.scales[b]
}
