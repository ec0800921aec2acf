// Package repo finds what a tree of files holds, however it is laid out: skills, commands, plugins and marketplaces.
// [Walk] lists the places, and [Find] says what loads from them.
package repo

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/marketplace"
	"github.com/skills/skills/internal/plugin"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

const maxFileSize = 4 << 20 // of a manifest or a skill's file

// Contents are what a repository publishes. Every path is within its file system.
type Contents struct {
	Inventory
	// Skills are in the order in which Claude Code would prefer copies that differ:
	// those of plugins, then those in .claude/skills, then those in skills, then the rest.
	Skills []Skill
	// Repeats are the links to one of Skills, and its identical copies.
	Repeats []Skill
	// Plugins include those that have only hooks, agents or servers.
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
}

// A Skill is a skill's folder or a command file.
type Skill struct {
	Name   string  // plugin:name in a plugin. Two skills that differ may share one
	File   string  // its SKILL.md or command file
	Dir    string  // empty for a command file
	Plugin *Plugin // nil outside one
	Aside  Aside
	// Inline is set for a command whose text stands in File, a manifest or a marketplace's list.
	Inline *plugin.Command

	original string // of a repeat, the file of the skill that it repeats
}

// LocalName is the skill's name without its plugin's prefix.
func (s Skill) LocalName() string {
	if s.Plugin == nil {
		return norm.NFC.String(s.Name)
	}
	return strings.TrimPrefix(s.Name, s.Plugin.Name+":")
}

// Folder names the folder that the skill is installed as, when it comes alone.
func (s Skill) Folder() string {
	isPluginRoot := s.Plugin != nil && s.Dir == s.Plugin.Dir
	if isPluginRoot || isUnnamed(s.Dir) {
		return s.LocalName()
	}
	return norm.NFC.String(path.Base(s.Dir))
}

// place is the skill's folder, or a command's file.
func (s Skill) place() string { return cmp.Or(s.Dir, s.File) }

// A finder is one search of a repository.
type finder struct {
	Contents
	ctx  context.Context
	fsys fs.FS
	root tree.Path
}

// Find searches fsys, which must implement [fs.ReadLinkFS] if it has links. It finds every plugin, every skill that is
// not part of another, and the files of a commands folder that lies in .claude, or in what looks like the root of
// a repository or a plugin. name is the repository's, for a skill or plugin at the root that does not name itself.
func Find(ctx context.Context, fsys fs.FS, name string) (*Contents, error) {
	if _, err := fs.ReadDir(fsys, "."); err != nil {
		return nil, err
	}
	f := newFinder(ctx, fsys, name)
	f.Inventory = Walk(ctx, f.root)
	for _, folder := range f.Unlisted {
		f.report(skills.SeverityError, diag.CodeUnreadable, folder.Dir, 0, "the folder cannot be listed: %v", folder.Err)
	}
	f.addPlugins()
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
	f.Problems = append(f.Problems, skills.Diagnostic{
		Path:     name,
		Line:     line,
		Severity: severity,
		Code:     code,
		Message:  fmt.Sprintf(format, args...),
	})
}

// load returns the skills of a source whose root is dir.
func (f *finder) load(dir string, source skills.Source, owner *Plugin) []Skill {
	const shownRoot = "/repository"
	var catalog *skills.Catalog
	var err error
	if source.FS, err = fs.Sub(f.fsys, dir); err == nil {
		source.Path = path.Join(shownRoot, dir)
		catalog, err = (&skills.Loader{Sources: []skills.Source{source}}).Load(f.ctx)
	}
	if err != nil {
		f.report(skills.SeverityError, diag.CodeUnreadable, dir, 0, "%v", err)
		return nil
	}
	var found []Skill
	for _, loaded := range slices.Concat(catalog.Skills(), catalog.Shadowed()) {
		skill := Skill{Name: loaded.Name(), Plugin: owner}
		if file, inTree := strings.CutPrefix(loaded.Path(), shownRoot+"/"); inTree { // the text of a plugin's entry is not
			skill.File = file
		}
		if !loaded.IsCommandFile() {
			skill.Dir = path.Dir(skill.File)
		}
		switch {
		case isInternal(loaded):
			skill.Aside = Internal
		case owner != nil:
			skill.Aside = owner.Aside
		default:
			skill.Aside = AsideByPlace(skill.place())
		}
		found = append(found, skill)
	}
	return found
}
