package discover

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// The marketplaces of plugins that come from none.
const (
	inlineMarketplace  = "inline"
	folderMarketplace  = settings.FolderMarketplace
	builtinMarketplace = "builtin"
)

// A Plugin is the one that an origin belongs to.
type Plugin struct {
	Name    string // empty outside a plugin
	Root    tree.Path
	Data    string            // the folder for its data, as the model sees it
	Options map[string]Option // by key
	Hooks   []Part            // the maps of events, in the order in which they are declared

	bin       string // as commands see it; empty if there is none to use
	onlyHooks bool   // an untrusted project has turned it off, which must not lift its guards
	// declarations are its manifest, and what its marketplace or the host adds. There are none for a
	// source that only lends its skills a prefix.
	declarations []declaration
}

func (p Plugin) equal(other Plugin) bool {
	samePlaces := p.Root.Shown() == other.Root.Shown() && p.Data == other.Data && p.bin == other.bin
	sameManifest := func(a, b declaration) bool { return reflect.DeepEqual(a.Manifest, b.Manifest) }
	return p.Name == other.Name && p.onlyHooks == other.onlyHooks && samePlaces &&
		maps.Equal(p.Options, other.Options) &&
		reflect.DeepEqual(p.Hooks, other.Hooks) &&
		slices.EqualFunc(p.declarations, other.declarations, sameManifest)
}

// A pluginCandidate is a folder that loads as a plugin, unless it is turned off or its name is taken.
type pluginCandidate struct {
	dir         tree.Path
	name        string // holds unless the manifest has one
	marketplace string
	onlySkills  plugin.Paths // if set, replaces the scan
	withheld    bool         // an untrusted project has turned it off
	outage      error        // why its manifest could not be fetched

	entry   plugin.Manifest // what its marketplace or the host adds
	entryIn string          // where that is written
}

func (d *discovery) pluginInfo(name, marketplace string, root tree.Path) Plugin {
	info := Plugin{Name: name, Root: root}
	if !d.Personal.IsZero() {
		info.Data = d.Personal.Child("plugins/data/" + plugin.DataFolder(name, marketplace)).Shown()
	}
	return info
}

// foundPlugin takes note of a plugin in a skills folder. It reports false if a SKILL.md at its root
// is to load as an ordinary skill, as when that is not all there is to the plugin.
func (s scanner) foundPlugin(folder resolved, into *scanResult) bool {
	name := folder.path.Base()
	manifest := folder.path.Child(plugin.ManifestPath).String()
	switch blocked := s.policy.NoFolderPlugins; {
	case blocked.Value:
		into.diagnostics.Add(diag.Info, diag.CodeSkipped, manifest, 0,
			"the plugin does not load because %s allows none in skills folders", blocked.Path).
			About(name).WithFix("install it from a marketplace, or ask your administrator")
		return false
	case !s.into.Trusted():
		note := into.diagnostics.Add(diag.Info, diag.CodeSkipped, manifest, 0,
			"the plugin does not load because its directory is not trusted")
		note.About(name).Untrusted = true
		return false
	case s.skips(ScopePlugin):
		return false
	}
	into.plugin = &pluginCandidate{dir: folder.path, name: name, marketplace: folderMarketplace}
	return !s.mayBeDir(folder.target.Child("skills"))
}

