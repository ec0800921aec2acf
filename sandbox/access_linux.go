package sandbox

import (
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// isOpenToCommands reports whether a command could get into a file or folder that is closed to others.
// Root has no privileges in the sandbox, so it does not matter what root can open outside.
func isOpenToCommands(name string, info fs.FileInfo) bool {
	const groupBits, readable = 0o070, 4
	owner := info.Sys().(*syscall.Stat_t)
	groups, _ := os.Getgroups()
	switch {
	case int(owner.Uid) == os.Geteuid():
		return true
	case slices.Contains(append(groups, os.Getegid()), int(owner.Gid)):
		return info.Mode()&groupBits != 0
	}
	return os.Geteuid() != 0 && syscall.Access(name, readable) == nil // by an access control list
}
