package inspect_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func (m *machine) explain(name string) *inspect.Explanation {
	m.t.Helper()
	e, err := inspect.Explain(m.t.Context(), m.load(), skills.Lister{}, name)
	if err != nil {
		m.t.Fatal(err)
	}
	return e
}

// causes gives each reason as "cause path:line".
func (m *machine) causes(reasons []inspect.Reason) []string {
	var all []string
	for _, r := range reasons {
		if r.Message == "" || r.Fix == "" {
			m.t.Errorf("a reason lacks its message or its fix: %+v", r)
		}
		all = append(all, fmt.Sprintf("%s %s:%d", r.Cause, m.short(r.Path), r.Line))
	}
	return all
}

const deploy = "repo/.claude/skills/deploy/SKILL.md"

func TestExplainALoadedSkill(t *testing.T) {
	const local = "repo/.claude/settings.local.json"
	for name, c := range map[string]struct {
		files       files
		want, text  string
		model, user bool
	}{
		"for the user":  {files{deploy: skillText("disable-model-invocation: true")}, "frontmatter " + deploy + ":2", "remove disable-model-invocation", false, true},
		"for the model": {files{deploy: skillText("user-invocable: no")}, "frontmatter " + deploy + ":2", "remove user-invocable", true, false},
		"paths":         {files{deploy: skillText("paths: infra/**")}, "paths " + deploy + ":2", "matches infra/**", false, true},
		"off":           {files{deploy: plain, local: `{"skillOverrides": {"deploy": "off"}}`}, "override " + local + ":1", `set the skill to "on"`, false, false},
		"name only":     {files{deploy: plain, local: `{"skillOverrides": {"deploy": "name-only"}}`}, "override " + local + ":0", "only its name", true, true},
		"denied":        {files{deploy: plain, local: `{"permissions": {"deny": ["Skill(dep *)"]}}`}, "denied " + local + ":1", "remove the rule", false, true},
		"managed": {files{deploy: plain, "managed/managed-settings.json": `{"skillOverrides": {"deploy": "off"}}`},
			"override managed/managed-settings.json:1", "no file of yours", false, false},
		"broken":               {files{deploy: "\x00\x00"}, "broken " + deploy + ":0", "save it as UTF-8", false, false},
		"untrusted keys":       {files{deploy: skillText("allowed-tools: Read", "model: opus")}, "untrusted " + deploy + ":3", "no effect from allowed-tools, model", true, true},
		"untrusted shell":      {files{deploy: plain + "!`date`"}, "untrusted " + deploy + ":5", "invoking it fails, because it runs 1 command", true, true},
		"shell off":            {files{deploy: plain + "!`date`", local: `{"disableSkillShellExecution": true}`}, "setting " + deploy + ":5", "a note stands in", true, true},
		"untrusted attachment": {files{deploy: plain + "@docs/a.md"}, "untrusted " + deploy + ":5", "no effect from @docs/a.md", true, true},
		"hooks off": {files{"home/.claude/skills/deploy/SKILL.md": withHook("command: ls"), "home/.claude/settings.json": `{"disableAllHooks": true}`},
			"setting home/.claude/settings.json:0", "no effect from hooks", true, true},
		"managed rules only": {files{"home/.claude/skills/deploy/SKILL.md": skillText("allowed-tools: Read"), "managed/managed-settings.json": `{"allowManagedPermissionRulesOnly": true}`},
			"setting managed/managed-settings.json:0", "no file of yours", true, true},
		"nested": {files{"repo/apps/web/.claude/skills/deploy/SKILL.md": plain}, "not-loaded repo/apps/web/.claude/skills/deploy/SKILL.md:0", "a file under repo/apps/web ", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.files)
			e := m.explain("/deploy")
			if diff := cmp.Diff([]string{c.want}, m.causes(e.Reasons)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if e.Skill == nil || e.Skill.Model != c.model || e.Skill.User != c.user {
				t.Errorf("status is %+v, want model %v and user %v", e.Skill, c.model, c.user)
			}
			wantText(t, m.short(e.String()), c.text)
		})
	}
}

