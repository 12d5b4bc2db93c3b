package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each test compares every set of routines that this processor can run with the
// textbook formula in float64, and so with each other.

func normals(random *rand.Rand, n int, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64() * deviation)
	}
	return values
}

// padded returns a random matrix with room for whole tiles.
func padded(random *rand.Rand, rows, cols int) Matrix {
	stride := RoundUp(cols, TileCols) + 3
	return Matrix{normals(random, RoundUp(rows, TileRows)*stride, 1), rows, cols, stride}
}

func near(got float32, want, tolerance float64) bool { return math.Abs(float64(got)-want) <= tolerance }

func TestMultiply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range supported() {
		for trial := range 40 {
			rows, depth, cols := 1+random.IntN(30), 1+random.IntN(70), 1+random.IntN(2*blockCols)
			a, b, c := padded(random, rows, depth), padded(random, depth, cols), padded(random, rows, cols)
			rowStep, colStep, bias := a.Stride, 1, normals(random, RoundUp(rows, TileRows), 1)
			if trial%2 == 1 {
				a = padded(random, depth, rows)
				rowStep, colStep, bias = 1, a.Stride, nil
			}
			r.multiply(c, a.Data, rowStep, colStep, b, bias)
			for i := range rows {
				for j, got := range c.Row(i) {
					var want float64
					if bias != nil {
						want = float64(bias[i])
					}
					for k := range depth {
						want += float64(a.Data[i*rowStep+k*colStep]) * float64(b.Row(k)[j])
					}
					if !near(got, want, 1e-4) {
						t.Fatalf("%s: %d×%d times %d×%d: element %d, %d is %g, want %g", r.name, rows, depth, depth, cols, i, j, got, want)
					}
				}
			}
		}
	}
}

func TestGELU(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range supported() {
		in := append(normals(random, 1020, 4), 0, 1e-30, 1e30, -1e30)
		out := slices.Clone(in)
		r.gelu(out)
		for i, x := range in {
			if want := float64(x) * math.Erfc(-float64(x)/math.Sqrt2) / 2; !near(out[i], want, 3e-6) {
				t.Fatalf("%s: GELU(%g) = %g, want %g", r.name, x, out[i], want)
			}
		}
	}
}

func TestSoftmax(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range supported() {
		for _, scale := range []float64{0.125, 3, 500} {
			for _, rows := range []int{1, 2, 77} {
				in := padded(random, rows, stripCols)
				out := slices.Clone(in.Data)
				r.softmax(out, rows, in.Stride, float32(scale))
				for col := range stripCols {
					for row := range rows {
						var sum float64
						for other := range rows {
							sum += math.Exp(scale * float64(in.Row(other)[col]-in.Row(row)[col]))
						}
						if got := out[row*in.Stride+col]; !near(got, 1/sum, 1e-5) {
							t.Fatalf("%s: scale %g: element %d, %d of %d rows is %g, want %g", r.name, scale, row, col, rows, got, 1/sum)
						}
					}
				}
			}
		}
	}
}

func TestNormalize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range supported() {
		const rows, epsilon = 50, 0.25
		in, add := padded(random, rows, stripCols), padded(random, rows, stripCols)
		gain, bias, out := normals(random, rows, 1), normals(random, rows, 1), slices.Clone(in.Data)
		r.normalize(out, add.Data, gain, bias, in.Stride, epsilon)
		for col := range stripCols {
			x := func(row int) float64 { return float64(in.Row(row)[col] + add.Row(row)[col]) }
			var mean, meanSquare float64
			for row := range rows {
				mean += x(row) / rows
				meanSquare += x(row) * x(row) / rows
			}
			for row := range rows {
				want := (x(row)-mean)/math.Sqrt(meanSquare-mean*mean+epsilon)*float64(gain[row]) + float64(bias[row])
				if got := out[row*in.Stride+col]; !near(got, want, 1e-5) {
					t.Fatalf("%s: element %d, %d is %g, want %g", r.name, row, col, got, want)
				}
			}
		}
	}
}

func TestDots(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range supported() {
		for _, width := range []int{16, 48, 384} {
			got, want := make([]int32, 5), make([]int32, 5)
			rows, query := make([]byte, len(got)*width), make([]int16, width)
			for i := range query {
				query[i] = int16(random.IntN(8001) - 4000)
			}
			for i := range rows {
				value := random.IntN(256) - 128
				rows[i] = byte(value)
				want[i/width] += int32(value * int(query[i%width]))
			}
			if r.dots(got, rows, query); !slices.Equal(got, want) {
				t.Errorf("%s: width %d: got %d, want %d", r.name, width, got, want)
			}
		}
	}
}

func BenchmarkMultiply(b *testing.B) {
	const rows, depth, cols, stride = 1536, 384, 64, 80
	random := rand.New(rand.NewPCG(1, 2))
	weights := normals(random, rows*depth, 1)
	in, out := Matrix{normals(random, depth*stride, 1), depth, cols, stride}, Matrix{make([]float32, rows*stride), rows, cols, stride}
	for _, r := range supported() {
		b.Run(r.name, func(b *testing.B) {
			for b.Loop() {
				r.multiply(out, weights, depth, 1, in, nil)
			}
			b.ReportMetric(2*rows*depth*cols*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
