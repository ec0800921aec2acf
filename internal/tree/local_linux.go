//go:build !portable

package tree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"unsafe"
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

// at makes a call that takes a folder, a path and one number. The path is name, with below after it.
// It is put together on the stack, since package syscall would allocate for each of thousands.
func (a Anchor) at(call uintptr, name, below string, argument int) (result int, err error) {
	// The kernel ignores the folder for an absolute name.
	path := append(make([]byte, 0, 128), strings.TrimPrefix(name, a.dir)...)
	if below != "" {
		path = append(append(path, '/'), below...)
	}
	if bytes.IndexByte(path, 0) >= 0 {
		return 0, syscall.EINVAL
	}
	path = append(path, 0)
	for {
		r, _, errno := syscall.Syscall6(call, uintptr(a.fd), uintptr(unsafe.Pointer(&path[0])), uintptr(argument), 0, 0, 0)
		if errno == 0 {
			return int(r), nil
		} else if errno != syscall.EINTR {
			return 0, errno
		}
	}
}

func (a Anchor) openLocal(name string) (File, error) {
	// O_NONBLOCK keeps a named pipe from blocking; fstat then refuses it unread.
	const flags = syscall.O_RDONLY | syscall.O_CLOEXEC | syscall.O_NOFOLLOW |
		syscall.O_NONBLOCK | syscall.O_NOCTTY | syscall.O_LARGEFILE
	fd, err := a.at(syscall.SYS_OPENAT, name, "", flags)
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
	_, err := a.at(syscall.SYS_FACCESSAT, name, below, exists)
	return err == nil
}

func retry(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR { //nolint:errorlint // package syscall returns a bare Errno
			return err
		}
	}
}