func TestExplainHasNoReasonForAVisibleSkill(t *testing.T) {
	m := newMachine(t, files{deploy: skillText("name: ship", "description: Ships.", "model: opus") + "!`date`"})
	m.trust()
	e := m.explain("ship")
	if len(e.Reasons)+len(e.Others)+len(e.Diagnostics) > 0 {
		t.Errorf("got %+v", e)
	}
	wantText(t, e.String(), "ship is another name for it; it is listed as deploy", "in 16 characters: Ships.", "can type /deploy")
}

func TestExplainAFileThatDoesNotLoad(t *testing.T) {
	const moveToProject = "move its folder to repo/.claude/skills/deploy."
	named := skillText("name: deploy", "description: x")
	for _, c := range []struct {
		file, text, cause, says string
		more                    files
		setUp                   func(*machine)
	}{
		{file: "repo/.claude/skills/SKILL.md", text: named, says: "move the file to " + deploy},
		{file: "repo/.claude/skills/SKILL.md", text: plain, says: "move the file to repo/.claude/skills/<name>/SKILL.md"},
		{file: "repo/.claude/SKILL.md", text: named, says: "move the file to " + deploy},
		{file: "repo/.claude/skills/deploy.md", text: plain, says: "move the file to " + deploy},
		{file: "repo/.claude/skills/deploy.md", text: bare, says: "a folder of its own"},
		{file: "repo/.claude/skills/deploy.zip", text: "PK", says: "unpack it"},
		{file: "repo/.claude/skills/deploy/README.md", text: plain, says: "move the file to " + deploy},
		{file: "repo/.claude/skills/deploy/SKILL.md.txt", text: plain, says: "rename this file"},
		{file: "repo/.claude/skills/ops/deploy/SKILL.md", text: plain, says: "one level too deep"},
		{file: "repo/.claude/skills/a/b/deploy/SKILL.md", text: plain, says: moveToProject},
		{file: "repo/.claude/skills/deploy/deploy/SKILL.md", text: plain, says: "move the contents of its folder up"},
		{file: "repo/.claude/skills/deploy/v1/SKILL.md", text: plain, says: "one level too deep"},
		{file: "repo/.claude/skills/ops/deploy/SKILL.md", text: plain, says: "within the skill", more: files{"repo/.claude/skills/ops/SKILL.md": plain}},
		{file: "repo/.claude/skill/deploy/SKILL.md", text: plain, says: moveToProject},
		{file: "repo/.claude/deploy/SKILL.md", text: plain, says: moveToProject},
		{file: "repo/.claude/command/deploy.md", text: bare, says: "move it to repo/.claude/commands"},
		{file: "repo/.cluade/skills/deploy/SKILL.md", text: plain, says: "named .cluade, not .claude"},
		{file: "repo/skills/deploy/SKILL.md", text: plain, says: moveToProject},
		{file: "repo/docs/a/b/other/SKILL.md", text: named, says: "copy or link its folder"},
		{file: "repo/.agents/skills/deploy/SKILL.md", text: plain, says: "--folder .claude --folder .agents"},
		{file: "repo/web/.claude/commands/deploy.md", text: bare, says: "only skills load, not commands"},
		{file: "repo/p/skills/deploy/SKILL.md", text: plain, says: "--plugin-dir", more: files{"repo/p/.claude-plugin/plugin.json": "{}"}},
		{file: "home/.claude/skill/deploy/SKILL.md", text: plain, says: "move its folder to home/.claude/skills/deploy."},
		{file: "home/.codex/skills/deploy/SKILL.md", text: plain, says: "move its folder to home/.claude/skills/deploy,"},
		{file: ".claude/skills/deploy/SKILL.md", text: plain, says: "nor a parent of it within the repository"},
		{file: "repo/api/.claude/skills/deploy/SKILL.md", text: plain, says: "--add-dir", more: files{"repo/web/x": ""},
			setUp: func(m *machine) { m.loader.Dir = m.path("repo/web") }},
		{file: "home/.claude/skills/deploy/SKILL.md", text: plain, says: "CLAUDE_CONFIG_DIR", setUp: func(m *machine) { m.loader.PersonalDir = m.path("config") }},
		{file: "config/skills/x/deploy/SKILL.md", text: plain, says: "move its folder to config/skills/deploy", setUp: func(m *machine) { m.loader.PersonalDir = m.path("config") }},

		{file: "repo/build/.claude/skills/deploy/SKILL.md", text: plain, cause: "skipped", says: "out of .gitignore", more: files{"repo/.gitignore": "build/"}},
		{file: deploy, text: plain, cause: "skipped", says: "in a plugin, or ask", more: files{"managed/managed-settings.json": `{"strictPluginOnlyCustomization": true}`}},
		{file: deploy, text: plain, cause: "skipped", says: "left out by the host", setUp: func(m *machine) { m.loader.Skip = []skills.Scope{skills.ScopeProject} }},
		{file: "cache/ops/skills/deploy/SKILL.md", text: plain, cause: "skipped", says: `Fix: set "ops@shop" to true`,
			more: files{"home/.claude/plugins/installed_plugins.json": `{"version": 2, "plugins": {"ops@shop": [{"installPath": "$ROOT/cache/ops"}]}}`}},
		{file: "home/.claude/skills/ops/skills/deploy/SKILL.md", text: plain, cause: "skipped", says: "set it to true", more: files{
			"home/.claude/skills/ops/.claude-plugin/plugin.json": "{}", "home/.claude/settings.json": `{"enabledPlugins": {"ops@skills-dir": false}}`}},
		{file: "home/.claude/skills/ops/skills/deploy/SKILL.md", text: plain, cause: "skipped", says: "Fix: install it from a marketplace", more: files{
			"home/.claude/skills/ops/.claude-plugin/plugin.json": "{}", "managed/managed-settings.json": `{"blockedMarketplaces": [{"source": "skills-dir"}]}`}},
		{file: "managed/.claude/skills/deploy/SKILL.md", text: plain, cause: "skipped", says: "Fix: remove CLAUDE_CODE_DISABLE_POLICY_SKILLS from env",
			more: files{"home/.claude/settings.json": `{"env": {"CLAUDE_CODE_DISABLE_POLICY_SKILLS": "1"}}`}},
		{file: "cache/ops/extra/deploy/SKILL.md", text: plain, says: "nor its marketplace entry names this folder", more: installed("")},
		{file: "repo/.claude/skills/deploy", text: "../../shared/deploy", cause: "skipped", says: "Fix: set core.symlinks"},
		{file: "repo/.claude/skills/ops/skills/deploy/SKILL.md", text: plain, cause: "untrusted", says: "--trust",
			more: files{"repo/.claude/skills/ops/.claude-plugin/plugin.json": "{}"}},
	} {
		t.Run(c.file, func(t *testing.T) {
			m := newMachine(t, files{c.file: c.text})
			m.write(c.more)
			if c.setUp != nil {
				c.setUp(m)
			}
			if c.cause == "" {
				c.cause = "misplaced"
			}
			e := m.explain("deploy")
			if diff := cmp.Diff([]string{c.cause + " " + c.file + ":0"}, m.causes(e.Reasons)); diff != "" || e.Skill != nil {
				t.Errorf("skill %v (-want +got):\n%s", e.Skill, diff)
			}
			wantText(t, m.short(e.String()), c.says)
		})
	}
}

