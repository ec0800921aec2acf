package discover

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/tree"
)

// installedPlugins returns the plugins of installed_plugins.json that are enabled for this project.
func (d *discovery) installedPlugins() []pluginCandidate {
	if d.SkipInstalledPlugins || d.Personal.IsZero() {
		return nil
	}
	record := d.Personal.Child("plugins/installed_plugins.json")
	var candidates []pluginCandidate
	taken := map[string]bool{}
	elsewhere := map[string]string{} // the project that a plugin is installed for, if it is not this one
	shops := map[string]shop{}
	for _, i := range d.readInstallations(record) {
		if taken[i.Key] || i.InstallPath == "" {
			continue
		}
		if i.ProjectPath != "" && !d.isInProject(i.ProjectPath) {
			elsewhere[i.Key] = i.ProjectPath
			continue
		}
		taken[i.Key] = true
		name, from, _ := strings.Cut(i.Key, "@")
		enabled := d.policy.EnabledPlugins[i.Key]
		if !enabled.Value && !d.policy.Withheld[i.Key] {
			d.reportNotEnabled(i, name)
			continue
		}
		if _, read := shops[from]; !read {
			shops[from] = d.readShop(from)
		}
		c := pluginCandidate{dir: d.relocate(i.InstallPath), name: name, marketplace: from, withheld: !enabled.Value}
		d.takeEntry(&c, i, record, shops[from])
		candidates = append(candidates, c)
	}
	for _, key := range slices.Sorted(maps.Keys(d.policy.EnabledPlugins)) {
		if !taken[key] {
			d.reportNotInstalled(key, elsewhere[key])
		}
	}
	return candidates
}

func (d *discovery) readInstallations(record tree.Path) []plugin.Installation {
	data, err := d.readPluginFile(record, tree.Path{}, checkObject)
	if err != nil {
		return nil
	}
	installations, problems := plugin.Installed(data)
	for _, problem := range problems {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, record.String(), problem.Line, "%s", problem.Message)
	}
	return installations
}

func (d *discovery) reportNotEnabled(i plugin.Installation, name string) {
	if d.policy.AwaitsTrust[i.Key] {
		note := d.notes.Add(diag.Info, diag.CodeSkipped, i.InstallPath, 0,
			"the plugin %s does not load because the project that enables it is not trusted", name)
		note.About(name).Untrusted = true
		return
	}
	file := cmp.Or(d.policy.EnabledPlugins[i.Key].Path, d.Personal.Child("settings.json").String())
	d.notes.Add(diag.Info, diag.CodeSkipped, i.InstallPath, 0, "the plugin %s is installed but not enabled", name).
		About(name).WithFix("set %q to true under enabledPlugins in %s", i.Key, file)
}

// reportNotInstalled explains an enabled plugin that is absent. project is one that it is installed for, if any.
func (d *discovery) reportNotInstalled(key, project string) {
	name, from, _ := strings.Cut(key, "@")
	enabled := d.policy.EnabledPlugins[key]
	if !enabled.Value || from == inlineMarketplace || from == folderMarketplace || from == builtinMarketplace {
		return
	}
	state := "not installed"
	if project != "" {
		state = "installed only for " + project
	}
	d.notes.Add(diag.Warning, diag.CodeBadPlugin, enabled.Path, 0, "the plugin %s is enabled but %s", key, state).About(name).
		WithFix("install it for this project, or remove it from enabledPlugins")
}

func (d *discovery) isInProject(written string) bool {
	if d.Work.IsZero() {
		return false
	}
	dir := d.Work.Resolve(written)
	if _, inHome := belowHome(written); inHome {
		dir = d.OnDisk(written)
	}
	own := append([]tree.Path{d.Work, d.project.main}, d.project.dirs...)
	return slices.ContainsFunc(own, func(p tree.Path) bool { return tree.Same(d.ctx, dir, p) })
}

// relocate finds what was recorded before the personal folder was moved or mounted in a container.
func (d *discovery) relocate(written string) tree.Path {
	plugins := d.Personal.Child("plugins")
	recorded := plugins.Resolve(written)
	if _, inHome := belowHome(written); inHome {
		recorded = cmp.Or(d.OnDisk(written), recorded)
	}
	if recorded.Exists(d.ctx) {
		return recorded
	}
	slashed := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	for _, folder := range []string{"cache/", "marketplaces/"} {
		if _, tail, ok := strings.Cut(slashed, "/plugins/"+folder); ok && plugins.Child(folder+tail).Exists(d.ctx) {
			return plugins.Child(folder + tail)
		}
	}
	return recorded
}

// A shop is the local copy of a marketplace. It is zero if there is none.
type shop struct {
	file    tree.Path
	entries map[string]plugin.Listing
}

func (d *discovery) readShop(name string) shop {
	known := d.Personal.Child("plugins/known_marketplaces.json")
	data, err := d.readPluginFile(known, tree.Path{}, checkObject)
	if err != nil {
		return shop{}
	}
	locations, problem := plugin.Marketplaces(data)
	if problem != nil {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, known.String(), problem.Line, "%s", problem.Message)
	}
	if locations[name] == "" {
		return shop{}
	}
	file := d.relocate(locations[name])
	if file.IsDir(d.ctx) { // one that was fetched from a URL is kept as a file
		file = file.Child(marketplace.Path)
	}
	if data, err = d.readPluginFile(file, tree.Path{}, checkObject); err != nil {
		return shop{}
	}
	entries, problem := plugin.Listings(data)
	if problem != nil {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, file.String(), problem.Line, "%s", problem.Message)
	}
	return shop{file: file, entries: entries}
}

// takeEntry adds what the marketplace says of the plugin. What was recorded at the installation comes first.
func (d *discovery) takeEntry(c *pluginCandidate, i plugin.Installation, record tree.Path, from shop) {
	c.entryIn = record.String()
	listing, listed := from.entries[c.name]
	if listed {
		c.entryIn = from.file.String()
		d.readEntry(c, listing)
	}
	if recorded := i.EntryDeclarations.Skills; recorded != nil {
		c.entry.Skills = recorded
	}
	if i.IsWholeMarketplace() || listing.IsWholeMarketplace {
		c.keepToEntrysSkills()
	}
}

func (d *discovery) readEntry(c *pluginCandidate, listing plugin.Listing) {
	entry, problem := plugin.ReadManifest(listing.JSON)
	if problem != nil {
		d.notes.Add(diag.Error, diag.CodeBadPlugin, c.entryIn, 0, "in the entry of %s, %s", c.name, problem.Message).
			About(c.name)
	}
	c.entry = entry
}

// keepToEntrysSkills is for a plugin whose folder is that of its marketplace. Such plugins divide its skills between them.
func (c *pluginCandidate) keepToEntrysSkills() {
	c.onlySkills = c.entry.Skills
	c.entry.Skills = nil
}
