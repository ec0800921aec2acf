package inspect

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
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
	if dir.Parent() != dir && !dir.Child(".git").Exists(w.ctx) && !w.folders.IsConfig(dir) {
		p = w.publishedAround(dir.Parent())
	}
	if p == nil && place.IsPlugin(w.ctx, dir) {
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
	outer, isDeep := place.Enclosing(w.ctx, file, strings.Count(inPlugin, "/")-1)
	isMeant := place.IsSkillsLike(first) || first == path.Dir(plugin.ManifestPath)
	if isMeant && p.loaded[inRoot].Plugin == nil && (!isDeep || place.Same(outer, dir)) && place.Same(place.Real(w.ctx, dir).Child(inPlugin), place.Real(w.ctx, file)) {
		fix := `list its folder under "skills" in the plugin's manifest or marketplace entry`
		if right := dir.Child("skills/" + file.Parent().Base()); !place.Same(right, file.Parent()) && !place.IsSkillsLike(file.Parent().Base()) {
			fix = place.MoveFolder(w.ctx, file, right) + ", or " + fix
		}
		w.report(skills.SeverityWarning, diag.CodeMisplaced, file, 0, "its plugin does not load it from here: %s", fix)
	}
}

// checkManifest checks a file if it is a plugin's manifest or hooks, or a marketplace's list, and adds the commands
// that it names. It reports whether the file is one.
func (w *lintWalk) checkManifest(file tree.Path) bool {
	dir := file.Parent().Parent()
	isHooks := place.Same(file, dir.Child(rules.HooksPath)) && place.IsPlugin(w.ctx, dir)
	isManifest := place.Same(file, dir.Child(plugin.ManifestPath))
	if !isManifest && !isHooks && !place.Same(file, dir.Child(marketplace.Path)) || w.excludes(file.String()) {
		return false
	}
	w.problems = append(w.problems, rules.Manifest(w.ctx, file)...)
	if p := w.publishedAround(dir); p != nil {
		for _, skill := range p.Skills {
			if command := p.root.Child(skill.File); skill.Dir == "" && place.IsMarkdown(skill.File) && w.starts[len(w.starts)-1].Contains(command) && dir.Contains(command) {
				w.add(command, true)
			}
		}
	}
	return true
}
