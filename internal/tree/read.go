package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// Reasons for which a file is not read.
var (
	ErrNotRegular = errors.New("it is not a regular file")
	ErrTooLarge   = errors.New("it is too large")
	ErrLink       = errors.New("it is a link")
	ErrBrokenLink = errors.New("its folder is a link that cannot be followed")
)

// IsMissing reports that there is nothing at a path.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// A Stamp changes when a file does, provided that it is [Stamp.Settled].
type Stamp struct {
	Size              int64
	Modified, Changed int64 // in nanoseconds, or 0 where the file system does not say
	Inode             uint64
	Revision          string // see [Stored]
}

// Stored is what a store of revisions knows of a file without fetching it. Its [fs.FileInfo.Sys] returns one.
type Stored struct {
	Revision string // changes whenever the file does
	Head     []byte // if not nil, the start of the file, with all of its frontmatter
}

// Settled reports that a write after now would give another stamp. That is not so for a file
// without a time, or one written within the last tick of its file system's clock.
func (s Stamp) Settled(now time.Time) bool {
	latest, tick := max(s.Modified, s.Changed), 25*time.Millisecond
	if latest%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return s.Revision != "" || s.Modified != 0 && now.UnixNano()-latest > int64(tick)
}

func stampOf(info fs.FileInfo) (Stamp, error) {
	stored, _ := info.Sys().(Stored)
	stamp := Stamp{Size: info.Size(), Revision: stored.Revision}
	if modified := info.ModTime(); !modified.IsZero() && modified.Unix() > 1 { // archives and stores write 0 or 1
		stamp.Modified = modified.UnixNano()
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return stamp, ErrLink
	case !info.Mode().IsRegular():
		return stamp, ErrNotRegular
	}
	return stamp, nil
}

// A File is an open regular file.
type File struct {
	Stamp  Stamp
	Head   []byte // see [Stored]
	fd     int    // used when reader is nil
	reader io.ReadCloser
	stop   func() bool
}

// Open opens a regular file. It refuses a link at the end of p with [ErrLink], for the caller to judge.
func (p Path) Open(ctx context.Context) (File, error) {
	if err := ctx.Err(); err != nil {
		return File{}, err
	}
	if p.IsLocal() {
		return Anchor{}.openLocal(p.name)
	}
	info, err := p.Lstat(ctx)
	return p.openFS(ctx, info, err)
}

// OpenFollowing opens a regular file that [Path.RealWithin] returned.
func (p Path) OpenFollowing(ctx context.Context) (File, error) {
	info, err := p.Stat(ctx) // what a link leads to may be a device, which acts on being opened
	if !p.IsLocal() {
		return p.openFS(ctx, info, err)
	}
	if err == nil {
		_, err = stampOf(info)
	}
	if err != nil {
		return File{}, err
	}
	return Anchor{}.openLocal(p.name)
}

func (p Path) openFS(ctx context.Context, info fs.FileInfo, err error) (File, error) {
	if err != nil {
		return File{}, err
	}
	stamp, err := stampOf(info)
	if err != nil {
		return File{}, err
	}
	file, err := p.fs(ctx).Open(p.name)
	if err != nil {
		return File{}, err
	}
	stored, _ := info.Sys().(Stored)
	// Closing is the only way to interrupt a Read.
	return File{Stamp: stamp, Head: stored.Head, reader: file, stop: context.AfterFunc(ctx, func() { _ = file.Close() })}, nil
}

// Stamp returns what Open would find, without opening.
func (p Path) Stamp(ctx context.Context) (Stamp, error) {
	if p.IsLocal() {
		return stampLocal(p.name)
	}
	info, err := p.Lstat(ctx)
	if err != nil {
		return Stamp{}, err
	}
	return stampOf(info)
}

// Append reads on until data holds limit bytes or the file ends.
func (f *File) Append(data []byte, limit int) ([]byte, error) {
	for len(data) < limit {
		if len(data) == cap(data) {
			size := min(limit, max(int(min(f.Stamp.Size, int64(limit)))+1, 2*len(data)))
			data = append(make([]byte, 0, size), data...)
		}
		n, err := f.read(data[len(data):min(cap(data), limit)])
		data = data[:len(data)+n]
		// On disk, the size saves the read that would find the end.
		hasAll := f.reader == nil && int64(len(data)) == f.Stamp.Size
		if err == io.EOF || hasAll { //nolint:errorlint // one that is wrapped is a lost connection
			break
		}
		if err != nil {
			return data, err
		}
	}
	return data, nil
}

// Rest appends the rest of the file to data, unless that makes more than limit bytes.
func (f *File) Rest(data []byte, limit int) ([]byte, error) {
	if f.Stamp.Size > int64(limit) {
		return nil, ErrTooLarge
	}
	data, err := f.Append(data, limit+1)
	if err == nil && len(data) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// Close closes the file. It was only read, so there is nothing to report.
func (f *File) Close() {
	if f.reader == nil {
		closeLocal(f.fd)
	} else if f.stop == nil || f.stop() {
		_ = f.reader.Close()
	}
}

// ReadFile reads a regular file of at most limit bytes whose links stay in boundary.
func (p Path) ReadFile(ctx context.Context, boundary Path, limit int) ([]byte, error) {
	resolved, err := p.RealWithin(ctx, boundary)
	if err != nil {
		return nil, err
	}
	file, err := resolved.openWithin(ctx, boundary)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Rest(nil, limit)
}

// openWithin holds even if a folder is swapped for a link meanwhile. Links are followed before it
// because os.Root refuses absolute ones, even those that point inside.
func (p Path) openWithin(ctx context.Context, boundary Path) (File, error) {
	if boundary.IsZero() || !p.IsLocal() {
		return p.OpenFollowing(ctx)
	}
	root, err := os.OpenRoot(boundary.name)
	if err != nil {
		return File{}, err
	}
	defer root.Close()
	rel, _ := boundary.Rel(p)
	return InFS(root.FS(), "").Child(rel).OpenFollowing(ctx)
}
