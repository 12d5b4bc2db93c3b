// Package kernel holds the arithmetic in which a sentence encoder spends its time.
//
// Activations are matrices with a row for each feature and a column for each
// token. A vector register then holds one feature of several tokens, so weights
// are used in the order in which they are stored, and no sum crosses a
// register's lanes. No column affects another, which makes padding harmless.
//
// Each routine is written in Go, and again in assembly where that pays. The
// versions agree to within rounding. The exported functions check all bounds.
package kernel

// The routines work on whole tiles. They round a matrix's size up to these, so
// its Data must have room for that.
const (
	TileRows = 8
	TileCols = 16
)

// stripCols is the number of columns that the softmax and normalize routines take at once.
const stripCols = 8

// A Matrix is a view of Data in which row i starts at Data[i*Stride].
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// Part returns the view of the given size whose first element is m's at row, col.
func (m Matrix) Part(row, col, rows, cols int) Matrix {
	return Matrix{m.Data[row*m.Stride+col:], rows, cols, m.Stride}
}

// Row returns row i, without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// strip returns the data from the top of column col to the bottom of the last of width columns.
func (m Matrix) strip(col, width int) []float32 {
	return m.Data[col : col+(m.Rows-1)*m.Stride+width]
}

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// routines are the inner loops for one kind of processor. The Go versions, in
// portable.go, give their contracts.
type routines struct {
	name      string
	tile      func(c, a, b []float32, bias *[TileRows]float32, depth, cStride, aRowStep, aColStep, bStride int)
	gelu      func(x []float32)
	softmax   func(x []float32, rows, stride int, scale float32)
	normalize func(x, add, gain, bias []float32, stride int, epsilon float32)
	dots      func(out []int32, rows []byte, query []int16)
}

// fastest is the last of the routines that this processor can run.
var fastest = supported()[len(supported())-1]

// Multiply sets c to a times b, and adds bias[i] to row i unless bias is nil.
func Multiply(c, a, b Matrix, bias []float32) {
	fastest.multiply(c, a.Data, a.Stride, 1, b, bias)
}

// MultiplyTransposed sets c to the transpose of a times b.
func MultiplyTransposed(c, a, b Matrix) {
	fastest.multiply(c, a.Data, 1, a.Stride, b, nil)
}

// noBias is never written to.
var noBias [TileRows]float32

// blockCols is the number of b's columns that multiply works through before it
// moves on, chosen so that they stay in the second-level cache.
const blockCols = 64

// multiply is Multiply for a left factor whose element i, k is a[i*aRowStep+k*aColStep].
func (r *routines) multiply(c Matrix, a []float32, aRowStep, aColStep int, b Matrix, bias []float32) {
	aSpan := (TileRows-1)*aRowStep + (b.Rows-1)*aColStep + 1
	cSpan := (TileRows-1)*c.Stride + TileCols
	for block := 0; block < c.Cols; block += blockCols {
		for row := 0; row < c.Rows; row += TileRows {
			rowBias := &noBias
			if bias != nil {
				rowBias = (*[TileRows]float32)(bias[row:])
			}
			for col := block; col < min(block+blockCols, c.Cols); col += TileCols {
				r.tile(c.Data[row*c.Stride+col:][:cSpan], a[row*aRowStep:][:aSpan], b.strip(col, TileCols),
					rowBias, b.Rows, c.Stride, aRowStep, aColStep, b.Stride)
			}
		}
	}
}

// GELU applies the Gaussian error linear unit to every element of m.
func GELU(m Matrix) {
	m.Cols = RoundUp(m.Cols, TileCols)
	for i := range m.Rows {
		fastest.gelu(m.Row(i))
	}
}

// Softmax multiplies m by scale, which is positive, and replaces each column with its softmax.
func Softmax(m Matrix, scale float32) {
	for col := 0; col < m.Cols; col += stripCols {
		fastest.softmax(m.strip(col, stripCols), m.Rows, m.Stride, scale)
	}
}

// AddAndNormalize adds add, which has m's shape and stride, to m. It then gives each
// column a mean of 0 and a variance of 1, multiplies it by gain and adds bias.
func AddAndNormalize(m, add Matrix, gain, bias []float32, epsilon float32) {
	add = Matrix{add.Data, m.Rows, m.Cols, m.Stride}
	for col := 0; col < m.Cols; col += stripCols {
		fastest.normalize(m.strip(col, stripCols), add.strip(col, stripCols), gain[:m.Rows], bias[:m.Rows], m.Stride, epsilon)
	}
}

// Dots sets out[i] to the dot product of query and the ith run of len(query)
// signed bytes in rows. The query's length is a positive multiple of TileCols.
func Dots(out []int32, rows []byte, query []int16) {
	if len(query) == 0 || len(query)%TileCols != 0 {
		panic("kernel: the query's length is not a positive multiple of TileCols")
	}
	if len(out) > 0 {
		fastest.dots(out, rows[:len(out)*len(query)], query)
	}
}
