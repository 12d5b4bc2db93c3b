package parallel

import (
	"slices"
	"testing"
)

func TestForCallsEachOnce(t *testing.T) {
	for _, n := range []int{0, 1, batch, batch + 1, 1000} {
		calls := make([]int, n)
		For(n, func(i int) { calls[i]++ })
		if !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("For(%d) made the calls %v", n, calls)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if v := recover(); v != "broken" {
			t.Errorf("recovered %v", v)
		}
	}()
	For(1000, func(i int) {
		if i%100 == 99 {
			panic("broken")
		}
	})
}
