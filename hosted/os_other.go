//go:build !windows && (!unix || aix || solaris)

package hosted

import (
	"errors"
	"os"
	"os/exec"
)

func tryLock(string) (lock *os.File, busy bool, err error) {
	return nil, false, errors.ErrUnsupported
}

func detach(*exec.Cmd) {}
