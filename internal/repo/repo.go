// Package repo finds the skills that a repository publishes, however it lays them out.
package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const (
	skillFileName = "SKILL.md"
	maxFileSize   = 4 << 20 // of a manifest or a skill's file
)

// Contents are what a repository publishes. Every path is within its file system.
type Contents struct {
	Skills  []Skill // the plugins' first
	Plugins []*Plugin
	// Remote are the marketplace entries that lie elsewhere.
	Remote []marketplace.Entry
	// Problems concern marketplaces, and folders that could not be entered. What is wrong
	// within a plugin or a skill is the loader's to report.
	Problems []skills.Diagnostic

	name string
	// What loads outside the plugins.
	looseSkills   []Skill
	looseCommands []string
	repeats       []Skill // copies of skills that were found elsewhere
}

// Drop leaves skills out. A copy that is not dropped takes the place of one that is.
func (c *Contents) Drop(unwanted func(Skill) bool) {
	before := len(c.Skills)
	c.Skills, c.repeats = slices.DeleteFunc(c.Skills, unwanted), slices.DeleteFunc(c.repeats, unwanted)
	dropped := len(c.Skills) < before
	for _, skill := range c.repeats {
		if dropped && !slices.ContainsFunc(c.Skills, func(kept Skill) bool { return path.Base(kept.Dir) == path.Base(skill.Dir) }) {
			c.Skills = append(c.Skills, skill)
		}
	}
}

// A Skill is a skill's folder or a command file.
type Skill struct {
	Name   string  // plugin:name in a plugin. Two skills that differ may share one
	File   string  // its SKILL.md or command file
	Dir    string  // empty for a command file
	Plugin *Plugin // nil outside one
	// Inline is set for a command whose text stands in File, a manifest or a marketplace's list.
	Inline *plugin.Command
}

// A finder is one search of a repository.
type finder struct {
	Contents
	ctx  context.Context
	fsys fs.FS
	root tree.Path

	// What the walk met.
	skillFiles, commandDirs, pluginDirs, marketplaceDirs []string
}

// Find searches fsys, which must implement [fs.ReadLinkFS] if it has links. It finds every skill that is
// not inside another skill, .git or node_modules, and the files of a commands folder that lies in .claude,
// or in what looks like the root of a repository or a plugin. Identical copies count once. name is the repository's, for a
// skill or plugin at the root that does not name itself.
func Find(ctx context.Context, fsys fs.FS, name string) (*Contents, error) {
	if _, err := fs.ReadDir(fsys, "."); err != nil {
		return nil, err
	}
	f := newFinder(ctx, fsys, name)
	f.walk(".")
	for _, dir := range f.marketplaceDirs {
		f.readMarketplace(dir)
	}
	for _, dir := range f.pluginDirs {
		if !slices.ContainsFunc(f.Plugins, func(p *Plugin) bool { return p.Dir == dir }) {
			f.addPlugin(dir, nil, "")
		}
	}
	seen := newCopies(f)
	f.addLooseSkills(seen)
	f.addLooseCommands(seen)
	return &f.Contents, ctx.Err()
}

// FindPlugin reads only the plugin that another repository's marketplace says is in this one.
func FindPlugin(ctx context.Context, fsys fs.FS, entry marketplace.Entry) (*Contents, error) {
	f := newFinder(ctx, fsys, entry.Name)
	f.addEntry(".", entry)
	return &f.Contents, ctx.Err()
}

func newFinder(ctx context.Context, fsys fs.FS, name string) *finder {
	return &finder{Contents: Contents{name: name}, ctx: ctx, fsys: fsys, root: tree.InFS(fsys, "")}
}

// walk follows no links: what one leads to inside the repository is met where it really is.
func (f *finder) walk(dir string) {
	entries, err := f.root.Child(dir).SortedDir(f.ctx)
	if err != nil {
		f.report(skills.SeverityError, diag.CodeUnreadable, dir, 0, "the folder cannot be listed: %v", err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == path.Dir(plugin.ManifestPath) }) {
		if f.exists(dir, marketplace.Path) {
			f.marketplaceDirs = append(f.marketplaceDirs, dir)
		}
		if f.exists(dir, plugin.ManifestPath) {
			f.pluginDirs = append(f.pluginDirs, dir)
		}
	}
	// SKILL.md sorts before its other spellings, and so wins.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && strings.EqualFold(e.Name(), skillFileName) }); i >= 0 {
		f.skillFiles = append(f.skillFiles, path.Join(dir, entries[i].Name()))
		return
	}
	if path.Base(dir) == "commands" && f.mayHoldCommands(path.Dir(dir)) {
		f.commandDirs = append(f.commandDirs, dir)
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.Name() == ".git" || entry.Name() == "node_modules":
		case entry.IsDir():
			f.walk(name)
		case entry.Type()&fs.ModeSymlink != 0:
			if _, err := f.real(name); errors.Is(err, tree.ErrOutside) {
				f.report(skills.SeverityWarning, diag.CodeLinkOutside, name, 0, "the link leads outside the repository, so it is not followed")
			}
		}
	}
}