// installed is the enabled plugin ops@shop at cache/ops, whose marketplace entry has these further keys.
func installed(keys string) files {
	return files{
		"home/.claude/settings.json":                   `{"enabledPlugins": {"ops@shop": true}}`,
		"home/.claude/plugins/installed_plugins.json":  `{"version": 2, "plugins": {"ops@shop": [{"installPath": "$ROOT/cache/ops"}]}}`,
		"home/.claude/plugins/known_marketplaces.json": `{"shop": {"installLocation": "$ROOT/shop"}}`,
		"shop/.claude-plugin/marketplace.json":         `{"name": "shop", "plugins": [{"name": "ops", "source": "./ops"` + keys + `}]}`,
	}
}

func TestExplainPlugins(t *testing.T) {
	m := newMachine(t, installed(`, "skills": "./extra"`))
	wantText(t, m.explain("ops:deploy").String(), "the plugin ops is not there", "Fix: check its path")
	m.write(files{"cache/ops/extra/deploy/SKILL.md": plain, "cache/ops/skills/usual/SKILL.md": plain})
	wantText(t, m.explain("ops:deploy").String(), "the marketplace entry of the plugin ops adds it")
	if e := m.explain("ops:usual"); e.Origin != "" {
		t.Errorf("a skill in the usual place has the origin %q", e.Origin)
	}
	m.write(files{"home/.claude/settings.json": `{"enabledPlugins": {"db@shop": true}}`})
	wantText(t, m.explain("db:migrate").String(), "db@shop is enabled but not installed (", "Fix: install it")
	wantText(t, m.explain("migrate").String(), "may be the one that has it")
	if e := m.explain("other:migrate"); len(e.Reasons) > 0 {
		t.Errorf("another plugin's skill has the reasons %v", e.Reasons)
	}
}

