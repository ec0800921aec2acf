package inspect

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/text"
)

// maxLintDepth ends a loop of links in a file system that does not show them.
const maxLintDepth = 64

// A target is a file to lint.
type target struct {
	file    place
	command bool
}

// A lintWalk finds the files to lint, and what is wrong with where they are.
type lintWalk struct {
	ctx      context.Context
	folders  folders
	targets  []target
	problems []skills.Diagnostic
	visited  map[visit]bool // from one root
}

// A visit is a folder, whichever link led to it, and how it was read.
type visit struct {
	identity string
	as       reading
}

// A reading is how the files of a folder are taken.
type reading uint8

const (
	asNothing  reading = iota // the walk only looks for config folders
	asSkills                  // each SKILL.md
	asCommands                // each .md file
)

func (w *lintWalk) found() int { return len(w.targets) + len(w.problems) }

func (w *lintWalk) project(s site) error {
	if s.dir.isZero() {
		return &skills.Error{Code: skills.ErrRequest, Message: "there is neither a path nor a project to lint"}
	}
	w.visited = map[visit]bool{}
	for _, dir := range s.dirs {
		for _, name := range w.folders {
			if config := dir.join(name); config.isDir() {
				w.walk(config, asSkills, 0)
			}
		}
	}
	if !s.isHome(s.dir) { // what is below it belongs to other projects
		w.walk(s.dir, asNothing, 0)
	}
	if w.found() == 0 || isPlugin(s.dir) || s.dir.join(skillFileName).exists() {
		return w.root(s.dir)
	}
	return w.ctx.Err()
}

func (w *lintWalk) root(root place) error {
	info, err := root.stat()
	if err != nil {
		return &skills.Error{Code: skills.ErrUnreadable, Message: fmt.Sprintf("%s cannot be read: %v", text.OneLine(root.shown), cause(err)), Err: err}
	}
	before := w.found()
	if config, steps, ok := w.folders.configOf(root); ok && steps[0] == "skills" && len(steps) > 1 {
		w.checkFolder(config.join("skills"), root)
	}
	w.visited = map[visit]bool{}
	switch folder, _ := root.parent(); {
	case info.IsDir():
		w.walk(root, w.readingOf(root), 0)
	case isSkillFile(root.base()):
		w.addSkill(root)
	case isMarkdown(root.base()):
		w.targets = append(w.targets, target{root, w.readingOf(folder) == asCommands})
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if w.found() == before {
		return nothingToLint(root)
	}
	return nil
}

// readingOf decides for a folder that the user named.
func (w *lintWalk) readingOf(dir place) reading {
	if dirs, _ := dir.lineage(); dir.base() == "commands" || slices.ContainsFunc(dirs, w.holdsCommands) {
		return asCommands
	}
	return asSkills
}

// holdsCommands tells a folder of commands from source code or a manual of the same name.
// A plugin needs no manifest, so a folder of skills beside it is sign enough.
func (w *lintWalk) holdsCommands(dir place) bool {
	parent, ok := dir.parent()
	return ok && dir.base() == "commands" && (w.folders.isConfig(parent) || isPlugin(parent) || parent.join("skills").isDir())
}

func (w *lintWalk) holdsSkills(dir place) bool {
	parent, ok := dir.parent()
	return ok && dir.base() == "skills" && (w.folders.isConfig(parent) || isPlugin(parent))
}

func (w *lintWalk) walk(dir place, as reading, depth int) {
	if w.ctx.Err() != nil || depth > maxLintDepth {
		return
	}
	entries, err := dir.list()
	switch {
	case w.folders.isConfig(dir):
		as = asSkills
	case as == asNothing:
	case w.holdsCommands(dir):
		as = asCommands
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isSkillFile(e.Name()) }):
		as = asSkills // the other files of a skill's folder are its material
	case depth == 1 && dir.base() == "commands" && !hasSkillFile(dir.join("..")):
		as = asCommands // of a plugin that has nothing else
	}
	key := visit{dir.identity(), as}
	if w.visited[key] {
		return
	}
	w.visited[key] = true
	holdsSkills := as != asNothing && w.holdsSkills(dir)
	if holdsSkills {
		w.checkFolder(dir, dir)
	} else if err != nil && as != asNothing {
		w.problems = append(w.problems, skills.Diagnostic{Path: dir.shown, Severity: skills.SeverityError, Code: codeUnreadable,
			Message: fmt.Sprintf("the folder cannot be listed: %v", cause(err))})
	}
	for _, entry := range entries {
		switch child := dir.join(entry.Name()); {
		case entry.IsDir() && !isSkillFile(entry.Name()):
			if !w.folders.skips(child) {
				w.walk(child, as, depth+1)
			}
		case !entry.Type().IsRegular() && !isSkillFile(entry.Name()) && child.isDir():
			// Follow a link only where a load would: another may lead to the whole disk.
			if w.folders.isConfig(child) || as == asCommands ||
				as == asSkills && (child.join(skillFileName).exists() || w.holdsSkills(child) || w.holdsCommands(child) || holdsSkills && isPlugin(child)) {
				w.walk(child, as, depth+1)
			}
		case as != asNothing && isSkillFile(entry.Name()):
			w.addSkill(child)
		case as == asCommands && isMarkdown(entry.Name()):
			w.targets = append(w.targets, target{child, true})
		}
	}
}

func (w *lintWalk) addSkill(file place) {
	w.targets = append(w.targets, target{file: file})
	config, steps, ok := w.folders.configOf(file)
	if !ok || w.folders.skips(config.join(steps[0])) {
		return
	}
	if _, isMaterial := enclosing(file, len(steps)-2); isMaterial {
		return
	}
	if problem, fix := misplacement(file, config, steps); problem != "" {
		w.problems = append(w.problems, skills.Diagnostic{Path: file.shown, Severity: skills.SeverityError, Code: codeMisplaced, Message: problem + ": " + fix})
	}
}

// checkFolder loads a folder of skills, for what the load says about the names and links in part of it.
func (w *lintWalk) checkFolder(dir, part place) {
	source := skills.Source{FS: dir.fsys, Folder: dir.name, Trusted: true}
	if dir.fsys == nil {
		source = skills.Source{Dir: dir.name, Trusted: true}
	}
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(w.ctx)
	if err != nil {
		return // ctx is done, which the caller reports
	}
	inFiles := map[skills.Diagnostic]bool{}
	for _, skill := range slices.Concat(catalog.Skills(), catalog.Shadowed()) {
		for _, d := range skill.Diagnostics() {
			inFiles[d] = true
		}
	}
	for _, d := range catalog.Diagnostics() {
		rel, inPart := below(part.name, d.Path)
		// addSkill knows more about a misplaced SKILL.md than a load does.
		if inPart && !inFiles[d] && (d.Code != codeMisplaced || !isSkillFile(path.Base(slashes(d.Path)))) {
			d.Path, d.Message = part.join(rel).shown, strings.ReplaceAll(d.Message, dir.name, dir.shown)
			w.problems = append(w.problems, d)
		}
	}
}
