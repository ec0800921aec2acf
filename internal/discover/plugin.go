package discover

import (
	"cmp"
	"maps"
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
	inlineMarketplace = "inline"
	folderMarketplace = "skills-dir"
)

// A Plugin is the one that an origin belongs to.
type Plugin struct {
	Name string // empty outside a plugin
	Root tree.Path
	Data string // the folder for its data, as the model sees it

	bin     string            // as commands see it; empty if there is none to use
	options map[string]string // the values of ${user_config.KEY}
}

func (p Plugin) equal(other Plugin) bool {
	return p.Name == other.Name && p.Root.Shown() == other.Root.Shown() && p.Data == other.Data &&
		p.bin == other.bin && maps.Equal(p.options, other.options)
}

type pluginCandidate struct {
	dir               tree.Path
	name, marketplace string       // name holds unless the manifest has one
	onlySkills        plugin.Paths // if set, replaces the scan
	withheld          bool         // an untrusted project has turned it off

	more   plugin.Manifest // the paths that its marketplace or the host adds
	moreIn string          // where those are written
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
	if !s.into.Trusted() {
		into.diagnostics.Add(diag.Info, diag.CodeSkipped, folder.path.Child(plugin.ManifestPath).String(), 0,
			"the plugin does not load because its directory is not trusted")
		return false
	}
	if s.skips(ScopePlugin) {
		return false
	}
	into.plugin = &pluginCandidate{dir: folder.path, name: folder.path.Base(), marketplace: folderMarketplace}
	return !folder.target.Child("skills").IsDir(s.ctx)
}

// pluginCollections loads the host's plugins, those in skills folders and the installed ones. The first of a name wins.
func (d *discovery) pluginCollections() []*Collection {
	if d.skips(ScopePlugin) {
		return nil
	}
	var given []pluginCandidate
	for _, name := range d.PluginDirs {
		if dir := d.onDisk(name); !dir.IsZero() {
			given = append(given, pluginCandidate{dir: dir, name: dir.Base(), marketplace: inlineMarketplace})
		}
	}
	var collections []*Collection
	loaded := map[string]tree.Path{}
	for _, candidate := range slices.Concat(given, d.plugins, d.installedPlugins()) {
		if !candidate.dir.IsDir(d.ctx) {
			d.notes.Add(diag.Error, diag.CodeBadPlugin, candidate.dir.String(), 0, "the plugin %s is not there: check its path, or install it again", candidate.name)
			continue
		}
		manifest := d.readManifest(candidate.dir, tree.Path{})
		name := norm.NFC.String(cmp.Or(manifest.Name, candidate.name))
		if enabled, set := d.policy.EnabledPlugins[name+"@"+candidate.marketplace]; candidate.withheld || set && !enabled.Value && candidate.marketplace == folderMarketplace {
			if _, taken := loaded[name]; !taken { // or the project that turned it off could take its names
				collections = append(collections, &Collection{Origin: Origin{Plugin: Plugin{Name: name}}})
			}
			d.notes.Add(diag.Info, diag.CodeSkipped, candidate.dir.String(), 0, "the plugin %s is turned off by enabledPlugins in %s", name, enabled.Path)
		} else if first, taken := loaded[name]; !taken {
			loaded[name] = candidate.dir
			collections = append(collections, d.pluginCollection(name, candidate, manifest))
		} else if first.Key() != candidate.dir.Key() {
			d.notes.Add(diag.Info, diag.CodeDuplicate, candidate.dir.String(), 0, "the plugin %s is loaded from %s instead", name, first)
		}
	}
	return collections
}

func (d *discovery) installedPlugins() []pluginCandidate {
	if d.SkipInstalledPlugins || d.Personal.IsZero() {
		return nil
	}
	record := d.Personal.Child("plugins/installed_plugins.json")
	data, ok := d.readPluginFile(record, tree.Path{})
	if !ok {
		return nil
	}
	installations, problems := plugin.Installed(data)
	for _, problem := range problems {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, record.String(), problem.Line, "%s", problem.Message)
	}
	var candidates []pluginCandidate
	taken := map[string]bool{}
	for _, i := range installations {
		if taken[i.Key] || i.InstallPath == "" || i.ProjectPath != "" && !d.isInProject(i.ProjectPath) {
			continue
		}
		taken[i.Key] = true
		name, marketplace, _ := strings.Cut(i.Key, "@")
		if enabled := d.policy.EnabledPlugins[i.Key]; enabled.Value || d.policy.Withheld[i.Key] {
			candidates = append(candidates, pluginCandidate{dir: d.onDisk(i.InstallPath), name: name, marketplace: marketplace, onlySkills: i.OnlySkills(), withheld: !enabled.Value})
		} else {
			d.notes.Add(diag.Info, diag.CodeSkipped, i.InstallPath, 0, "the plugin %s is installed but not enabled: set %q to true under enabledPlugins in %s",
				name, i.Key, cmp.Or(enabled.Path, d.Personal.Child("settings.json").String()))
		}
	}
	return candidates
}

