package repo

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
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
	// source loads the plugin, once it is told where Dir is.
	source skills.Source
	// manifest, if not nil, stands in for the plugin's own. A source takes only paths, so this is how
	// the loader learns of the commands to which Entry gives names.
	manifest []byte
}

// IsCalled reports whether name is the plugin's own, or the one that its marketplace lists it by.
func (p *Plugin) IsCalled(name string) bool {
	return p.Name == name || p.Entry != nil && p.Entry.Name == name
}

// addPlugins adds what the marketplaces list, and then the other folders that have a manifest.
// Fixtures and templates come last, so that they take no name from a real plugin.
func (f *finder) addPlugins() {
	for _, aside := range []bool{false, true} {
		dirs := slices.DeleteFunc(slices.Clone(f.PluginDirs), func(dir string) bool { return (asideByPlace(dir) != "") != aside })
		for _, dir := range dirs {
			if f.exists(dir, marketplace.Path) {
				f.readMarketplace(dir)
			}
		}
		for _, dir := range dirs {
			isListed := slices.ContainsFunc(f.Plugins, func(p *Plugin) bool { return p.Dir == dir })
			if !isListed && f.exists(dir, plugin.ManifestPath) {
				f.addPlugin(&Plugin{Dir: dir, Aside: asideByPlace(dir)})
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
	f.addPlugin(&Plugin{Dir: target, Entry: &entry, EntryFile: file, Aside: asideByPlace(dir)})
}

// addPlugin names a plugin, and adds it with its skills.
func (f *finder) addPlugin(p *Plugin) {
	dir, entry := p.Dir, p.Entry
	p.Name = path.Base(dir)
	if dir == "." {
		p.Name = f.name
	}
	p.source = skills.Source{Scope: skills.ScopePlugin, Plugin: true}
	if entry != nil {
		p.Name = entry.Name
		p.source.Skills, p.source.Commands = entry.Skills, entry.Commands
		// Plugins that share the marketplace's own folder divide its skills between them.
		sharesFolder := entry.Source.Kind == marketplace.Local && entry.Source.Dir == "."
		p.source.Plugin = !sharesFolder || !slices.ContainsFunc(entry.Skills, func(rel string) bool { return f.exists(dir, rel) })
	}
	own := f.readManifest(dir)
	if p.source.Plugin && isOneWord(own.Name) {
		rival := f.pluginNamed(own.Name)
		p.Renamed = entry != nil && rival != nil && rival.Dir != dir
		if !p.Renamed {
			p.Name = own.Name
		}
	}
	if first := f.pluginNamed(p.Name); first != nil {
		if first.Dir != dir {
			f.report(skills.SeverityWarning, diag.CodeDuplicate, dir, 0,
				"the plugin %s is taken from %s, so only the skills here count, with no prefix", p.Name, first.Dir)
		}
		return
	}
	p.source.Name = p.Name
	f.Plugins = append(f.Plugins, p)
	commands, file := own.Commands, path.Join(dir, plugin.ManifestPath)
	if named := namedCommands(entry); named != nil && p.source.Plugin && commands == nil {
		commands, file = named, p.EntryFile
		f.declareCommands(p)
	} else if named != nil {
		f.report(skills.SeverityWarning, diag.CodeBadPlugin, p.EntryFile, entry.Line,
			"only the paths in the commands of %q are read, not their names or content: declare them in the plugin's own manifest", p.Name)
	}
	for _, skill := range f.load(dir, p.source, p) {
		i := slices.IndexFunc(commands, func(c plugin.Command) bool {
			return c.Source == "" && skill.LocalName() == norm.NFC.String(c.Name)
		})
		if i >= 0 && skill.File == path.Join(dir, plugin.ManifestPath) {
			skill.File, skill.Inline = file, &commands[i]
		}
		f.Skills = append(f.Skills, skill)
	}
	if !p.source.Plugin {
		f.noteForeign(p)
	}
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

// namedCommands returns an entry's commands if they are written as an object.
func namedCommands(entry *marketplace.Entry) []plugin.Command {
	if entry != nil {
		if declared, _ := plugin.ReadManifest(entry.JSON); len(declared.Commands) > 0 && declared.Commands[0].Name != "" {
			return declared.Commands
		}
	}
	return nil
}

// declareCommands moves the commands of a plugin's entry into its manifest. They still add to its commands folder.
func (f *finder) declareCommands(p *Plugin) {
	var own struct{ Skills, UserConfig json.RawMessage }
	var entry struct{ Commands json.RawMessage }
	data, _ := f.readText(path.Join(p.Dir, plugin.ManifestPath))
	_, _ = settings.Unmarshal(data, &own), settings.Unmarshal(p.Entry.JSON, &entry) // lint reports a bad manifest
	p.manifest, _ = json.Marshal(map[string]json.RawMessage{"skills": own.Skills, "userConfig": own.UserConfig, "commands": entry.Commands})
	if p.source.Commands = nil; f.exists(p.Dir, "commands") {
		p.source.Commands = []string{"commands"}
	}
}

// readManifest returns what can be had of one. The loader reports a bad manifest.
func (f *finder) readManifest(dir string) plugin.Manifest {
	data, _ := f.readText(path.Join(dir, plugin.ManifestPath))
	manifest, _ := plugin.ReadManifest(data)
	return manifest
}
