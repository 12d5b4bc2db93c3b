package encoder

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const testDimensions = 384

func randomUnit(random *rand.Rand) []float32 {
	vector := make([]float32, testDimensions)
	for i := range vector {
		vector[i] = float32(random.NormFloat64())
	}
	scaleToUnit(vector)
	return vector
}

func set(tb testing.TB, table *Table, row int, stored []byte) {
	tb.Helper()
	if err := table.Set(row, stored); err != nil {
		tb.Fatal(err)
	}
}

func TestTableKeepsCosines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// A vector whose elements are all alike has the largest dot product that there can be.
	flat := slices.Repeat([]float32{1}, testDimensions)
	scaleToUnit(flat)
	table, vectors := NewTable(testDimensions), [][]float32{flat}
	for range 2*blockRows + 5 {
		vectors = append(vectors, randomUnit(random))
	}
	for _, row := range random.Perm(len(vectors)) {
		set(t, table, row, Quantize(vectors[row]))
	}
	var cosines []float32
	for _, query := range vectors[:3] {
		cosines = table.Cosines(query, cosines)
		for row, vector := range vectors {
			want := float64(Cosine(query, vector))
			if math.Abs(float64(cosines[row])-want) > 0.003 || math.Abs(float64(Cosine(query, table.Vector(row)))-want) > 0.003 {
				t.Fatalf("row %d has a cosine of %g, and its vector %g; want %g", row, cosines[row], Cosine(query, table.Vector(row)), want)
			}
		}
	}
}

func TestEmptyRows(t *testing.T) {
	table, vector := NewTable(testDimensions), randomUnit(rand.New(rand.NewPCG(1, 2)))
	if got := table.Cosines(vector, nil); len(got) != 0 {
		t.Errorf("an empty table gives %g", got)
	}
	set(t, table, 1, Quantize(vector))
	set(t, table, 2, Quantize(make([]float32, testDimensions)))
	if table.Has(0) || !table.Has(1) || table.Has(2) || table.Has(3) {
		t.Error("want a vector in row 1 alone")
	}
	set(t, table, 1, nil)
	if got := table.Cosines(vector, nil); !slices.Equal(got, []float32{0, 0, 0}) || table.Vector(1) != nil {
		t.Errorf("after erasing, the cosines are %g and the vector is %g", got, table.Vector(1))
	}
	if err := table.Set(0, make([]byte, 5)); err == nil {
		t.Error("a vector of the wrong size was taken")
	}
}

func BenchmarkCosines(b *testing.B) {
	table, query := NewTable(testDimensions), randomUnit(rand.New(rand.NewPCG(1, 2)))
	stored := Quantize(query)
	for row := range 200_000 {
		set(b, table, row, stored)
	}
	var cosines []float32
	for b.Loop() {
		cosines = table.Cosines(query, cosines)
	}
}
