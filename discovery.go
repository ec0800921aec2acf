package skills

import (
	"context"
	"slices"
	"time"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// An origin is what the skills of one source have in common.
type origin struct {
	id       string
	scope    Scope
	trusted  bool
	boundary tree.Path // links may not leave it; zero if they may
	base     string    // what paths patterns are relative to, if not the working directory

	qualifier string // goes before a name that is taken
	clash     clashRule
	nestedDir string // the directory that a nested source belongs to
	plugin    pluginInfo
	variables map[string]Variable
}

// A clashRule says what becomes of a skill whose name another wants too.
type clashRule uint8

const (
	firstWins     clashRule = iota
	laterQualify            // it is qualified if the name is taken
	equalsQualify           // it is also qualified if another like it wants the name
)

// A source is an origin with what was found there.
type source struct {
	origin
	files       []*skillfile.File // by name
	diagnostics diag.List
}

// A discovery is one pass over the places of a layout.
type discovery struct {
	*layout
	ctx      context.Context
	now      time.Time
	previous map[tree.Key]*skillfile.File // files to keep if they have not changed
	project  project
	policy   *settings.Policy
	notes    diag.List
	scanned  map[scanKey]string
	plugins  []pluginCandidate // found inside skills folders
}

func (c *Catalog) newDiscovery(ctx context.Context) *discovery {
	return &discovery{layout: c.layout, ctx: ctx, now: time.Now(), project: c.project, policy: c.policy, scanned: map[scanKey]string{}}
}

// discover loads a catalog, keeping what previous had gained by touches.
// It returns previous itself if nothing has changed.
func discover(ctx context.Context, l *layout, previous *Catalog) (*Catalog, error) {
	d := previous.newDiscovery(ctx)
	d.layout, d.project, d.previous = l, l.project(ctx), previous.byLocation()
	var err error
	if d.policy, err = settings.Read(ctx, d.userLayers(), l.Settings.internal(), l.managed, d.policy, &d.notes); err != nil {
		return nil, cancelledOr(ctx, publicError(err, ""))
	}
	var skills, commands []*source
	for _, scope := range []Scope{ScopeManaged, ScopePersonal, ScopeProject, ScopeAdded} {
		for _, folder := range d.configFolders(scope) {
			if d.permits(scope, folder.path) {
				skills = append(skills, d.skillsSource(folder.origin, folder.path.Child("skills"), true))
				commands = append(commands, d.commandsSource(folder.origin, folder.path.Child("commands")))
			}
		}
		skills = append(skills, d.hostSources(scope)...)
	}
	found := contents{layout: l, project: d.project, policy: d.policy, active: previous.active, touched: previous.touched}
	found.sources = slices.Concat(skills, commands, d.pluginSources(), d.hostSources(ScopePlugin), d.hostSources(ScopeBundled))
	found.sources = slices.DeleteFunc(found.sources, (*source).isEmpty)
	touched := previous.touched.all()
	found.nested = d.nestedSources(touched, map[string]bool{})
	found.notes = d.notes
	found.activate(found.allSources(), touched)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if found.equal(&previous.contents) {
		return previous, nil
	}
	return newCatalog(found), nil
}

func cancelledOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *source) isEmpty() bool {
	return len(s.files) == 0 && len(s.diagnostics) == 0 && s.plugin.name == ""
}

// A configFolder is a .claude folder.
type configFolder struct {
	path   tree.Path
	origin origin
}

func (d *discovery) configFolders(scope Scope) []configFolder {
	var folders []configFolder
	add := func(dir tree.Path, o origin) {
		o.scope = scope
		for _, name := range d.Folders {
			folders = append(folders, configFolder{dir.Child(name), o})
		}
	}
	switch {
	case d.skips(scope):
	case scope == ScopeManaged && !d.managed.IsZero():
		add(d.managed, origin{trusted: true})
	case scope == ScopePersonal && !d.home.IsZero():
		add(d.home, origin{trusted: true})
		folders[0].path = d.personal
	case scope == ScopePersonal && !d.personal.IsZero():
		folders = []configFolder{{d.personal, origin{scope: scope, trusted: true}}}
	case scope == ScopeProject:
		for _, dir := range d.project.dirs {
			trusted := d.trusts(dir)
			add(dir, origin{trusted: trusted, boundary: confine(d.ctx, d.project.top(dir), trusted)})
		}
	case scope == ScopeAdded:
		for _, name := range d.AddedDirs {
			dir := d.local(name)
			if dir.IsZero() || !dir.IsDir(d.ctx) {
				d.notes.Add(diag.Error, diag.CodeUnreadable, name, 0, "the added directory is not a folder: check its path")
				continue
			}
			trusted := d.trusts(dir)
			add(dir, origin{trusted: trusted, boundary: confine(d.ctx, dir, trusted), qualifier: dir.Base(), clash: laterQualify})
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

func (d *discovery) hostSources(scope Scope) []*source {
	var sources []*source
	for i, host := range d.Sources {
		root := d.sourceRoots[i]
		if host.Scope != scope || d.skips(scope) || !d.permits(scope, root.Child(host.Folder)) {
			continue
		}
		o := origin{
			id: "source:" + host.Name, scope: scope, trusted: host.Trusted, boundary: confine(d.ctx, root, host.Trusted),
			qualifier: host.Name, variables: host.Variables,
		}
		switch {
		case host.KeepDuplicates:
			o.clash = equalsQualify
		case scope == ScopeAdded:
			o.clash = laterQualify
		}
		if scope == ScopePlugin {
			o.plugin = d.pluginInfo(host.Name, inlineMarketplace, root)
		}
		if host.Nested {
			o.base = root.Shown()
		}
		if !root.IsDir(d.ctx) {
			d.notes.Add(diag.Error, diag.CodeUnreadable, root.String(), 0, "the source %s is not a folder that can be read", host.Name)
		}
		sources = append(sources, d.skillsSource(o, root.Child(host.Folder), false))
	}
	return sources
}

func (d *discovery) userLayers() []settings.Layer {
	var layers []settings.Layer
	add := func(folder tree.Path, name string, l settings.Layer) {
		var found bool
		if l.Path, found = folder.AnyCase(d.ctx, name); found && (len(layers) == 0 || layers[0].Path.Key() != l.Path.Key()) {
			layers = append(layers, l)
		}
	}
	if !d.personal.IsZero() {
		add(d.personal, "settings.json", settings.Layer{Trusted: true})
	}
	if !d.dir.IsZero() {
		top := d.project.top(d.dir)
		for i, dir := range []tree.Path{d.dir, top} {
			trusted := d.trusts(dir)
			add(dir.Child(d.Folders[0]), []string{"settings.json", settings.LocalName}[i], settings.Layer{Trusted: trusted, Boundary: confine(d.ctx, top, trusted)})
		}
	}
	return layers
}
