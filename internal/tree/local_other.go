//go:build !linux

package tree

import (
	"os"
)

func openLocal(name string) (File, error) {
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

func existsLocal(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
