package inspect

import (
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
	"github.com/skills/skills/internal/settings"
	"github.com/skills/skills/internal/tree"
)

// published is what the plugins below one folder load. Its paths are relative to that folder.
type published struct {
	root     tree.Path
	inPlugin map[string]bool // the files of the skills that a plugin loads
	leftOut  map[string]int  // how many other skills each folder holds
	*repo.Contents
}

// publishedAround reads the outermost plugin or marketplace that holds a folder, since a marketplace may
// add to its plugins. It returns nil if there is none.
func (r *lintRun) publishedAround(dir tree.Path) *published {
	if p, ok := r.published[dir.Key()]; ok {
		return p
	}
	var p *published
	if dir.Parent() != dir && !dir.Child(".git").Exists(r.ctx) && !r.folders.IsConfig(dir) {
		p = r.publishedAround(dir.Parent())
	}
	if p == nil && place.IsPlugin(r.ctx, dir) {
		p = r.readPublished(dir)
	}
	r.published[dir.Key()] = p
	return p
}

func (r *lintRun) readPublished(dir tree.Path) *published {
	fsys := rules.SourceAt(dir, r.fsys).FS
	if dir.IsLocal() {
		fsys = os.DirFS(dir.Name())
	}
	contents, err := repo.Find(r.ctx, fsys, dir.Base())
	if err != nil {
		return nil // the walk reports a folder that cannot be listed
	}
	p := &published{root: dir, inPlugin: map[string]bool{}, leftOut: map[string]int{}, Contents: contents}
	for _, skill := range contents.Skills {
		if skill.Plugin != nil {
			p.inPlugin[skill.File] = true
		}
	}
	for _, file := range contents.SkillFiles {
		if !p.inPlugin[file] {
			p.leftOut[path.Dir(path.Dir(file))]++
		}
	}
	return p
}

// pluginOf returns the folder of the innermost plugin that holds a file, or the zero path.
func (r *lintRun) pluginOf(file tree.Path) (dir tree.Path) {
	p := r.publishedAround(file.Parent())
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
func (r *lintRun) checkPlaceInPlugin(file tree.Path) {
	dir := r.pluginOf(file)
	if dir.IsZero() {
		return
	}
	p := r.publishedAround(file.Parent())
	inRoot, _ := p.root.Rel(file)
	rel, _ := dir.Rel(file)
	first, _, _ := strings.Cut(rel, "/")
	if p.inPlugin[inRoot] || !place.IsSkillsLike(first) && first != path.Dir(plugin.ManifestPath) {
		return
	}
	outer, isEnclosed := place.Enclosing(r.ctx, file, strings.Count(rel, "/")-1)
	isMaterial := isEnclosed && !place.Same(outer, dir)
	isLinked := !place.Same(place.Real(r.ctx, dir).Child(rel), place.Real(r.ctx, file))
	if isMaterial || isLinked {
		return
	}
	fix := `list its folder under "skills" in the plugin's manifest or marketplace entry`
	folder := file.Parent()
	if right := dir.Child("skills/" + folder.Base()); !place.Same(right, folder) && !place.IsSkillsLike(folder.Base()) {
		fix = place.MoveFolder(r.ctx, file, right) + ", or " + fix
	}
	severity := skills.SeverityWarning
	if p.setsAside(inRoot) {
		severity = skills.SeverityInfo
	}
	r.report(severity, diag.CodeMisplaced, file, "its plugin does not load it from here: %s", fix)
}

// setsAside reports a skill that is one of several in a folder that no plugin loads, while other skills do load.
// That is how authors keep drafts and translations out of a plugin.
func (p *published) setsAside(file string) bool {
	return len(p.inPlugin) > 0 && p.leftOut[path.Dir(path.Dir(file))] > 1
}

// addPlugins checks the plugin in dir, or the marketplace there with the plugins that it lists, and adds what they load.
func (r *lintRun) addPlugins(dir tree.Path) {
	r.checkManifests(dir)
	p := r.publishedAround(dir)
	if p == nil {
		return
	}
	for _, listed := range p.Plugins {
		if folder := p.root.Child(listed.Dir); dir.Contains(folder) && listed.Entry != nil {
			r.addPlugin(folder, listed.Entry.JSON)
		}
	}
	r.addPlugin(dir, nil)
	r.addPublished(dir)
}

func (r *lintRun) addPlugin(dir tree.Path, entry []byte) {
	if r.excludes(dir.String()) || !r.isNew(dir) {
		return
	}
	r.checkSkillsFolder(dir.Child("skills"), dir.Child("skills"))
	if dir.Child(rules.HooksPath).Exists(r.ctx) {
		r.addChecked(rules.PluginHooks(r.ctx, dir, rules.HooksPath), 1)
	}
	r.addChecked(r.checker.PluginParts(r.ctx, dir, entry))
}

// addPublished adds the files below dir that a plugin loads. A manifest may name them wherever it likes.
func (r *lintRun) addPublished(dir tree.Path) {
	p := r.publishedAround(dir)
	for _, skill := range p.Skills {
		switch file := p.root.Child(skill.File); {
		case skill.Plugin == nil || !dir.Contains(file):
		case skill.Inline != nil:
			r.addChecked(r.checker.InlineCommand(r.ctx, p.root.Child(skill.Plugin.Dir), file, *skill.Inline), 1)
		default:
			r.add(file, skill.Dir == "")
		}
	}
}

func (r *lintRun) checkManifests(dir tree.Path) {
	for _, name := range []string{plugin.ManifestPath, marketplace.Path} {
		if _, err := dir.Child(name).Lstat(r.ctx); err == nil {
			r.checkJSON(dir.Child(name))
		}
	}
}

// checkJSON checks a plugin's manifest or hooks, a marketplace's list or a settings file, and reports whether file is one.
func (r *lintRun) checkJSON(file tree.Path) bool {
	var problems []skills.Diagnostic
	dir := file.Parent().Parent()
	isSettings := file.Base() == "settings.json" || file.Base() == settings.LocalName
	switch {
	case r.excludes(file.String()):
		return false
	case isSettings && r.folders.IsConfig(file.Parent()):
		problems = r.checker.Settings(r.ctx, file)
	case place.Same(file, dir.Child(plugin.ManifestPath)):
		problems = rules.PluginManifest(r.ctx, dir)
	case place.Same(file, dir.Child(marketplace.Path)):
		problems = rules.Marketplace(r.ctx, dir)
	case place.Same(file, dir.Child(rules.HooksPath)):
		problems = rules.PluginHooks(r.ctx, dir, rules.HooksPath)
	default:
		return false
	}
	r.problems = append(r.problems, problems...)
	return true
}
