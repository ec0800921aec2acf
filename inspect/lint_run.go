package inspect

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A lintRun gathers the skills and commands to check from what package repo finds. On the way it
// checks where they lie, and the other files of their projects and plugins.
type lintRun struct {
	site
	lintPaths
	checker *rules.Checker

	targets  []rules.Target
	problems []skills.Diagnostic
	// others counts the checked agents, servers and files of hooks, and any other file that the user named.
	// A sound manifest in a folder without skills must not pass for health.
	others int

	entered   map[tree.Key]bool // the real folders whose walk is under way, since links may lead in a circle
	checked   map[tree.Key]bool // the real config folders and plugins
	published map[tree.Key]*published
}

func newLintRun(s site, checker *rules.Checker, paths, exclude []string) (*lintRun, error) {
	r := &lintRun{
		site:      s,
		checker:   checker,
		entered:   map[tree.Key]bool{},
		checked:   map[tree.Key]bool{},
		published: map[tree.Key]*published{},
	}
	var err error
	if r.exclude, err = compileExclusions(exclude, paths); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		err = r.addProject()
	}
	for _, name := range paths {
		if err = r.addPath(name); err != nil {
			break
		}
	}
	if err = cmp.Or(s.ctx.Err(), err); err != nil {
		return nil, err
	}
	r.targets = slices.DeleteFunc(r.targets, func(t rules.Target) bool { return r.excludes(t.File.String()) })
	r.dropRepeats()
	if r.found() == 0 {
		return nil, nothingToLint("what is not excluded")
	}
	return r, nil
}

// dropRepeats keeps one of the paths that lead to a file: that in a config folder, since its project's
// settings apply there, or else the one without a link.
func (r *lintRun) dropRepeats() {
	var unique []rules.Target
	places := map[tree.Key]int{} // in unique
	for _, t := range r.targets {
		file := place.Real(r.ctx, t.File)
		i, seen := places[file.Key()]
		switch {
		case !seen:
			places[file.Key()] = len(unique)
			unique = append(unique, t)
		case r.isInConfig(unique[i].File):
		case r.isInConfig(t.File) || place.Same(file, t.File):
			unique[i] = t
		}
	}
	r.targets = unique
}

func (r *lintRun) isInConfig(file tree.Path) bool {
	_, _, ok := r.folders.ConfigOf(file)
	return ok
}

func (r *lintRun) found() int { return len(r.targets) + len(r.problems) + r.others }

func (r *lintRun) report(severity skills.Severity, code string, at tree.Path, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	r.problems = append(r.problems, skills.Diagnostic{Path: at.String(), Severity: severity, Code: code, Message: message})
}

// addProject adds the project's config folders or, if they hold no skill, its working directory.
func (r *lintRun) addProject() error {
	if r.Work.IsZero() {
		return &skills.Error{Code: skills.ErrRequest, Message: "there is neither a path nor a project to lint"}
	}
	var configs []tree.Path
	for _, dir := range r.roots.Dirs {
		r.starts = append(r.starts, lintRoot{Path: dir, given: dir.String()})
		for _, name := range r.folders {
			configs = append(configs, dir.Child(name))
		}
	}
	if !r.isHome(r.Work) { // what is below it belongs to other projects
		for _, rel := range repo.Walk(r.ctx, r.Work, r.folders...).ConfigDirs {
			if config := r.Work.Child(rel); !slices.Contains(configs, config) {
				configs = append(configs, config)
			}
		}
	}
	for _, config := range configs {
		if config.IsDir(r.ctx) {
			r.addTree(config)
		}
	}
	if len(r.targets) == 0 || place.IsPlugin(r.ctx, r.Work) || place.HasSkillFile(r.ctx, r.Work) {
		r.starts = append(r.starts, lintRoot{Path: r.Work, given: r.Work.String()})
		r.addTree(r.Work)
	}
	if r.found() == 0 {
		return nothingToLint(r.Work.String())
	}
	return nil
}

func (r *lintRun) addPath(name string) error {
	root, err := newLintRoot(r.fsys, name)
	if err != nil {
		return err
	}
	info, err := root.Stat(r.ctx)
	if err != nil {
		message := fmt.Sprintf("%s cannot be read: %s", text.OneLine(root.given), diag.Reason(err))
		return &skills.Error{Code: skills.ErrUnreadable, Message: message, Err: err}
	}
	before := r.found()
	r.starts = append(r.starts, root)
	clear(r.checked) // each path must give something, also where paths overlap
	if config, steps, ok := r.folders.ConfigOf(root.Path); ok && steps[0] == "skills" && len(steps) > 1 {
		r.checkSkillsFolder(config.Child("skills"), root.Path)
	}
	switch {
	case r.addAgents(root.Path):
	case info.IsDir():
		r.addTree(root.Path)
	case place.IsSkillFile(root.Base()):
		r.addSkill(root.Path, false)
	case place.IsMarkdown(root.Base()):
		r.add(root.Path, r.isInCommands(root.Parent()))
	case r.checkJSON(root.Path):
		r.others++
	}
	if r.found() == before {
		return nothingToLint(root.given)
	}
	return nil
}

