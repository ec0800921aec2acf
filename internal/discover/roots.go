package discover

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// A configFolder is a .claude folder.
type configFolder struct {
	path   tree.Path
	origin Origin
	// worktree is set in a main checkout: it is the worktree's own folder, for whose gaps this one stands in.
	worktree   tree.Path
	skillsOnly bool // it belongs to the open layout
}

// trusts asks the host once about each directory.
func (d *discovery) trusts(dir tree.Path) bool {
	trusted, asked := d.trusted[dir.Shown()]
	if !asked {
		trusted = d.Trusts(dir)
		d.trusted[dir.Shown()] = trusted
	}
	return trusted
}

// configFolders returns those of one scope, in the order in which they win a name.
func (d *discovery) configFolders(scope Scope) []configFolder {
	var folders, open []configFolder
	add := func(dir tree.Path, o Origin, worktree tree.Path) {
		for i, name := range d.FoldersWithSkills() {
			folder := configFolder{path: dir.Child(name), origin: o, skillsOnly: i == len(d.Folders)}
			if !worktree.IsZero() {
				folder.worktree = worktree.Child(name)
			}
			if folder.skillsOnly {
				open = append(open, folder)
			} else {
				folders = append(folders, folder)
			}
		}
	}
	var noWorktree tree.Path
	switch {
	case d.skips(scope):
	case scope == ScopeManaged && d.policy.SkipManaged.Value && !d.Managed.IsZero():
		d.notes.Add(diag.Info, diag.CodeSkipped, d.Managed.Child(d.Folders[0]).String(), 0, "managed skills do not load").
			WithFix("remove %s from env in %s", settings.EnvSkipManaged, d.policy.SkipManaged.Path)
	case scope == ScopeManaged && !d.Managed.IsZero():
		add(d.Managed, newOrigin(d.ctx, scope, d.Managed, true), noWorktree)
	case scope == ScopePersonal && !d.Home.IsZero():
		add(d.Home, newOrigin(d.ctx, scope, d.Home, true), noWorktree)
		folders[0].path = d.Personal
	case scope == ScopePersonal && !d.Personal.IsZero():
		folders = []configFolder{{path: d.Personal, origin: newOrigin(d.ctx, scope, d.Personal, true)}}
	case scope == ScopeProject:
		for _, dir := range d.project.dirs {
			o := newOrigin(d.ctx, scope, d.project.top(dir), d.trusts(dir))
			o.holder = dir.Shown()
			add(dir, o, noWorktree)
		}
		if main := d.project.main; !main.IsZero() {
			o := newOrigin(d.ctx, scope, main, d.trusts(main))
			o.holder = d.project.repository.Shown()
			add(main, o, d.project.repository)
		}
	case scope == ScopeAdded:
		for _, name := range d.AddedDirs {
			dir := d.OnDisk(name)
			if dir.IsZero() || !dir.IsDir(d.ctx) {
				d.notes.Add(diag.Error, diag.CodeUnreadable, name, 0, "the added directory is not a folder").WithFix("check its path")
				continue
			}
			o := newOrigin(d.ctx, scope, dir, d.trusts(dir))
			o.Qualifier = dir.Base()
			o.Clash = LaterQualify
			o.holder = dir.Shown()
			add(dir, o, noWorktree)
		}
	}
	return append(folders, open...)
}

// folderCollections reads the skills and commands in the .claude folders of one scope.
func (d *discovery) folderCollections(scope Scope) []*Collection {
	var collections []*Collection
	for _, folder := range d.configFolders(scope) {
		if !d.permits(scope, folder.path) {
			continue
		}
		if d.supplies(folder, "skills") {
			collections = append(collections, d.skillsIn(folder.origin, folder.path.Child("skills"), true))
		}
		if !folder.skillsOnly && d.supplies(folder, "commands") {
			collections = append(collections, d.commandsIn(folder.origin, folder.path.Child("commands")))
		}
	}
	return collections
}

// supplies is false for a folder of the main checkout that the worktree has too.
func (d *discovery) supplies(folder configFolder, name string) bool {
	if folder.worktree.IsZero() {
		return true
	}
	own := folder.worktree.Child(name)
	if _, err := own.Lstat(d.ctx); tree.IsMissing(err) {
		return true
	}
	if unused := folder.path.Child(name); unused.Exists(d.ctx) {
		d.notes.Add(diag.Info, diag.CodeSkipped, unused.String(), 0,
			"this folder of the main checkout does not load, because the worktree has its own").
			WithFix("copy what you need to %s", own)
	}
	return false
}

// permits applies strictPluginOnlyCustomization, and says so where that leaves something out.
func (d *discovery) permits(scope Scope, folder tree.Path) bool {
	only := d.policy.PluginsOnly
	if !only.Value || scope == ScopeManaged || scope == ScopePlugin || scope == ScopeBundled {
		return true
	}
	if folder.Exists(d.ctx) {
		d.notes.Add(diag.Info, diag.CodeSkipped, folder.String(), 0,
			"skills here do not load, because strictPluginOnlyCustomization in %s allows only managed, plugin and bundled ones", only.Path).
			WithFix("put them in a plugin, or ask your administrator")
	}
	return false
}

// A settingsFile is one of the user's.
type settingsFile struct {
	path     tree.Path
	found    bool
	dir, top tree.Path // whose trust it has, and what its links may not leave without that; zero for the personal file
}

func (l *Layout) settingsFiles(ctx context.Context, p project) []settingsFile {
	var files []settingsFile
	add := func(folder tree.Path, name string, dir, top tree.Path) {
		path, found := folder.AnyCase(ctx, name)
		if !slices.ContainsFunc(files, func(f settingsFile) bool { return f.path.Key() == path.Key() }) {
			files = append(files, settingsFile{path: path, found: found, dir: dir, top: top})
		}
	}
	if !l.Personal.IsZero() {
		add(l.Personal, "settings.json", tree.Path{}, tree.Path{})
	}
	if l.Work.IsZero() {
		return files
	}
	top := p.top(l.Work)
	add(l.Work.Child(l.Folders[0]), "settings.json", l.Work, top)
	if !p.main.IsZero() {
		add(p.main.Child(l.Folders[0]), settings.LocalName, p.main, p.main)
	}
	for _, dir := range []tree.Path{l.Work, top} { // overrides are written to the last
		add(dir.Child(l.Folders[0]), settings.LocalName, dir, top)
	}
	return files
}

func (d *discovery) userLayers() []settings.Layer {
	var layers []settings.Layer
	for _, file := range d.settingsFiles(d.ctx, d.project) {
		if file.found {
			trusted := file.dir.IsZero() || d.trusts(file.dir)
			layers = append(layers, settings.Layer{
				Path:     file.path,
				Boundary: confine(d.ctx, file.top, trusted),
				Root:     file.dir,
				Trusted:  trusted,
			})
		}
	}
	return layers
}
