package repo

import (
	"cmp"
	"path"
	"slices"

	"github.com/skills/skills"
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

func (f *finder) readMarketplace(dir string) {
	name := path.Join(dir, marketplace.Path)
	data, err := f.readText(name)
	if err != nil {
		f.report(skills.SeverityError, "unreadable", name, 0, "it cannot be read: %v", err)
		return
	}
	listed, problems := marketplace.Read(data)
	for _, problem := range problems {
		f.report(skills.SeverityError, "bad-plugin", name, problem.Line, "%s", problem.Message)
	}
	for _, entry := range listed.Entries {
		if entry.Source.Kind != marketplace.Local {
			f.Remote = append(f.Remote, entry)
			continue
		}
		target, err := f.real(path.Join(dir, entry.Source.Dir))
		switch {
		case err == nil && f.root.Child(target).IsDir(f.ctx):
			f.addPlugin(target, &entry)
		case err == nil || tree.IsMissing(err):
			f.report(skills.SeverityError, "bad-plugin", name, entry.Line, "the plugin %q is left out: there is no folder %s", entry.Name, entry.Source.Dir)
		default:
			f.report(skills.SeverityError, "bad-plugin", name, entry.Line, "the plugin %q is left out: %v", entry.Name, err)
		}
	}
}

func (f *finder) addPlugin(dir string, entry *marketplace.Entry) {
	p := &Plugin{Dir: dir, Entry: entry, Name: path.Base(dir), source: skills.Source{Scope: skills.ScopePlugin, Folder: "skills"}}
	if dir == "." {
		p.Name = f.name
	}
	if entry != nil {
		p.Name = entry.Name
	}
	p.Name = cmp.Or(f.manifestName(dir), p.Name)
	if i := slices.IndexFunc(f.Plugins, func(other *Plugin) bool { return other.Name == p.Name }); i >= 0 {
		if first := f.Plugins[i].Dir; first != dir {
			f.report(skills.SeverityInfo, "duplicate", dir, 0, "the plugin %s is taken from %s, so the skills here have no prefix", p.Name, first)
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
