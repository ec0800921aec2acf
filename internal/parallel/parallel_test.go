package parallel

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestRunHandsOutEachNumberOnce(t *testing.T) {
	for _, c := range []struct {
		pool       Pool
		n, workers int
	}{
		{Pool{Workers: 4}, 0, 0},
		{Pool{Workers: 4}, 3, 3},
		{Pool{Workers: 4}, 1000, 4},
		{Pool{Workers: 4, Batch: 16}, 16, 1},
		{Pool{Workers: 4, Batch: 16}, 17, 2},
		{Pool{Workers: 4, Batch: 16}, 1000, 4},
		{Pool{}, 1, 1},
	} {
		visits := make([]int, c.n)
		var workers atomic.Int64
		c.pool.Run(t.Context(), c.n, func(share iter.Seq[int]) {
			workers.Add(1)
			for i := range share {
				visits[i]++
			}
		})
		if int(workers.Load()) != c.workers || !slices.Equal(visits, slices.Repeat([]int{1}, c.n)) {
			t.Errorf("%+v over %d: %d workers, want %d; visits %v", c.pool, c.n, workers.Load(), c.workers, visits)
		}
	}
}

func TestRunStopsAfterTheBatchWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	Pool{Workers: 1, Batch: 4}.Run(ctx, 100, func(share iter.Seq[int]) {
		for range share {
			done++
			cancel()
		}
	})
	if done != 4 {
		t.Errorf("%d pieces were done, want one batch of 4", done)
	}
}

func TestEachReturnsTheFirstErrorAndCancelsTheRest(t *testing.T) {
	const workers = 8
	failure := errors.New("failure")
	var started sync.WaitGroup
	started.Add(workers)
	err := Pool{Workers: workers}.Each(t.Context(), 100, func(ctx context.Context, i int) error {
		started.Done() // panics if a ninth call starts
		started.Wait()
		if i == 3 {
			return failure
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}
