package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// ErrOutside reports a link that leaves the folder it is confined to.
var ErrOutside = errors.New("a link leads outside the folder")

// Real returns p with every link in it followed.
func (p Path) Real(ctx context.Context) (Path, error) {
	if err := ctx.Err(); err != nil {
		return p, err
	}
	var err error
	if p.IsLocal() {
		p.name, err = filepath.EvalSymlinks(p.name)
	} else if links, ok := p.fs(ctx).(fs.ReadLinkFS); ok {
		p.name, err = p.follow(ctx, links)
	}
	return p, err
}

// RealWithin is Real for a path that must stay in boundary, which is itself real or zero for none.
func (p Path) RealWithin(ctx context.Context, boundary Path) (Path, error) {
	resolved, err := p.Real(ctx)
	if boundary.IsZero() && errors.Is(err, ErrOutside) {
		return p, nil // where such a link leads is the file system's affair
	}
	if err == nil && !boundary.IsZero() && !boundary.Contains(resolved) {
		err = ErrOutside
	}
	return resolved, err
}

func (p Path) follow(ctx context.Context, fsys fs.ReadLinkFS) (string, error) {
	const maxLinks = 40
	resolved, rest := ".", p.name
	for links := 0; rest != ""; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(resolved, element)
		if !fs.ValidPath(next) {
			return "", ErrOutside
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		info, err := fsys.Lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", errors.New("too many links")
		}
		target, err := fsys.ReadLink(next)
		if err != nil {
			return "", err
		}
		if IsAbs(target) {
			inside, ok := Below(Slash(p.volume.shown), path.Clean(Slash(target)))
			if !ok || p.volume.shown == "" {
				return "", ErrOutside
			}
			resolved, target = ".", inside
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return resolved, nil
}

// Same reports whether two paths lead to one place. A zero path is the same as none.
func Same(ctx context.Context, a, b Path) bool {
	if a.IsZero() || b.IsZero() {
		return false
	}
	if a.Key() == b.Key() {
		return true
	}
	if a.IsLocal() && b.IsLocal() { // this also sees through letter case and mounts
		infoA, errA := a.Stat(ctx)
		infoB, errB := b.Stat(ctx)
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	realA, errA := a.Real(ctx)
	realB, errB := b.Real(ctx)
	return errA == nil && errB == nil && realA.Key() == realB.Key()
}
