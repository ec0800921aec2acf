//go:build !windows && (!unix || aix || solaris)

package disk

import (
	"errors"
	"io"
)

func tryLock(string) (io.Closer, error) { return nil, errors.ErrUnsupported }
