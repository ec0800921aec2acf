package inspect

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A walk goes breadth first, so these bounds cost the least likely places.
const (
	maxSurveyFolders = 20_000
	projectDepth     = 16
	configDepth      = 6
)

// A survey is a look at the places around a catalog that its load did not read.
type survey struct {
	site
	catalog    *skills.Catalog
	allFolders place.Folders // the site's, and the personal folder
	// touched is the catalog once the agent has worked in each directory that has skills of its own.
	touched *skills.Catalog
	nested  []*skills.Skill   // those that only touched has
	strays  []tree.Path       // files that look like skills or commands, and that no touch loads
	plugins []discover.Plugin // those that load
	cutOff  bool              // the walk of the project ended at its bound

	// diagnostics are those of touched, kept because a catalog reads every frontmatter to give them.
	diagnostics []skills.Diagnostic
	problems    []skills.Diagnostic // the [loadProblems] among them
}

// A reach says how far a survey looks.
type reach uint8

const (
	nearby     reach = iota // the project's and the user's
	everywhere              // also plugins, and what the load passed over
)

func newSurvey(ctx context.Context, catalog *skills.Catalog, far reach) (*survey, error) {
	s := &survey{site: newSite(ctx, catalog), catalog: catalog}
	for _, o := range s.found.Plugins() {
		s.plugins = append(s.plugins, o.Plugin)
	}
	s.allFolders = s.folders.With(s.Personal)
	w := surveyWalk{ctx: ctx, folders: s.folders, allFolders: s.allFolders, visited: map[string]int{}}
	for _, dir := range s.likelyFolders() {
		w.walk(dir, configDepth)
	}
	for _, dir := range []tree.Path{s.Work, s.roots.Top} {
		if !dir.IsZero() && !w.walk(dir, projectDepth) {
			s.cutOff = true
		}
	}
	if far == everywhere {
		for _, dir := range s.foreignFolders() {
			w.walk(dir, configDepth)
		}
	}
	var err error
	if s.touched, err = catalog.Touch(ctx, w.configs...); err != nil {
		return nil, err
	}
	s.diagnostics = s.touched.Diagnostics()
	s.problems = loadProblems(s.diagnostics)
	all := slices.Concat(s.touched.Skills(), s.touched.Shadowed())
	loaded := map[string]bool{}
	for _, skill := range all {
		loaded[tree.Slash(skill.Path())] = true
		if catalog.ByID(skill.ID()) == nil {
			s.nested = append(s.nested, skill)
		}
	}
	s.strays = slices.DeleteFunc(w.files, func(file tree.Path) bool { return loaded[tree.Slash(file.String())] })
	if len(s.strays) > 0 { // a link may load one under another path
		reached := map[tree.Key]bool{}
		for _, skill := range all {
			if file := s.locate(skill.Path()); !file.IsZero() {
				reached[place.Real(ctx, file).Key()] = true
			}
		}
		s.strays = slices.DeleteFunc(s.strays, func(file tree.Path) bool { return reached[place.Real(ctx, file).Key()] })
	}
	return s, ctx.Err()
}

// lint applies lint's rules to skills as they are loaded here, and joins what it finds to other diagnostics.
func (s *survey) lint(others []skills.Diagnostic, loaded ...*skills.Skill) []skills.Diagnostic {
	checker := s.newChecker(s.catalog)
	checker.Allowed = s.catalog.Settings().Allow
	var results []rules.Result
	for _, skill := range loaded {
		results = append(results, checker.Loaded(s.ctx, skill, s.locate(skill.Path())))
	}
	return rules.Gather(others, results...)
}

// foreignFolders are those of plugins, and those that the load passed over, such as a plugin that is not enabled.
func (s *survey) foreignFolders() []tree.Path {
	var dirs []tree.Path
	for _, p := range s.plugins {
		dirs = append(dirs, p.Root)
	}
	for _, d := range s.catalog.Diagnostics() {
		if d.Code == diag.CodeSkipped || d.Code == diag.CodeDuplicate {
			dirs = append(dirs, s.locate(d.Path))
		}
	}
	return slices.DeleteFunc(dirs, tree.Path.IsZero)
}

// otherTools are config folders that hold skills for one agent or another.
func otherTools() []string {
	return []string{
		place.DefaultFolder, discover.OpenFolder,
		".agent", ".codex", ".cursor", ".gemini", ".github", ".copilot", ".opencode", ".windsurf",
	}
}

