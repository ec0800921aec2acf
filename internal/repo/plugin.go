package repo

import (
	"cmp"
	"fmt"
	"path"
	"slices"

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
	// source loads the plugin, once it is told where Dir is.
	source skills.Source
}

// IsCalled reports whether name is the plugin's own, or the one that its marketplace lists it by.
func (p *Plugin) IsCalled(name string) bool {
	return p.Name == name || p.Entry != nil && p.Entry.Name == name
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
	if err != nil {
		f.report(skills.SeverityError, diag.CodeBadPlugin, path.Join(dir, marketplace.Path), entry.Line, "the plugin %q is left out: %v", entry.Name, err)
		return
	}
	f.addPlugin(target, &entry)
}

func (f *finder) addPlugin(dir string, entry *marketplace.Entry) {
	p := &Plugin{Dir: dir, Entry: entry, Name: path.Base(dir), source: skills.Source{Scope: skills.ScopePlugin, Plugin: true}}
	if dir == "." {
		p.Name = f.name
	}
	if entry != nil {
		p.Name, p.source.Skills, p.source.Commands = entry.Name, entry.Skills, entry.Commands
		// Plugins that share the marketplace's own folder divide its skills between them.
		p.source.Plugin = entry.Source.Kind != marketplace.Local || entry.Source.Dir != "." || !slices.ContainsFunc(entry.Skills, func(rel string) bool { return f.exists(dir, rel) })
	}
	if p.source.Plugin {
		p.Name = cmp.Or(f.manifestName(dir), p.Name)
	}
	if i := slices.IndexFunc(f.Plugins, func(other *Plugin) bool { return other.Name == p.Name }); i >= 0 {
		if first := f.Plugins[i].Dir; first != dir {
			f.report(skills.SeverityInfo, diag.CodeDuplicate, dir, 0, "the plugin %s is taken from %s, so the skills here have no prefix", p.Name, first)
		}
		return
	}
	p.source.Name = p.Name
	f.Plugins = append(f.Plugins, p)
	f.Skills = append(f.Skills, f.load(dir, p.source, p)...)
}

// manifestName is empty if there is none to be had. The loader reports a bad manifest.
func (f *finder) manifestName(dir string) string {
	data, _ := f.readText(path.Join(dir, plugin.ManifestPath))
	if manifest, _ := plugin.ReadManifest(data); isOneWord(manifest.Name) {
		return manifest.Name
	}
	return ""
}
