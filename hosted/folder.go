package hosted

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skills/skills/internal/git"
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
// does. It returns their paths, with a slash after each folder. It refuses a file
// that holds the markers of an unfinished merge.
func PackDir(ctx context.Context, dir string) (_ *Bundle, leftOut []string, _ error) {
	var ignores git.Ignores
	var undecided error
	b, err := readDir(dir, func(name string, entry fs.DirEntry) bool {
		unwanted, err := upload.IsUnwanted(ctx, &ignores, dir, name, entry.IsDir())
		if err != nil {
			undecided = err
			return true
		}
		if entry.IsDir() {
			name += "/"
		}
		if unwanted {
			leftOut = append(leftOut, name)
		}
		return unwanted
	})
	if err := errors.Join(undecided, err); err != nil {
		return nil, leftOut, err
	}
	if err := upload.CheckMerged(upload.Streams(b.files)); err != nil {
		return nil, leftOut, err
	}
	return b, leftOut, nil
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
