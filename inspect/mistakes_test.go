package inspect_test

import (
	"fmt"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/repo"
)

// withModes gives each file the mode of a checkout. The execute bit goes to those whose names end in "*".
func withModes(contents files) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range contents {
		file := &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		if strings.HasSuffix(name, "*") {
			file.Mode = 0o755
		}
		fsys[strings.TrimSuffix(name, "*")] = file
	}
	return fsys
}

func lintAll(t *testing.T, contents files) *inspect.LintResult {
	t.Helper()
	result, err := inspect.Lint(t.Context(), []string{"."}, &inspect.LintOptions{FS: withModes(contents)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

type treeCase struct {
	files files
	want  []string // each as "path:line code severity"
}

func runTreeCases(t *testing.T, cases map[string]treeCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			result := lintAll(t, c.files)
			var got []string
			for _, d := range result.Diagnostics {
				got = append(got, fmt.Sprintf("%s:%d %s %s", d.Path, d.Line, d.Code, d.Severity))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, result)
			}
		})
	}
}

const (
	pluginManifest = ".claude-plugin/plugin.json"
	unmerged       = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
)

// guard is a file of hooks whose command stands at line 2.
func guard(command string) string {
	return fmt.Sprintf(`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [`+"\n"+`{"type": "command", "command": %q}]}]}}`, command)
}

func TestMistakesInOneFile(t *testing.T) {
	with := func(lines ...string) string { return skillText(append([]string{"description: x"}, lines...)...) }
	hook := func(event, command string) string {
		return with("hooks:", "  "+event+":", "    - hooks:", "        - command: "+command)
	}
	runRuleCases(t, "demo/SKILL.md", false, []ruleCase{
		{"conflict", plain + unmerged, []string{"5 conflict-marker error"}},
		{"home on macOS", body("Read /Users/mara/notes/a.md."), []string{"4 home-path warning"}},
		{"home on Linux", body("´´´sh", "cd /home/mara/src", "´´´"), []string{"5 home-path warning"}},
		{"home on Windows", body(`Open ´C:\Users\mara\a.txt´.`), []string{"4 home-path warning"}},
		{"home in WSL", body("Open /mnt/c/Users/mara/a.txt."), []string{"4 home-path warning"}},
		{"nobody's home", body("/home/user/a /Users/<name>/a /home/runner/work https://a.test/home/b/", "e.g. /Users/mara/a"), nil},

		{"hint without quotes", with("argument-hint: [a] [b]"), []string{"3 repaired info"}},
		{"hint that takes in a key", with("argument-hint: [a] [b]", "  model: opus"), []string{"3 repaired warning"}},

		{"bang inside", body("Status: ´!git status´"), []string{"4 inert-command warning"}},
		{"other bangs", body("´!important´ ´!ok´ ´!= b´", "Ask the user to type ´!gh auth login´."), nil},

		{"named argument", with("arguments: issue branch") + "Fix $isue\non ${branch}.",
			[]string{"6 bad-variable warning", "7 bad-variable warning"}},
		{"code's own names", with("arguments: file") + "$file\n```sh\nls $files $FILE $HOME\n```\n\\$fil", nil},

		{"allowed and disallowed", with("allowed-tools: Read Bash(ls)", "disallowed-tools: Bash"), []string{"3 denied-grant warning"}},
		{"start disallowed", with("allowed-tools: Bash(git push *), Bash(gitk *)", "disallowed-tools: Bash(git:*)"),
			[]string{"3 denied-grant warning"}},
		{"part disallowed", with("allowed-tools: Bash", "disallowed-tools: Bash(rm *)"), nil},

		{"guard that exits with 1", hook("PreToolUse", "echo Blocked >&2; exit 1"), []string{"6 bad-hook warning"}},
		{"guard that explains after", hook("PreToolUse", "'exit 1 # block it'"), []string{"6 bad-hook warning"}},
		{"blocks of code", hook("PreToolUse", "echo Formats code blocks; cd a || exit 1"), nil},
		{"handler without a command", with("hooks:", "  SubagentStop: []", "  Stop:", "    - type: command"), []string{"5 bad-hook warning"}},
		{"guard that exits with 2", hook("PreToolUse", "test -f a || exit 1; echo Blocked >&2; exit 2"), nil},
		{"failure that claims nothing", hook("PreToolUse", "make lint || exit 1"), nil},
		{"event that cannot block", hook("SessionStart", "echo Access denied; exit 1"), nil},

		{"file to create", body("Create ´scripts/seed.py´ for them.", "Then run ´python scripts/seed.py´."), nil},
		{"file to save", body("Save the result as assets/chart.png, or ´plot > assets/b.png´."), nil},
		{"link to a file to create", body("Then create [the notes](notes.md)."), nil},
		{"link to a file to save", body("Save the result as [a](a.md).", "Write it according to [b](b.md)."), []string{"5 dead-link warning"}},
		{"file that makes others", body("To create the report, run ´scripts/report.py´."), []string{"4 missing-file warning"}},
		{"file that writes others", body("Generate it with ´scripts/report.py´."), []string{"4 missing-file warning"}},
		{"examples of files", body("Keep helpers such as ´scripts/a.py´.", "A ´references/b.md´ would be useful.", "| scripts/c.ts:8 |"), nil},
		{"file of the user's repository", body("Fill in [this](.github/pull_request_template.md)."), nil},
		{"a script's parameter", body("The script takes the path as ´$1´."), nil},
		{"home in some output", body("´´´", "Error: no repository in /Users/mara/a", "´´´"), nil},
		{"range of prices", with("argument-hint: n") + "Ads are $1–30 a click.", nil},
		{"data that the skill keeps", body("Look in ${CLAUDE_SKILL_DIR}/scripts/state.json."), nil},
		{"default under another spelling", with("user_invocable: true"), nil},
		{"drawn tree", body("´´´", "web/", "└── references/a.md", "´´´"), nil},
		{"named skill's file", body("See the ´paper´ skill's ´references/a.md´."), nil},
		{"this skill's file", body("See this skill's ´references/a.md´."), []string{"4 missing-file warning"}},
		{"usage of a library", body("From https://github.com/a/b:", "´´´sh", "python scripts/train.py", "´´´"), nil},
		{"keys for an editor", with("globs: src", "alwaysApply: false"), nil},
		{"an editor's key alone", with("globs: src"), []string{"3 misspelt-key warning"}},
		{"paths that any project has", body("Look for ´assets/logo.png´.", "| ´./scripts/test.sh´ | matches |"), nil},
		{"listed script", body("- ´scripts/init.sh´ - Sets it up"), []string{"4 missing-file warning"}},
		{"start of two tools", with("allowed-tools: List"), nil},
		{"example that needs a grant", body("´´´md", "Tests: !´npm test´", "´´´"), []string{"5 example-command warning"}},
	})
}

