package inspect

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// maxLintDepth ends a loop of links in a file system that does not show them.
const maxLintDepth = 64

// A lintWalk finds the files to lint, and what is wrong with where they are.
type lintWalk struct {
	site
	exclude pathmatch.Set
	starts  []lintRoot

	targets   []rules.Target
	problems  []skills.Diagnostic
	manifests int            // that the user named. A sound one in a folder without skills must not pass for health
	visited   map[visit]bool // from one root
	published map[tree.Key]*published
}

// A lintRoot is a path to lint, and how the user wrote it.
type lintRoot struct {
	tree.Path
	given string
}

// A visit is a folder, whichever link led to it, and how it was read.
type visit struct {
	folder tree.Key
	as     reading
}

// A reading is how the files of a folder are taken.
type reading uint8

const (
	asNothing  reading = iota // the walk only looks for config folders
	asSkills                  // each SKILL.md
	asCommands                // each .md file
)

func newLintWalk(s site, paths, exclude []string) (*lintWalk, error) {
	w := &lintWalk{site: s, published: map[tree.Key]*published{}}
	exclude = slices.Clone(exclude)
	for i, pattern := range exclude {
		for _, name := range paths { // a full path is meant from the folder that holds it
			if rel, ok := place.Below(name, pattern); ok && tree.IsAbs(name) {
				exclude[i] = "/" + rel
			}
		}
	}
	var bad []string
	var err error
	if w.exclude, bad, err = pathmatch.Compile(exclude); err != nil || len(bad) > 0 {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: fmt.Sprintf("the patterns to exclude cannot be read: %q", exclude), Err: err}
	}
	if len(paths) == 0 {
		err = w.project()
	}
	inFS := tree.InFS(s.fsys, "")
	for _, name := range paths {
		root := lintRoot{inFS.Child(path.Clean(name)), path.Clean(name)}
		if name == "" { // as from a variable that is not set
			return nil, &skills.Error{Code: skills.ErrRequest, Message: "an empty path has nothing to lint"}
		}
		if s.fsys == nil {
			abs, _ := filepath.Abs(name) // if that fails, reading says what is wrong
			root = lintRoot{tree.Local(abs), filepath.Clean(name)}
		}
		if err := w.root(root); err != nil {
			return nil, err
		}
	}
	seen := map[tree.Key]bool{}
	w.targets = slices.DeleteFunc(w.targets, func(t rules.Target) bool {
		file := place.Real(s.ctx, t.File).Key()
		if seen[file] || w.excludes(t.File.String()) {
			return true
		}
		seen[file] = true
		return false
	})
	if err == nil && w.found() == 0 {
		err = nothingToLint("what is not excluded")
	}
	return w, err
}

func (w *lintWalk) found() int { return len(w.targets) + len(w.problems) + w.manifests }

