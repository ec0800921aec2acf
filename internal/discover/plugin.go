package discover

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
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
}

func (p Plugin) equal(other Plugin) bool {
	return p.Name == other.Name && p.Root.Shown() == other.Root.Shown() && p.Data == other.Data
}

type pluginCandidate struct {
	dir               tree.Path
	name, marketplace string       // name holds unless the manifest has one
	onlySkills        plugin.Paths // if set, replaces the scan
	withheld          bool         // an untrusted project has turned it off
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
		manifest := d.readManifest(candidate.dir)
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
	data, ok := d.readPluginFile(record)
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
			candidates = append(candidates, pluginCandidate{d.onDisk(i.InstallPath), name, marketplace, i.OnlySkills(), !enabled.Value})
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

func (d *discovery) readPluginFile(p tree.Path) ([]byte, bool) {
	data, err := p.ReadFile(d.ctx, tree.Path{}, tree.MaxConfigSize)
	if err != nil && !tree.IsMissing(err) {
		code, message := tree.DescribeUnread(err)
		d.notes.Add(diag.Error, code, p.String(), 0, "%s", message)
	}
	return text.Decode(data), err == nil
}

// readManifest returns what can be read of a manifest, so that a fault in it costs no skill.
func (d *discovery) readManifest(dir tree.Path) plugin.Manifest {
	var manifest plugin.Manifest
	p := dir.Child(plugin.ManifestPath)
	if data, ok := d.readPluginFile(p); ok {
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
	s := d.newScanner(o, c.dir)
	skillPaths, commandPaths := c.onlySkills, manifest.Commands
	if skillPaths == nil {
		skillPaths = manifest.Skills
		if c.dir.Child("skills").IsDir(d.ctx) {
			s.scanSkills(c.dir.Child("skills"), "skills")
			if root := c.dir.Child(skillFileName); c.marketplace != folderMarketplace && root.Exists(d.ctx) {
				s.into.Diagnostics.Add(diag.Warning, diag.CodeMisplaced, root.String(), 0, "a plugin with a skills folder has no skill at its root: move this file to skills/<name>/%s", skillFileName)
			}
		} else if skillPaths == nil {
			s.addSkill(c, ".")
		}
	}
	for _, rel := range s.declared(c, skillPaths) {
		if !s.addSkill(c, rel) {
			s.scanSkills(c.dir.Child(rel), rel)
		}
	}
	if commandPaths == nil {
		s.scanCommands(c.dir.Child("commands"), "commands", "", 0)
	}
	for _, rel := range s.declared(c, commandPaths) {
		if stem, ok := commandName(path.Base(rel)); ok {
			s.add(c.dir.Child(rel), func(at resolved) *skillfile.File { return s.read(at, fileSpec{name: stem, rel: rel, command: true}) })
		} else if !s.addSkill(c, rel) {
			s.scanCommands(c.dir.Child(rel), rel, "", 0)
		}
	}
	// A skill that the manifest names is not too deep for the scan of skills/, which has said so.
	s.into.Diagnostics = slices.DeleteFunc(s.into.Diagnostics, func(d diag.Diagnostic) bool {
		return d.Code == diag.CodeMisplaced && slices.ContainsFunc(s.into.Files, func(f *skillfile.File) bool { return f.Path() == d.Path })
	})
	return s.finish()
}

// declared returns those of a manifest's paths that exist and stay in the plugin.
func (s scanner) declared(c pluginCandidate, paths plugin.Paths) []string {
	var valid []string
	manifest := c.dir.Child(plugin.ManifestPath).String()
	for _, written := range paths {
		rel, err := path.Clean(strings.ReplaceAll(written, `\`, "/")), tree.ErrOutside
		if fs.ValidPath(rel) && !tree.IsAbs(written) {
			_, err = c.dir.Child(rel).RealWithin(s.ctx, confine(s.ctx, c.dir, false))
		}
		switch {
		case err == nil:
			valid = append(valid, rel)
		case tree.IsMissing(err):
			s.into.Diagnostics.Add(diag.Error, diag.CodeBadPlugin, manifest, 0, "the path %q does not exist: correct or remove it", written)
		default:
			s.into.Diagnostics.Add(diag.Error, diag.CodeBadPlugin, manifest, 0, "the path %q is ignored: it must stay inside the plugin", written)
		}
	}
	return valid
}

// addSkill loads a folder of a plugin as one skill, and reports whether it is one.
func (s scanner) addSkill(c pluginCandidate, rel string) bool {
	name := path.Base(rel)
	if rel == "." {
		name = c.name // the folder of an installed plugin is named for its version
	}
	return s.add(c.dir.Child(rel), func(at resolved) *skillfile.File { return s.readSkill(at, fileSpec{name: name, rel: rel}) })
}

func (s scanner) add(p tree.Path, read func(resolved) *skillfile.File) bool {
	if at, ok := s.resolve(p, &s.into.Diagnostics); ok {
		if f := read(at); f != nil {
			s.into.Files = append(s.into.Files, f)
			return true
		}
	}
	return false
}