func TestMistakesBesideASkill(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	runTreeCases(t, map[string]treeCase{
		"script that is made executable": {
			files{"a/SKILL.md": body("´´´sh", "chmod +x b.sh", "./b.sh", "´´´"), "a/b.sh": "#!/bin/sh\n"}, nil,
		},
		"conflict in a script": {files{"a/SKILL.md": plain, "a/b.py": unmerged}, []string{"a/b.py:1 conflict-marker error"}},
		"home in a script": {files{"a/SKILL.md": plain, "a/b.py": "# /Users/mara/a\nopen('/Users/mara/b')"},
			[]string{"a/b.py:2 home-path warning"}},
		"link in a reference": {
			files{"a/SKILL.md": plain, "a/references/b.md": "[c](c.md) [up](../SKILL.md)\n[d](d.md)", "a/references/c.md": ""},
			[]string{"a/references/b.md:2 dead-link warning"},
		},
		"links in a copied manual": {
			files{
				"a/SKILL.md":        plain,
				"a/references/b.md": "[x](x.md)", "a/references/c.md": "[x](x.md)",
				"a/references/d.md": "[x](x.md)", "a/references/e.md": "[x](x.md)",
			},
			[]string{
				"a/references/b.md:1 dead-link warning", "a/references/c.md:1 dead-link warning",
				"a/references/d.md:1 dead-link warning", "a/references/e.md:1 dead-link info",
			},
		},
		"link in a template": {files{"a/SKILL.md": body("Copy templates/b.md."), "a/templates/b.md": "[licence](LICENSE.md)"}, nil},
		"links to one lost folder": {
			files{"a/SKILL.md": body("[a](r/a.md) [b](r/b.md) [c](r/c.md)", "[d](r/d.md) [e](r/e.md) [f](r/f.md)")},
			[]string{"a/SKILL.md:4 dead-link warning"},
		},
		"file of another skill": {
			files{"a/SKILL.md": body("See pick-model's references/b.md."), "pick-model/SKILL.md": plain, "pick-model/references/b.md": ""}, nil,
		},
		"file of a subproject": {files{".claude/skills/a/SKILL.md": body("Run scripts/b.py."), "api/scripts/b.py": ""}, nil},
		"name of a skill that does not load": {
			files{".claude/skills/a/SKILL.md": plain, ".claude/skills/old/a/SKILL.md": body("b")},
			[]string{".claude/skills/old/a/SKILL.md:0 misplaced error"},
		},
		"names within skills": {files{"skills/a/SKILL.md": plain, "skills/a/web/SKILL.md": plain, "skills/web/SKILL.md": body("b")}, nil},
		"keys in documents": {
			files{"a/SKILL.md": plain, "a/b.md": "token: " + strings.Repeat("aB3", 8), "a/c.md": token},
			[]string{"a/b.md:1 secret info", "a/c.md:1 secret warning"},
		},
		"command that starts its namesake": {
			files{"skills/pdf/SKILL.md": plain, "commands/pdf.md": body("Use the pdf skill.")},
			[]string{"commands/pdf.md:1 duplicate-name info"},
		},
		"key in a test":             {files{"a/SKILL.md": plain, "a/tests/b.py": token}, []string{"a/tests/b.py:1 secret info"}},
		"characters in code":        {files{"a/SKILL.md": plain, "a/b.js": "s.replace(/\u200b/g, '\x1b[0m')"}, nil},
		"code that reads otherwise": {files{"a/SKILL.md": plain, "a/b.js": "// \u202e"}, []string{"a/b.js:1 invisible-characters warning"}},
		"another host's tools":      {files{".kiro/skills/a/SKILL.md": skillText("description: x", "allowed-tools: read")}, nil},
		"command with a title":      {files{"commands/a.md": "# Review\nDo it."}, []string{"commands/a.md:1 no-description info"}},
		"fixture":                   {files{"a/SKILL.md": plain, "tests/b/SKILL.md": bare}, []string{"tests/b/SKILL.md:1 no-description info"}},
		"nothing but fixtures":      {files{"tests/b/SKILL.md": bare}, []string{"tests/b/SKILL.md:1 no-description warning"}},
	})
}

func TestScriptsThatCannotRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no execute bit")
	}
	const script, saved = "#!/bin/sh\ntrue\n", "#!/bin/sh\r\ntrue\r\n"
	command := func(line string) string {
		return skillText("description: x", "allowed-tools: Bash") + "!`" + line + "`"
	}
	at := func(line int) []string { return []string{fmt.Sprintf("a/SKILL.md:%d unrunnable-script warning", line)} }
	runTreeCases(t, map[string]treeCase{
		"in a command":     {files{"a/SKILL.md": command(`date && timeout 5 "${CLAUDE_SKILL_DIR}"/b.sh`), "a/b.sh": script}, at(6)},
		"in a fence":       {files{"a/SKILL.md": body("´´´sh", "$ ./s/b.py <file>", "´´´"), "a/s/b.py": script}, at(5)},
		"in a sentence":    {files{"a/SKILL.md": body("Run ./s/b.sh first."), "a/s/b.sh": script}, at(4)},
		"executable":       {files{"a/SKILL.md": command("${CLAUDE_SKILL_DIR}/b.sh"), "a/b.sh*": script}, nil},
		"with its shell":   {files{"a/SKILL.md": command("bash ${CLAUDE_SKILL_DIR}/b.sh"), "a/b.sh": script}, nil},
		"only named":       {files{"a/SKILL.md": body("´s/b.sh´ does it. Run ´s/c.py´, or try ´s/c.py -h´."), "a/s/b.sh": script, "a/s/c.py": script}, nil},
		"CRLF":             {files{"a/SKILL.md": command("${CLAUDE_SKILL_DIR}/b.py"), "a/b.py*": saved}, at(6)},
		"CRLF for a shell": {files{"a/SKILL.md": command("bash ${CLAUDE_SKILL_DIR}/b.sh"), "a/b.sh": saved}, at(6)},
		"CRLF for Python":  {files{"a/SKILL.md": command("python3 ${CLAUDE_SKILL_DIR}/b.py"), "a/b.py": saved}, nil},
		"in a plugin's hook": {
			files{pluginManifest: `{"name": "p"}`, "hooks/hooks.json": guard(`"${CLAUDE_PLUGIN_ROOT}/b.sh"`), "b.sh": script},
			[]string{"hooks/hooks.json:2 unrunnable-script warning"},
		},
	})
}

