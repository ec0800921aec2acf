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
		"repo/web/.claude/skills/n/SKILL.md":         bare,
		"repo/plug/.claude-plugin/plugin.json":       `{"name": "plug"}`,
		"repo/plug/commands/p.md":                    bare,
		"repo/examples/group/e/SKILL.md":             bare,
		"repo/examples/group/e/references/more.md":   bare,
		"repo/examples/group/e/commands/material.md": bare,
	})
}

func TestLintFindsFiles(t *testing.T) {
	const a, c, n, p, e = "repo/.claude/skills/a/SKILL.md", "repo/.claude/commands/fe/c.md", "repo/web/.claude/skills/n/SKILL.md",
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
	onlyManifest := &inspect.LintOptions{FS: fsOf(files{".claude-plugin/plugin.json": `{"name": "p"}`})}
	for path, want := range map[string]error{".": skills.ErrUnknown, ".claude-plugin/plugin.json": nil} {
		if _, err := inspect.Lint(t.Context(), []string{path}, onlyManifest); !errors.Is(err, want) {
			t.Errorf("%s of a plugin without skills gives %v, want %v", path, err, want)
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
	want := []string{
		"repo/.claude/commands/c.md:1 no-description",
		"repo/.claude/commands/loop:0 duplicate",
		"repo/.claude/skills/a/SKILL.md:1 no-description",
		"repo/.claude/skills/gone:0 unreadable",
	}
	if diff := cmp.Diff(want, m.positions(result.Diagnostics)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLintOfWholeRepositories(t *testing.T) {
	const manifest, market = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"
	const named = `{"name": "p"}`
	for name, c := range map[string]struct {
		files files
		want  []string
	}{
		"links from a linked folder": {files{".claude/skills/a": "-> ../../lib/a", "lib/a/SKILL.md": plain + "[x](../x.md)", "lib/x.md": ""},
			nil},
		"links from a linked file": {files{".claude/skills/a/SKILL.md": "-> ../../../lib/a.md", "lib/a.md": plain + "[x](x.md)", "lib/x.md": ""}, nil},
		"link to a command": {files{".other/skills/a/SKILL.md": "-> ../../../commands/a.md", "commands/a.md": bare},
			[]string{"commands/a.md:1 no-description"}},
		"duplicate names": {files{
			"skills/a/x/SKILL.md": plain, "skills/b/x/SKILL.md": body("b"), "skills/c/SKILL.md": skillText("description: x", "name: x"),
			"skills/copy/x/SKILL.md": plain, "commands/x.md": body("c"), "other/skills/x/SKILL.md": body("d"),
		}, []string{"commands/x.md:1 duplicate-name", "skills/b/x/SKILL.md:1 duplicate-name", "skills/c/SKILL.md:3 duplicate-name"}},
		"script run from the wrong folder": {files{"a/SKILL.md": skillText("description: x", "allowed-tools: Bash") + "!`sh scripts/a.sh`", "a/scripts/a.sh": ""},
			[]string{"a/SKILL.md:6 missing-file"}},
		"command that the project allows": {files{
			".claude/settings.json": `{"permissions": {"allow": ["Bash(npm test)"]}}`, ".claude/commands/a.md": plain + "!`npm test`\n!`npm ci`",
		}, []string{".claude/commands/a.md:6 missing-grant"}},
		"secret in a script":     {files{"a/SKILL.md": plain, "a/s/a.py": "\nkey = 'AKIA" + "Q7W2E8R4T6Y1U3I5'"}, []string{"a/s/a.py:2 secret"}},
		"misspelt config folder": {files{".cluade/skills/a/SKILL.md": plain}, []string{".cluade/skills/a/SKILL.md:0 misplaced"}},
		"plugin's root elsewhere": {files{".claude/skills/a/SKILL.md": plain + "${CLAUDE_PLUGIN_ROOT}"},
			[]string{".claude/skills/a/SKILL.md:5 bad-variable"}},
		"plugin's files": {files{manifest: named, "bin/x": "", "skills/a/SKILL.md": plain + "${CLAUDE_PLUGIN_ROOT}/bin/x\n${CLAUDE_PLUGIN_ROOT}/bin/y"}, []string{"skills/a/SKILL.md:6 missing-file"}},
		"misspelt agent of the project": {files{
			".claude/agents/team/r.md": skillText("name: reviewer"), ".claude/skills/a/SKILL.md": skillText("description: x", "context: fork", "agent: reviwer"),
		}, []string{".claude/skills/a/SKILL.md:4 misspelt-value"}},
		"manifest that is not JSON": {files{manifest: "{\n\"name\" \"p\"}"}, []string{manifest + ":2 bad-plugin"}},
		"manifest with a comment":   {files{manifest: "{\n// p\n\"name\": \"p\"}"}, []string{manifest + ":2 bad-plugin"}},
		"manifest's mistakes": {files{manifest: "{\n\"comands\": \"./c\",\n\"agents\": [\"./gone\"],\n\"hooks\": \"../h.json\"}"},
			[]string{manifest + ":1 bad-plugin", manifest + ":2 bad-plugin", manifest + ":3 bad-plugin", manifest + ":4 bad-plugin"}},
		"commands that a manifest names": {files{manifest: `{"name": "p", "commands": "./prompts"}`, "prompts/a.md": bare},
			[]string{"prompts/a.md:1 no-description"}},
		"skills that a plugin does not load": {files{
			manifest: `{"name": "p", "skills": "./skills/listed"}`, "skills/listed/a/SKILL.md": plain, "skills/group/b/SKILL.md": plain,
			".claude-plugin/skills/c/SKILL.md": plain, "examples/d/SKILL.md": plain, "skills/e/SKILL.md": plain, "skills/e/template/SKILL.md": plain,
		}, []string{".claude-plugin/skills/c/SKILL.md:0 misplaced", "skills/group/b/SKILL.md:0 misplaced"}},
		"marketplace": {files{
			market:            `{"name": "m", "plugins": [` + "\n" + `{"name": "a", "source": "./a"},` + "\n" + `{"name": "a", "source": "./gone"},` + "\n" + `{"name": "c"}]}`,
			"a/commands/x.md": bare,
		}, []string{market + ":1 bad-plugin", market + ":3 duplicate-name", market + ":3 bad-plugin", market + ":4 bad-plugin", "a/commands/x.md:1 no-description"}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := inspect.Lint(t.Context(), []string{"."}, &inspect.LintOptions{FS: fsOf(c.files)})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, new(machine).positions(result.Diagnostics)); diff != "" || result.Errors > 0 || strings.Contains(result.String(), "Q7W2") { // a secret is never repeated
				t.Errorf("(-want +got):\n%s\n%s", diff, result)
			}
		})
	}
}

func TestLintIgnoresAndExcludes(t *testing.T) {
	fsys := fsOf(files{"r/a/SKILL.md": bare + "[x](x.md)", "r/vendor/b/SKILL.md": bare, "r/c/SKILL.md": bare})
	opts := &inspect.LintOptions{FS: fsys, Filter: &inspect.LintFilter{Ignore: []string{"dead-link"}, Exclude: []string{"vendor", "r/c/**"}}}
	result, err := inspect.Lint(t.Context(), []string{"r"}, opts)
	if err != nil || result.Files != 1 || result.Warnings != 1 {
		t.Errorf("got %v and %v", result, err)
	}
	for pattern, want := range map[string]error{"*.md": skills.ErrUnknown, "[": skills.ErrRequest} {
		if _, err := inspect.Lint(t.Context(), []string{"r"}, &inspect.LintOptions{FS: fsys, Filter: &inspect.LintFilter{Exclude: []string{pattern}}}); !errors.Is(err, want) {
			t.Errorf("excluding %s gives %v, want %v", pattern, err, want)
		}
	}
}

func TestStrictRefusesALinkAsPackDoes(t *testing.T) {
	fsys := fsOf(files{"a/SKILL.md": skillText("name: a", "description: x"), "a/x": "-> SKILL.md", "a/node_modules/y": "-> ../SKILL.md"})
	result, err := inspect.Lint(t.Context(), []string{"a"}, &inspect.LintOptions{FS: fsys, Strict: true})
	if err != nil || result.Errors != 1 {
		t.Fatalf("got %v and %v", result, err)
	}
	wantText(t, result.String(), "spec-upload", "is a link")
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

func TestLintOfHooksFileNamesAndFullPaths(t *testing.T) {
	m := newMachine(t, files{
		"repo/.claude-plugin/plugin.json": `{"name": "p"}`,
		"repo/hooks/hooks.json":           "{\"hooks\": {\n" + `"PreTolUse": [{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}]}]}}`,
		"repo/skills/a/skill.md":          plain,
		"repo/skills/b/SKILL.md":          body("Fix $1."),
	})
	result, err := inspect.Lint(t.Context(), []string{m.path("repo")}, &inspect.LintOptions{Filter: &inspect.LintFilter{Exclude: []string{m.path("repo/skills/b")}}})
	if err != nil || result.Warnings != 3 {
		t.Fatalf("got %v and:\n%s", err, result)
	}
	wantText(t, result.String(), "hooks.json:2: misspelt-value", "hooks.json:2: missing-file", "skill.md:1: misplaced")
}

func TestLintOfAPluginsHooks(t *testing.T) {
	m := newMachine(t, files{
		"repo/.claude-plugin/plugin.json": `{"name": "p"}`,
		"repo/.claude-plugin/marketplace.json": `{"name": "m", "owner": {"name": "o"}, "plugins": [
			{"name": "a", "source": "./", "hooks": {
				"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}},
			{"name": "b", "source": "./", "hooks": {
				"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}]}`,
		"repo/hooks/hooks.json": `{"description": "Guards", "hooks": {
			"Stop": [{"hooks": [{"type": "command", "command": "true"}]}],
			"Stop": [{"hooks": [{"type": "comand", "command": "ls"}]}],
			"PreToolUse": [{"matcher": "Wrte", "hooks": [
				{"type": "command", "command": "if x"}]}]}}`,
	})
	result, err := inspect.Lint(t.Context(), []string{m.path("repo")}, nil)
	if err != nil || result.Warnings != 4 {
		t.Fatalf("got %v and:\n%s", err, result)
	}
	wantText(t, result.String(), "hooks.json:3: bad-hook: Stop is given", "hooks.json:3: bad-hook: there is no type", "hooks.json:4: misspelt-value", "hooks.json:5: shell-syntax")
}

func TestLintTakesCategoriesInTheOpenLayout(t *testing.T) {
	m := newMachine(t, files{"repo/.agents/skills/a/b/c/d/SKILL.md": plain, "repo/.agents/skills/a/b/c/e/f/SKILL.md": plain})
	m.loader.OpenLayout = true
	catalog := m.load()
	result, err := inspect.Lint(t.Context(), nil, &inspect.LintOptions{Catalog: catalog})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"repo/.agents/skills/a/b/c/e/f/SKILL.md:0 misplaced"}
	if diff := cmp.Diff(want, m.positions(result.Diagnostics)); diff != "" || len(catalog.Skills()) != 1 {
		t.Errorf("%d skills load (-want +got):\n%s", len(catalog.Skills()), diff)
	}
}
