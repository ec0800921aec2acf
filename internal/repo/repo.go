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

	name        string
	commandDirs []string
}

// A Skill is a skill's folder or a command file.
type Skill struct {
	Name   string  // plugin:name in a plugin. Two skills that differ may share one
	File   string  // its SKILL.md or command file
	Dir    string  // empty for a command file
	Plugin *Plugin // nil outside one
}

// A finder is one search of a repository.
type finder struct {
	Contents
	ctx  context.Context
	fsys fs.FS
	root tree.Path

	// What the walk met.
	skillFiles, pluginDirs, marketplaceDirs []string
}

// Find searches fsys, which must implement [fs.ReadLinkFS] if it has links. It finds every skill that is
// not inside another skill, .git or node_modules, and the files in .claude/commands. Identical copies of
// a skill count once. name is the repository's, for a skill or plugin at the root that does not name itself.
func Find(ctx context.Context, fsys fs.FS, name string) (*Contents, error) {
	if _, err := fs.ReadDir(fsys, "."); err != nil {
		return nil, err
	}
	f := &finder{Contents: Contents{name: name}, ctx: ctx, fsys: fsys, root: tree.InFS(fsys, "")}
	f.walk(".")
	for _, dir := range f.marketplaceDirs {
		f.readMarketplace(dir)
	}
	for _, dir := range f.pluginDirs {
		if !slices.ContainsFunc(f.Plugins, func(p *Plugin) bool { return p.Dir == dir }) {
			f.addPlugin(dir, nil)
		}
	}
	f.addLooseSkills()
	f.addCommands()
	return &f.Contents, ctx.Err()
}

// walk follows no links: what one leads to inside the repository is met where it really is.
func (f *finder) walk(dir string) {
	entries, err := f.root.Child(dir).SortedDir(f.ctx)
	if err != nil {
		f.report(skills.SeverityError, "unreadable", dir, 0, "the folder cannot be listed: %v", err)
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
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.Name() == ".git" || entry.Name() == "node_modules":
		case entry.IsDir() && isCommandsDir(name):
			f.commandDirs = append(f.commandDirs, name)
		case entry.IsDir():
			f.walk(name)
		case entry.Type()&fs.ModeSymlink != 0:
			if _, err := f.real(name); errors.Is(err, tree.ErrOutside) {
				f.report(skills.SeverityWarning, "link-outside", name, 0, "the link leads outside the repository, so it is not followed")
			}
		}
	}
}

func isCommandsDir(dir string) bool { return strings.HasSuffix("/"+dir, "/.claude/commands") }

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
func (f *finder) addLooseSkills() {
	// Of several copies, the author most likely edits the one in plain sight.
	slices.SortStableFunc(f.skillFiles, func(a, b string) int {
		hidden := func(name string) int { return strings.Count("/"+name, "/.") }
		return cmp.Or(hidden(a)-hidden(b), strings.Count(a, "/")-strings.Count(b, "/"))
	})
	seen := newCopies(f)
	for _, skill := range f.Skills {
		seen.add(skill)
	}
	for _, file := range f.skillFiles {
		skill := Skill{Name: path.Base(path.Dir(file)), File: file, Dir: path.Dir(file)}
		if skill.Dir == "." {
			skill.Name = f.rootSkillName(file)
		}
		if !seen.holds(skill) {
			seen.add(skill)
			f.Skills = append(f.Skills, skill)
		}
	}
}

// rootSkillName prefers the frontmatter, since a checkout's folder may have any name.
func (f *finder) rootSkillName(file string) string {
	data, _ := f.readText(file) // the loader reports a file that cannot be read
	if skill, err := skills.Parse("", data, nil); err == nil && isOneWord(skill.Name()) {
		return skill.Name()
	}
	return f.name
}

func isOneWord(name string) bool { return name != "" && !strings.ContainsAny(name, " \t\r\n/\\") }

// addCommands leaves the reading of command folders to the loader.
func (f *finder) addCommands() {
	for _, dir := range f.commandDirs {
		f.Skills = append(f.Skills, f.load(".", skills.Source{Folder: dir}, nil)...)
	}
}

// load returns the skills of a source whose root is dir.
func (f *finder) load(dir string, source skills.Source, owner *Plugin) []Skill {
	const shownRoot = "/repository"
	source.FS, _ = fs.Sub(f.fsys, dir) // dir is a valid path
	source.Path = path.Join(shownRoot, dir)
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(f.ctx)
	if err != nil {
		f.report(skills.SeverityError, "unreadable", dir, 0, "%v", err)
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
