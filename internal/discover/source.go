package discover

import (
	"cmp"
	"errors"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/tree"
)

var errNotFolder = errors.New("it is a file")

// hostCollections reads the host's sources of one scope, from the one at index first.
func (d *discovery) hostCollections(first int, scope Scope) []*Collection {
	if d.skips(scope) || scope == ScopeManaged && d.policy.SkipManaged.Value {
		return nil
	}
	var collections []*Collection
	for i := first; i < len(d.Sources); i++ {
		host, root := d.Sources[i], d.sourceRoots[i]
		if host.Scope != scope || !d.permits(scope, root.Child(host.Folder)) {
			continue
		}
		found := d.scanSource(host, root)
		if host.Fixed {
			if d.fixed[host.Name] == nil {
				d.fixed[host.Name] = places(found...)
			}
			for _, c := range found {
				c.keepOnly(d.fixed[host.Name])
			}
		}
		collections = append(collections, found...)
	}
	return collections
}

// places returns where the files of collections, which may be nil, lie in their source.
func places(collections ...*Collection) map[string]bool {
	set := map[string]bool{}
	for _, c := range collections {
		for _, f := range cmp.Or(c, &Collection{}).Files {
			set[f.Rel] = true
		}
	}
	return set
}

func (c *Collection) keepOnly(places map[string]bool) {
	c.Files = slices.DeleteFunc(slices.Clone(c.Files), func(f *skillfile.File) bool { return !places[f.Rel] })
}

func (d *discovery) sourceOrigin(host Source, root tree.Path) Origin {
	o := newOrigin(d.ctx, host.Scope, root, host.Trusted)
	o.ID = "source:" + host.Name
	o.Source, o.Qualifier = host.Name, host.Name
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
		o.base = root
	}
	return o
}

func (d *discovery) scanSource(host Source, root tree.Path) []*Collection {
	o := d.sourceOrigin(host, root)
	skills, commands := d.newScanner(o, root), d.newScanner(o, root)
	commands.into.commands = true
	if info, err := root.Stat(d.ctx); err != nil || !info.IsDir() {
		if err == nil {
			err = errNotFolder
		}
		d.notes.Add(diag.Error, diag.CodeUnreadable, root.String(), 0,
			"the source %s is not a folder that can be read: %s", host.Name, diag.Reason(err))
		if !tree.IsMissing(err) || host.Scope == ScopeManaged { // which may be a mount that is down
			skills.into.outage, commands.into.outage = err, err
		}
		if len(host.Commands) == 0 || o.Plugin.Name != "" {
			return []*Collection{skills.finish()}
		}
		return []*Collection{skills.finish(), commands.finish()}
	}
	listed := declaration{root: root, rootName: host.Name, boundary: o.boundary, in: skills.into.where()}
	listed.Skills = host.Skills
	listed.Commands = plugin.CommandsAt(host.Commands)
	if host.Plugin {
		return []*Collection{d.scanPluginSource(o, host, listed)}
	}
	if len(host.Skills) == 0 && (len(host.Commands) == 0 || host.Folder != ".") {
		skills.scanSkills(root.Child(host.Folder), "")
	}
	skills.addSkills(listed)
	if o.Plugin.Name != "" { // a plugin's commands are listed among its skills
		skills.addCommands(listed)
		return []*Collection{skills.finish()}
	}
	commands.addCommands(listed)
	return []*Collection{skills.finish(), commands.finish()}
}

// scanPluginSource reads a source as a plugin, with its entry in a marketplace and the paths that the host lists.
func (d *discovery) scanPluginSource(o Origin, host Source, listed declaration) *Collection {
	c := pluginCandidate{dir: listed.root, name: host.Name, marketplace: inlineMarketplace, entryIn: listed.in}
	if len(host.Entry) > 0 {
		listing := plugin.ReadListing(host.Entry)
		d.readEntry(&c, listing)
		if listing.IsWholeMarketplace {
			c.keepToEntrysSkills()
		}
	}
	c.entry.Skills = append(c.entry.Skills, listed.Skills...)
	c.entry.Commands = append(c.entry.Commands, listed.Commands...)
	manifest, outage := d.readManifest(listed.root, o.boundary)
	c.outage = outage
	return d.scanPlugin(o, c, manifest)
}
