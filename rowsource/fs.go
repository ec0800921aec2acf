package rowsource

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A tableFS shows each row as a folder. Reading its root lists the rows again.
type tableFS struct {
	ctx context.Context
	*listing
}

func (t tableFS) WithContext(ctx context.Context) fs.FS { return tableFS{ctx, t.listing} }

func (t tableFS) Stat(name string) (fs.FileInfo, error) {
	found, _, err := t.find(name)
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return found, nil
}

func (t tableFS) find(name string) (info, *folder, error) {
	if !fs.ValidPath(name) {
		return info{}, nil, fs.ErrInvalid
	}
	found := info{name: path.Base(name), isDir: true}
	if name == "." {
		return found, nil, nil
	}
	row, file, _ := strings.Cut(name, "/")
	f, err := t.folder(t.ctx, row)
	if err != nil || file == "" {
		return found, f, err
	}
	if file == skillfile.FileName {
		found.isDir = false
		if f.row.Revision != "" && f.fault == nil {
			found.stored = tree.Stored{Revision: f.row.Revision, Head: f.row.Head}
		}
		return found, f, nil
	}
	paths, err := t.paths(t.ctx, f)
	if slices.Contains(paths, file) {
		found.isDir = false
	} else if err == nil && !slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p, file+"/") }) {
		err = fs.ErrNotExist
	}
	return found, f, err
}

func (t tableFS) ReadDir(name string) ([]fs.DirEntry, error) {
	children, err := t.children(name)
	if err != nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: err}
	}
	slices.SortFunc(children, func(a, b info) int { return strings.Compare(a.name, b.name) })
	var entries []fs.DirEntry
	for _, child := range slices.CompactFunc(children, func(a, b info) bool { return a.name == b.name }) {
		entries = append(entries, fs.FileInfoToDirEntry(child))
	}
	return entries, nil
}

func (t tableFS) children(name string) (children []info, err error) {
	found, f, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case !found.isDir:
		return nil, fs.ErrInvalid
	case f == nil:
		folders, err := t.refresh(t.ctx)
		for name := range folders {
			children = append(children, info{name: name, isDir: true})
		}
		return children, err
	}
	_, prefix, _ := strings.Cut(name+"/", "/")
	paths, err := t.paths(t.ctx, f)
	for _, p := range paths {
		if below, ok := strings.CutPrefix(p, prefix); ok {
			child, _, isDir := strings.Cut(below, "/")
			children = append(children, info{name: child, isDir: isDir})
		}
	}
	return children, err
}

func (t tableFS) Open(name string) (fs.File, error) {
	found, f, err := t.find(name)
	if err == nil && f != nil && !found.isDir {
		err = f.fault
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{info: found, fetch: func() ([]byte, error) {
		if found.isDir {
			return nil, fs.ErrInvalid
		}
		_, within, _ := strings.Cut(name, "/")
		return t.table.Read(t.ctx, f.row, within)
	}}, nil
}

// A file is fetched at its first Read.
type file struct {
	info    info
	fetch   func() ([]byte, error)
	content io.Reader
}

func (f *file) Read(buffer []byte) (int, error) {
	if f.content == nil {
		data, err := f.fetch()
		if err != nil {
			return 0, &fs.PathError{Op: "read", Path: f.info.name, Err: err} // so that an io.EOF from a connection is not the file's end
		}
		f.content = bytes.NewReader(data)
	}
	return f.content.Read(buffer)
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

// An info has no size and no time, since neither is known before the file is fetched.
type info struct {
	name   string
	isDir  bool
	stored tree.Stored
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return 0 }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.isDir }
func (i info) Sys() any           { return i.stored }

func (i info) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
