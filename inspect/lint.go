package inspect

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/rules"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/text"
)

// LintOptions configure [Lint]. The zero value reads the disk and applies the ordinary rules.
type LintOptions struct {
	// FS, if set, holds the paths instead of the local disk. For bytes in memory, use a
	// [testing/fstest.MapFS].
	FS fs.FS
	// Strict also holds each skill to the open Agent Skills format, and to the rules for an upload.
	// Command files are no part of either, and get the ordinary rules only.
	Strict bool
	// Catalog, if set, gives the names of the folders that hold skills, the length at which the
	// listing cuts a description, and the project to check when there is no path.
	Catalog *skills.Catalog
	// Filter, if set, leaves out codes and files.
	Filter *LintFilter
}

// A LintFilter says what [Lint] leaves out.
type LintFilter struct {
	// Ignore lists codes that are not reported. One skill can do the same for itself, with the
	// key lint-ignore in its metadata.
	Ignore []string
	// Exclude lists files and folders that are not checked. The patterns read like lines of
	// .gitignore, and match a path as it is reported or from the folder that was given.
	Exclude []string
}

// A LintResult is what [Lint] found.
type LintResult struct {
	Files       int                 `json:"files"` // how many were checked, less the manifests and settings that were found in folders
	Errors      int                 `json:"errors"`
	Warnings    int                 `json:"warnings"`
	Diagnostics []skills.Diagnostic `json:"diagnostics"` // by path and line
}

// String returns a line "path:line: code: message" for each diagnostic, and marks errors and notes.
// One about a file as a whole is given line 1, so that a single pattern matches them all.
func (r *LintResult) String() string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		d.Line = max(d.Line, 1)
		switch d.Severity {
		case skills.SeverityError:
			d.Message += " [error]"
		case skills.SeverityInfo:
			d.Message += " [note]"
		}
		b.WriteString(d.String() + "\n")
	}
	return b.String()
}

// Lint checks the skills, commands, agents, hooks, settings and plugin manifests in paths. Each is a file, or a
// folder to search at any depth: one skill, a folder of skills or of commands, a plugin, a marketplace or a
// whole repository. With no path it checks the .claude folders of the project of opts.Catalog, nested
// ones too, or if they hold nothing, its working directory. opts may be nil.
//
// What is wrong with a file is a diagnostic. Lint fails only if ctx is done, a pattern is malformed,
// or a path does not exist or holds nothing to check, so that a mistyped path cannot pass.
func Lint(ctx context.Context, paths []string, opts *LintOptions) (*LintResult, error) {
	opts = cmp.Or(opts, &LintOptions{})
	catalog := opts.Catalog
	if catalog == nil {
		catalog = bareCatalog(skills.Settings{})
	}
	s := newSite(ctx, catalog)
	if len(paths) > 0 {
		s.fsys = opts.FS
	}
	filter := cmp.Or(opts.Filter, &LintFilter{})
	run, err := newLintRun(s, s.newChecker(catalog), paths, filter.Exclude)
	if err != nil {
		return nil, err
	}
	checked := make([]rules.Result, len(run.targets))
	err = parallel.Pool{}.Each(ctx, len(checked), func(ctx context.Context, i int) error {
		checked[i] = run.checker.Unloaded(ctx, run.targets[i], opts.Strict)
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	rules.CheckDuplicateNames(checked)
	found := slices.DeleteFunc(rules.Gather(run.problems, checked...), func(d skills.Diagnostic) bool {
		return slices.Contains(filter.Ignore, d.Code) || run.excludes(d.Path)
	})
	// Where a tree has nothing but fixtures, they are what the user asks about.
	hasMore := slices.ContainsFunc(run.targets, func(t rules.Target) bool { return !run.isFixture(t.File.String()) })
	for i, d := range found {
		if d.Severity == skills.SeverityWarning && d.Code != rules.CodeSecret && hasMore && run.isFixture(d.Path) {
			d.Severity = skills.SeverityInfo
		}
		found[i] = run.asGiven(d)
	}
	found = sorted(found, byPosition)
	return &LintResult{
		Files:       len(checked) + run.others,
		Errors:      count(found, skills.SeverityError),
		Warnings:    count(found, skills.SeverityWarning),
		Diagnostics: found,
	}, nil
}

// bareCatalog has no skills, and tells what the core makes of some settings.
func bareCatalog(settings skills.Settings) *skills.Catalog {
	catalog, _ := (&skills.Loader{Settings: settings}).Load(context.Background()) // it reads nothing, so it cannot fail
	return catalog
}

func nothingToLint(shown string) error {
	message := text.OneLine(shown) + " has nothing to lint: give a SKILL.md, a command's .md file, a folder that holds some, " +
		"or the manifest of a plugin or a marketplace"
	return &skills.Error{Code: skills.ErrUnknown, Message: message}
}

func (s site) newChecker(catalog *skills.Catalog) *rules.Checker {
	return &rules.Checker{
		Folders:        s.folders,
		Personal:       s.Personal,
		FS:             s.fsys,
		DescriptionCap: catalog.Settings().MaxDescriptionChars,
	}
}