func TestMistakesInPluginsAndSettings(t *testing.T) {
	const named, settings, skill = `{"name": "p"}`, ".claude/settings.json", ".claude/skills/a/SKILL.md"
	runTreeCases(t, map[string]treeCase{
		"broken settings": {files{skill: plain, settings: "{\n\"permissions\": {\"deny\" []}}"}, []string{settings + ":2 bad-settings error"}},
		"sound settings":  {files{skill: plain, settings: guard("$CLAUDE_PROJECT_DIR/b.sh"), "b.sh*": ""}, nil},
		"lost hook":       {files{skill: plain, settings: guard("$CLAUDE_PROJECT_DIR/b.sh")}, []string{settings + ":2 missing-file warning"}},
		"only hooks":      {files{pluginManifest: named, "hooks/hooks.json": guard("true")}, nil},
		"guard in a script": {
			files{pluginManifest: named, "hooks/hooks.json": guard("python3 ${CLAUDE_PLUGIN_ROOT}/g.py"), "g.py": "print('Denied')\nsys.exit(1)"},
			[]string{"hooks/hooks.json:2 bad-hook warning"},
		},
		"hook from the wrong folder": {
			files{pluginManifest: named, "hooks/hooks.json": guard("bash hooks/g.sh"), "hooks/g.sh": ""},
			[]string{"hooks/hooks.json:2 missing-file warning"},
		},
		"hooks that a manifest names": {
			files{pluginManifest: `{"name": "p", "hooks": ["./more.json"]}`, "more.json": guard("if x")},
			[]string{"more.json:2 shell-syntax warning"},
		},
		"plugin's agent": {
			files{pluginManifest: named, "agents/r.md": skillText("description: x", "tools: Reed", "model: sonet", "hooks: {}")},
			[]string{"agents/r.md:3 misspelt-value warning", "agents/r.md:4 misspelt-value warning", "agents/r.md:5 ignored-key warning"},
		},
		"key for the host": {
			files{pluginManifest: named, "agents/r.md": skillText("isolation: worktree")}, []string{"agents/r.md:2 left-to-host info"},
		},
		"server without a command": {
			files{pluginManifest: named, ".mcp.json": `{"a": {"args": []}}`}, []string{".mcp.json:0 bad-plugin warning"},
		},
		"another host's agent": {files{pluginManifest: named, "agents/r.agent.md": skillText("tools: read")}, nil},
		"drafts": {
			files{pluginManifest: named, "skills/a/SKILL.md": plain, "skills/wip/b/SKILL.md": plain, "skills/wip/c/SKILL.md": plain},
			[]string{"skills/wip/b/SKILL.md:0 misplaced info", "skills/wip/c/SKILL.md:0 misplaced info"},
		},
		"no skill loads": {
			files{pluginManifest: named, "skills/all/b/SKILL.md": plain, "skills/all/c/SKILL.md": plain},
			[]string{"skills/all/b/SKILL.md:0 misplaced warning", "skills/all/c/SKILL.md:0 misplaced warning"},
		},
		"command in a manifest": {
			files{pluginManifest: `{"name": "p", "commands": {` + "\n" + `"fix": {"description": "x", "content": "Fix $1."}}}`},
			[]string{pluginManifest + ":2 first-argument warning"},
		},
		"project's agent": {files{".claude/agents/r.md": bare}, []string{".claude/agents/r.md:0 bad-agent warning"}},
		"agent spelt loosely": {
			files{
				pluginManifest:      named,
				"agents/team/r.md":  skillText("name: code-reviewer", "description: x"),
				"skills/a/SKILL.md": skillText("description: x", "context: fork", "agent: p:Code Reviewer"),
			}, nil,
		},
	})
}

