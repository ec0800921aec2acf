// Package folder lists the files of a skill's folder and computes its digest, which is what skills.lock pins and
// what a host approves. It holds no file in memory.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/junk"
)

// The limits of one folder.
const (
	MaxFiles = 100_000     // the most files, and the most folders
	MaxBytes = 500_000_000 // the files together must be smaller than this
)

// MaxText is the most of one file that is read into memory, to search it or to show its changes.
const MaxText = 4 << 20

// ErrChanged reports a file that changed between listing and reading it.
var ErrChanged = errors.New("it changed while it was read")

// A File is a regular file of a folder.
type File struct {
	Path       string // relative, with slashes and in NFC
	Size       int64
	Executable bool
	Open       func() (io.ReadCloser, error)
	Sums       Sums // empty until [Sum] or [File.CopyTo] has read the file
}

// InMemory returns a file that holds data.
func InMemory(name string, data []byte) File {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	return File{Path: name, Size: int64(len(data)), Open: open}
}

// Mode returns the permissions that a copy of the file gets.
func (f File) Mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// Head returns the file's first bytes, at most limit of them.
func (f File) Head(limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	head := bytes.NewBuffer(make([]byte, 0, min(f.Size, limit)+bytes.MinRead))
	_, err = head.ReadFrom(io.LimitReader(content, limit))
	return head.Bytes(), err
}

// Stream writes the file's content to w.
func (f *File) Stream(w io.Writer) error {
	content, err := f.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	size, err := io.Copy(w, io.LimitReader(content, f.Size+1))
	if err == nil && size != f.Size {
		return fmt.Errorf("%q: %w", f.Path, ErrChanged)
	}
	return err
}

// Sort puts files in order of path.
func Sort(files []File) {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

// IsClutter reports whether a file manager or git, not the author, made a path. Such a file is never part of a folder.
func IsClutter(name string) bool {
	for segment := range strings.SplitSeq(name, "/") {
		if junk.IsLitter(segment) || strings.EqualFold(segment, ".git") || strings.HasPrefix(segment, "._") {
			return true
		}
	}
	return false
}

// IsCache reports whether a tool left the file while it worked on the others. It does not count for the digest.
func (f File) IsCache() bool {
	if path.Base(path.Dir(f.Path)) != "__pycache__" {
		return junk.InCache(path.Dir(f.Path))
	}
	if path.Ext(f.Path) != ".pyc" {
		return false
	}
	// Python runs such a file in place of its source. One that it wrote itself is tied to the source's time on
	// this machine. One that is marked as hash-based (PEP 552) works anywhere, so it may have been planted.
	const headerSize = 5
	head, err := f.Head(headerSize)
	hashBased := len(head) == headerSize && string(head[2:4]) == "\r\n" && head[4]&1 != 0
	return err == nil && !hashBased
}

// WithoutCaches returns the files that count for the digest.
func WithoutCaches(files []File) []File {
	if !slices.ContainsFunc(files, File.IsCache) {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), File.IsCache)
}
