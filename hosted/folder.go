package hosted

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skills/skills/internal/upload"
)

// ReadDir makes a bundle from a skill's folder, under the rules of [NewBundle].
// The folder itself may be a link, but nothing in it. To leave out secrets and
// build products, use [PackDir].
func ReadDir(dir string) (*Bundle, error) { return readDir(dir, nil) }

// ReadFS is [ReadDir] for any file system, such as an embed.FS.
func ReadFS(fsys fs.FS) (*Bundle, error) {
	return newBundle("", func(m *upload.Manifest) error { return m.AddFS(fsys, nil) })
}

// PackDir is [ReadDir] for a folder that someone works in. It leaves out what git
// ignores, and files such as .env, node_modules and __pycache__ whether or not git
// does. It returns their paths, with a slash after each folder.
func PackDir(ctx context.Context, dir string) (_ *Bundle, leftOut []string, _ error) {
	unwanted, err := upload.Unwanted(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	b, err := readDir(dir, func(name string, entry fs.DirEntry) bool {
		if !unwanted(name, entry) {
			return false
		}
		if entry.IsDir() {
			name += "/"
		}
		leftOut = append(leftOut, name)
		return true
	})
	return b, leftOut, err
}

func readDir(dir string, skip func(string, fs.DirEntry) bool) (*Bundle, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return newBundle(filepath.Base(dir), func(m *upload.Manifest) error { return m.AddFS(root.FS(), skip) })
}
