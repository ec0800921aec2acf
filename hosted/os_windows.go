package hosted

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

const errSharingViolation = syscall.Errno(32) // ERROR_SHARING_VIOLATION

// tryLock opens a file without sharing it, which is a lock until it is closed.
func tryLock(name string) (lock *os.File, busy bool, err error) {
	wide, err := syscall.UTF16PtrFromString(name)
	if err != nil {
		return nil, false, err
	}
	const shareNothing = 0
	handle, err := syscall.CreateFile(wide, syscall.GENERIC_READ|syscall.GENERIC_WRITE, shareNothing,
		nil, syscall.OPEN_ALWAYS, syscall.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, errors.Is(err, errSharingViolation), err
	}
	return os.NewFile(uintptr(handle), name), false, nil
}

func detach(*exec.Cmd) {}
