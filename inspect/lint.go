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
	// Catalog, if set, gives the names of the folders that hold skills, the length at which the
	// listing cuts a description, and the project to check when there is no path.
	Catalog *skills.Catalog
}

// A LintResult is what [Lint] found.
type LintResult struct {
	Files       int                 `json:"files"` // how many were checked
	Errors      int                 `json:"errors"`
	Warnings    int                 `json:"warnings"`
	Diagnostics []skills.Diagnostic `json:"diagnostics"` // by path and line
}

// String returns a line "path:line: code: message" for each diagnostic, and marks the errors. One
// about a file as a whole is given line 1, so that a single pattern matches them all.
func (r *LintResult) String() string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		if d.Line = max(d.Line, 1); d.Severity == skills.SeverityError {
			d.Message += " [error]"
		}
		b.WriteString(d.String() + "\n")
	}
	return b.String()
}

// Lint checks the skills and commands in paths. Each is a file, or a folder to search at any depth:
// one skill, a folder of skills or of commands, a plugin or a whole repository. With no path it
// checks the .claude folders of the project of opts.Catalog, nested ones too, or if they hold
// nothing, its working directory. opts may be nil.
//
// What is wrong with a file is a diagnostic. Lint fails only if ctx is done, or a path does not
// exist or holds nothing to check, so that a mistyped path cannot pass.
func Lint(ctx context.Context, paths []string, opts *LintOptions) (*LintResult, error) {
	opts = cmp.Or(opts, &LintOptions{})
	catalog := opts.Catalog
	if catalog == nil {
		catalog = bareCatalog(skills.Settings{})
	}
	s := newSite(ctx, catalog)
	walk := &lintWalk{ctx: ctx, folders: s.folders}
	if len(paths) == 0 {
		if err := walk.project(s); err != nil {
			return nil, err
		}
	}
	for _, name := range paths {
		root := onDisk(name)
		if opts.FS != nil {
			root = place{opts.FS, path.Clean(name), path.Clean(name)}
		}
		if name == "" { // as from a variable that is not set
			return nil, &skills.Error{Code: skills.ErrRequest, Message: "an empty path has nothing to lint"}
		}
		if err := walk.root(root); err != nil {
			return nil, err
		}
	}
	c := newChecker(catalog)
	result := &LintResult{Diagnostics: walk.problems}
	checked := map[string]bool{}
	for _, t := range walk.targets {
		if id := t.file.identity(); !checked[id] && ctx.Err() == nil {
			checked[id] = true
			result.Diagnostics = append(result.Diagnostics, c.file(ctx, t, opts.Strict)...)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result.Files, result.Diagnostics = len(checked), sorted(result.Diagnostics, byPosition)
	result.Errors, result.Warnings = count(result.Diagnostics, skills.SeverityError), count(result.Diagnostics, skills.SeverityWarning)
	return result, nil
}

// bareCatalog has no skills, and tells what the core makes of some settings.
func bareCatalog(settings skills.Settings) *skills.Catalog {
	catalog, _ := (&skills.Loader{Settings: settings}).Load(context.Background()) // it reads nothing, so it cannot fail
	return catalog
}

// A checker applies the rules to one skill after another.
type checker struct {
	descriptionCap int
	body           bodyRules
}

func newChecker(catalog *skills.Catalog) checker {
	return checker{catalog.Settings().MaxDescriptionChars, newBodyRules()}
}

func (c checker) file(ctx context.Context, t target, strict bool) []skills.Diagnostic {
	f := &findings{path: t.file.shown}
	data, err := t.file.read()
	if err != nil {
		f.add(skills.SeverityError, codeUnreadable, 0, "the file cannot be read: %v", cause(err))
		return f.list
	}
	skill, err := skills.Parse("", data, &skills.ParseOptions{CommandFile: t.command})
	if err != nil {
		code := codeEncoding
		if errors.Is(err, skills.ErrLimit) {
			code = codeLimit
		}
		f.add(skills.SeverityError, code, 0, "%v", err)
		return f.list
	}
	c.skill(ctx, f, skill, &t.file)
	if strict && !t.command {
		checkOpenFormat(f, skill.Frontmatter(), t.file)
	}
	return f.list
}

// skill applies the ordinary rules. file is nil if the skill's folder is out of reach.
func (c checker) skill(ctx context.Context, f *findings, skill *skills.Skill, file *place) {
	for _, d := range skill.Diagnostics() {
		f.add(d.Severity, d.Code, d.Line, "%s", d.Message)
	}
	if isBroken(skill) {
		return
	}
	front := skill.Frontmatter()
	checkFrontmatter(f, skill, front, c.descriptionCap)
	body, err := skill.Body(ctx)
	if err != nil {
		f.add(skills.SeverityError, codeUnreadable, 0, "%v", err)
		return
	}
	c.body.check(f, skill, front, body, file)
	// A load stops after the frontmatter, so it may not have met the bytes that are not UTF-8.
	if file != nil && !f.has(codeEncoding) && strings.ContainsRune(body.Text, '\uFFFD') {
		if whole := parseFile(*file); whole != nil {
			for _, d := range whole.Diagnostics() {
				if d.Code == codeEncoding {
					f.add(d.Severity, d.Code, d.Line, "%s", d.Message)
				}
			}
		}
	}
}

func isBroken(skill *skills.Skill) bool {
	return !skill.UserInvocable() && slices.ContainsFunc(skill.Restrictions(), func(r skills.Restriction) bool { return r.Cause == skills.CauseBroken })
}

func nothingToLint(root place) error {
	return &skills.Error{Code: skills.ErrUnknown, Message: fmt.Sprintf(
		"%s has nothing to lint: give a %s, a command's .md file, or a folder that holds some", text.OneLine(root.shown), skillFileName)}
}
