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

// HooksPath is where a plugin keeps its hooks.
const HooksPath = "hooks/hooks.json"

// A manifestCheck is that of one JSON file of a plugin. Claude Code asks more of these than a load here does.
type manifestCheck struct {
	findings
	ctx  context.Context
	keys map[string]any // nil if the file is not an object in JSON
}

func readManifest(ctx context.Context, file tree.Path) *manifestCheck {
	m := &manifestCheck{ctx: ctx, findings: findings{path: file.String()}}
	data, err := place.ReadFile(ctx, file)
	if err != nil {
		m.warn(diag.CodeBadPlugin, 0, "the file cannot be read: %s", diag.Reason(err))
		return m
	}
	m.keyed = decoded(data)
	m.checkText(m.keyed, code)
	if problem := settings.Unmarshal([]byte(m.keyed), &m.keys); problem != nil {
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
		m.keys = nil
		return m
	}
	var relaxed diag.List
	settings.WarnOfComments(m.path, []byte(m.keyed), &relaxed, diag.CodeBadPlugin)
	m.adoptPlain(relaxed)
	return m
}

// PluginManifest checks the manifest of the plugin in dir, and the files of hooks that it names.
func PluginManifest(ctx context.Context, dir tree.Path) []skills.Diagnostic {
	m := readManifest(ctx, dir.Child(plugin.ManifestPath))
	if m.keys == nil {
		return m.list
	}
	if _, problem := plugin.ReadManifest([]byte(m.keyed)); problem != nil {
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
	} else if name := content.StringAt(m.keys, "name"); name == "" || !text.IsTypable(name) {
		m.report("name", `the plugin needs a name without spaces: write "name": %q`, dir.Base())
	}
	m.checkComponents(dir, m.keys)
	for _, folder := range []string{"commands", "agents", "hooks"} { // a misplaced skill is reported where it lies
		inner := path.Join(path.Dir(plugin.ManifestPath), folder)
		if dir.Child(inner).IsDir(ctx) && !strings.Contains(m.keyed, inner) {
			m.warn(diag.CodeMisplaced, 1, "nothing is read from %s: move that folder to the root of the plugin", inner)
		}
	}
	return m.list
}

// PluginHooks checks the file of hooks at rel in the plugin in dir.
func PluginHooks(ctx context.Context, dir tree.Path, rel string) []skills.Diagnostic {
	m := readManifest(ctx, dir.Child(rel))
	if m.keys != nil {
		m.checkHooks(dir, m.keys)
	}
	return m.list
}

// Marketplace checks the list of the marketplace in dir.
func Marketplace(ctx context.Context, dir tree.Path) []skills.Diagnostic {
	m := readManifest(ctx, dir.Child(marketplace.Path))
	if m.keys == nil {
		return m.list
	}
	m.checkSpelling(m.keys, []string{"name", "owner", "plugins", "description", "version", "metadata"})
	listed, problems := marketplace.Read([]byte(m.keyed))
	for _, problem := range problems {
		m.warn(diag.CodeBadPlugin, max(problem.Line, 1), "%s", problem.Message)
	}
	if owner, _ := m.keys["owner"].(map[string]any); content.StringAt(m.keys, "name") == "" || content.StringAt(owner, "name") == "" {
		m.warn(diag.CodeBadPlugin, 1, `a marketplace needs a name and an owner: write "name": "...", "owner": {"name": "..."}`)
	}
	names := map[string]bool{}
	for _, entry := range listed.Entries {
		if names[entry.Name] {
			m.warn(CodeDuplicateName, entry.Line, "an earlier plugin also has the name %s: rename one", entry.Name)
		}
		names[entry.Name] = true
		if entry.Source.Kind != marketplace.Local {
			continue
		}
		folder := dir.Child(entry.Source.Dir)
		if !folder.IsDir(ctx) {
			m.warn(diag.CodeBadPlugin, entry.Line, "the plugin %s has no folder %s: correct its source", entry.Name, entry.Source.Dir)
			continue
		}
		var keys map[string]any
		_ = json.Unmarshal(entry.JSON, &keys) // it has been parsed before
		m.checkComponents(folder, keys)
	}
	return m.list
}

func (m *manifestCheck) report(word, format string, args ...any) {
	m.warn(diag.CodeBadPlugin, content.LineOfWord(m.keyed, word), format, args...)
}

// checkComponents checks the keys that a manifest and a marketplace's entry share.
func (m *manifestCheck) checkComponents(dir tree.Path, keys map[string]any) {
	paths := []string{"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles"}
	others := []string{
		"name", "version", "description", "author", "homepage", "repository", "license", "keywords", "userConfig", "dependencies",
	}
	m.checkSpelling(keys, slices.Concat(paths, others))
	for _, key := range paths {
		list, _ := keys[key].([]any)
		for _, item := range append(list, keys[key]) {
			switch item := item.(type) {
			case string:
				m.checkPath(dir, key, item)
			case map[string]any:
				if key == "hooks" {
					m.checkHooks(dir, item)
				}
			}
		}
	}
}

func (m *manifestCheck) checkPath(dir tree.Path, key, written string) {
	switch rel, inside := tree.Inside(written); {
	case strings.Contains(written, "://"):
	case !inside:
		m.report(written, "the path %q is ignored: it must stay inside the plugin", written)
	case !dir.Child(rel).Exists(m.ctx):
		m.report(written, "the path %q does not exist: correct or remove it", written)
	case key == "hooks":
		m.list = append(m.list, PluginHooks(m.ctx, dir, rel)...)
	}
}

// checkHooks takes the map of events, with or without the key that wraps it.
func (m *manifestCheck) checkHooks(dir tree.Path, events map[string]any) {
	declared, wrapped := events["hooks"]
	if !wrapped {
		declared = events
	}
	line := content.LineOfWord(m.keyed, "hooks")
	m.hooksIn(m.ctx, line, map[string]tree.Path{content.PluginRoot: dir}).check(declared)
}

func (m *manifestCheck) checkSpelling(keys map[string]any, known []string) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if meant := text.Nearest(key, known); meant != "" && keys[meant] == nil && meant != key {
			m.report(key, "the key %q has no effect: write %q", key, meant)
		}
	}
}
