//go:build unix

package testlimit

import (
	"syscall"
	"time"
)

// Clock returns the processor time that this process has used, which a busy machine does not add to.
func Clock() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