// pluginCollections loads the host's plugins, those among skills and the installed ones. The first of a name wins.
func (d *discovery) pluginCollections(skills []*Collection) []*Collection {
	if d.skips(ScopePlugin) {
		return nil
	}
	var candidates []pluginCandidate
	for _, name := range d.PluginDirs {
		if dir := d.OnDisk(name); !dir.IsZero() {
			candidates = append(candidates, pluginCandidate{dir: dir, name: dir.Base(), marketplace: inlineMarketplace})
		}
	}
	for _, c := range skills {
		if !d.policy.NoFolderPlugins.Value { // it may have been set during an outage
			candidates = append(candidates, c.plugins...)
		}
	}
	var collections []*Collection
	loaded := map[string]tree.Path{}
	for _, candidate := range append(candidates, d.installedPlugins()...) {
		if !d.mayBeDir(candidate.dir) {
			d.notes.Add(diag.Error, diag.CodeBadPlugin, candidate.dir.String(), 0, "the plugin %s is not there", candidate.name).
				About(candidate.name).WithFix("check its path, or install it again")
			continue
		}
		manifest, _ := d.readManifest(candidate.dir, tree.Path{})
		name := norm.NFC.String(cmp.Or(manifest.Name, candidate.name))
		key := name + "@" + candidate.marketplace
		enabled, set := d.policy.EnabledPlugins[key]
		turnedOff := set && !enabled.Value && candidate.marketplace == folderMarketplace
		first, taken := loaded[name]
		switch {
		case turnedOff || candidate.withheld:
			off := Origin{Scope: ScopePlugin, Plugin: Plugin{Name: name}}
			exception := ""
			if !taken && (candidate.withheld || d.policy.Withheld[key]) {
				off = d.pluginCollection(name, candidate, manifest).Origin
				off.Plugin.onlyHooks = true
				exception = ", but an untrusted project cannot turn off its hooks"
			}
			if !taken { // keep its prefix, or the project that turned it off could take its names
				collections = append(collections, &Collection{Origin: off})
			}
			d.notes.Add(diag.Info, diag.CodeSkipped, candidate.dir.String(), 0,
				"the plugin %s is turned off by enabledPlugins in %s%s", name, enabled.Path, exception).
				About(name).WithFix("set it to true there")
		case !taken:
			loaded[name] = candidate.dir
			collections = append(collections, d.pluginCollection(name, candidate, manifest))
		case first.Key() != candidate.dir.Key():
			d.notes.Add(diag.Info, diag.CodeDuplicate, candidate.dir.String(), 0,
				"the plugin %s is loaded from %s instead", name, first).
				About(name).WithFix("remove or rename one of the two")
		}
	}
	return collections
}

// readPluginFile returns the text of a manifest or of a record of plugins. If check finds fault with
// one that was sound at the last load, that text stands in: a file that is being saved must not
// rename a plugin out of its rules, or give its prefix away.
func (d *discovery) readPluginFile(p, boundary tree.Path, check func([]byte) *settings.SyntaxError) ([]byte, error) {
	data, err := p.ReadFile(d.ctx, boundary, tree.MaxConfigSize)
	if tree.IsMissing(err) {
		return nil, err
	} else if err != nil {
		d.notes = append(d.notes, tree.Unread(p.String(), err, diag.Reason(err)))
	}
	data = text.Decode(data)
	earlier, known := d.earlierPluginFiles[p.Key()]
	if known && !bytes.Equal(data, earlier) && !errors.Is(err, tree.ErrOutside) {
		if problem := check(data); problem != nil && check(earlier) == nil {
			if err == nil {
				d.notes.Add(diag.Error, diag.CodeBadPlugin, p.String(), problem.Line,
					"its earlier content still applies: %s", problem.Message)
			}
			data, err = earlier, nil
		}
	}
	if err == nil {
		d.pluginFiles[p.Key()] = data
	}
	return data, err
}

func checkObject(data []byte) *settings.SyntaxError { return settings.Unmarshal(data, &struct{}{}) }

func checkManifest(data []byte) *settings.SyntaxError {
	manifest, problem := plugin.ReadManifest(data)
	if problem == nil && !text.IsTypable(strings.TrimSpace(manifest.Name)) {
		return &settings.SyntaxError{Message: "the name must be written without spaces"}
	}
	return problem
}

// readManifest returns what can be read of a manifest, so that a fault in it costs no skill.
// outage is set if a host's file system failed.
func (d *discovery) readManifest(dir, boundary tree.Path) (manifest plugin.Manifest, outage error) {
	p := dir.Child(plugin.ManifestPath)
	if data, unread := d.readPluginFile(p, boundary, checkManifest); unread != nil {
		if inTransit(p, unread) {
			outage = unread
		}
	} else {
		var err *settings.SyntaxError
		if manifest, err = plugin.ReadManifest(data); err != nil {
			d.notes.Add(diag.Error, diag.CodeBadPlugin, p.String(), err.Line, "%s", err.Message)
		} else {
			settings.WarnOfComments(p.String(), data, &d.notes, diag.CodeBadPlugin)
		}
	}
	manifest.Name = strings.TrimSpace(manifest.Name)
	if !text.IsTypable(manifest.Name) {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, p.String(), 0, "the name %q is ignored", manifest.Name).
			WithFix("write it without spaces")
		manifest.Name = ""
	}
	return manifest, outage
}

