package discover

import (
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// A configFolder is a .claude folder.
type configFolder struct {
	path   tree.Path
	origin Origin
}

func (d *discovery) configFolders(scope Scope) []configFolder {
	var folders []configFolder
	add := func(dir tree.Path, o Origin) {
		for _, name := range d.Folders {
			folders = append(folders, configFolder{dir.Child(name), o})
		}
	}
	switch {
	case d.skips(scope):
	case scope == ScopeManaged && !d.Managed.IsZero():
		add(d.Managed, newOrigin(d.ctx, scope, d.Managed, true))
	case scope == ScopePersonal && !d.Home.IsZero():
		add(d.Home, newOrigin(d.ctx, scope, d.Home, true))
		folders[0].path = d.Personal
	case scope == ScopePersonal && !d.Personal.IsZero():
		folders = []configFolder{{d.Personal, newOrigin(d.ctx, scope, d.Personal, true)}}
	case scope == ScopeProject:
		for _, dir := range d.project.dirs {
			add(dir, newOrigin(d.ctx, scope, d.project.top(dir), d.trusts(dir)))
		}
	case scope == ScopeAdded:
		for _, name := range d.AddedDirs {
			dir := d.onDisk(name)
			if dir.IsZero() || !dir.IsDir(d.ctx) {
				d.notes.Add(diag.Error, diag.CodeUnreadable, name, 0, "the added directory is not a folder: check its path")
				continue
			}
			o := newOrigin(d.ctx, scope, dir, d.trusts(dir))
			o.Qualifier, o.Clash = dir.Base(), LaterQualify
			add(dir, o)
		}
	}
	return folders
}

// permits applies strictPluginOnlyCustomization, and says so where that leaves something out.
func (d *discovery) permits(scope Scope, folder tree.Path) bool {
	only := d.policy.PluginsOnly
	if !only.Value || scope == ScopeManaged || scope == ScopePlugin || scope == ScopeBundled {
		return true
	}
	if folder.Exists(d.ctx) {
		d.notes.Add(diag.Info, diag.CodeSkipped, folder.String(), 0,
			"skills here do not load: strictPluginOnlyCustomization in %s allows only managed, plugin and bundled ones", only.Path)
	}
	return false
}

func (d *discovery) userLayers() []settings.Layer {
	var layers []settings.Layer
	add := func(folder tree.Path, name string, l settings.Layer) {
		var found bool
		if l.Path, found = folder.AnyCase(d.ctx, name); found && (len(layers) == 0 || layers[0].Path.Key() != l.Path.Key()) {
			layers = append(layers, l)
		}
	}
	if !d.Personal.IsZero() {
		add(d.Personal, "settings.json", settings.Layer{Trusted: true, Personal: true})
	}
	if !d.Work.IsZero() {
		top := d.project.top(d.Work)
		for i, dir := range []tree.Path{d.Work, top} {
			trusted := d.trusts(dir)
			add(dir.Child(d.Folders[0]), []string{"settings.json", settings.LocalName}[i], settings.Layer{Trusted: trusted, Boundary: confine(d.ctx, top, trusted)})
		}
	}
	return layers
}