// addTree adds all that lies below dir.
func (r *lintRun) addTree(dir tree.Path) {
	key := place.Real(r.ctx, dir).Key()
	if r.entered[key] {
		return
	}
	r.entered[key] = true
	defer delete(r.entered, key)

	// The walk knows a folder by what lies above it, which it cannot see for dir itself.
	switch {
	case r.isInCommands(dir) && !place.HasSkillFile(r.ctx, dir):
		r.addCommands(dir)
	case r.isLoadedAs(dir, "skills"):
		r.checkSkillsFolder(dir, dir)
	case dir.Base() == path.Dir(plugin.ManifestPath):
		r.checkManifests(dir.Parent())
	}
	found := repo.Walk(r.ctx, dir, r.folders...)
	for _, folder := range found.Unlisted {
		r.report(skills.SeverityError, diag.CodeUnreadable, dir.Child(folder.Dir),
			"the folder cannot be listed: %s", diag.Reason(folder.Err))
	}
	for _, rel := range found.SkillFiles {
		r.addSkill(dir.Child(rel), false)
	}
	for _, rel := range found.InnerFiles {
		r.addSkill(dir.Child(rel), true)
	}
	for _, rel := range found.CommandDirs {
		r.addCommands(dir.Child(rel))
	}
	for _, rel := range found.ConfigDirs {
		r.addConfig(dir.Child(rel))
	}
	for _, rel := range found.PluginDirs {
		r.addPlugins(dir.Child(rel))
	}
	for _, rel := range found.Links {
		if link := dir.Child(rel); r.isFollowed(link) {
			r.addTree(link)
		}
	}
}

// isFollowed reports a link that a load would follow. Another may lead to the whole disk.
func (r *lintRun) isFollowed(link tree.Path) bool {
	isPlugin := r.isLoadedAs(link.Parent(), "skills") && place.IsPlugin(r.ctx, link)
	isCollection := r.folders.IsConfig(link) || r.isLoadedAs(link, "skills") || r.isLoadedAs(link, "commands")
	return link.IsDir(r.ctx) && (isPlugin || isCollection || place.HasSkillFile(r.ctx, link))
}

// isLoadedAs reports whether dir is the folder of that name in a config folder or a plugin.
func (r *lintRun) isLoadedAs(dir tree.Path, name string) bool {
	return dir.Base() == name && (r.folders.IsConfig(dir.Parent()) || place.IsPlugin(r.ctx, dir.Parent()))
}

// isInCommands reports a folder of commands, or one within it. A plugin needs no manifest, so a
// folder of skills beside it is sign enough.
func (r *lintRun) isInCommands(dir tree.Path) bool {
	dirs, _ := place.Ancestors(r.ctx, dir)
	return dir.Base() == "commands" || slices.ContainsFunc(dirs, func(above tree.Path) bool {
		return r.isLoadedAs(above, "commands") || above.Base() == "commands" && above.Parent().Child("skills").IsDir(r.ctx)
	})
}

// isNew reports whether this is the first look at a config folder or a plugin, whichever link led to it.
func (r *lintRun) isNew(dir tree.Path) bool {
	key := place.Real(r.ctx, dir).Key()
	seen := r.checked[key]
	r.checked[key] = true
	return !seen
}

func (r *lintRun) add(file tree.Path, command bool) {
	r.targets = append(r.targets, rules.Target{File: file, Command: command, Plugin: r.pluginOf(file)})
}

// addSkill adds a SKILL.md. An inner one is part of another skill.
func (r *lintRun) addSkill(file tree.Path, inner bool) {
	r.checkPlaceInPlugin(file)
	loads := r.checkPlaceInProject(file)
	r.targets = append(r.targets, rules.Target{File: file, Plugin: r.pluginOf(file), Nameless: inner || !loads})
}

// addCommands adds what a load takes from a folder of commands.
func (r *lintRun) addCommands(dir tree.Path) {
	source := rules.SourceAt(dir, r.fsys)
	source.Commands = []string{"."}
	for _, skill := range r.load(source, dir) {
		if file, ok := rules.Locate(dir, skill.Path()); ok {
			r.add(file, skill.IsCommandFile())
		}
	}
}

// checkSkillsFolder loads a folder of skills, for what the load says about the names and links in part of it.
func (r *lintRun) checkSkillsFolder(dir, part tree.Path) {
	if dir.IsDir(r.ctx) {
		r.load(rules.SourceAt(dir, r.fsys), part)
	}
}

// load returns the skills of a source, and reports what is wrong in part of it but not within their files.
func (r *lintRun) load(source skills.Source, part tree.Path) []*skills.Skill {
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(r.ctx)
	if err != nil {
		return nil // ctx is done, which the caller reports
	}
	loaded := slices.Concat(catalog.Skills(), catalog.Shadowed())
	inFiles := map[skills.Diagnostic]bool{}
	for _, skill := range loaded {
		for _, d := range skill.Diagnostics() {
			inFiles[d] = true
		}
	}
	for _, d := range catalog.Diagnostics() {
		at, inPart := rules.Locate(part, d.Path)
		if !inPart || inFiles[d] {
			continue
		}
		if d.Code == diag.CodeMisplaced && place.IsSkillFile(at.Base()) {
			continue // addSkill knows more about it than a load does
		}
		if d.Code == diag.CodeMisplaced && place.IsMarkdown(at.Base()) && len(place.FrontmatterOf(r.ctx, at).Keys) == 0 {
			d.Severity = skills.SeverityInfo // it is likely a text that the skills share
		}
		d.Path = at.String()
		r.problems = append(r.problems, d)
	}
	return loaded
}
