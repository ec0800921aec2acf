//go:build !portable

package tree

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
)

// Loading is little more than opening files, and an os.File spends as many system calls on the
// poller as on the reading. So on Linux these go to the kernel directly.

func anchorLocal(dir string) Anchor {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_DIRECTORY, 0)
	if err != nil {
		return Anchor{} // whole paths still work, or fail with an error of their own
	}
	return Anchor{fd, dir + "/"}
}

// locate returns name relative to the anchor, if it is below it. The kernel ignores the folder
// for an absolute name.
func (a Anchor) locate(name string) string { return strings.TrimPrefix(name, a.dir) }

func (a Anchor) openLocal(name string) (File, error) {
	var fd int
	err := retry(func() (err error) {
		// O_NONBLOCK keeps a named pipe from blocking; fstat then refuses it unread.
		fd, err = syscall.Openat(a.fd, a.locate(name), syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
		return err
	})
	if errors.Is(err, syscall.ELOOP) {
		return File{}, ErrLink
	} else if err != nil {
		return File{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	var stat syscall.Stat_t
	stamp, err := stampFrom(&stat, retry(func() error { return syscall.Fstat(fd, &stat) }))
	if err != nil {
		closeLocal(fd)
		return File{}, err
	}
	return File{Stamp: stamp, fd: fd}, nil
}

func stampLocal(name string) (Stamp, error) {
	var stat syscall.Stat_t
	return stampFrom(&stat, retry(func() error { return syscall.Lstat(name, &stat) }))
}

func stampFrom(stat *syscall.Stat_t, err error) (Stamp, error) {
	if err != nil {
		return Stamp{}, err
	}
	switch stat.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
		return Stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}, nil
	case syscall.S_IFLNK:
		return Stamp{}, ErrLink
	}
	return Stamp{}, ErrNotRegular
}

func (f *File) read(buffer []byte) (n int, err error) {
	if f.reader != nil {
		return f.reader.Read(buffer)
	}
	err = retry(func() (err error) {
		n, err = syscall.Read(f.fd, buffer)
		return err
	})
	if err == nil && n == 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

func closeLocal(fd int) { _ = syscall.Close(fd) }

func (a Anchor) existsLocal(name, below string) bool {
	const exists = 0 // F_OK
	if name = a.locate(name); below != "" {
		name += "/" + below
	}
	return retry(func() error { return syscall.Faccessat(a.fd, name, exists, 0) }) == nil
}

func retry(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR { //nolint:errorlint // package syscall returns a bare Errno
			return err
		}
	}
}
