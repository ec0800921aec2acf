package install

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Repository returns the whole repository that the source is part of, and the source's folder in it, for
// [inspect.AuditFolder]. For a source that is part of none, it returns FS and ".". A home directory
// that is kept in git does not count, since a folder that was downloaded into it is no part of it.
func (s *Source) Repository() (fsys fs.FS, dir string) {
	if s.within != "" {
		return s.files, s.within
	}
	folder, err := filepath.EvalSymlinks(s.location.Source)
	if s.location.Kind != kindFolder || err != nil || s.has(".git") {
		return s.FS, "."
	}
	for top := filepath.Dir(folder); top != filepath.Dir(top) && !isHome(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			rel, _ := filepath.Rel(top, folder) // the one holds the other
			return os.DirFS(top), filepath.ToSlash(rel)
		}
	}
	return s.FS, "."
}

func isHome(realDir string) bool {
	home, _ := os.UserHomeDir() // without one, no folder is it
	home, _ = filepath.EvalSymlinks(home)
	return realDir == home
}
