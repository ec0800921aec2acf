package settings

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/skills/skills/internal/disk"
)

// lockBeside excludes other editors of a file. Its lock file is removed after use, or git would show it.
func lockBeside(ctx context.Context, file string) (unlock func(), err error) {
	name := file + ".lock"
	if err := disk.MkdirAll(filepath.Dir(name)); err != nil {
		return nil, err
	}
	for denied := 0; ; {
		lock, err := disk.Lock(ctx, name)
		switch {
		case runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) && denied < 100:
			denied++ // so Windows answers while the last holder removes the file
		case errors.Is(err, errors.ErrUnsupported): // a system without file locks still gets its edit
			return func() {}, nil
		case err != nil:
			return nil, err
		case runtime.GOOS == "windows": // where a file that is held cannot be removed
			return func() { _, _ = lock.Close(), os.Remove(name) }, nil
		case isAt(lock, name):
			return func() { _, _ = os.Remove(name), lock.Close() }, nil
		default:
			_ = lock.Close() // the last holder removed this one after it was opened here
		}
	}
}

func isAt(lock any, name string) bool {
	file, ok := lock.(fs.File)
	if !ok {
		return true // there is no file that could have been removed
	}
	held, heldErr := file.Stat()
	current, err := os.Lstat(name)
	return heldErr == nil && err == nil && os.SameFile(held, current)
}