func (d *discovery) isInProject(dir string) bool {
	return slices.ContainsFunc(append([]tree.Path{d.Work}, d.project.dirs...), func(p tree.Path) bool {
		rel, ok := tree.Below(tree.Abs("", dir), tree.Slash(p.Shown()))
		return ok && rel == "." && !p.IsZero()
	})
}

func (d *discovery) readPluginFile(p, boundary tree.Path) ([]byte, bool) {
	data, err := p.ReadFile(d.ctx, boundary, tree.MaxConfigSize)
	if err != nil && !tree.IsMissing(err) {
		code, message := tree.DescribeUnread(err)
		d.notes.Add(diag.Error, code, p.String(), 0, "%s", message)
	}
	return text.Decode(data), err == nil
}

// readManifest returns what can be read of a manifest, so that a fault in it costs no skill.
func (d *discovery) readManifest(dir, boundary tree.Path) plugin.Manifest {
	var manifest plugin.Manifest
	p := dir.Child(plugin.ManifestPath)
	if data, ok := d.readPluginFile(p, boundary); ok {
		var err *settings.SyntaxError
		if manifest, err = plugin.ReadManifest(data); err != nil {
			d.notes.Add(diag.Error, diag.CodeBadPlugin, p.String(), err.Line, "%s", err.Message)
		}
	}
	if manifest.Name = strings.TrimSpace(manifest.Name); !text.IsTypable(manifest.Name) {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, p.String(), 0, "the name %q is ignored: write it without spaces", manifest.Name)
		manifest.Name = ""
	}
	return manifest
}

func (d *discovery) pluginCollection(name string, c pluginCandidate, manifest plugin.Manifest) *Collection {
	o := newOrigin(d.ctx, ScopePlugin, c.dir, true)
	o.ID, o.Plugin = "plugin:"+name+"@"+c.marketplace, d.pluginInfo(name, c.marketplace, c.dir)
	return d.scanPlugin(o, c, manifest)
}

// scanPlugin reads a plugin's default folders and the paths that are declared for it.
func (d *discovery) scanPlugin(o Origin, c pluginCandidate, manifest plugin.Manifest) *Collection {
	o.Plugin.options = d.pluginOptions(o.Plugin.Name+"@"+c.marketplace, manifest, o.trusted)
	if bin := c.dir.Child("bin"); o.trusted && bin.IsDir(d.ctx) {
		o.Plugin.bin = bin.Shown()
	}
	s := d.newScanner(o, c.dir)
	own := declaration{
		root: c.dir, rootName: c.name, boundary: confine(d.ctx, c.dir, false), in: c.dir.Child(plugin.ManifestPath).String(),
		skills: manifest.Skills, commands: manifest.Commands,
	}
	switch {
	case c.onlySkills != nil:
		own.skills = c.onlySkills
	case c.dir.Child("skills").IsDir(d.ctx):
		s.scanSkills(c.dir.Child("skills"), "skills")
		if root := c.dir.Child(skillFileName); c.marketplace != folderMarketplace && root.Exists(d.ctx) {
			s.into.Diagnostics.Add(diag.Warning, diag.CodeMisplaced, root.String(), 0, "a plugin with a skills folder has no skill at its root: move this file to skills/<name>/%s", skillFileName)
		}
	case own.skills == nil:
		s.addSkill(own, ".")
	}
	if own.commands == nil {
		s.scanCommands(c.dir.Child("commands"), "commands", "", 0)
	}
	more := own
	more.in, more.skills, more.commands = c.moreIn, c.more.Skills, c.more.Commands
	for _, declared := range []declaration{own, more} {
		s.addSkills(declared)
		s.addCommands(declared)
	}
	return s.finish()
}

// pluginOptions settles the values of ${user_config.KEY}. An untrusted plugin gets only its own
// defaults, since it could take another's name and leave out that a value is sensitive.
func (d *discovery) pluginOptions(key string, manifest plugin.Manifest, trusted bool) map[string]string {
	values := map[string]string{}
	for name, option := range manifest.Options {
		if option.IsSensitive() {
			values[name] = "[the option " + name + " is sensitive, so its value is not shown]"
		} else if value, set := d.policy.PluginOption(key, name); set && trusted {
			values[name] = value
		} else if value, ok := settings.OptionText(option.Default); ok {
			values[name] = value
		}
	}
	return values
}

// UserConfig returns the value of ${user_config.KEY} for the skills of o, or a note in the place of
// a sensitive one. known is false if their plugin declares no such option, or it has no value.
func (s *Snapshot) UserConfig(o *Origin, key string) (value string, known bool) {
	value, known = o.Plugin.options[key]
	return value, known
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
