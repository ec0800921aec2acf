package discover

import (
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

// A sourceScan is what was found in one of the host's sources.
type sourceScan struct {
	skills, commands *Collection
	first            map[string]bool // for a fixed source, the places of the files that it had at the load
}

// hostCollections reads the host's sources of one scope.
func (d *discovery) hostCollections(scope Scope) (skills, commands []*Collection) {
	for i, host := range d.Sources {
		root := d.sourceRoots[i]
		if host.Scope != scope || d.skips(scope) || !d.permits(scope, root.Child(host.Folder)) {
			continue
		}
		scan := d.scanSource(host, root)
		if host.Fixed {
			scan.keepFirst(d.earlierSources[host.Name].first)
		}
		d.sources[host.Name] = scan
		skills, commands = append(skills, scan.skills), append(commands, scan.commands)
	}
	return skills, commands
}

// keepFirst leaves out the files that were not there at the load. first is nil if this is the load.
func (s *sourceScan) keepFirst(first map[string]bool) {
	if s.first = first; first == nil {
		s.first = map[string]bool{}
		for _, f := range slices.Concat(s.skills.Files, s.commands.Files) {
			s.first[f.Rel] = true
		}
	}
	for _, c := range []*Collection{s.skills, s.commands} {
		c.Files = slices.DeleteFunc(c.Files, func(f *skillfile.File) bool { return !s.first[f.Rel] })
	}
}

func (d *discovery) sourceOrigin(host Source, root tree.Path) Origin {
	o := newOrigin(d.ctx, host.Scope, root, host.Trusted)
	o.ID, o.Source, o.Qualifier = "source:"+host.Name, host.Name, host.Name
	switch {
	case host.KeepDuplicates:
		o.Clash = EqualsQualify
	case host.Scope == ScopeAdded:
		o.Clash = LaterQualify
	}
	if host.Scope == ScopePlugin {
		o.Plugin = d.pluginInfo(host.Name, inlineMarketplace, root)
	}
	if host.Nested {
		o.base = root.Shown()
	}
	return o
}

func (d *discovery) scanSource(host Source, root tree.Path) sourceScan {
	o := d.sourceOrigin(host, root)
	if !root.IsDir(d.ctx) {
		d.notes.Add(diag.Error, diag.CodeUnreadable, root.String(), 0, "the source %s is not a folder that can be read", host.Name)
	}
	listed := declaration{root, host.Name, o.boundary, "the source " + host.Name, host.Skills, plugin.CommandsAt(host.Commands)}
	if host.Plugin {
		c := pluginCandidate{dir: root, name: host.Name, marketplace: inlineMarketplace, moreIn: listed.in}
		c.more.Skills, c.more.Commands = listed.skills, listed.commands
		return sourceScan{skills: d.scanPlugin(o, c, d.readManifest(root, o.boundary)), commands: &Collection{}}
	}
	skills, commands := d.newScanner(o, root), d.newScanner(o, root)
	if len(host.Skills) == 0 && (len(host.Commands) == 0 || host.Folder != ".") {
		skills.scanSkills(root.Child(host.Folder), "")
	}
	skills.addSkills(listed)
	if host.Scope == ScopePlugin || host.Scope == ScopeBundled { // these have no place for commands in the order
		skills.addCommands(listed)
	} else {
		commands.addCommands(listed)
	}
	return sourceScan{skills: skills.finish(), commands: commands.finish()}
}
