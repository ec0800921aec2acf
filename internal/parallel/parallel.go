// Package parallel shares numbered pieces of work among goroutines, none of which outlives the call.
package parallel

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// A Pool says how to share work. The zero value has a worker for each processor.
type Pool struct {
	// Workers is the most that work at once, the caller included. Work that waits rather than
	// computes can use more than there are processors.
	Workers int
	// Batch is how many neighbouring pieces a worker takes at a time; zero means one. No worker
	// starts without a batch to take, so a job of one batch stays on the caller's goroutine.
	Batch int
}

// Run calls work once for each worker, and waits for them all. Together their shares hold each
// number below n once, so what work declares outside its loop belongs to one worker. When ctx is
// done no further batch is handed out: the caller learns of that from ctx.
func (p Pool) Run(ctx context.Context, n int, work func(share iter.Seq[int])) {
	if n == 0 {
		return
	}
	batch := max(p.Batch, 1)
	var taken atomic.Int64
	share := func(yield func(int) bool) {
		for ctx.Err() == nil {
			start := int(taken.Add(int64(batch))) - batch
			if start >= n {
				return
			}
			for i := start; i < min(start+batch, n); i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
	var others sync.WaitGroup
	defer others.Wait()
	for range min(cmp.Or(p.Workers, runtime.GOMAXPROCS(0)), (n+batch-1)/batch) - 1 {
		others.Go(func() { work(share) })
	}
	work(share)
}

// Each calls do for each number below n. The first error cancels the context of the other calls,
// and is returned once they have ended. If ctx ends first, Each returns its cause.
func (p Pool) Each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p.Run(ctx, n, func(share iter.Seq[int]) {
		for i := range share {
			if err := do(ctx, i); err != nil {
				fail(err)
				return
			}
		}
	})
	return context.Cause(ctx)
}
