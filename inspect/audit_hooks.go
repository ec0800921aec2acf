package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
)

// hooks audits a declaration of hooks, whose file holds content.
func (a *auditor) hooks(file, content string, declared any) {
	if written, ok := declared.(string); ok && strings.Contains(written, "command") { // another reader of YAML may make sense of it
		a.add(RiskMedium, auditNotAudited, file, lineOf(content, "hooks:"), "its hooks are not valid YAML, and were not audited")
	}
	eachAction(declared, "", func(event string, action map[string]any) {
		a.Hooks = append(a.Hooks, cmp.Or(event, "any event")+": "+a.action("a hook", file, content, action))
	})
}

// eachAction finds the maps that start a program, call a URL or prompt a model, each with the outermost
// key above it. It asks for no exact shape, since other runtimes accept shapes that this one does not.
func eachAction(declared any, key string, visit func(key string, action map[string]any)) {
	switch declared := declared.(type) {
	case []any:
		for _, item := range declared {
			eachAction(item, key, visit)
		}
	case map[string]any:
		if stringAt(declared, "command")+stringAt(declared, "url")+stringAt(declared, "prompt")+stringAt(declared, "tool") != "" {
			visit(cmp.Or(key, stringAt(declared, "event")), declared)
		}
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			if name == "hooks" || name == "mcpServers" {
				eachAction(declared[name], key, visit)
			} else {
				eachAction(declared[name], cmp.Or(key, name), visit)
			}
		}
	}
}

func stringAt(values map[string]any, key string) string {
	s, _ := values[key].(string)
	return strings.TrimSpace(s)
}

// action audits one hook or server, and returns what it does.
func (a *auditor) action(actor, file, content string, action map[string]any) string {
	command, url := stringAt(action, "command"), stringAt(action, "url")
	line := lineOf(content, cmp.Or(command, url))
	switch {
	case command != "":
		args, _ := action["args"].([]any)
		for _, arg := range args {
			word := fmt.Sprint(arg)
			if strings.ContainsAny(word, " \t\n'\"|&;<>()`\\") {
				word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			command += " " + word
		}
		a.unseen(actor, file, line, command, skills.Shell(stringAt(action, "shell")))
		return command
	case url != "":
		// What it sends is what this command would.
		request := "curl " + strconv.Quote(url)
		headers, _ := action["headers"].(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			request += " -H " + strconv.Quote(name+": "+stringAt(headers, name))
		}
		report := a.tracer.Bash(request)
		for i := range report.Acts {
			report.Acts[i].Subject = strings.ReplaceAll(report.Acts[i].Subject, "curl", "HTTP")
		}
		a.acts(report, actor, file, line, true)
		return url
	}
	return stringAt(action, "type") + " " + cmp.Or(stringAt(action, "prompt"), stringAt(action, "tool"))
}

// lineOf returns the line where a value starts in the YAML or JSON that holds it, or 1.
func lineOf(content, value string) int {
	if end := strings.IndexAny(value, "\n\"'\\"); end > 0 { // from there on it may be escaped
		value = value[:end]
	}
	return 1 + strings.Count(content[:max(strings.Index(content, value), 0)], "\n")
}

// plugin audits what a plugin does without any of its skills being invoked.
func (a *auditor) plugin(p *repo.Plugin) SkillAudit {
	a.Name, a.Path, a.dir, a.pluginDir = p.Name, p.Dir, p.Dir, p.Dir
	a.declaration("hooks", "", "", "hooks/hooks.json")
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