func TestTheAdvisedGrantsEndTheWarning(t *testing.T) {
	advice := regexp.MustCompile(`add (.*) to allowed-tools`)
	for command, want := range map[string]string{
		"${CLAUDE_PLUGIN_ROOT}/bin/x $0":                 "Bash(${CLAUDE_PLUGIN_ROOT}/bin/x *)",
		`bash "${CLAUDE_PLUGIN_ROOT}/skills/a/y.sh"`:     "Bash(bash ${CLAUDE_PLUGIN_ROOT}/skills/a/y.sh *)",
		"${CLAUDE_SKILL_DIR}/y.sh":                       "Bash(${CLAUDE_SKILL_DIR}/y.sh *)",
		"python3 -u ${CLAUDE_SKILL_DIR}/y.sh $0":         "Bash(python3 -u ${CLAUDE_SKILL_DIR}/y.sh *)",
		"npm test && gh pr view $0":                      "Bash(npm test *), Bash(gh pr view *)",
		"cat ${CLAUDE_PLUGIN_DATA}/last.txt":             "Bash(cat *)",
		"gh issue list --label ${user_config.team} -L 5": "Bash(gh issue list *)",
	} {
		m := newMachine(t, files{
			"my plugin/" + pluginManifest: `{"name": "p", "userConfig": {"team": {"default": "web"}}}`,
			"my plugin/bin/x":             "",
			"my plugin/skills/a/y.sh":     "",
		})
		lint := func(allowed string) string {
			m.write(files{"my plugin/skills/a/SKILL.md": skillText("description: x", "allowed-tools: "+allowed) + "!`" + command + "`"})
			opts := &inspect.LintOptions{Filter: &inspect.LintFilter{Ignore: []string{"unrunnable-script"}}}
			result, err := inspect.Lint(t.Context(), []string{m.path("my plugin")}, opts)
			if err != nil {
				t.Fatal(err)
			}
			return result.String()
		}
		if got := advice.FindStringSubmatch(lint("Read")); got == nil || got[1] != want {
			t.Errorf("%s: got %q, want %s", command, lint("Read"), want)
		} else if left := lint(got[1]); left != "" {
			t.Errorf("%s: with the advised rules: %s", command, left)
		}
	}
}

func TestLintSeesAllThatLoads(t *testing.T) {
	contents := files{
		"tools/LICENSE":                   "",
		"p/" + pluginManifest:             `{"name": "p", "commands": ["./prompts", "./node_modules/x/c.md"]}`,
		".claude-plugin/marketplace.json": `{"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "q", "source": "./q"}]}`,
	}
	for _, name := range []string{
		"SKILL.md", "tools/commands/deploy.md", "commands/fe/build.md", "skills/venv/SKILL.md", "lib/deep/er/a/skill.md",
		"p/prompts/b.md", "p/node_modules/x/c.md", "q/commands/d.md", "web/.claude/commands/e.md", ".venv/f/SKILL.md",
	} {
		contents[name] = "Do " + path.Dir(name) + ".\n"
	}
	loaded, err := repo.Find(t.Context(), withModes(contents), "repository")
	if err != nil {
		t.Fatal(err)
	}
	var want, got []string
	for _, skill := range loaded.Skills {
		want = append(want, skill.File)
	}
	for _, d := range lintAll(t, contents).Diagnostics {
		if d.Code == "no-description" {
			got = append(got, d.Path)
		}
	}
	slices.Sort(want)
	if diff := cmp.Diff(slices.Compact(want), got); diff != "" || len(got) != 9 {
		t.Errorf("%d files (-loaded +linted):\n%s", len(got), diff)
	}
}

func TestAServerThatCannotRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no execute bit here")
	}
	const server = `{"command": "${CLAUDE_PLUGIN_ROOT}/serve.sh"}`
	with := func(server, script string) files {
		return serverIs(server, files{pluginManifest: `{"name": "p"}`, script: "#!/bin/sh\n"})
	}
	runTreeCases(t, map[string]treeCase{
		"without the bit": {with(server, "serve.sh"), []string{".mcp.json:0 unrunnable-script warning"}},
		"placeholder":     {with(`{"type": "http", "url": ""}`, "a.sh"), []string{".mcp.json:0 bad-plugin info"}},
		"no url":          {with(`{"type": "http"}`, "a.sh"), []string{".mcp.json:0 bad-plugin warning"}},
		"with the bit":    {with(server, "serve.sh*"), nil},
	})
}
