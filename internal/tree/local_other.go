//go:build !linux

package tree

import (
	"os"
	"path/filepath"
)

func anchorLocal(string) Anchor { return Anchor{} }

func (Anchor) openLocal(name string) (File, error) {
	stamp, err := stampLocal(name)
	if err != nil {
		return File{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return File{}, err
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
