package discover

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
	if err := l.resolveUserDirs(); err != nil {
		return nil, err
	}
	return l, l.resolveSources()
}

// resolveUserDirs refuses a name that a shell was meant to expand. As a relative path it would make
// a folder of the project trusted.
func (l *Layout) resolveUserDirs() error {
	for _, dir := range []struct {
		name, field string
		into        *tree.Path
	}{
		{name: l.HomeDir, field: "HomeDir (HOME)", into: &l.Home},
		{name: l.PersonalDir, field: "PersonalDir (CLAUDE_CONFIG_DIR)", into: &l.Personal},
		{name: l.ManagedDir, field: "ManagedDir", into: &l.Managed},
	} {
		_, inHome := belowHome(dir.name)
		if dir.name != "" && strings.ContainsAny(dir.name[:1], "~$%\"' ") && (!inHome || l.Home.IsZero()) {
			return diag.Fail(diag.Request, "Loader.%s is %q, which nothing has expanded: give an absolute path", dir.field, dir.name)
		}
		*dir.into = l.OnDisk(dir.name)
	}
	if l.Personal.IsZero() && !l.Home.IsZero() {
		l.Personal = l.Home.Child(l.Folders[0])
	}
	return nil
}

// belowHome returns the rest of a path that starts with the home directory as a shell spells it.
func belowHome(name string) (rest string, ok bool) {
	for _, home := range []string{"~", "$HOME", "${HOME}", "%USERPROFILE%"} {
		if rest, ok := strings.CutPrefix(name, home); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
			return strings.ReplaceAll(rest, `\`, "/"), true
		}
	}
	return "", false
}

// Places are the folders that permission rules and the model's paths are relative to.
func (l *Layout) Places() permission.Places {
	return permission.Places{Dir: l.Work, RealDir: l.realDir, ProjectDir: l.ProjectDir, Home: l.Home, SkillFolders: l.skillFolders()}
}

// skillFolders are those that hold skills or settings and nothing of the project's own.
func (l *Layout) skillFolders() []string {
	roots := []tree.Path{l.Personal, l.Managed}
	for _, name := range l.PluginDirs {
		roots = append(roots, l.OnDisk(name))
	}
	for i, root := range l.sourceRoots {
		roots = append(roots, root.Child(l.Sources[i].Folder))
	}
	folders := slices.Clone(l.FoldersWithSkills())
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
	return file, confine(ctx, top, l.Trusts(top))
}

func (l *Layout) resolveProject() error {
	if l.ProjectFS == nil {
		l.Work = l.OnDisk(l.Dir)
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

// OnDisk resolves a path on disk. An empty one is nowhere, as is one in a home that is not known.
func (l *Layout) OnDisk(name string) tree.Path {
	switch rest, inHome := belowHome(name); {
	case name == "", inHome && l.Home.IsZero():
		return tree.Path{}
	case inHome:
		return tree.Local(l.Home.Name() + rest)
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
	for _, s := range l.Sources[:len(l.sourceRoots)] {
		names[s.Name] = true
	}
	for i := len(l.sourceRoots); i < len(l.Sources); i++ {
		s := &l.Sources[i]
		if s.Plugin {
			s.Scope = cmp.Or(s.Scope, ScopePlugin)
		}
		s.Scope = cmp.Or(s.Scope, ScopeProject)
		s.Folder = path.Clean(s.Folder)
		root := tree.InFS(s.FS, s.Path)
		if s.FS == nil {
			root = l.OnDisk(s.Dir)
			if s.Path != "" && !root.IsZero() {
				root = tree.LocalAs(root.Name(), s.Path)
			}
		}
		if s.Name == "" {
			s.Name = root.Base()
			if root.Shown() == "" || names[s.Name] {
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
		case slices.ContainsFunc(slices.Concat(s.Skills, s.Commands), func(p string) bool { _, ok := tree.Inside(p); return !ok }):
			problem = "has Skills or Commands that are not relative paths within it"
		case len(s.Entry) > 0 && !s.Plugin:
			problem = "has an Entry, so it must be a Plugin"
		case s.Plugin && s.Folder != ".":
			problem = "is a Plugin, so it cannot have a Folder"
		case !s.Scope.takesSources(), s.Plugin && s.Scope != ScopePlugin:
			problem = "cannot join the scope " + strconv.Quote(string(s.Scope))
		}
		if problem != "" {
			return diag.Fail(diag.Request, "Loader.Sources[%d] %s", i, problem)
		}
		names[s.Name] = true
		l.sourceRoots = append(l.sourceRoots, root)
	}
	return nil
}

// Trusts asks the host about a directory.
func (l *Layout) Trusts(dir tree.Path) bool { return l.Trust != nil && l.Trust(dir.Shown()) }

func (l *Layout) skips(scope Scope) bool { return slices.Contains(l.Skip, scope) }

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
