package hook

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	maxAsync = 64 // hooks that run at once, and outcomes that wait for an event
	// closingTime is how long Close waits for hooks to finish, and then for them to stop.
	closingTime = 2 * time.Second
)

// An Outcome is how one hook ended.
type Outcome struct {
	Answer
	Failure error
}

// A Background runs the async hooks of one session, and keeps what they said for a later event.
// The zero value is ready to use.
type Background struct {
	Parent *Background // that of the session which this one's was forked from; closing it closes this one too

	mu       sync.Mutex
	running  map[*job]bool // the forks' too
	outcomes []Outcome
}

type job struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// Start calls run without waiting for it. The end of ctx does not stop it; only Close does.
func (b *Background) Start(ctx context.Context, run func(context.Context) Outcome) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j := &job{cancel: cancel, done: make(chan struct{})}
	if !b.register(j) {
		b.end(j)
		return errors.New("64 async hooks are still running, which is the limit")
	}
	go func() {
		defer b.end(j)
		b.keep(run(ctx))
	}()
	return nil
}

// register adds a job here and to each ancestor. It reports false if one of them is full.
func (b *Background) register(j *job) bool {
	if b == nil {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == nil {
		b.running = map[*job]bool{}
	}
	if len(b.running) >= maxAsync {
		return false
	}
	b.running[j] = true
	return b.Parent.register(j)
}

func (b *Background) end(j *job) {
	for ; b != nil; b = b.Parent {
		b.mu.Lock()
		delete(b.running, j)
		b.mu.Unlock()
	}
	j.cancel()
	close(j.done)
}

func (b *Background) keep(outcome Outcome) {
	if outcome.Context == "" && outcome.SystemMessage == "" && outcome.Failure == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.outcomes = append(b.outcomes, outcome)
	b.outcomes = b.outcomes[max(0, len(b.outcomes)-maxAsync):]
}

// Collect returns the outcomes of the hooks that have ended since it was last called.
func (b *Background) Collect() []Outcome {
	b.mu.Lock()
	defer b.mu.Unlock()
	outcomes := b.outcomes
	b.outcomes = nil
	return outcomes
}

// Close gives the running hooks a moment to finish, and stops the rest. It reports whether all have ended.
func (b *Background) Close(ctx context.Context) bool {
	b.mu.Lock()
	var jobs []*job
	for j := range b.running {
		jobs = append(jobs, j)
	}
	b.mu.Unlock()
	await(ctx, jobs)
	for _, j := range jobs {
		j.cancel()
	}
	return await(context.WithoutCancel(ctx), jobs)
}

func await(ctx context.Context, jobs []*job) (allEnded bool) {
	ctx, cancel := context.WithTimeout(ctx, closingTime)
	defer cancel()
	for _, j := range jobs {
		select {
		case <-j.done:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
