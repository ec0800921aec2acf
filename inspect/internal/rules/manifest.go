package rules

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A manifestCheck is that of one JSON file. Claude Code asks more of these than a load here does.
type manifestCheck struct {
	findings
	ctx context.Context
}

// HooksPath is where a plugin keeps its hooks.
const HooksPath = "hooks/hooks.json"

// Manifest checks the manifest or the hooks of a plugin, or the list of a marketplace.
func Manifest(ctx context.Context, file tree.Path) []skills.Diagnostic {
	dir := file.Parent().Parent()
	m := manifestCheck{ctx: ctx, findings: findings{path: file.String()}}
	data, err := place.ReadFile(ctx, file)
	var keys map[string]any
	m.keyed = string(text.Decode(data))
	switch problem := settings.Unmarshal([]byte(m.keyed), &keys); {
	case err != nil:
		m.warn(diag.CodeBadPlugin, 0, "the file cannot be read: %s", diag.Reason(err))
	case problem != nil:
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
	case file.Base() == path.Base(plugin.ManifestPath):
		m.plugin(dir, keys)
	case file.Base() == path.Base(HooksPath):
		m.hooks(dir, keys)
	default:
		m.marketplace(dir, keys)
	}
	var relaxed diag.List
	if settings.WarnOfComments(m.path, []byte(m.keyed), &relaxed, diag.CodeBadPlugin); keys != nil && len(relaxed) > 0 {
		m.warn(diag.CodeBadPlugin, relaxed[0].Line, "%s", relaxed[0].Message)
	}
	return m.list
}

func (m *manifestCheck) report(word, format string, args ...any) {
	m.warn(diag.CodeBadPlugin, content.LineOfWord(m.keyed, word), format, args...)
}

func (m *manifestCheck) plugin(dir tree.Path, keys map[string]any) {
	if _, problem := plugin.ReadManifest([]byte(m.keyed)); problem != nil {
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
	} else if name := content.StringAt(keys, "name"); name == "" || !text.IsTypable(name) {
		m.report("name", `the plugin needs a name without spaces: write "name": %q`, dir.Base())
	}
	m.components(dir, keys)
	for _, folder := range []string{"commands", "agents", "hooks"} { // a misplaced skill is reported where it lies
		if inner := path.Join(path.Dir(plugin.ManifestPath), folder); dir.Child(inner).IsDir(m.ctx) && !strings.Contains(m.keyed, inner) {
			m.warn(diag.CodeMisplaced, 1, "nothing is read from %s: move that folder to the root of the plugin", inner)
		}
	}
}

// components checks the keys that a manifest and a marketplace's entry share.
func (m *manifestCheck) components(dir tree.Path, keys map[string]any) {
	paths := []string{"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles"}
	m.spelling(keys, append(paths, "name", "version", "description", "author", "homepage", "repository", "license", "keywords", "userConfig", "dependencies"))
	m.hooks(dir, keys["hooks"])
	for _, key := range paths {
		list, _ := keys[key].([]any)
		for _, item := range append(list, keys[key]) {
			written, isPath := item.(string)
			switch rel, inside := tree.Inside(written); {
			case !isPath || strings.Contains(written, "://"):
			case !inside:
				m.report(written, "the path %q is ignored: it must stay inside the plugin", written)
			case !dir.Child(rel).Exists(m.ctx):
				m.report(written, "the path %q does not exist: correct or remove it", written)
			}
		}
	}
}

// hooks checks a plugin's hooks, and the files of the plugin that they run.
func (m *manifestCheck) hooks(dir tree.Path, declared any) {
	content.EachAction(declared, "", func(_ string, action map[string]any) {
		for _, ref := range content.References(content.StringAt(action, "command")) {
			if ref.Variable == content.PluginRoot && content.HasScriptExtension(ref.Rel) && !place.ExistsFrom(m.ctx, dir, ref.Rel) {
				m.warn(CodeMissingFile, content.LineOf(m.keyed, ref.Rel), "there is no file %q: add the file, or correct the path", ref.Rel)
			}
		}
	})
	if events, ok := declared.(map[string]any); ok { // otherwise it names files
		if inner, wrapped := events["hooks"]; wrapped {
			declared = inner
		}
		m.checkHooks(declared, content.LineOfWord(m.keyed, "hooks"))
	}
}

func (m *manifestCheck) spelling(keys map[string]any, known []string) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if meant := text.Nearest(key, known); meant != "" && keys[meant] == nil && meant != key {
			m.report(key, "the key %q has no effect: write %q", key, meant)
		}
	}
}

func (m *manifestCheck) marketplace(dir tree.Path, keys map[string]any) {
	m.spelling(keys, []string{"name", "owner", "plugins", "description", "version", "metadata"})
	listed, problems := marketplace.Read([]byte(m.keyed))
	for _, problem := range problems {
		m.warn(diag.CodeBadPlugin, max(problem.Line, 1), "%s", problem.Message)
	}
	if owner, _ := keys["owner"].(map[string]any); content.StringAt(keys, "name") == "" || content.StringAt(owner, "name") == "" {
		m.warn(diag.CodeBadPlugin, 1, `a marketplace needs a name and an owner: write "name": "...", "owner": {"name": "..."}`)
	}
	names := map[string]bool{}
	for _, entry := range listed.Entries {
		if names[entry.Name] {
			m.warn(CodeDuplicateName, entry.Line, "an earlier plugin also has the name %s: rename one", entry.Name)
		}
		names[entry.Name] = true
		if folder := dir.Child(entry.Source.Dir); entry.Source.Kind != marketplace.Local {
			continue
		} else if !folder.IsDir(m.ctx) {
			m.warn(diag.CodeBadPlugin, entry.Line, "the plugin %s has no folder %s: correct its source", entry.Name, entry.Source.Dir)
		} else {
			var keys map[string]any
			_ = json.Unmarshal(entry.JSON, &keys) // it has been parsed before
			m.components(folder, keys)
		}
	}
}
