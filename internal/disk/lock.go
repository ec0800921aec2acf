package disk

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrLocked reports a lock that someone else holds.
var ErrLocked = errors.New("the lock is held")

const lockRetry = 2 * time.Millisecond

// TryLock takes an exclusive lock on the file at path, which it creates if need be, or fails with
// [ErrLocked]. The lock excludes other goroutines too. It lasts until it is closed or the process ends.
func TryLock(path string) (io.Closer, error) { return tryLock(path) }

// Lock is [TryLock] that waits. It polls, because a call that blocks on a lock cannot be cancelled.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	for ctx.Err() == nil {
		if lock, err := TryLock(path); !errors.Is(err, ErrLocked) {
			return lock, err
		}
		time.Sleep(lockRetry)
	}
	return nil, ctx.Err()
}
