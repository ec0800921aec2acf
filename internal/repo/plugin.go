package repo

import (
	"fmt"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/tree"
)

// A Plugin is a folder with a manifest, or one that a marketplace lists.
type Plugin struct {
	Name, Dir string
	Entry     *marketplace.Entry // nil if no marketplace lists it
	// EntryFile is the marketplace that holds Entry.
	EntryFile string
	Aside     Aside
	// Renamed says that Name is its entry's, because another plugin has the one in its manifest.
	Renamed bool
	// Foreign are the skills in its skills folder that are not its own, where plugins share that folder.
	Foreign []string
}

// source loads the plugin, once it is told where Dir is.
func (p *Plugin) source() skills.Source {
	source := skills.Source{Name: p.Name, Scope: skills.ScopePlugin, Plugin: true}
	if p.Entry != nil {
		source.Entry = p.Entry.JSON
	}
	return source
}

// sharesFolder reports a plugin in its marketplace's own folder that takes only the skills which its entry lists.
func (p *Plugin) sharesFolder() bool {
	return p.Entry != nil && p.Entry.Source.Kind == marketplace.Local && p.Entry.Source.Dir == "." && p.Entry.Skills != nil
}

// IsCalled reports whether name is the plugin's own, or the one that its marketplace lists it by.
func (p *Plugin) IsCalled(name string) bool {
	return p.Name == name || p.Entry != nil && p.Entry.Name == name
}

// addPlugins adds what the marketplaces list, and then the other folders that have a manifest.
// Fixtures and templates come last, so that they take no name from a real plugin.
func (f *finder) addPlugins() {
	for _, aside := range []bool{false, true} {
		dirs := slices.DeleteFunc(slices.Clone(f.PluginDirs), func(dir string) bool { return (AsideByPlace(dir) != "") != aside })
		for _, dir := range dirs {
			if f.exists(dir, marketplace.Path) {
				f.readMarketplace(dir)
			}
		}
		for _, dir := range dirs {
			isListed := slices.ContainsFunc(f.Plugins, func(p *Plugin) bool { return p.Dir == dir })
			if !isListed && f.exists(dir, plugin.ManifestPath) {
				f.addPlugin(&Plugin{Dir: dir, Aside: AsideByPlace(dir)})
			}
		}
	}
}

func (f *finder) readMarketplace(dir string) {
	name := path.Join(dir, marketplace.Path)
	data, err := f.readText(name)
	if err != nil {
		f.report(skills.SeverityError, diag.CodeUnreadable, name, 0, "it cannot be read: %v", err)
		return
	}
	listed, problems := marketplace.Read(data)
	for _, problem := range problems {
		f.report(skills.SeverityError, diag.CodeBadPlugin, name, problem.Line, "%s", problem.Message)
	}
	for _, entry := range listed.Entries {
		if entry.Source.Kind == marketplace.Local {
			f.addEntry(dir, entry)
		} else {
			f.Remote = append(f.Remote, entry)
		}
	}
}

// addEntry adds a plugin that the marketplace in dir lists.
func (f *finder) addEntry(dir string, entry marketplace.Entry) {
	target, err := f.real(path.Join(dir, entry.Source.Dir))
	if tree.IsMissing(err) || err == nil && !f.root.Child(target).IsDir(f.ctx) {
		err = fmt.Errorf("there is no folder %s", entry.Source.Dir)
	}
	file := path.Join(dir, marketplace.Path)
	if err != nil {
		f.report(skills.SeverityError, diag.CodeBadPlugin, file, entry.Line, "the plugin %q is left out: %v", entry.Name, err)
		return
	}
	// What a marketplace lists is offered wherever it lies, unless the marketplace itself is set aside.
	f.addPlugin(&Plugin{Dir: target, Entry: &entry, EntryFile: file, Aside: AsideByPlace(dir)})
}

// addPlugin names a plugin, and adds it with its skills.
func (f *finder) addPlugin(p *Plugin) {
	manifest := f.readManifest(p.Dir)
	f.namePlugin(p, manifest.Name)
	if first := f.pluginNamed(p.Name); first != nil {
		if first.Dir != p.Dir {
			f.report(skills.SeverityWarning, diag.CodeDuplicate, p.Dir, 0,
				"the plugin %s is taken from %s, so only the skills here count, with no prefix", p.Name, first.Dir)
		}
		return
	}
	f.Plugins = append(f.Plugins, p)
	var entry plugin.Manifest
	if p.Entry != nil {
		entry, _ = plugin.ReadManifest(p.Entry.JSON) // the loader reports a bad entry
	}
	for _, skill := range f.load(p.Dir, p.source(), p) {
		switch {
		case skill.File == path.Join(p.Dir, plugin.ManifestPath):
			skill.Inline = inlineCommand(manifest, skill.LocalName())
		case skill.File == "":
			skill.File = p.EntryFile
			skill.Inline = inlineCommand(entry, skill.LocalName())
		}
		f.Skills = append(f.Skills, skill)
	}
	if p.sharesFolder() {
		f.noteForeign(p)
	}
}

// namePlugin prefers the name in the plugin's manifest, then its entry's, then its folder's.
func (f *finder) namePlugin(p *Plugin, own string) {
	switch {
	case p.Entry != nil:
		p.Name = p.Entry.Name
	case p.Dir == ".":
		p.Name = f.name
	default:
		p.Name = path.Base(p.Dir)
	}
	if isOneWord(own) && !p.sharesFolder() {
		rival := f.pluginNamed(own)
		p.Renamed = p.Entry != nil && rival != nil && rival.Dir != p.Dir
		if !p.Renamed {
			p.Name = own
		}
	}
}

// inlineCommand returns the command of this name whose text stands in a manifest, or nil.
func inlineCommand(manifest plugin.Manifest, name string) *plugin.Command {
	for _, command := range manifest.Commands {
		if command.Source == "" && norm.NFC.String(command.Name) == name {
			return &command
		}
	}
	return nil
}

func (f *finder) pluginNamed(name string) *Plugin {
	if i := slices.IndexFunc(f.Plugins, func(p *Plugin) bool { return p.Name == name }); i >= 0 {
		return f.Plugins[i]
	}
	return nil
}

func (f *finder) noteForeign(p *Plugin) {
	own := map[string]bool{}
	for _, skill := range f.Skills {
		own[skill.File] = own[skill.File] || skill.Plugin == p
	}
	for _, file := range f.SkillFiles {
		rel := path.Join(skillsFolder, path.Base(path.Dir(file)))
		if path.Dir(file) == path.Join(p.Dir, rel) && !own[file] {
			p.Foreign = append(p.Foreign, rel)
		}
	}
}

// readManifest returns what can be had of one. The loader reports a bad manifest.
func (f *finder) readManifest(dir string) plugin.Manifest {
	data, _ := f.readText(path.Join(dir, plugin.ManifestPath))
	manifest, _ := plugin.ReadManifest(data)
	return manifest
}