func TestExplainInAWorktree(t *testing.T) {
	m := newMachine(t, files{
		deploy: plain, "repo/.claude/settings.local.json": `{"skillOverrides": {"deploy": "off"}}`,
		"work/.git": "gitdir: $ROOT/repo/.git/worktrees/work\n", "repo/.git/worktrees/work/gitdir": "$ROOT/work/.git\n", "repo/.git/worktrees/work/commondir": "../..\n",
	})
	m.loader.Dir = m.path("work")
	wantText(t, m.short(m.explain("deploy").String()), "comes from the main checkout, repo,", `set the skill to "on"`)
	m.write(files{"work/.claude/skills/other/SKILL.md": plain})
	wantText(t, m.explain("deploy").String(), "because the worktree has its own", "Fix: copy what you need")
}

func TestExplainALinksName(t *testing.T) {
	m := newMachine(t, files{deploy: plain, "home/.claude/settings.json": `{"permissions": {"deny": ["Skill(d)"]}}`})
	m.link("repo/.claude/skills/d", "repo/.claude/skills/deploy")
	e := m.explain("d")
	wantText(t, e.String(), "d is another name for it", "Skill(d)", "the same file as")
	if len(e.Others) > 0 {
		t.Errorf("the link is taken for a rival: %v", e.Others)
	}
}

func TestExplainFromALinkedWorkingDirectory(t *testing.T) {
	m := newMachine(t, files{deploy: plain, "repo/web/x": "", "repo/.claude/settings.local.json": `{"skillOverrides": {"deploy": "off"}}`})
	m.link("shortcut", "repo/web")
	m.loader.Dir = m.path("shortcut")
	e := m.explain("deploy")
	wantText(t, e.String(), `set the skill to "on"`)
	if e.Skill.Locked {
		t.Errorf("the user's own file is taken for a host's: %s", e.Skill.Limit)
	}
}

func TestExplainASkillThatAFittedListingLeavesOut(t *testing.T) {
	e, err := inspect.Explain(t.Context(), newMachine(t, crowd(60)).load(), skills.Lister{Budget: 300, Fit: true}, "s059")
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, e.String(), "it is not listed", "must search for it")
}

func TestExplainFoldersThatGiveNoSkill(t *testing.T) {
	m := newMachine(t, files{"repo/.claude/skills/empty/notes.txt": "", "outside/SKILL.md": plain})
	m.link("repo/.claude/skills/far", "outside")
	m.link("repo/.claude/skills/gone", "nowhere")
	for name, want := range map[string]string{"empty": "has no SKILL.md", "far": "Fix: copy the files in", "gone": "Fix: mend or remove it"} {
		e := m.explain(name)
		wantText(t, e.String(), want)
		if len(e.Reasons) != 1 {
			t.Errorf("%s has the reasons %v, want one", name, m.causes(e.Reasons))
		}
	}
}

