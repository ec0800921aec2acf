//go:build !linux

package sandbox

import "io/fs"

func isOpenToCommands(string, fs.FileInfo) bool { return true }
