package inspect_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

// bare has one finding, which shows that the file was checked.
const bare = "Do it.\n"

func lintTree(t *testing.T) *machine {
	t.Helper()
	return newMachine(t, files{
		"home/.claude/skills/mine/SKILL.md":          bare,
		"repo/README.md":                             bare,
		"repo/docs/commands/manual.md":               bare,
		"repo/node_modules/x/SKILL.md":               bare,
		"repo/.claude/worktrees/w/x/SKILL.md":        bare,
		"repo/.claude/skills/a/SKILL.md":             bare,
		"repo/.claude/skills/a/commands/notes.md":    bare,
		"repo/.claude/commands/fe/c.md":              bare,
		"repo/.claude/commands/fe/._c.md":            bare,
		"repo/web/.claude/skills/n/skill.md":         bare,
		"repo/plug/.claude-plugin/plugin.json":       "{}",
		"repo/plug/commands/p.md":                    bare,
		"repo/examples/group/e/SKILL.md":             bare,
		"repo/examples/group/e/references/more.md":   bare,
		"repo/examples/group/e/commands/material.md": bare,
	})
}

func TestLintFindsFiles(t *testing.T) {
	const a, c, n, p, e = "repo/.claude/skills/a/SKILL.md", "repo/.claude/commands/fe/c.md", "repo/web/.claude/skills/n/skill.md",
		"repo/plug/commands/p.md", "repo/examples/group/e/SKILL.md"
	m := lintTree(t)
	for name, test := range map[string]struct {
		dir         string
		paths, want []string
	}{
		"file":                     {"repo", []string{a}, []string{a}},
		"skill":                    {"repo", []string{"repo/examples/group/e"}, []string{e}},
		"folder of skills":         {"repo", []string{"repo/.claude/skills"}, []string{a}},
		"commands":                 {"repo", []string{"repo/.claude/commands"}, []string{c}},
		"part of commands":         {"repo", []string{"repo/.claude/commands/fe"}, []string{c}},
		"repository":               {"repo", []string{"repo"}, []string{c, a, e, p, n}},
		"overlap":                  {"repo", []string{"repo/.claude", a}, []string{c, a}},
		"project":                  {"repo", nil, []string{c, a, n}},
		"project from below":       {"repo/docs", nil, []string{c, a}},
		"project within a plugin":  {"repo/plug", nil, []string{c, a, p}},
		"project within one skill": {"repo/examples/group/e", nil, []string{c, a, e}},
	} {
		t.Run(name, func(t *testing.T) {
			var paths, want []string
			for _, path := range test.paths {
				paths = append(paths, m.path(path))
			}
			for _, file := range test.want {
				want = append(want, file+":1 no-description")
			}
			m.loader.Dir = m.path(test.dir)
			result, err := inspect.Lint(t.Context(), paths, &inspect.LintOptions{Catalog: m.load()})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, m.positions(result.Diagnostics)); diff != "" || result.Files != len(want) {
				t.Errorf("%d files (-want +got):\n%s", result.Files, diff)
			}
		})
	}
}

func TestLintRefusesAPathWithNothingInIt(t *testing.T) {
	m := lintTree(t)
	for path, want := range map[string]error{
		m.path("repo/gone"): os.ErrNotExist, m.path("repo/.git"): skills.ErrUnknown, m.path("repo/.git/HEAD"): skills.ErrUnknown, "": skills.ErrRequest,
	} {
		if _, err := inspect.Lint(t.Context(), []string{m.path("repo/plug"), path}, nil); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %v", path, err, want)
		}
	}
	if _, err := inspect.Lint(t.Context(), nil, &inspect.LintOptions{Catalog: newMachine(t, nil).load()}); !errors.Is(err, skills.ErrUnknown) {
		t.Errorf("an empty project gives %v", err)
	}
}

func TestLintReportsMisplacedFiles(t *testing.T) {
	m := newMachine(t, files{
		"repo/.claude/skills/SKILL.md":               plain,
		"repo/.claude/skills/loose.md":               plain,
		"repo/.claude/skills/a/b/c/SKILL.md":         plain,
		"repo/.claude/skill/d/SKILL.md":              plain,
		"repo/.claude/skills/good/SKILL.md":          plain,
		"repo/.claude/skills/good/template/SKILL.md": plain,
	})
	want := []string{
		"repo/.claude/skill/d/SKILL.md:0 misplaced", "repo/.claude/skills/SKILL.md:0 misplaced",
		"repo/.claude/skills/a/b/c/SKILL.md:0 misplaced", "repo/.claude/skills/loose.md:0 misplaced",
	}
	for path, want := range map[string][]string{"repo": want, "repo/.claude/skills/a/b/c": want[2:3], "repo/.claude/skills/loose.md": want[3:], "repo/.claude/skills/good": nil} {
		result, err := inspect.Lint(t.Context(), []string{m.path(path)}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, m.positions(result.Diagnostics)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

func TestLintFollowsLinksAsALoadDoes(t *testing.T) {
	m := newMachine(t, files{"shared/a/SKILL.md": bare, "repo/.claude/commands/c.md": bare, "elsewhere/deep/b/SKILL.md": bare})
	m.link("repo/.claude/skills/a", "shared/a")
	m.link("repo/.claude/skills/gone", "shared/gone")
	m.link("repo/.claude/commands/loop", "repo/.claude/commands")
	m.link("repo/other", "elsewhere")
	result, err := inspect.Lint(t.Context(), []string{m.path("repo")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"repo/.claude/commands/c.md:1 no-description", "repo/.claude/skills/a/SKILL.md:1 no-description", "repo/.claude/skills/gone:0 unreadable"}
	if diff := cmp.Diff(want, m.positions(result.Diagnostics)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLintTakesTheCapFromTheSettings(t *testing.T) {
	m := newMachine(t, files{"repo/.claude/skills/a/SKILL.md": plain, "home/.claude/settings.json": `{"skillListingMaxDescChars": 5}`})
	result, err := inspect.Lint(t.Context(), nil, &inspect.LintOptions{Catalog: m.load()})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, result.String(), "SKILL.md:2: long-description: the description has 8 characters, and the listing cuts at 5")
}

func TestCancelling(t *testing.T) {
	m := lintTree(t)
	catalog := m.load()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, lintErr := inspect.Lint(ctx, []string{m.root}, nil)
	_, doctorErr := inspect.Doctor(ctx, catalog, skills.Lister{})
	_, explainErr := inspect.Explain(ctx, catalog, skills.Lister{}, "a")
	for _, err := range []error{lintErr, doctorErr, explainErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	}
}

func FuzzLint(f *testing.F) {
	for _, seed := range []string{
		"---\nname: A\nallowed_tools: x\npaths: ['../[']\ncontext: fork\n---\n",
		"---\narguments: a\n---\n[x](gone.md#top) ![y](<a b.png>)\n\n[z]: ref.md\n> ```sh\n> f() { echo $1 $a; }\n> !`ls`\n> ```\n~~~sql\nWHERE a = $1",
		"\xff\xfe#\x00\r\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		result, err := inspect.Lint(t.Context(), []string{"a"}, &inspect.LintOptions{FS: fstest.MapFS{"a/SKILL.md": {Data: file}}, Strict: true})
		if err != nil {
			t.Fatal(err)
		}
		wantNoControls(t, result.String())
		if lines := strings.Count(result.String(), "\n"); lines != len(result.Diagnostics) {
			t.Fatalf("%d findings take %d lines:\n%s", len(result.Diagnostics), lines, result)
		}
	})
}
