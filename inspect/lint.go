package inspect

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
	"github.com/skills/skills/internal/text"
)

// LintOptions configure [Lint]. The zero value reads the disk and applies the ordinary rules.
type LintOptions struct {
	// FS, if set, holds the paths instead of the local disk. For bytes in memory, use a
	// [testing/fstest.MapFS].
	FS fs.FS
	// Strict also holds each skill to the open Agent Skills format. Command files are no part of
	// that format, and get the ordinary rules only.
	Strict bool
	// Folders are as in [skills.Loader]. The default is ".claude".
	Folders []string
	// MaxDescriptionChars is where the listing cuts a description. The default is the listing's own.
	MaxDescriptionChars int
}

// A LintResult is what [Lint] found.
type LintResult struct {
	Files       int                 `json:"files"` // how many were checked
	Errors      int                 `json:"errors"`
	Warnings    int                 `json:"warnings"`
	Diagnostics []skills.Diagnostic `json:"diagnostics"` // by path and line
}

// String returns a line "path:line: code: message" for each diagnostic. One about a file as a
// whole is given line 1, so that a single pattern matches them all.
func (r *LintResult) String() string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		d.Line = max(d.Line, 1)
		b.WriteString(d.String() + "\n")
	}
	return b.String()
}

// Lint checks the skills and commands in paths. Each is a file, or a folder to search at any depth:
// one skill, a folder of skills or of commands, a plugin or a whole repository. opts may be nil.
//
// What is wrong with a file is a diagnostic. Lint fails only if ctx is done, or a path does not
// exist or holds nothing to check, so that a mistyped path cannot pass.
func Lint(ctx context.Context, paths []string, opts *LintOptions) (*LintResult, error) {
	l := linter{LintOptions: *cmp.Or(opts, &LintOptions{}), ctx: ctx, seen: map[string]bool{}}
	if len(l.Folders) == 0 {
		l.Folders = []string{defaultFolder}
	}
	if l.MaxDescriptionChars <= 0 {
		l.MaxDescriptionChars = bareCatalog(skills.Settings{}).Settings().MaxDescriptionChars
	}
	if len(paths) == 0 {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: "there is no path to lint"}
	}
	for _, name := range paths {
		root := onDisk(name)
		if l.FS != nil {
			root = place{l.FS, path.Clean(name), path.Clean(name)}
		}
		if err := l.lintRoot(root); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(l.found, byPosition)
	return &LintResult{
		Files: l.files, Errors: count(l.found, skills.SeverityError), Warnings: count(l.found, skills.SeverityWarning),
		Diagnostics: append([]skills.Diagnostic{}, l.found...),
	}, nil
}

// bareCatalog has no skills, and tells what the core makes of some settings.
func bareCatalog(settings skills.Settings) *skills.Catalog {
	catalog, _ := (&skills.Loader{Settings: settings}).Load(context.Background()) // it reads nothing, so it cannot fail
	return catalog
}

type linter struct {
	LintOptions
	ctx   context.Context
	seen  map[string]bool // the identities of files and folders
	met   int             // how often the walk has met something to check, seen or not
	files int
	found []skills.Diagnostic
}

