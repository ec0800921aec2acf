package inspect

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// A site is the directories that a catalog was loaded from. One that there is none of is the zero place.
type site struct {
	loader  *skills.Loader
	folders folders

	dir, top  place   // the working directory, and its repository or else itself
	dirs      []place // dir and the parents that belong to the project
	projectFS place   // the root of Loader.ProjectFS
	home      place
	personal  place // the user's own .claude
}

func newSite(ctx context.Context, catalog *skills.Catalog) site {
	loader := catalog.Loader()
	s := site{loader: loader, folders: loader.Folders}
	if len(s.folders) == 0 {
		s.folders = folders{defaultFolder}
	}
	if fsys := loader.ProjectFS; fsys != nil {
		if cancellable, ok := fsys.(skills.ContextFS); ok {
			fsys = cancellable.WithContext(ctx)
		}
		s.projectFS = place{fsys, ".", path.Clean(slashes(cmp.Or(loader.ProjectFSPath, loader.Dir)))}
		rel, _ := below(s.projectFS.shown, loader.Dir)
		s.dir = s.projectFS.join(rel)
	} else if loader.Dir != "" {
		s.dir = onDisk(loader.Dir)
	}
	s.home, s.personal = s.local(loader.HomeDir), s.local(loader.PersonalDir)
	if s.personal.isZero() && !s.home.isZero() {
		s.personal = s.home.join(s.folders[0])
	}
	if s.top = s.dir; !s.dir.isZero() {
		var inRepository bool
		if s.dirs, inRepository = s.dir.lineage(); inRepository {
			s.top = s.dirs[len(s.dirs)-1]
		} else if i := slices.IndexFunc(s.dirs, s.isHome); i >= 0 {
			s.dirs = s.dirs[:i]
		}
	}
	return s
}

// local resolves a path of the loader's.
func (s site) local(name string) place {
	if name == "" {
		return place{}
	}
	if !filepath.IsAbs(name) && s.loader.ProjectFS == nil {
		name = filepath.Join(s.loader.Dir, name)
	}
	return onDisk(onDisk(name).name)
}

func (s site) isHome(dir place) bool { return !s.home.isZero() && dir.identity() == s.home.identity() }

func (s site) trusts(dir place) bool {
	return !dir.isZero() && s.loader.Trust != nil && s.loader.Trust(dir.shown)
}

// locate returns the file at a path as the model sees it, or nil if that is out of reach from here,
// as in an embedded source or a sandbox.
func (s site) locate(shown string) *place {
	file := onDisk(shown)
	if rel, ok := below(s.projectFS.shown, shown); ok {
		file = s.projectFS.join(rel)
	} else if !filepath.IsAbs(shown) {
		return nil
	}
	if !file.exists() {
		return nil
	}
	return &file
}

// The settings files that a user writes, in the order in which they apply.

func (s site) personalSettings() string { return s.personal.join("settings.json").shown }
func (s site) projectSettings() string  { return s.dir.join(s.folders[0] + "/settings.json").shown }
func (s site) localSettings() string    { return s.top.join(s.folders[0] + "/settings.local.json").shown }

// outranksLocal reports whether the settings that come from origin are the host's or managed ones.
func (s site) outranksLocal(origin string) bool {
	own := []string{s.personalSettings(), s.projectSettings(), s.localSettings()}
	return origin != "" && !slices.ContainsFunc(own, func(file string) bool { return sameFile(file, origin) })
}

// sameFile compares the paths of settings files, which are found in any case.
func sameFile(a, b string) bool { return strings.EqualFold(slashes(a), slashes(b)) }

// slashes lets paths be compared, whichever system they are from.
func slashes(shown string) string { return strings.ReplaceAll(shown, `\`, "/") }

// below returns name relative to dir, if it is dir or lies within it.
func below(dir, name string) (rel string, ok bool) {
	rel, ok = strings.CutPrefix(slashes(name)+"/", strings.TrimSuffix(slashes(dir), "/")+"/")
	return path.Clean(rel), ok && dir != ""
}
