package cli

import (
	"runtime"
	"syscall"
)

// A program that is linked with the C library starts its threads through it, and glibc reserves 72 MiB of address
// space for each. Under "ulimit -v", a thread for each processor would leave no room for the work. So a command
// uses one processor for each GiB that it may have.
func init() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil {
		return
	}
	if gibibytes := max(limit.Cur>>30, 1); gibibytes < uint64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(gibibytes))
	}
}
