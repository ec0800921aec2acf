package hosted

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skills/skills/internal/upload"
)

// ReadDir makes a bundle from a skill's folder, under the rules of [NewBundle].
// The folder itself may be a link, but nothing in it.
func ReadDir(dir string) (*Bundle, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readFS(root.FS(), filepath.Base(dir))
}

// ReadFS is [ReadDir] for any file system, such as an embed.FS.
func ReadFS(fsys fs.FS) (*Bundle, error) { return readFS(fsys, "") }

func readFS(fsys fs.FS, folder string) (*Bundle, error) {
	return newBundle(folder, func(m *upload.Manifest) error { return m.AddFS(fsys, nil) })
}
