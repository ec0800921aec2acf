package discover

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// A Layout is a Config that has been checked, with its paths resolved and its defaults filled in.
// It never changes.
type Layout struct {
	Config
	Work, Home, Personal, Managed tree.Path // zero where there is none

	realDir     string      // with slashes: where Work leads, if it is reached through a link
	sourceRoots []tree.Path // one for each of Sources
}

// NewLayout checks a Config, whose lists it takes over.
func NewLayout(config Config) (*Layout, error) {
	l := &Layout{Config: config}
	if len(l.Folders) == 0 {
		l.Folders = []string{".claude"}
	}
	for _, folder := range l.Folders {
		if !fs.ValidPath(folder) {
			return nil, diag.Fail(diag.Request, "Loader.Folders: %q is not a relative path with slashes", folder)
		}
	}
	for _, scope := range l.Skip {
		if !scope.takesSources() && scope != ScopeNested {
			return nil, diag.Fail(diag.Request, "Loader.Skip: %q is not a scope", scope)
		}
	}
	if err := l.resolveProject(); err != nil {
		return nil, err
	}
	l.Home, l.Personal, l.Managed = l.onDisk(l.HomeDir), l.onDisk(l.PersonalDir), l.onDisk(l.ManagedDir)
	if l.Personal.IsZero() && !l.Home.IsZero() {
		l.Personal = l.Home.Child(l.Folders[0])
	}
	return l, l.resolveSources()
}

// Places are the folders that permission rules and the model's paths are relative to.
func (l *Layout) Places() permission.Places {
	return permission.Places{Dir: l.Work, RealDir: l.realDir, ProjectDir: l.ProjectDir, Home: l.Home, SkillFolders: l.skillFolders()}
}

// skillFolders are those that hold skills or settings and nothing of the project's own.
func (l *Layout) skillFolders() []string {
	roots := []tree.Path{l.Personal, l.Managed}
	for _, name := range l.PluginDirs {
		roots = append(roots, l.onDisk(name))
	}
	for i, root := range l.sourceRoots {
		roots = append(roots, root.Child(l.Sources[i].Folder))
	}
	folders := slices.Clone(l.Folders)
	for _, root := range roots {
		if _, holdsProject := tree.Below(tree.Slash(root.Shown()), tree.Slash(l.Work.Shown())); root.Shown() != "" && !holdsProject {
			folders = append(folders, root.Shown())
		}
	}
	return folders
}

// LocalSettings returns the file in which overrides are set, and what its links may not leave.
func (l *Layout) LocalSettings(ctx context.Context) (file, boundary tree.Path) {
	top := l.project(ctx).top(l.Work)
	file, _ = top.Child(l.Folders[0]).AnyCase(ctx, settings.LocalName)
	return file, confine(ctx, top, l.trusts(top))
}

func (l *Layout) resolveProject() error {
	if l.ProjectFS == nil {
		l.Work = l.onDisk(l.Dir)
		if resolved, err := filepath.EvalSymlinks(l.Work.Name()); err == nil && l.Dir != "" && resolved != l.Work.Name() {
			l.realDir = filepath.ToSlash(resolved)
		}
	} else {
		root := cmp.Or(l.ProjectFSPath, l.Dir)
		rel, ok := tree.Below(path.Clean(tree.Slash(root)), tree.Abs(root, l.Dir))
		if !ok || !tree.IsAbs(root) {
			return diag.Fail(diag.Request, "Loader.ProjectFS needs an absolute Dir within ProjectFSPath, not %q within %q", l.Dir, root)
		}
		l.Work = tree.InFS(l.ProjectFS, root).Child(rel)
	}
	l.Dir = l.Work.Shown()
	l.ProjectDir = cmp.Or(l.ProjectDir, l.Dir)
	return nil
}

// onDisk resolves a path on disk. An empty one is nowhere.
func (l *Layout) onDisk(name string) tree.Path {
	if name == "" {
		return tree.Path{}
	}
	if !filepath.IsAbs(name) && !l.Work.IsZero() && l.Work.IsLocal() {
		name = filepath.Join(l.Work.Name(), name)
	}
	if abs, err := filepath.Abs(name); err == nil { // if it fails, so will reading, with a diagnostic
		name = abs
	}
	return tree.Local(name)
}

func (l *Layout) resolveSources() error {
	names := map[string]bool{}
	for i := range l.Sources {
		s := &l.Sources[i]
		if s.Plugin {
			s.Scope = cmp.Or(s.Scope, ScopePlugin)
		}
		s.Scope, s.Folder = cmp.Or(s.Scope, ScopeProject), path.Clean(s.Folder)
		root := tree.InFS(s.FS, s.Path)
		if s.FS == nil {
			if root = l.onDisk(s.Dir); s.Path != "" && !root.IsZero() {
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
		case slices.ContainsFunc(slices.Concat(s.Skills, s.Commands), func(p string) bool { _, ok := cleanPath(p); return !ok }):
			problem = "has Skills or Commands that are not relative paths within it"
		case s.Plugin && s.Folder != ".":
			problem = "is a Plugin, so it cannot have a Folder"
		case !s.Scope.takesSources(), s.Plugin && s.Scope != ScopePlugin:
			problem = "cannot join the scope " + strconv.Quote(string(s.Scope))
		}
		if problem != "" {
			return diag.Fail(diag.Request, "Loader.Sources[%d] %s", i, problem)
		}
		names[s.Name], l.sourceRoots = true, append(l.sourceRoots, root)
	}
	return nil
}

func (l *Layout) trusts(dir tree.Path) bool { return l.Trust != nil && l.Trust(dir.Shown()) }

func (l *Layout) skips(scope Scope) bool { return slices.Contains(l.Skip, scope) }

// A project is the working directory with the parents that belong to it.
type project struct {
	dirs       []tree.Path // from the working directory up
	repository tree.Path   // zero outside one
}

func (l *Layout) project(ctx context.Context) project {
	if l.Work.IsZero() {
		return project{}
	}
	var dirs []tree.Path
	for dir := l.Work; ; dir = dir.Parent() {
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
	if !l.Home.IsZero() {
		realHome, _ := l.Home.Real(ctx) // a home that is not there has only its own name
		if i := slices.IndexFunc(dirs, func(dir tree.Path) bool { return dir.Key() == l.Home.Key() || dir.Key() == realHome.Key() }); i >= 0 {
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
