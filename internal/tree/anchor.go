package tree

import (
	"context"
)

// An Anchor is an open folder. Paths below it are looked up from there, which saves the system
// walking the same parents for each of thousands of files. The zero Anchor saves nothing.
type Anchor struct {
	fd  int
	dir string
}

// Anchor opens the folder p, if this system has a use for that. The Anchor must be closed.
func (p Path) Anchor() Anchor {
	if !p.IsLocal() {
		return Anchor{}
	}
	return anchorLocal(p.name)
}

// Close releases the folder.
func (a Anchor) Close() {
	if a.dir != "" {
		closeLocal(a.fd)
	}
}

// Open is [Path.Open].
func (a Anchor) Open(ctx context.Context, p Path) (File, error) {
	if !p.IsLocal() {
		return p.Open(ctx)
	}
	return a.openLocal(p.name)
}

// Holds reports whether there is something at name in the folder dir.
func (a Anchor) Holds(ctx context.Context, dir Path, name string) bool {
	if !dir.IsLocal() {
		return dir.Child(name).Exists(ctx)
	}
	return a.existsLocal(dir.name, name)
}
