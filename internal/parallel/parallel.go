// Package parallel spreads a loop over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is the number of iterations that a worker claims at once. Shorter
// loops, such as the messages of one turn, run on the caller's goroutine.
const batch = 32

// For calls fn(i) for each i in [0, n) and waits for all. A panic in fn
// reaches the caller, who can recover from it.
func For(n int, fn func(i int)) { run(n, batch, fn) }

// Each is [For] for iterations that are each long enough to be worth a goroutine.
func Each(n int, fn func(i int)) { run(n, 1, fn) }

func run(n, batch int, fn func(i int)) {
	var (
		next     atomic.Int64
		panicked atomic.Pointer[any]
		workers  sync.WaitGroup
	)
	work := func() {
		defer func() {
			if v := recover(); v != nil {
				panicked.Store(&v)
			}
		}()
		for start := 0; start < n; {
			start = int(next.Add(int64(batch))) - batch
			for i := start; i < min(start+batch, n); i++ {
				fn(i)
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), n/batch) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if v := panicked.Load(); v != nil {
		panic(*v)
	}
}