// mayHoldCommands tells the home of a folder of commands from source code or a manual that has one of that name.
func (f *finder) mayHoldCommands(dir string) bool {
	return dir == "." || path.Base(dir) == ".claude" ||
		slices.ContainsFunc([]string{"skills", "agents", ".git", "LICENSE"}, func(name string) bool { return f.exists(dir, name) })
}

func (f *finder) exists(dir, name string) bool {
	_, err := f.root.Child(path.Join(dir, name)).Lstat(f.ctx)
	return err == nil
}

// real returns where a path leads within the repository.
func (f *finder) real(name string) (string, error) {
	target, err := f.root.Child(name).RealWithin(f.ctx, f.root)
	return target.Name(), err
}

func (f *finder) readText(name string) ([]byte, error) {
	data, err := f.root.Child(name).ReadFile(f.ctx, f.root, maxFileSize)
	return text.Decode(data), err
}

func (f *finder) report(severity skills.Severity, code, name string, line int, format string, args ...any) {
	f.Problems = append(f.Problems, skills.Diagnostic{Path: name, Line: line, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)})
}

// addLooseSkills adds the skills that are neither a plugin's nor a copy of one already found.
func (f *finder) addLooseSkills(seen copies) {
	slices.SortStableFunc(f.skillFiles, plainestFirst)
	for _, file := range f.skillFiles {
		skill := Skill{Name: path.Base(path.Dir(file)), File: file, Dir: path.Dir(file)}
		if skill.Dir == "." {
			skill.Name = f.rootSkillName(file)
		}
		if !seen.holds(skill) {
			seen.add(skill)
			f.Skills, f.looseSkills = append(f.Skills, skill), append(f.looseSkills, skill)
		} else {
			f.repeats = append(f.repeats, skill)
		}
	}
}

// plainestFirst orders paths so that, of several copies, the one that the author most likely edits counts.
func plainestFirst(a, b string) int {
	hidden := func(name string) int { return strings.Count("/"+name, "/.") }
	return cmp.Or(hidden(a)-hidden(b), strings.Count(a, "/")-strings.Count(b, "/"))
}

// rootSkillName prefers the frontmatter, since a checkout's folder may have any name.
func (f *finder) rootSkillName(file string) string {
	data, _ := f.readText(file) // the loader reports a file that cannot be read
	if skill, err := skills.Parse("", data, nil); err == nil && isOneWord(skill.Name()) {
		return skill.Name()
	}
	return f.name
}

func isOneWord(name string) bool {
	return name != "" && text.IsTypable(name) && !strings.ContainsAny(name, `/\`)
}

// addLooseCommands adds each folder that holds a command which has not been found before.
func (f *finder) addLooseCommands(seen copies) {
	slices.SortStableFunc(f.commandDirs, plainestFirst)
	for _, dir := range f.commandDirs {
		commands := slices.DeleteFunc(f.load(".", skills.Source{Commands: []string{dir}}, nil), seen.holds)
		for _, command := range commands {
			seen.add(command)
		}
		if len(commands) > 0 {
			f.Skills, f.looseCommands = append(f.Skills, commands...), append(f.looseCommands, dir)
		}
	}
}

// load returns the skills of a source whose root is dir.
func (f *finder) load(dir string, source skills.Source, owner *Plugin) []Skill {
	const shownRoot = "/repository"
	var catalog *skills.Catalog
	var err error
	if source.FS, err = fs.Sub(f.fsys, dir); err == nil {
		if owner != nil && owner.manifest != nil {
			source.FS = withManifest(source.FS, owner.manifest)
		}
		source.Path = path.Join(shownRoot, dir)
		catalog, err = (&skills.Loader{Sources: []skills.Source{source}}).Load(f.ctx)
	}
	if err != nil {
		f.report(skills.SeverityError, diag.CodeUnreadable, dir, 0, "%v", err)
		return nil
	}
	var found []Skill
	for _, loaded := range slices.Concat(catalog.Skills(), catalog.Shadowed()) {
		skill := Skill{Name: loaded.Name(), File: strings.TrimPrefix(loaded.Path(), shownRoot+"/"), Plugin: owner}
		if !loaded.IsCommandFile() {
			skill.Dir = path.Dir(skill.File)
		}
		found = append(found, skill)
	}
	return found
}
