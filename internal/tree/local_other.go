//go:build !linux || portable

package tree

import (
	"cmp"
	"os"
	"path/filepath"
)

// These read through package os. The build tag "portable" selects them on Linux too, so that they are tested there.

func anchorLocal(string) Anchor { return Anchor{} }

func (Anchor) openLocal(name string) (File, error) {
	named, err := os.Lstat(name)
	if err != nil {
		return File{}, err
	}
	stamp, err := stampOf(named)
	if err != nil {
		return File{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return File{}, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) { // it was swapped meanwhile, perhaps for a link
		_ = file.Close()
		return File{}, cmp.Or(err, ErrLink)
	}
	return File{Stamp: stamp, reader: file}, nil
}

func stampLocal(name string) (Stamp, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(info)
}

func (f *File) read(buffer []byte) (int, error) { return f.reader.Read(buffer) }

func closeLocal(int) {}

func (Anchor) existsLocal(name, below string) bool {
	_, err := os.Stat(filepath.Join(name, below))
	return err == nil
}
