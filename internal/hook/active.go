package hook

import (
	"context"
	"slices"
	"sync/atomic"
)

// An Active hook is one that applies in a session, which shares it with its forks.
type Active struct {
	Hook

	key     string
	spent   atomic.Bool
	running chan struct{} // held through a run of a hook that is to run once
}

// Activate makes a hook ready to run, unless its key is among those that are spent.
func Activate(h Hook, spent []string) *Active {
	a := &Active{Hook: h, key: h.Key(), running: make(chan struct{}, 1)}
	a.spent.Store(slices.Contains(spent, a.key))
	return a
}

// Key is [Hook.Key], worked out once.
func (a *Active) Key() string { return a.key }

// Spent reports a hook that was to run once, and has.
func (a *Active) Spent() bool { return a.spent.Load() }

// Do calls run, which reports whether the hook let the event pass. That spends one that is to run
// once. Parallel events take turns at such a hook, so it guards each and passes only one.
func (a *Active) Do(ctx context.Context, run func() (passed bool)) {
	if !a.Once {
		run()
		return
	}
	select {
	case a.running <- struct{}{}:
		defer func() { <-a.running }()
		a.spent.Store(a.Spent() || run())
	case <-ctx.Done():
	}
}
