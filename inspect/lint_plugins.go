package inspect

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// published is what the plugins below one folder load. Its paths are relative to that folder.
type published struct {
	root   tree.Path
	loaded map[string]repo.Skill // by file
	*repo.Contents
}

// publishedAround reads the outermost plugin or marketplace that holds a file, since a marketplace may
// add to its plugins. It returns nil if there is none.
func (w *lintWalk) publishedAround(dir tree.Path) *published {
	if p, ok := w.published[dir.Key()]; ok {
		return p
	}
	var p *published
	if dir.Parent() != dir && !dir.Child(".git").Exists(w.ctx) && !w.folders.isConfig(dir) {
		p = w.publishedAround(dir.Parent())
	}
	if p == nil && isPlugin(w.ctx, dir) {
		fsys := os.DirFS(dir.Name())
		if !dir.IsLocal() {
			fsys, _ = fs.Sub(w.fsys, dir.Name()) // a name in a file system is valid
		}
		if contents, err := repo.Find(w.ctx, fsys, dir.Base()); err == nil { // the walk reports a folder that cannot be listed
			p = &published{root: dir, loaded: map[string]repo.Skill{}, Contents: contents}
			for _, skill := range contents.Skills {
				p.loaded[skill.File] = skill
			}
		}
	}
	w.published[dir.Key()] = p
	return p
}

// pluginOf returns the folder of the innermost plugin that holds a file, or the zero path.
func (w *lintWalk) pluginOf(file tree.Path) (dir tree.Path) {
	p := w.publishedAround(file.Parent())
	if p == nil {
		return dir
	}
	for _, candidate := range p.Plugins {
		if folder := p.root.Child(candidate.Dir); folder.Contains(file) && (dir.IsZero() || dir.Contains(folder)) {
			dir = folder
		}
	}
	return dir
}

// checkPlaceInPlugin reports a skill that seems meant for its plugin, which does not load it.
func (w *lintWalk) checkPlaceInPlugin(file tree.Path) {
	dir := w.pluginOf(file)
	if dir.IsZero() {
		return
	}
	p := w.publishedAround(file.Parent())
	inRoot, _ := p.root.Rel(file)
	inPlugin, _ := dir.Rel(file)
	first, _, _ := strings.Cut(inPlugin, "/")
	outer, isDeep := enclosing(w.ctx, file, strings.Count(inPlugin, "/")-1)
	isMeant := isSkillsLike(first) || first == path.Dir(plugin.ManifestPath)
	if isMeant && p.loaded[inRoot].Plugin == nil && (!isDeep || same(outer, dir)) && same(realPath(w.ctx, dir).Child(inPlugin), realPath(w.ctx, file)) {
		fix := `list its folder under "skills" in the plugin's manifest or marketplace entry`
		if right := dir.Child("skills/" + file.Parent().Base()); !same(right, file.Parent()) && !isSkillsLike(file.Parent().Base()) {
			fix = moveFolder(w.ctx, file, right) + ", or " + fix
		}
		w.report(skills.SeverityWarning, diag.CodeMisplaced, file, 0, "its plugin does not load it from here: %s", fix)
	}
}

// checkManifest checks a file if it is a plugin's manifest or a marketplace's list, and adds the commands that it names.
func (w *lintWalk) checkManifest(file tree.Path) {
	dir := file.Parent().Parent()
	isPlugin := same(file, dir.Child(plugin.ManifestPath))
	if !isPlugin && !same(file, dir.Child(marketplace.Path)) || w.excludes(file.String()) {
		return
	}
	w.manifests++
	m := manifestCheck{ctx: w.ctx, findings: findings{path: file.String()}}
	data, err := readFile(w.ctx, file)
	var keys map[string]any
	if m.content = string(text.Decode(data)); err != nil {
		m.warn(diag.CodeBadPlugin, 0, "the file cannot be read: %s", diag.Reason(err))
	} else if problem := settings.Unmarshal([]byte(m.content), &keys); problem != nil {
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
	} else if isPlugin {
		m.plugin(dir, keys)
	} else {
		m.marketplace(dir, keys)
	}
	var relaxed diag.List
	if settings.Relaxed(m.path, []byte(m.content), &relaxed, diag.CodeBadPlugin); keys != nil && len(relaxed) > 0 {
		m.warn(diag.CodeBadPlugin, relaxed[0].Line, "%s", relaxed[0].Message)
	}
	w.problems = append(w.problems, m.list...)
	if p := w.publishedAround(dir); p != nil {
		for _, skill := range p.Skills {
			if command := p.root.Child(skill.File); skill.Dir == "" && isMarkdown(skill.File) && w.starts[len(w.starts)-1].Contains(command) && dir.Contains(command) {
				w.add(command, true)
			}
		}
	}
}

// A manifestCheck is that of one JSON file. Claude Code asks more of these than a load here does.
type manifestCheck struct {
	findings
	ctx     context.Context
	content string
}

func (m *manifestCheck) report(word, format string, args ...any) {
	m.warn(diag.CodeBadPlugin, 1+strings.Count(m.content[:max(strings.Index(m.content, `"`+word+`"`), 0)], "\n"), format, args...)
}

func (m *manifestCheck) plugin(dir tree.Path, keys map[string]any) {
	if _, problem := plugin.ReadManifest([]byte(m.content)); problem != nil {
		m.warn(diag.CodeBadPlugin, problem.Line, "%s", problem.Message)
	} else if name := stringAt(keys, "name"); name == "" || !text.IsTypable(name) {
		m.report("name", `the plugin needs a name without spaces: write "name": %q`, dir.Base())
	}
	m.components(dir, keys)
	for _, folder := range []string{"commands", "agents", "hooks"} { // a misplaced skill is reported where it lies
		if inner := path.Join(path.Dir(plugin.ManifestPath), folder); dir.Child(inner).IsDir(m.ctx) && !strings.Contains(m.content, inner) {
			m.warn(diag.CodeMisplaced, 1, "nothing is read from %s: move that folder to the root of the plugin", inner)
		}
	}
}

// components checks the keys that a manifest and a marketplace's entry share.
func (m *manifestCheck) components(dir tree.Path, keys map[string]any) {
	paths := []string{"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles"}
	m.spelling(keys, append(paths, "name", "version", "description", "author", "homepage", "repository", "license", "keywords", "userConfig", "dependencies"))
	for _, key := range paths {
		list, _ := keys[key].([]any)
		for _, item := range append(list, keys[key]) {
			written, isPath := item.(string)
			switch rel := path.Clean(strings.ReplaceAll(written, `\`, "/")); {
			case !isPath || strings.Contains(written, "://"):
			case !fs.ValidPath(rel) || tree.IsAbs(written):
				m.report(written, "the path %q is ignored: it must stay inside the plugin", written)
			case !dir.Child(rel).Exists(m.ctx):
				m.report(written, "the path %q does not exist: correct or remove it", written)
			}
		}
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
	listed, problems := marketplace.Read([]byte(m.content))
	for _, problem := range problems {
		m.warn(diag.CodeBadPlugin, max(problem.Line, 1), "%s", problem.Message)
	}
	if owner, _ := keys["owner"].(map[string]any); stringAt(keys, "name") == "" || stringAt(owner, "name") == "" {
		m.warn(diag.CodeBadPlugin, 1, `a marketplace needs a name and an owner: write "name": "...", "owner": {"name": "..."}`)
	}
	names := map[string]bool{}
	for _, entry := range listed.Entries {
		if names[entry.Name] {
			m.warn(codeDuplicateName, entry.Line, "an earlier plugin also has the name %s: rename one", entry.Name)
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
