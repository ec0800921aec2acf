package hosted

import (
	"io/fs"
	"os"
	"path/filepath"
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
	var list manifest
	err := fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && isClutter(name) {
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		return list.add(name, info.Mode(), uint64(info.Size()), func() ([]byte, error) {
			data, err := fs.ReadFile(fsys, name)
			if err == nil && int64(len(data)) != info.Size() {
				return nil, refuse(name, "changed while it was read")
			}
			return data, err
		})
	})
	if err != nil {
		return nil, err
	}
	return list.bundle(folder)
}
