package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
)

// systemFolders hold programs and what they need. /run and /var are left out, since they hold sockets.
func systemFolders() []string {
	return []string{"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"}
}

func homeDir() string {
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		return filepath.Clean(home)
	}
	return "/nonexistent"
}

func baseEnv(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		// With LANG, or without SHELL, bash looks through a dozen more files before each command.
		"LC_CTYPE=C.UTF-8",
		"SHELL=/bin/sh",
		// Many programs stop if they cannot write to these, which would otherwise be in the home directory.
		"XDG_CACHE_HOME=/tmp/.cache",
		"XDG_CONFIG_HOME=/tmp/.config",
		"XDG_DATA_HOME=/tmp/.local/share",
		"XDG_STATE_HOME=/tmp/.local/state",
	}
}

// privateFiles returns what a command could read in a folder and others cannot. For root that includes /etc/shadow.
func privateFiles(folder string) []string {
	const readByOthers = 0o004
	var private []string
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !entry.Type().IsRegular() {
			return nil //nolint:nilerr // a command could not list it either
		}
		info, err := entry.Info()
		if err != nil || info.Mode()&readByOthers != 0 || !entry.IsDir() && info.Size() == 0 {
			return nil //nolint:nilerr // it has just been removed
		}
		if isOpenToCommands(name, info) {
			private = append(private, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return private
}