func (d *discovery) pluginCollection(name string, c pluginCandidate, manifest plugin.Manifest) *Collection {
	o := newOrigin(d.ctx, ScopePlugin, c.dir, true)
	o.ID = "plugin:" + name + "@" + c.marketplace
	o.Plugin = d.pluginInfo(name, c.marketplace, c.dir)
	return d.scanPlugin(o, c, manifest)
}

// scanPlugin reads a plugin's default folders and the paths that are declared for it.
func (d *discovery) scanPlugin(o Origin, c pluginCandidate, manifest plugin.Manifest) *Collection {
	if manifest.Options == nil {
		manifest.Options = c.entry.Options
	}
	if c.onlySkills != nil {
		manifest.Skills = c.onlySkills
	}
	own := declaration{
		Manifest: manifest,
		root:     c.dir,
		rootName: c.name,
		boundary: confine(d.ctx, c.dir, false),
		in:       c.dir.Child(plugin.ManifestPath).String(),
	}
	entry := own
	entry.Manifest = c.entry
	entry.in = c.entryIn
	entry.isEntry = true

	o.Plugin.declarations = []declaration{own, entry}
	o.Plugin.Options = d.pluginOptions(o.Plugin.Name+"@"+c.marketplace, manifest.Options, o.trusted)
	if bin := c.dir.Child("bin"); o.trusted && bin.IsDir(d.ctx) {
		o.Plugin.bin = bin.Shown()
	}
	s := d.newScanner(o, c.dir)
	s.into.outage = c.outage
	s.into.Plugin.Hooks = s.readParts(hookParts)
	if c.onlySkills == nil {
		s.scanDefaultSkills(c, own)
	}
	if own.Commands == nil {
		s.scanCommands(c.dir.Child("commands"), "commands", "", 0)
	}
	for _, declared := range o.Plugin.declarations {
		s.addSkills(declared)
		s.addCommands(declared)
	}
	return s.finish()
}

// scanDefaultSkills reads a plugin's skills folder or, if it has none and declares none, the skill at its root.
func (s scanner) scanDefaultSkills(c pluginCandidate, own declaration) {
	if !s.mayBeDir(c.dir.Child("skills")) {
		if own.Skills == nil {
			s.addSkill(own, ".")
		}
		return
	}
	s.scanSkills(c.dir.Child("skills"), "skills")
	if root := c.dir.Child(skillFileName); c.marketplace != folderMarketplace && root.Exists(s.ctx) {
		s.into.Diagnostics.Add(diag.Warning, diag.CodeMisplaced, root.String(), 0,
			"a plugin with a skills folder has no skill at its root").
			WithFix("move this file to skills/<name>/%s", skillFileName)
	}
}

// mayBeDir leaves a failure of the file system to the scan, which reports it.
func (d *discovery) mayBeDir(p tree.Path) bool {
	info, err := p.Stat(d.ctx)
	if err != nil {
		return !tree.IsMissing(err)
	}
	return info.IsDir()
}

// Plugins returns the origin of each enabled plugin, trusted or not, in the order of precedence.
// That includes plugins that have no skills.
func (s *Snapshot) Plugins() []*Origin {
	return slices.DeleteFunc(s.PluginsForHooks(), func(o *Origin) bool { return o.Plugin.onlyHooks })
}

// PluginsForHooks is [Snapshot.Plugins] with those that only an untrusted project has turned off.
func (s *Snapshot) PluginsForHooks() []*Origin {
	var plugins []*Origin
	for _, c := range s.collections {
		if !c.Plugin.Root.IsZero() {
			plugins = append(plugins, &c.Origin)
		}
	}
	return plugins
}

// PluginBins returns the bin folder of each trusted plugin that has one, as commands see it.
func (s *Snapshot) PluginBins() []string {
	var bins []string
	for _, c := range s.collections {
		if c.Plugin.bin != "" {
			bins = append(bins, c.Plugin.bin)
		}
	}
	return bins
}
