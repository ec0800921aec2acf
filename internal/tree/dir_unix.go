//go:build unix

package tree

import "syscall"

// directoryOnly keeps a named pipe in the place of a folder from blocking the open.
const directoryOnly = syscall.O_DIRECTORY
