package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skills/skills/internal/tree"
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
		"LANG=C.UTF-8",
		// Many programs stop if they cannot write to these, which would otherwise be in the home directory.
		"XDG_CACHE_HOME=/tmp/.cache",
		"XDG_CONFIG_HOME=/tmp/.config",
	}
}

// programFolders returns the folders on a PATH, with what their programs need from beside them. That is not the
// whole parent folder, since ~/.cargo and ~/.local also hold credentials.
func programFolders(path, home string) []string {
	var folders []string
	for _, folder := range filepath.SplitList(path) {
		folder = filepath.Clean(folder)
		if !filepath.IsAbs(folder) || isShared(folder, home) {
			continue
		}
		folders = append(folders, folder)
		switch parent := filepath.Dir(folder); {
		case isShared(parent, home):
		case filepath.Base(folder) == "shims": // of pyenv, rbenv, asdf and their like, which lead to the versions beside them
			folders = append(folders, parent)
		case filepath.Base(folder) == "bin": // of a virtual environment, or of Node
			for _, name := range []string{"lib", "lib64", "libexec", "pyvenv.cfg"} {
				folders = append(folders, filepath.Join(parent, name))
			}
		}
	}
	return folders
}

// isShared reports whether a folder holds much besides programs.
func isShared(folder, home string) bool {
	_, holdsHome := tree.Below(folder, home)
	return holdsHome || slices.Contains([]string{"/tmp", "/run", "/var", "/var/run", "/var/tmp"}, folder)
}

// privateFiles returns what this user can read in a folder and others cannot. For root that includes /etc/shadow.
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
		if file, err := os.Open(name); err == nil {
			_ = file.Close()
			private = append(private, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return private
}
