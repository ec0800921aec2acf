package inspect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

const pluginHooksPath = "hooks/hooks.json"

// plugin audits what a plugin does without any of its skills being invoked.
func (a *auditor) plugin(p *repo.Plugin) SkillAudit {
	a.Name, a.Path, a.dir, a.pluginDir = p.Name, p.Dir, p.Dir, p.Dir
	a.declaration("hooks", "", "", pluginHooksPath)
	a.declaration("mcpServers", "", "", []any{".mcp.json", ".lsp.json"})
	manifest := func(file, content string, value any) {
		keys, _ := value.(map[string]any)
		for _, key := range []string{"hooks", "mcpServers", "lspServers"} {
			a.declaration(key, file, content, keys[key])
		}
	}
	manifest(a.readJSON(plugin.ManifestPath))
	if p.Entry != nil {
		var entry any
		_ = json.Unmarshal(p.Entry.JSON, &entry) // it has been parsed before
		manifest(marketplace.Path, strings.Repeat("\n", max(p.Entry.Line-1, 0))+string(p.Entry.JSON), entry)
	}
	for _, folder := range []string{path.Join(p.Dir, "bin"), path.Join(p.Dir, "agents")} {
		if a.leaves(folder, p.Dir) {
			a.linkOutside(folder)
		} else if a.root.Child(folder).IsDir(a.ctx) {
			a.folder(folder)
		}
	}
	for _, ref := range fileReferences(strings.Join(slices.Concat(a.Commands, a.Hooks), "\n")) {
		if name := path.Join(p.Dir, ref.rel); ref.variable == pluginRootVariable && a.isFile(name) {
			a.file(name)
		}
	}
	return a.finish()
}

// declaration audits the value of one key of a manifest: hooks or servers, or the paths of files that hold them.
func (a *auditor) declaration(key, file, content string, value any) {
	paths, _ := value.([]any)
	for _, item := range append(paths, value) {
		if name, ok := item.(string); ok {
			file, content, value := a.readJSON(name)
			a.actions(key, file, content, value)
		}
	}
	if _, isPath := value.(string); !isPath {
		a.actions(key, file, content, value)
	}
}

func (a *auditor) actions(key, file, content string, value any) {
	if key == "hooks" {
		a.hooks(file, content, value)
		return
	}
	eachAction(value, "", func(_ string, server map[string]any) {
		a.Commands = append(a.Commands, a.action("a server", file, content, server))
	})
}

// readJSON reads a file of the plugin, once. Its value is nil if it is absent.
func (a *auditor) readJSON(rel string) (file, content string, value any) {
	if file = path.Join(a.pluginDir, rel); a.met[file] || !a.isFile(file) {
		return file, "", nil
	}
	a.met[file] = true
	data, ok := a.read(file)
	if data = text.Decode(data); ok {
		if problem := settings.Unmarshal(data, &value); problem != nil {
			a.add(RiskMedium, auditNotAudited, file, problem.Line, "the file was not audited: %s", problem.Message)
		}
	}
	return file, string(data), value
}
