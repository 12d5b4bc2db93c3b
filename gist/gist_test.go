package gist

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func vector(s string) Vector {
	subjects := []string{"login", "invoice", "garden", "kiln"}
	v := make(Vector, len(subjects))
	if i := slices.Index(subjects, strings.Trim(s, "!|")); i >= 0 {
		v[i] = 1
	}
	return v
}

// play adds a turn of one message for each word. A "!" protects it, and a "|" marks a pause before it.
func play(m *Matrix, turns string) {
	for i, turn := range strings.Fields(turns) {
		m.Add(Row{Vector: vector(turn), From: i, To: i + 1, Protected: strings.Contains(turn, "!"), Pause: strings.Contains(turn, "|")})
	}
}

func TestPooling(t *testing.T) {
	for _, c := range []struct {
		name, turns string
		starts      []int
	}{
		{"rows settle into episodes", "login login login invoice invoice login", []int{0, 3, 5}},
		{"of equals the oldest go first", "login login login login", []int{0, 2, 3}},
		{"a protected row is spared", "login! login login login", []int{0, 1, 3}},
		{"a pause is kept", "login |login login login", []int{0, 1, 3}},
		{"the bound outranks protection", "login! login! login! login!", []int{0, 2, 3}},
	} {
		m := New(3, 0.5)
		play(m, c.turns)
		var starts []int
		for _, row := range m.Rows {
			starts = append(starts, row.From)
		}
		if !slices.Equal(starts, c.starts) {
			t.Errorf("%s: rows of %q start at %v, want %v", c.name, c.turns, starts, c.starts)
		}
	}
}

func TestALongSessionStaysBoundedAndCovered(t *testing.T) {
	const limit, turns = 8, 3000
	m := New(limit, 0.5)
	play(m, strings.Repeat("login invoice! |garden kiln ... ", turns/5))
	if len(m.Rows) != limit || m.Rows[limit-1].To != turns {
		t.Fatalf("%d rows, want %d that reach message %d", len(m.Rows), limit, turns)
	}
	next := 0
	for _, row := range m.Rows {
		if row.From != next || row.To-row.From > turns/2 {
			t.Fatalf("the row after message %d is [%d, %d)", next, row.From, row.To)
		}
		next = row.To
	}
}

func TestEmaWeighsTheNewerTurns(t *testing.T) {
	for ema, want := range map[float64]float64{0.5: 1, 0.75: 3} {
		m := New(1, ema)
		play(m, "login invoice")
		row := m.Rows[0].Vector
		if got := float64(Similarity(row, vector("invoice")) / Similarity(row, vector("login"))); math.Abs(got-want) > 1e-4 {
			t.Errorf("at %v the newer turn counts %v times, want %v", ema, got, want)
		}
	}
}

func TestNothingIsLikeNoText(t *testing.T) {
	if got := Similarity(vector("login"), vector("")); got != 0 {
		t.Errorf("Similarity = %v, want 0", got)
	}
}
