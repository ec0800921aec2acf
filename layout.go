package skills

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/tree"
)

// A layout is a Loader that has been checked, with its paths resolved. It never changes.
type layout struct {
	Loader
	dir, home, personal, managed tree.Path
	realDir                      string      // with slashes: where dir leads, if it is reached through a link
	sourceRoots                  []tree.Path // one for each of Sources
}

func newLayout(loader *Loader) (*layout, error) {
	l := &layout{Loader: loader.clone()}
	if len(l.Folders) == 0 {
		l.Folders = []string{".claude"}
	}
	for _, folder := range l.Folders {
		if !fs.ValidPath(folder) {
			return nil, newError(ErrRequest, "", "Loader.Folders: %q is not a relative path with slashes", folder)
		}
	}
	for _, scope := range l.Skip {
		if !scope.takesSources() && scope != ScopeNested {
			return nil, newError(ErrRequest, "", "Loader.Skip: %q is not a scope", scope)
		}
	}
	if err := l.Settings.validate(); err != nil {
		return nil, err
	}
	if err := l.resolveProject(); err != nil {
		return nil, err
	}
	l.home, l.personal, l.managed = l.local(l.HomeDir), l.local(l.PersonalDir), l.local(l.ManagedDir)
	if l.personal.IsZero() && !l.home.IsZero() {
		l.personal = l.home.Child(l.Folders[0])
	}
	return l, l.resolveSources()
}

func (l *Loader) clone() Loader {
	c := *l
	c.AddedDirs, c.PluginDirs, c.Folders, c.Skip = slices.Clone(l.AddedDirs), slices.Clone(l.PluginDirs), slices.Clone(l.Folders), slices.Clone(l.Skip)
	c.Sources, c.Settings = slices.Clone(l.Sources), l.Settings.clone()
	for i := range c.Sources {
		c.Sources[i].Variables = maps.Clone(c.Sources[i].Variables)
	}
	return c
}

func (l *layout) resolveProject() error {
	if l.ProjectFS == nil {
		l.dir = l.local(l.Dir)
		if resolved, err := filepath.EvalSymlinks(l.dir.Name()); err == nil && l.Dir != "" && resolved != l.dir.Name() {
			l.realDir = filepath.ToSlash(resolved)
		}
	} else {
		root := cmp.Or(l.ProjectFSPath, l.Dir)
		rel, ok := tree.Below(path.Clean(tree.Slash(root)), tree.Abs(root, l.Dir))
		if !ok || !tree.IsAbs(root) {
			return newError(ErrRequest, "", "Loader.ProjectFS needs an absolute Dir within ProjectFSPath, not %q within %q", l.Dir, root)
		}
		l.dir = tree.InFS(l.ProjectFS, root).Child(rel)
	}
	l.Dir = l.dir.Shown()
	l.ProjectDir = cmp.Or(l.ProjectDir, l.Dir)
	return nil
}

// local resolves a path on disk. An empty one is nowhere.
func (l *layout) local(name string) tree.Path {
	if name == "" {
		return tree.Path{}
	}
	if !filepath.IsAbs(name) && !l.dir.IsZero() && l.dir.IsLocal() {
		name = filepath.Join(l.dir.Name(), name)
	}
	if abs, err := filepath.Abs(name); err == nil { // if it fails, so will reading, with a diagnostic
		name = abs
	}
	return tree.Local(name)
}

func (l *layout) resolveSources() error {
	names := map[string]bool{}
	for i := range l.Sources {
		s := &l.Sources[i]
		s.Scope, s.Folder = cmp.Or(s.Scope, ScopeProject), path.Clean(s.Folder)
		root := tree.InFS(s.FS, s.Path)
		if s.FS == nil {
			if root = l.local(s.Dir); s.Path != "" && !root.IsZero() {
				root = tree.LocalAs(root.Name(), s.Path)
			}
		}
		if s.Name == "" {
			if s.Name = root.Base(); root.Shown() == "" || names[s.Name] {
				s.Name = "source-" + strconv.Itoa(i+1)
			}
		}
		problem := ""
		switch {
		case root.IsZero():
			problem = "has neither FS nor Dir"
		case names[s.Name]:
			problem = "has the Name of an earlier source"
		case !fs.ValidPath(s.Folder):
			problem = "has a Folder that is not a relative path with slashes"
		case !s.Scope.takesSources():
			problem = "cannot join the scope " + strconv.Quote(string(s.Scope))
		}
		if problem != "" {
			return newError(ErrRequest, "", "Loader.Sources[%d] %s", i, problem)
		}
		names[s.Name], l.sourceRoots = true, append(l.sourceRoots, root)
	}
	return nil
}

func (s Scope) takesSources() bool {
	return slices.Contains([]Scope{ScopeManaged, ScopePersonal, ScopeProject, ScopeAdded, ScopePlugin, ScopeBundled}, s)
}

func (l *layout) trusts(dir tree.Path) bool { return l.Trust != nil && l.Trust(dir.Shown()) }

func (l *layout) skips(scope Scope) bool { return slices.Contains(l.Skip, scope) }

// A project is the working directory with the parents that belong to it.
type project struct {
	dirs       []tree.Path // from the working directory up
	repository tree.Path   // zero outside one
}

func (l *layout) project(ctx context.Context) project {
	if l.dir.IsZero() {
		return project{}
	}
	var dirs []tree.Path
	for dir := l.dir; ; dir = dir.Parent() {
		dirs = append(dirs, dir)
		if _, err := dir.Child(".git").Lstat(ctx); err == nil {
			return project{dirs, dir}
		}
		if info, err := dir.Lstat(ctx); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			dir = confine(ctx, dir, false) // its parents are those of the folder that it leads to
		}
		if dir.Parent() == dir {
			break
		}
	}
	if !l.home.IsZero() {
		realHome, _ := l.home.Real(ctx) // a home that is not there has only its own name
		if i := slices.IndexFunc(dirs, func(dir tree.Path) bool { return dir.Key() == l.home.Key() || dir.Key() == realHome.Key() }); i >= 0 {
			dirs = dirs[:i]
		}
	}
	return project{dirs: dirs}
}

// top is the repository that holds dir or, outside one, dir itself.
func (p project) top(dir tree.Path) tree.Path { return cmp.Or(p.repository, dir) }

// confine returns what links may not leave: root, unless the source is trusted.
func confine(ctx context.Context, root tree.Path, trusted bool) tree.Path {
	if trusted {
		return tree.Path{}
	}
	if resolved, err := root.Real(ctx); err == nil {
		return resolved
	}
	return root
}

func (l *layout) places() permission.Places {
	return permission.Places{Dir: l.dir, RealDir: l.realDir, ProjectDir: l.ProjectDir, Home: l.home}
}
