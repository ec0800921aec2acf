package settings

import (
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

// Each release removes the lock file, so a waiter may come to hold one that is no longer there.
func TestLockExcludesThoughItsFileIsRemoved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "settings.json")
	var holders atomic.Int32
	var editors sync.WaitGroup
	for range 16 {
		editors.Go(func() {
			for range 400 {
				unlock, err := lockBeside(t.Context(), file)
				if err != nil {
					t.Error(err)
					return
				}
				others := holders.Add(1) - 1
				runtime.Gosched()
				holders.Add(-1)
				unlock()
				if others > 0 {
					t.Error("two hold the lock")
					return
				}
			}
		})
	}
	editors.Wait()
}
