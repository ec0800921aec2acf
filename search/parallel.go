package search

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel shares the numbers below n among one call of work for each
// processor, and waits for them all.
func inParallel(n int, work func(share iter.Seq[int])) {
	var taken atomic.Int64
	share := func(yield func(int) bool) {
		for {
			if i := int(taken.Add(1)) - 1; i >= n || !yield(i) {
				return
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() { work(share) })
	}
	workers.Wait()
}