// likelyFolders are where people put skills in the directories that are not walked whole.
func (s *survey) likelyFolders() []tree.Path {
	var likely []tree.Path
	if !s.Personal.IsZero() {
		likely = append(likely, s.Personal)
	}
	own := []tree.Path{s.Work, s.roots.Main, s.Home, s.Managed}
	for _, name := range s.AddedDirs {
		own = append(own, s.OnDisk(name))
	}
	for _, dir := range slices.DeleteFunc(own, tree.Path.IsZero) {
		for _, name := range s.folders {
			likely = append(likely, dir.Child(name))
		}
		for _, name := range append(otherTools(), ".", "claude") {
			likely = append(likely, dir.Child(name).Child("skills"))
		}
	}
	for dir := s.Work; !dir.IsZero() && dir.Parent() != dir; {
		dir = dir.Parent()
		for _, name := range s.folders {
			likely = append(likely, dir.Child(name))
		}
	}
	return likely
}

type surveyWalk struct {
	ctx        context.Context
	folders    place.Folders
	allFolders place.Folders  // with the personal one
	visited    map[string]int // how many levels below each folder have been seen
	files      []tree.Path
	configs    []string // touching one loads the skills in it
}

// walk reports whether it came to the end.
func (w *surveyWalk) walk(root tree.Path, depth int) bool {
	listed := 0
	for level := []tree.Path{root}; len(level) > 0; depth-- {
		var next []tree.Path
		for _, dir := range level {
			seenDepth, seen := w.visited[dir.String()]
			if seen && seenDepth >= depth {
				continue
			}
			listed++
			if depth < 0 || listed > maxSurveyFolders || w.ctx.Err() != nil {
				return false
			}
			w.visited[dir.String()] = depth
			entries, _ := dir.SortedDir(w.ctx) // the load reports a folder that matters and cannot be listed
			if !seen {
				w.collect(dir, entries)
			}
			for _, entry := range entries {
				if child := dir.Child(entry.Name()); w.enters(child, entry) {
					next = append(next, child)
				}
			}
		}
		level = next
	}
	return true
}

func (w *surveyWalk) enters(child tree.Path, entry fs.DirEntry) bool {
	if entry.IsDir() {
		return !w.allFolders.Skips(w.ctx, child)
	}
	// Most links lead away from skills, or in a circle.
	if entry.Type().IsRegular() {
		return false
	}
	return w.allFolders.IsConfig(child) || w.allFolders.IsConfig(child.Parent()) || child.Child(skillfile.FileName).Exists(w.ctx)
}

// collect notes the files of a folder that were probably meant to load.
func (w *surveyWalk) collect(dir tree.Path, entries []fs.DirEntry) {
	if len(entries) > 0 && w.folders.IsConfig(dir) {
		w.configs = append(w.configs, w.folders.Owner(dir).Child(path.Base(w.folders[0])).String())
	}
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return place.IsSkillFile(e.Name()) }); i >= 0 {
		w.files = append(w.files, dir.Child(entries[i].Name()))
		if !place.IsSkillsLike(dir.Base()) {
			return
		}
	}
	config, steps, ok := w.allFolders.ConfigOf(dir)
	if !ok {
		return
	}
	inSkills := text.Nearest(steps[0], []string{"skills"}) != ""
	inCommands := text.Nearest(steps[0], []string{"commands"}) != ""
	for _, entry := range entries {
		name, file := entry.Name(), dir.Child(entry.Name())
		switch {
		case entry.IsDir() || place.IsSkillFile(name):
		case inCommands && place.IsMarkdown(name):
			if _, isMaterial := place.Enclosing(w.ctx, file, len(steps)-1); !isMaterial {
				w.files = append(w.files, file)
			}
		case inSkills && len(steps) == 1 && isArchive(name):
			if !config.Child("skills/" + place.Stem(name)).Exists(w.ctx) {
				w.files = append(w.files, file)
			}
		case inSkills && len(steps) <= 2 && place.IsMarkdown(name) && entry.Type().IsRegular():
			if place.FrontmatterOf(w.ctx, file).Description != "" { // notes and shared material have none
				w.files = append(w.files, file)
			}
		}
	}
}

func isArchive(name string) bool {
	return strings.EqualFold(path.Ext(name), ".zip") || strings.EqualFold(path.Ext(name), ".skill")
}
