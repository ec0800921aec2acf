package disk

import (
	"context"
	"errors"
	"io"
	"time"
)

var errLocked = errors.New("the lock is held")

const lockRetry = 2 * time.Millisecond

// Lock takes an exclusive lock on the file at path, which it creates if need be. The lock excludes
// other goroutines too, and lasts until it is closed or the process ends. Lock polls while it
// waits, because a call that blocks on a lock cannot be cancelled.
func Lock(ctx context.Context, path string) (io.Closer, error) {
	for ctx.Err() == nil {
		if lock, err := tryLock(path); !errors.Is(err, errLocked) {
			return lock, err
		}
		time.Sleep(lockRetry)
	}
	return nil, ctx.Err()
}