func (l *linter) lintRoot(root place) error {
	shown := text.OneLine(root.shown)
	info, err := root.stat()
	if err != nil {
		return &skills.Error{Code: skills.ErrUnreadable, Message: fmt.Sprintf("%s cannot be read: %v", shown, cause(err)), Err: err}
	}
	before := l.met
	if info.IsDir() {
		l.walk(root, l.inCommands(root), map[string]bool{})
	} else if folder, _ := root.parent(); isMarkdown(root.base()) {
		l.lintFile(root, !isSkillFile(root.base()) && l.inCommands(folder))
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	if l.met == before {
		return &skills.Error{Code: skills.ErrUnknown, Message: shown + " has nothing to lint: it holds no SKILL.md and no commands folder with .md files"}
	}
	return nil
}

// inCommands reports whether a folder that the user named holds command files.
func (l *linter) inCommands(dir place) bool {
	if dir.base() == "commands" {
		return true
	}
	dirs, _ := dir.lineage()
	return slices.ContainsFunc(dirs, func(p place) bool { return l.isLoaded(p, "commands") })
}

// isLoaded reports whether dir is the skills or commands folder of a .claude folder or of a plugin.
func (l *linter) isLoaded(dir place, kind string) bool {
	parent, ok := dir.parent()
	if !ok || dir.base() != kind {
		return false
	}
	isConfig := func(folder string) bool { return strings.HasSuffix("/"+parent.slashed(), "/"+folder) }
	return slices.ContainsFunc(l.Folders, isConfig) || parent.join(".claude-plugin").isDir()
}

func (l *linter) walk(dir place, commands bool, visited map[string]bool) {
	const maxDepth = 128 // ends a loop of links in a file system that does not show them
	id := dir.identity()
	if l.ctx.Err() != nil || visited[id] || strings.Count(dir.slashed(), "/") > maxDepth {
		return
	}
	visited[id] = true
	entries, err := dir.list()
	if err != nil {
		l.met++
		l.found = append(l.found, skills.Diagnostic{Path: dir.shown, Severity: skills.SeverityError, Code: codeUnreadable,
			Message: fmt.Sprintf("the folder cannot be listed: %v", cause(err))})
	}
	holdsSkills := l.isLoaded(dir, "skills")
	if holdsSkills {
		l.checkLayout(dir)
	}
	if l.isLoaded(dir, "commands") {
		commands = true
	} else if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isSkillFile(e.Name()) }) {
		commands = false // the other files of a skill's folder are its material
	}
	for _, entry := range entries {
		child := dir.join(entry.Name())
		switch {
		case isForeign(entry.Name()):
		case entry.IsDir():
			l.walk(child, commands, visited)
		case !entry.Type().IsRegular() && child.isDir():
			// Follow a link only where a load would: another may lead to the whole disk.
			if commands || holdsSkills || l.leadsToSkills(child) {
				l.walk(child, commands, visited)
			}
		case isSkillFile(entry.Name()):
			l.lintFile(child, false)
		case commands && isMarkdown(entry.Name()):
			l.lintFile(child, true)
		}
	}
}

func (l *linter) leadsToSkills(link place) bool {
	return link.join(skillFileName).exists() || slices.Contains(l.Folders, link.base()) || l.isLoaded(link, "skills") || l.isLoaded(link, "commands")
}

// checkLayout loads a skills folder, for what the load says about it and not about a file's text.
func (l *linter) checkLayout(dir place) {
	source := skills.Source{FS: dir.fsys, Folder: dir.name, Trusted: true}
	if dir.fsys == nil {
		source = skills.Source{Dir: dir.name, Trusted: true}
	}
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(l.ctx)
	if err != nil {
		return // ctx is done, which lintRoot reports
	}
	inFiles := map[skills.Diagnostic]bool{}
	for _, skill := range catalog.Skills() {
		for _, d := range skill.Diagnostics() {
			inFiles[d] = true
		}
	}
	for _, d := range catalog.Diagnostics() {
		if inFiles[d] {
			continue
		}
		l.met++
		d.Path = dir.join("." + strings.TrimPrefix(d.Path, dir.name)).shown
		if d.Code == codeMisplaced && isSkillFile(path.Base(strings.ReplaceAll(d.Path, `\`, "/"))) {
			d.Severity = skills.SeverityError // beyond doubt it was meant to load
		}
		if !l.seen[d.String()] {
			l.seen[d.String()], l.found = true, append(l.found, d)
		}
	}
}

func (l *linter) lintFile(file place, command bool) {
	l.met++
	id := file.identity()
	if l.seen[id] || l.ctx.Err() != nil {
		return
	}
	l.seen[id] = true
	l.files++
	f := &findings{path: file.shown}
	if err := l.check(f, file, command); err != nil {
		code := codeUnreadable
		if errors.Is(err, skills.ErrLimit) {
			code = codeLimit
		}
		f.add(skills.SeverityError, code, 0, "%v", err)
	}
	l.found = append(l.found, f.list...)
}

func (l *linter) check(f *findings, file place, command bool) error {
	data, err := file.read()
	if err != nil {
		return fmt.Errorf("the file cannot be read: %w", cause(err))
	}
	skill, err := skills.Parse("", data, &skills.ParseOptions{CommandFile: command})
	var refusal *skills.Error
	if errors.As(err, &refusal) {
		refusal.Skill = "" // the diagnostic names the file
	}
	if err != nil {
		return err
	}
	for _, d := range skill.Diagnostics() {
		f.add(d.Severity, d.Code, d.Line, "%s", d.Message)
	}
	checkFrontmatter(f, skill, l.MaxDescriptionChars)
	return nil
}
