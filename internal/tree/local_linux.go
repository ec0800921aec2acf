package tree

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// Loading is little more than opening files, and an os.File spends as many system calls on the
// poller as on the reading. So on Linux these go to the kernel directly.

func openLocal(name string) (File, error) {
	var fd int
	err := retry(func() (err error) {
		// O_NONBLOCK keeps a named pipe from blocking; fstat then refuses it unread.
		fd, err = syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
		return err
	})
	if errors.Is(err, syscall.ELOOP) {
		return File{}, ErrLink
	}
	if err != nil {
		return File{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	stamp, err := stampBy(func(stat *syscall.Stat_t) error { return syscall.Fstat(fd, stat) })
	if err != nil {
		closeLocal(fd)
		return File{}, err
	}
	return File{Stamp: stamp, fd: fd}, nil
}

func stampLocal(name string) (Stamp, error) {
	return stampBy(func(stat *syscall.Stat_t) error { return syscall.Lstat(name, stat) })
}

func stampBy(call func(*syscall.Stat_t) error) (Stamp, error) {
	var stat syscall.Stat_t
	if err := retry(func() error { return call(&stat) }); err != nil {
		return Stamp{}, err
	}
	switch stat.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
		return Stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}, nil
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

func existsLocal(name string) bool {
	const exists = 0 // F_OK
	return retry(func() error { return syscall.Access(name, exists) }) == nil
}

func retry(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR { //nolint:errorlint // package syscall returns a bare Errno
			return err
		}
	}
}
