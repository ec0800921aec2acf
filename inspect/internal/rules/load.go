package rules

import (
	"io/fs"
	"path"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/tree"
)

// shownRoot is where a load for lint sees a file system that is not the disk.
const shownRoot = "/project"

// shownInLoad is the path by which such a load knows p.
func shownInLoad(p tree.Path) string {
	if p.IsLocal() {
		return p.Name()
	}
	return path.Join(shownRoot, p.Name())
}

// SourceAt returns a trusted source whose root is dir. fsys holds dir, if that is not on disk.
func SourceAt(dir tree.Path, fsys fs.FS) skills.Source {
	if dir.IsLocal() {
		return skills.Source{Dir: dir.Name(), Trusted: true}
	}
	sub, _ := fs.Sub(fsys, dir.Name()) // a name in a file system is valid
	return skills.Source{FS: sub, Path: shownInLoad(dir), Trusted: true}
}

// Locate returns the file that a load from [SourceAt] shows at a path, if it lies in dir.
func Locate(dir tree.Path, shown string) (file tree.Path, ok bool) {
	rel, ok := place.Below(shownInLoad(dir), shown)
	return dir.Child(rel), ok
}

// trustingLoader returns a loader that works in a project, and reads nothing of the user's.
func (c *Checker) trustingLoader(project tree.Path) *skills.Loader {
	loader := &skills.Loader{Dir: shownInLoad(project), Folders: c.Folders, Trust: func(string) bool { return true }}
	if !project.IsLocal() {
		loader.ProjectFS, loader.ProjectFSPath = c.FS, shownRoot
	}
	return loader
}
