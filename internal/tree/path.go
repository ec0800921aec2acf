// Package tree gives one view of files on the local disk and in an [fs.FS], together with the
// names that a model sees for them.
package tree

import (
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Path is a file or a folder. The zero Path stands for no file at all.
type Path struct {
	volume *volume
	name   string // on disk, an absolute path; in a file system, one that fs.ValidPath accepts
}

type volume struct {
	fsys  fs.FS  // nil for the local disk
	root  string // the name that is shown as shown
	shown string
	token string // tells one file system from another, whose files may have the same names and times
}

// contextFS is a file system whose calls can be cancelled.
type contextFS interface {
	WithContext(ctx context.Context) fs.FS
}

// Local returns an absolute path on disk.
func Local(name string) Path { return Path{&volume{}, filepath.Clean(name)} }

// LocalAs returns a folder on disk that the model knows by another name.
func LocalAs(dir, shown string) Path {
	dir = filepath.Clean(dir)
	return Path{&volume{root: dir, shown: shown}, dir}
}

// InFS returns the root of fsys, which the model knows as shown or, if that is empty, not at all.
func InFS(fsys fs.FS, shown string) Path {
	return Path{volume: &volume{fsys: fsys, root: ".", shown: shown, token: rand.Text()}, name: "."}
}

// IsZero reports whether p is the zero Path.
func (p Path) IsZero() bool { return p.volume == nil }

// IsLocal reports whether p is on the local disk.
func (p Path) IsLocal() bool { return p.volume.fsys == nil }

// Name is the path to open: on disk, or within the file system.
func (p Path) Name() string { return p.name }

// Key identifies a path. Two are equal if they have the same name in the same place.
type Key struct {
	volume *volume
	name   string
}

// Key returns the identity of p.
func (p Path) Key() Key {
	if p.IsLocal() {
		return Key{name: p.name}
	}
	return Key(p)
}

// Identity is [Path.Key] as text.
func (p Path) Identity() string { return p.volume.token + p.name }

// Child returns an entry of the folder p, or what is below that for a name with slashes.
// The name must be clean.
func (p Path) Child(name string) Path {
	switch {
	case name == "." || name == "":
	case !p.IsLocal() && p.name == ".":
		p.name = name
	case !p.IsLocal():
		p.name += "/" + name
	case os.IsPathSeparator(p.name[len(p.name)-1]):
		p.name += filepath.FromSlash(name)
	default:
		p.name += string(filepath.Separator) + filepath.FromSlash(name)
	}
	return p
}

// Parent returns the folder that holds p, or p at the root.
func (p Path) Parent() Path {
	if p.IsLocal() {
		p.name = filepath.Dir(p.name)
	} else {
		p.name = path.Dir(p.name)
	}
	return p
}

// Top returns the root of p's file system. For the zero Path it returns the zero Path.
func (p Path) Top() Path {
	for !p.IsZero() && p.Parent() != p {
		p = p.Parent()
	}
	return p
}

// Resolve returns what a path that is written in a file means, seen from the folder p. It is zero
// if that lies outside p's file system.
func (p Path) Resolve(written string) Path {
	if p.IsLocal() {
		if !filepath.IsAbs(written) {
			written = filepath.Join(p.name, written)
		}
		return Local(written)
	}
	name, ok := path.Join(p.name, written), true
	if IsAbs(written) {
		name, ok = Below(Slash(p.volume.shown), Abs("", written))
		ok = ok && p.volume.shown != ""
	}
	if !ok || !fs.ValidPath(name) {
		return Path{}
	}
	return Path{p.volume, name}
}

// Base is the last element of p as it is shown.
func (p Path) Base() string { return path.Base(Slash(p.String())) }

// Contains reports whether other is p or lies below it, by their names.
func (p Path) Contains(other Path) bool {
	_, ok := p.Rel(other)
	return ok
}

// Rel returns other relative to p, with slashes, if p contains it.
func (p Path) Rel(other Path) (string, bool) {
	if p.IsLocal() {
		return Below(filepath.ToSlash(p.name), filepath.ToSlash(other.name))
	}
	if p.name == "." {
		return other.name, true
	}
	return Below(p.name, other.name)
}

// Shown is the path that the model and commands see. It is empty if they cannot see p.
func (p Path) Shown() string {
	v := p.volume
	switch {
	case v == nil || v.shown == "" && v.fsys != nil:
		return ""
	case v.shown == "":
		return p.name
	}
	rel, ok := Path{v, v.root}.Rel(p)
	if !ok {
		return p.name
	}
	return JoinShown(v.shown, rel)
}

// String names p in a message.
func (p Path) String() string {
	if shown := p.Shown(); shown != "" {
		return shown
	}
	return p.name
}

func (p Path) fs(ctx context.Context) fs.FS {
	if fsys, ok := p.volume.fsys.(contextFS); ok {
		return fsys.WithContext(ctx)
	}
	return p.volume.fsys
}

// ReadDir lists a folder in no set order. After an error it returns what it had read.
func (p Path) ReadDir(ctx context.Context) ([]fs.DirEntry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !p.IsLocal() {
		return fs.ReadDir(p.fs(ctx), p.name)
	}
	dir, err := os.OpenFile(p.name, os.O_RDONLY|directoryOnly, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// SortedDir is ReadDir in the order of the names.
func (p Path) SortedDir(ctx context.Context) ([]fs.DirEntry, error) {
	entries, err := p.ReadDir(ctx)
	// No worker can start before this ends, so it does not ask for a name at each comparison.
	type named struct {
		name  string
		entry fs.DirEntry
	}
	sorted := make([]named, len(entries))
	for i, entry := range entries {
		sorted[i] = named{entry.Name(), entry}
	}
	slices.SortFunc(sorted, func(a, b named) int { return strings.Compare(a.name, b.name) })
	for i := range sorted {
		entries[i] = sorted[i].entry
	}
	return entries, err
}

// Stat describes p, following links.
func (p Path) Stat(ctx context.Context) (fs.FileInfo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if p.IsLocal() {
		return os.Stat(p.name)
	}
	return fs.Stat(p.fs(ctx), p.name)
}

// Lstat describes p without following a link at its end.
func (p Path) Lstat(ctx context.Context) (fs.FileInfo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if p.IsLocal() {
		return os.Lstat(p.name)
	}
	return fs.Lstat(p.fs(ctx), p.name)
}

// IsDir reports whether p is a folder or a link to one.
func (p Path) IsDir(ctx context.Context) bool {
	info, err := p.Stat(ctx)
	return err == nil && info.IsDir()
}

// AnyCase returns the entry of the folder p that has name in any letter case, preferring the
// exact one. found is false if there is none.
func (p Path) AnyCase(ctx context.Context, name string) (entry Path, found bool) {
	if _, err := p.Child(name).Lstat(ctx); !IsMissing(err) {
		return p.Child(name), true
	}
	entries, _ := p.SortedDir(ctx) // a folder that cannot be listed offers no other spelling
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return p.Child(entry.Name()), true
		}
	}
	return p.Child(name), false
}

// Exists reports whether there is something at p, following links.
func (p Path) Exists(ctx context.Context) bool {
	if p.IsLocal() {
		return Anchor{}.existsLocal(p.name, "")
	}
	_, err := p.Stat(ctx)
	return err == nil
}