func TestExplainRivals(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/skills/deploy/SKILL.md": plain, deploy: plain, "repo/.claude/commands/deploy.md": plain,
		"plug/skills/deploy/SKILL.md": plain, "repo/web/.claude/skills/deploy/SKILL.md": plain, "repo/skills/deploy/SKILL.md": plain,
	})
	m.loader.PluginDirs = []string{m.path("plug")}
	e := m.explain("deploy")
	want := []string{
		"shadowed " + deploy + ":0", "shadowed repo/.claude/commands/deploy.md:0", "shadowed plug/skills/deploy/SKILL.md:0",
		"not-loaded repo/web/.claude/skills/deploy/SKILL.md:0", "misplaced repo/skills/deploy/SKILL.md:0",
	}
	if diff := cmp.Diff(want, m.causes(e.Others)); diff != "" || e.Skill.Scope != skills.ScopePersonal {
		t.Errorf("the %s skill won (-want +got):\n%s", e.Skill.Scope, diff)
	}
	wantText(t, e.String(), "is named plug:deploy", "is then named web:deploy", "since deploy is taken")
	if got := m.causes(m.explain("web:deploy").Reasons); !cmp.Equal(got, want[3:4]) {
		t.Errorf("the qualified name gives %v", got)
	}
}

func TestExplainTheBudget(t *testing.T) {
	m := newMachine(t, crowd(60))
	e := m.explain("s059")
	if got := m.causes(e.Reasons); !cmp.Equal(got, []string{"budget repo/.claude/skills/s059/SKILL.md:0"}) {
		t.Errorf("reasons are %v", got)
	}
	wantText(t, e.String(), "sees only its name", "needs 200 characters", `"skillListingBudgetFraction": 0.016`)
}

func TestExplainShowsOnlyItsOwnDiagnostics(t *testing.T) {
	m := newMachine(t, files{
		deploy: skillText("descriptin: x"), "repo/.claude/skills/other/SKILL.md": bare,
		"home/.claude/settings.json": "{\"skillOverrides\": {\n\"Deploy\": \"off\",\n\"other\": \"never\"}}",
	})
	want := []string{deploy + ":2 misspelt-key", "home/.claude/settings.json:2 ignored-setting"}
	if diff := cmp.Diff(want, m.positions(m.explain("deploy").Diagnostics)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExplainSuggests(t *testing.T) {
	m := newMachine(t, files{deploy: plain, "repo/skills/release/SKILL.md": plain, "repo/.claude/commands/fe/build.md": plain})
	for name, want := range map[string][]string{"Deploy": {"deploy"}, "deplyo": {"deploy"}, "relase": {"release"}, "build": {"fe:build"}, "../zzz": {}} {
		if e := m.explain(name); e.Skill != nil || !cmp.Equal(e.Candidates, want) {
			t.Errorf("%s gives %v and %q, want %q", name, e.Skill, e.Candidates, want)
		}
	}
}

func TestAProjectInAFileSystem(t *testing.T) {
	loader := skills.Loader{Dir: "/sandbox/app", ProjectFSPath: "/sandbox", ProjectFS: fstest.MapFS{
		".git/HEAD":                             {},
		".claude/skills/linked/SKILL.md":        {Data: []byte(plain + "[a](a.md) [b](b.md)")},
		".claude/skills/linked/a.md":            {},
		"app/web/.claude/skills/inner/SKILL.md": {Data: []byte(plain)},
		"app/.claude/skill/lost/SKILL.md":       {Data: []byte(plain)},
	}}
	catalog, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, doctor(t, catalog, skills.Lister{}).String(),
		"move its folder to /sandbox/app/.claude/skills/lost", "a file under /sandbox/app/web ", `the link to "b.md"`, "1 error, 1 warning")
	result, err := inspect.Lint(t.Context(), nil, &inspect.LintOptions{Catalog: catalog})
	if err != nil || result.Files != 3 || result.Errors != 1 || result.Warnings != 1 {
		t.Errorf("lint gives %+v and %v", result, err)
	}
}