func (w *lintWalk) report(severity skills.Severity, code string, p tree.Path, line int, format string, args ...any) {
	w.problems = append(w.problems, skills.Diagnostic{Path: p.String(), Line: line, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (w *lintWalk) excludes(shown string) bool {
	return len(w.exclude) > 0 && slices.ContainsFunc(w.starts, func(root lintRoot) bool {
		rel, ok := root.rel(shown)
		return ok && (w.exclude.Match(rel) || !tree.IsAbs(root.given) && w.exclude.Match(path.Join(filepath.ToSlash(root.given), rel)))
	})
}

func (r lintRoot) rel(shown string) (string, bool) {
	if r.String() == "." {
		return shown, true
	}
	return place.Below(r.String(), shown)
}

// asGiven writes the paths of a diagnostic the way that the user wrote the root that holds them.
func (w *lintWalk) asGiven(d skills.Diagnostic) skills.Diagnostic {
	for _, root := range w.starts {
		if rel, ok := root.rel(d.Path); ok && root.given != root.String() {
			d.Path = filepath.Join(root.given, rel)
			if cwd, ok := strings.CutSuffix(root.String(), root.given); ok {
				d.Message = strings.ReplaceAll(d.Message, " "+cwd, " ")
			} else if root.given == "." {
				d.Message = strings.ReplaceAll(d.Message, " "+root.String()+string(filepath.Separator), " ")
			}
			break
		}
	}
	return d
}

func (w *lintWalk) project() error {
	if w.Work.IsZero() {
		return &skills.Error{Code: skills.ErrRequest, Message: "there is neither a path nor a project to lint"}
	}
	w.visited = map[visit]bool{}
	for _, dir := range w.roots.Dirs {
		w.starts = append(w.starts, lintRoot{dir, dir.String()})
		for _, name := range w.folders {
			if config := dir.Child(name); config.IsDir(w.ctx) {
				w.walk(config, asSkills, 0)
			}
		}
	}
	if !w.isHome(w.Work) { // what is below it belongs to other projects
		w.walk(w.Work, asNothing, 0)
	}
	if w.found() == 0 || place.IsPlugin(w.ctx, w.Work) || w.Work.Child(skillfile.FileName).Exists(w.ctx) {
		return w.root(lintRoot{w.Work, w.Work.String()})
	}
	return w.ctx.Err()
}

func (w *lintWalk) root(root lintRoot) error {
	info, err := root.Stat(w.ctx)
	if err != nil {
		return cmp.Or(w.ctx.Err(), error(&skills.Error{Code: skills.ErrUnreadable, Message: fmt.Sprintf("%s cannot be read: %s", text.OneLine(root.given), diag.Reason(err)), Err: err}))
	}
	before := w.found()
	w.starts, w.visited = append(w.starts, root), map[visit]bool{}
	if config, steps, ok := w.folders.ConfigOf(root.Path); ok && steps[0] == "skills" && len(steps) > 1 {
		w.checkFolder(config.Child("skills"), root.Path)
	}
	switch {
	case info.IsDir():
		w.walk(root.Path, w.readingOf(root.Path), 0)
	case place.IsSkillFile(root.Base()):
		w.addSkill(root.Path)
	case place.IsMarkdown(root.Base()):
		w.add(root.Path, w.readingOf(root.Parent()) == asCommands)
	case w.checkManifest(root.Path):
		w.manifests++
	}
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if w.found() == before {
		return nothingToLint(root.given)
	}
	return nil
}

// readingOf decides for a folder that the user named.
func (w *lintWalk) readingOf(dir tree.Path) reading {
	if dirs, _ := place.Ancestors(w.ctx, dir); dir.Base() == "commands" || slices.ContainsFunc(dirs, w.holdsCommands) {
		return asCommands
	}
	return asSkills
}

// holdsCommands tells a folder of commands from source code or a manual of the same name.
// A plugin needs no manifest, so a folder of skills beside it is sign enough.
func (w *lintWalk) holdsCommands(dir tree.Path) bool {
	return dir.Base() == "commands" && (w.loadsFrom(dir.Parent()) || dir.Parent().Child("skills").IsDir(w.ctx))
}

func (w *lintWalk) holdsSkills(dir tree.Path) bool {
	return dir.Base() == "skills" && w.loadsFrom(dir.Parent())
}

func (w *lintWalk) loadsFrom(dir tree.Path) bool {
	return w.folders.IsConfig(dir) || place.IsPlugin(w.ctx, dir)
}

func (w *lintWalk) walk(dir tree.Path, as reading, depth int) {
	if w.ctx.Err() != nil || depth > maxLintDepth {
		return
	}
	entries, err := dir.SortedDir(w.ctx)
	switch {
	case w.folders.IsConfig(dir):
		as = asSkills
	case as == asNothing:
	case w.holdsCommands(dir):
		as = asCommands
	case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return place.IsSkillFile(e.Name()) }):
		as = asSkills // the other files of a skill's folder are its material
	case depth == 1 && dir.Base() == "commands" && !place.HasSkillFile(w.ctx, dir.Parent()):
		as = asCommands // of a plugin that has nothing else
	}
	key := visit{place.Real(w.ctx, dir).Key(), as}
	if w.visited[key] {
		return
	}
	w.visited[key] = true
	holdsSkills := as != asNothing && w.holdsSkills(dir)
	if holdsSkills {
		w.checkFolder(dir, dir)
	} else if err != nil && as != asNothing {
		w.report(skills.SeverityError, diag.CodeUnreadable, dir, 0, "the folder cannot be listed: %s", diag.Reason(err))
	}
	for _, entry := range entries {
		switch child := dir.Child(entry.Name()); {
		case entry.IsDir() && !place.IsSkillFile(entry.Name()):
			if !w.folders.Skips(w.ctx, child) {
				w.walk(child, as, depth+1)
			}
		case !entry.Type().IsRegular() && !place.IsSkillFile(entry.Name()) && child.IsDir(w.ctx):
			// Follow a link only where a load would: another may lead to the whole disk.
			if w.folders.IsConfig(child) || as == asCommands || as == asSkills &&
				(child.Child(skillfile.FileName).Exists(w.ctx) || w.holdsSkills(child) || w.holdsCommands(child) || holdsSkills && place.IsPlugin(w.ctx, child)) {
				w.walk(child, as, depth+1)
			}
		case as == asNothing:
		case place.IsSkillFile(entry.Name()):
			w.addSkill(child)
		case as == asCommands && place.IsMarkdown(entry.Name()):
			w.add(child, true)
		default:
			w.checkManifest(child)
		}
	}
}

func (w *lintWalk) add(file tree.Path, command bool) {
	w.targets = append(w.targets, rules.Target{File: file, Command: command, InPlugin: !w.pluginOf(file).IsZero()})
}

func (w *lintWalk) addSkill(file tree.Path) {
	w.add(file, false)
	w.checkPlaceInPlugin(file)
	config, steps, ok := w.folders.ConfigOf(file)
	if !ok {
		holder := file.Parent().Parent().Parent()
		if meant := text.Nearest(holder.Base(), w.folders); meant != "" && strings.HasPrefix(holder.Base(), ".") {
			w.report(skills.SeverityWarning, diag.CodeMisplaced, file, 0, "no skill is read from %s: rename that folder to %s", holder.Base(), meant)
		}
		return
	}
	if _, isMaterial := place.Enclosing(w.ctx, file, len(steps)-2); isMaterial || w.folders.Skips(w.ctx, config.Child(steps[0])) {
		return
	}
	if problem, fix := place.Misplacement(w.ctx, file, config, steps); problem != "" {
		w.report(skills.SeverityError, diag.CodeMisplaced, file, 0, "%s: %s", problem, fix)
	}
}

// checkFolder loads a folder of skills, for what the load says about the names and links in part of it.
func (w *lintWalk) checkFolder(dir, part tree.Path) {
	source := skills.Source{FS: w.fsys, Folder: dir.Name(), Trusted: true}
	if dir.IsLocal() {
		source = skills.Source{Dir: dir.Name(), Trusted: true}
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
		rel, inPart := place.Below(part.Name(), d.Path)
		// addSkill knows more about a misplaced SKILL.md than a load does.
		if at := part.Child(rel); inPart && !inFiles[d] && (d.Code != diag.CodeMisplaced || !place.IsSkillFile(at.Base())) {
			w.report(d.Severity, d.Code, at, d.Line, "%s", strings.ReplaceAll(d.Message, dir.Name(), dir.String()))
		}
	}
}
