//go:build unix && !aix && !solaris

package disk

import (
	"errors"
	"io"
	"os"
	"syscall"
)

func tryLock(path string) (io.Closer, error) {
	// A link in a cloned project must not make this create a file elsewhere.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		f.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
			err = errLocked
		}
		return nil, err
	}
	return f, nil
}
