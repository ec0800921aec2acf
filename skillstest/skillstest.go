// Package skillstest gives the author of a skill a golden test:
//
//	func TestSkills(t *testing.T) {
//		skillstest.Golden(t, "skills", skillstest.Case{
//			Skill: "triage", Args: "12", Commands: map[string]string{"gh issue view $0": "The kettle leaks."},
//		})
//	}
//
// Run "go test -update" to write the golden files, read them, and commit them. The flag needs no
// declaration. If your own tests declare a flag of that name, that one serves both.
//
// The files are the same on every machine. The folder under test appears as /project and the session's
// id is "test-session". No command or hook runs, and neither the home directory, the managed directory
// nor a settings.local.json is read.
package skillstest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/repo"
	"github.com/skills/skills/internal/settings"
)

const projectDir = "/project"

// A Case is one invocation of a skill, in a conversation of its own.
type Case struct {
	Skill string // as it is invoked: plugin:name in a plugin
	Args  string
	// Caller is the model by default, which also checks that the skill may run its commands unasked.
	Caller skills.Caller
	// Commands holds the output of each of the skill's commands, by its text as written in the skill,
	// placeholders and all. A command that is missing here, or that does not run, fails the test.
	Commands map[string]string
	// Touched are files that the agent has read, for a skill with paths.
	Touched []string
	// Refused, if set, is how the invocation must fail. The golden file then holds the message.
	Refused skills.ErrorCode
	// Name tells apart the golden files of one skill's cases. The default is Skill.
	Name string
}

// Golden fails t for each lint error or warning in dir, and compares each case with the file
// testdata/<test>/<case>.golden. That holds the skill's entry in the listing, what it asks of the host,
// and its message. With no cases, Golden only lints.
//
// dir is one skill, a folder of skills, a plugin or a project. Its skills are trusted. A skill can
// accept a lint finding by listing the code under lint-ignore in its metadata.
func Golden(t testing.TB, dir string, cases ...Case) {
	t.Helper()
	shared := &inspect.LintOptions{Filter: &inspect.LintFilter{Exclude: []string{settings.LocalName}}}
	linted, err := inspect.Lint(t.Context(), []string{dir}, shared)
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := load(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	report(t, linted.Diagnostics)
	taken := map[string]bool{}
	for _, c := range cases {
		name := cmp.Or(c.Name, c.Skill)
		file := goldenFile(t.Name(), name)
		if taken[strings.ToLower(file)] { // some file systems ignore case
			t.Errorf("%s: an earlier case has the file %s: give this one a Name", name, file)
			continue
		}
		taken[strings.ToLower(file)] = true
		got, err := c.render(t, catalog)
		if err == nil {
			err = compare(file, got)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func report(t testing.TB, diagnostics []skills.Diagnostic) {
	t.Helper()
	for _, d := range diagnostics {
		if d.Severity != skills.SeverityInfo {
			t.Error(d)
		}
	}
}

// load reads dir as if it lay at projectDir.
func load(ctx context.Context, dir string) (*skills.Catalog, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	found, err := repo.Find(ctx, os.DirFS(dir), filepath.Base(dir))
	if err != nil {
		return nil, err
	}
	loader := skills.Loader{
		Dir: projectDir, ProjectFS: sharedFiles{os.DirFS(dir)}, Trust: func(string) bool { return true },
		Skip: []skills.Scope{skills.ScopeNested}, // the sources have them
	}
	inProject := func(name string) bool { return path.Dir(name) == ".claude/skills" || name == ".claude/commands" }
	for _, source := range found.AppendSources(nil, ".", true) {
		if !source.Plugin && slices.ContainsFunc(slices.Concat(source.Skills, source.Commands), inProject) {
			continue // the loader finds these itself, with the project's agents
		}
		source.FS, source.Path = os.DirFS(filepath.Join(dir, source.Dir)), path.Join(projectDir, filepath.ToSlash(source.Dir))
		source.Dir = ""
		loader.Sources = append(loader.Sources, source)
	}
	return loader.Load(ctx)
}

// sharedFiles hides the settings that differ from one checkout to the next.
type sharedFiles struct{ files fs.FS }

func (s sharedFiles) Open(name string) (fs.File, error) {
	if path.Base(name) == settings.LocalName {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return s.files.Open(name)
}

// ReadDir leaves the file out too. One that is listed and cannot be read would count as broken settings.
func (s sharedFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.files, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == settings.LocalName }), err
}

// render invokes the skill, and returns the text of its golden file.
func (c Case) render(t testing.TB, catalog *skills.Catalog) (string, error) {
	t.Helper()
	unused := maps.Clone(c.Commands)
	var missing []string
	fake := skills.RunnerFunc(func(_ context.Context, command skills.Command) (skills.CommandResult, error) {
		output, faked := c.Commands[command.Written]
		delete(unused, command.Written)
		if !faked {
			missing = append(missing, command.Written)
		}
		return skills.CommandResult{Output: output}, nil
	})
	session := skills.NewSession(catalog, &skills.SessionOptions{
		Lister: skills.Lister{Budget: skills.NoBudget}, Renderer: skills.Renderer{Runner: fake, SessionID: "test-session"},
	})
	if _, err := session.Touch(t.Context(), c.Touched...); err != nil {
		return "", err
	}
	invoke := session.Invoke
	if c.Caller == skills.CallerUser {
		invoke = session.InvokeAsUser
	}
	inv, err := invoke(t.Context(), c.Skill, c.Args)
	switch {
	case len(missing) > 0:
		return "", fmt.Errorf("Case.Commands has no output for %q", missing)
	case c.Refused != "" && errors.Is(err, c.Refused):
		return section("refused: "+string(c.Refused), err.Error()), nil
	case err != nil:
		return "", err
	case c.Refused != "":
		return "", fmt.Errorf("it was not refused as %s", string(c.Refused))
	case len(unused) > 0:
		return "", fmt.Errorf("the skill did not run %q", slices.Sorted(maps.Keys(unused)))
	}
	report(t, inv.Diagnostics)
	return describe(session.Listing(), inv), nil
}
