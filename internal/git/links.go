package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills/internal/tree"
)

// PlainLinks returns the links below dir that git has checked out as plain files, as it does on Windows or with
// core.symlinks off. There are none outside a repository, or without git.
func PlainLinks(ctx context.Context, dir string) []string {
	g := newRunner(Remote{}, dir, Options{})
	if makesLinks, _ := g.run(ctx, "config", "--type=bool", "core.symlinks"); makesLinks != "false" {
		return nil
	}
	var links []string
	entries := &splitter{ends: "\x00", record: func(entry []byte) {
		facts, name, _ := strings.Cut(string(entry), "\t")
		if strings.HasPrefix(facts, linkMode) {
			links = append(links, name)
		}
	}}
	_ = g.exec(ctx, dir, entries, "ls-files", "-z", "--stage") // it fails outside a repository
	return slices.DeleteFunc(links, func(name string) bool {
		info, err := os.Lstat(filepath.Join(dir, name))
		return err != nil || !info.Mode().IsRegular()
	})
}

// WithLinks returns files with some plain ones, from [Checkout.Links] or [PlainLinks], as the links that they stand for.
// The result implements [fs.ReadLinkFS], and follows none of them out of files.
func WithLinks(files fs.FS, links []string) fs.FS {
	if len(links) == 0 {
		return files
	}
	marked := markedFS{FS: files, links: map[string]bool{}}
	for _, name := range links {
		marked.links[name] = true
	}
	return followingFS{marked}
}

// A markedFS shows some plain files as links, and does not follow them.
type markedFS struct {
	fs.FS
	links map[string]bool
}

type linkInfo struct{ fs.FileInfo }

func (linkInfo) Mode() fs.FileMode { return fs.ModeSymlink | fs.ModePerm }

func (m markedFS) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(m.FS, name)
	if err == nil && m.links[name] {
		info = linkInfo{info}
	}
	return info, err
}

func (m markedFS) ReadLink(name string) (string, error) {
	if !m.links[name] {
		return fs.ReadLink(m.FS, name)
	}
	const maxTarget = 4096
	if info, err := m.Lstat(name); err != nil || info.Size() > maxTarget {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := fs.ReadFile(m.FS, name)
	return string(target), err
}

// A followingFS follows the links of a markedFS.
type followingFS struct{ marked markedFS }

func (f followingFS) follow(name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	part := name
	for part != "." && !f.marked.links[part] {
		part = path.Dir(part)
	}
	if part == "." {
		return name, nil
	}
	target, err := tree.InFS(f.marked, "").Child(name).Real(context.Background())
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return target.Name(), nil
}

// followParent follows all but the last element.
func (f followingFS) followParent(name string) (string, error) {
	dir, err := f.follow(path.Dir(name))
	return path.Join(dir, path.Base(name)), err
}

func (f followingFS) Open(name string) (fs.File, error) {
	target, err := f.follow(name)
	if err != nil {
		return nil, err
	}
	return f.marked.Open(target)
}

func (f followingFS) Stat(name string) (fs.FileInfo, error) {
	target, err := f.follow(name)
	if err != nil {
		return nil, err
	}
	return fs.Stat(f.marked.FS, target)
}

func (f followingFS) Lstat(name string) (fs.FileInfo, error) {
	target, err := f.followParent(name)
	if err != nil {
		return nil, err
	}
	return f.marked.Lstat(target)
}

func (f followingFS) ReadLink(name string) (string, error) {
	target, err := f.followParent(name)
	if err != nil {
		return "", err
	}
	return f.marked.ReadLink(target)
}

func (f followingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := f.follow(name)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(f.marked.FS, dir)
	for i, entry := range entries {
		if !f.marked.links[path.Join(dir, entry.Name())] {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		entries[i] = fs.FileInfoToDirEntry(linkInfo{info})
	}
	return entries, err
}
