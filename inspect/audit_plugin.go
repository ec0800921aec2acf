package inspect

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// plugin audits what a plugin does without any of its skills being invoked.
func (a *auditor) plugin(p *repo.Plugin) SkillAudit {
	a.Name, a.Path = p.Name, p.Dir
	a.dir, a.pluginDir = p.Dir, p.Dir
	manifests := a.manifests(p)
	for _, d := range a.declarations(manifests, "hooks", rules.HooksPath) {
		a.hooks(d)
	}
	for _, d := range a.declarations(manifests, "mcpServers", ".mcp.json") {
		a.servers(d)
	}
	for _, d := range a.declarations(manifests, "lspServers", ".lsp.json") {
		a.servers(d)
	}
	agents := []string{"agents"}
	for _, manifest := range manifests {
		declared, _ := plugin.ReadManifest([]byte(manifest.text)) // readJSON has reported one that is broken
		agents = append(agents, declared.Agents...)
	}
	for _, rel := range agents {
		a.agents(path.Join(p.Dir, tree.Slash(rel)))
	}
	a.part(path.Join(p.Dir, "bin"))
	for _, ref := range content.References(strings.Join(slices.Concat(a.Commands, a.Hooks), "\n")) {
		if name := path.Join(p.Dir, ref.Rel); ref.Variable == content.PluginRoot && a.isFile(name) {
			a.file(name)
		}
	}
	return a.finish()
}

// manifests returns the plugin's own, and its entry in a marketplace.
func (a *auditor) manifests(p *repo.Plugin) []declaration {
	all := []declaration{a.readJSON(plugin.ManifestPath)}
	if p.Entry != nil {
		entry := declaration{file: p.EntryFile, text: strings.Repeat("\n", max(p.Entry.Line-1, 0)) + string(p.Entry.JSON)}
		_ = json.Unmarshal(p.Entry.JSON, &entry.value) // it has been parsed before
		a.digests[entry.file] = text.Digest(content.WithLineFeeds(string(p.Entry.JSON)))
		all = append(all, entry)
	}
	return all
}

// declarations returns a plugin's default file, and what one key of its manifests holds or names.
func (a *auditor) declarations(manifests []declaration, key, defaultFile string) []declaration {
	all := []declaration{a.readJSON(defaultFile)}
	for _, manifest := range manifests {
		for _, item := range itemsAt(manifest.value, key) {
			name, isPath := item.(string)
			if !isPath {
				all = append(all, declaration{file: manifest.file, text: manifest.text, value: item})
			} else if d := a.readJSON(name); d.file != all[0].file {
				all = append(all, d)
			}
		}
	}
	return all
}

// itemsAt returns the value of a key, or the items of that value. Like the loader, it takes the key in any case.
func itemsAt(object any, key string) []any {
	keys, _ := object.(map[string]any)
	var items []any
	for _, written := range slices.Sorted(maps.Keys(keys)) {
		switch list, isList := keys[written].([]any); {
		case !strings.EqualFold(written, key):
		case isList:
			items = append(items, list...)
		default:
			items = append(items, keys[written])
		}
	}
	return items
}

// readJSON reads a file of the plugin. Its value is nil if it is absent.
func (a *auditor) readJSON(rel string) declaration {
	return a.readJSONAt(path.Join(a.pluginDir, tree.Slash(rel)))
}

func (a *auditor) readJSONAt(file string) declaration {
	d := declaration{file: file}
	if !a.isFile(d.file) {
		return d
	}
	if data, ok := a.read(d.file, RiskHigh); ok {
		d.text = string(text.Decode(data))
		if problem := settings.Unmarshal([]byte(d.text), &d.value); problem != nil {
			a.add(RiskMedium, auditNotAudited, d.file, problem.Line, "the file was not audited: %s", problem.Message)
		}
	}
	return d
}

// part audits a file or a folder of the plugin, if it is there.
func (a *auditor) part(name string) {
	switch info, err := a.at(name).Lstat(a.ctx); {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		if a.link(name, name) {
			a.folder(name)
		}
	case info.IsDir():
		a.folder(name)
	default:
		a.file(name)
	}
}

// agents audits an agent's file, or a folder of them.
func (a *auditor) agents(name string) {
	first := len(a.files)
	a.part(name)
	for _, s := range slices.Clone(a.files[first:]) {
		if place.IsMarkdown(s.name) && !s.unread {
			a.agent(s.name, a.textOf(s.name))
		}
	}
}

// agent also audits the keys that count only outside a plugin, since a file is easily copied.
func (a *auditor) agent(file, whole string) {
	agent, err := skillfile.ParseAgent(file, []byte(whole), "plugin") // as a plugin's, which needs no name
	if err != nil {
		a.add(RiskMedium, auditNotAudited, file, 0, "the agent's tools and hooks were not audited: %v", err)
		return
	}
	tools := "every tool"
	if agent.Tools != nil {
		tools = cmp.Or(ruleList(agent.Tools), "no tool")
	}
	if len(agent.DisallowedTools) > 0 {
		tools += ", but not " + ruleList(agent.DisallowedTools)
	}
	a.Agents = append(a.Agents, cmp.Or(agent.Name, place.Stem(path.Base(file)))+": "+tools)
	if parsed, err := skills.Parse("agent", []byte(whole), nil); err == nil {
		a.hooks(declaration{file: file, text: whole, value: parsed.Frontmatter().Hooks})
		extra := parsed.Frontmatter().Extra
		a.servers(declaration{file: file, text: whole, value: extra["mcpServers"]})
		if mode := content.StringAt(extra, "permissionMode"); mode == "bypassPermissions" {
			a.add(RiskMedium, auditBroadGrant, file, content.LineOf(whole, mode), "the agent wants to use its tools without asking")
		}
	}
}

func ruleList(list []permission.Rule) string {
	written := make([]string, len(list))
	for i, rule := range list {
		written[i] = rule.String()
	}
	return strings.Join(written, ", ")
}
