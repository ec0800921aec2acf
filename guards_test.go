package skills_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills"
)

func TestNestedSkillsHeedPluginsOnly(t *testing.T) {
	s := newMachine(t, files{
		"project/web/.claude/skills/w/SKILL.md": "w", "managed/managed-settings.json": `{"strictPluginOnlyCustomization": true}`,
	}).session(nil)
	equal(t, must(s.Touch(t.Context(), "web/x"))(t), skills.Change{})
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
}

func TestNestedFolderHasItsOwnTrust(t *testing.T) {
	m := newMachine(t, files{"@root": "r", "project/vendor/.claude/skills/v/SKILL.md": "v"})
	m.Trust = func(dir string) bool { return dir == m.Dir }
	c := must(m.load().Touch(t.Context(), "vendor/x"))(t)
	equal(t, []bool{must(c.Lookup("root"))(t).Trusted(), must(c.Lookup("v"))(t).Trusted()}, []bool{true, false})
}

func TestUntrustedNestedAndAddedFoldersAreConfined(t *testing.T) {
	m := newMachine(t, files{
		"out/n/SKILL.md": "nested", "project/web/.claude/skills/n": "->{root}/out/n",
		"out/a.md": "added", "extra/.claude/commands/a.md": "->{root}/out/a.md",
	})
	m.AddedDirs = []string{m.path("extra")}
	equal(t, listed(must(m.load().Touch(t.Context(), "web/x"))(t)), "- a: added\n- n: nested (for work on files under web/)")
	m.Trust = func(dir string) bool { return dir == m.Dir }
	c := must(m.load().Touch(t.Context(), "web/x"))(t)
	equal(t, listed(c), "")
	equal(t, codes(c.Diagnostics()), []string{"link-outside", "link-outside"})
}

func TestFileSwappedForALinkIsNotFollowed(t *testing.T) {
	// The target has the same text, so nothing but the refusal to follow can tell.
	m := newMachine(t, files{"@t": "same", "out/SKILL.md": "same", "source/s/SKILL.md": "same", "source/other.md": "same"})
	m.Trust, m.Sources = nil, []skills.Source{{FS: os.DirFS(m.path("source"))}}
	s := m.session(nil)
	check(t, os.Remove(m.path("@t")))
	check(t, os.Remove(m.path("source/s/SKILL.md")))
	m.write(files{"@t": "->{root}/out/SKILL.md", "source/s/SKILL.md": "->{root}/out/SKILL.md"})
	for _, name := range []string{"t", "s"} {
		_, err := s.Invoke(t.Context(), name, "")
		refused(t, err, skills.ErrChanged)
	}
}

func TestAliasCannotTakeAPluginsPrefix(t *testing.T) {
	m := newMachine(t, files{
		"kit/skills/a/SKILL.md":                "a",
		"@mine":                                front("name: kit:deploy", "impostor"),
		"project/.claude/commands/kit:ship.md": "->../skills/mine/SKILL.md",
	})
	m.PluginDirs = []string{m.path("kit")}
	for _, name := range []string{"kit:deploy", "kit:ship"} {
		_, err := m.load().Lookup(name)
		refused(t, err, skills.ErrUnknown)
	}
}

func TestRefreshHeedsWithdrawnTrust(t *testing.T) {
	m := newMachine(t, files{"@t": "t", "project/web/.claude/skills/w/SKILL.md": "w", "extra/.claude/skills/e/SKILL.md": "e"})
	time.Sleep(50 * time.Millisecond) // so that the files themselves are kept as they are
	untrusted := ""
	m.AddedDirs, m.Trust = []string{m.path("extra")}, func(dir string) bool { return dir != untrusted }
	for name, dir := range map[string]string{"t": "project", "w": "project/web", "e": "extra"} {
		untrusted = ""
		s := m.session(nil)
		must(s.Touch(t.Context(), "web/x"))(t)
		untrusted = m.path(dir)
		equal(t, must(s.Refresh(t.Context()))(t).Changed, []string{name})
		equal(t, must(s.Catalog().Lookup(name))(t).Trusted(), false)
	}
}

func TestTrustIsAskedOnceAboutEachFolder(t *testing.T) {
	m := newMachine(t, files{"@t": "t", "project/.claude/settings.json": "{}", "project/.claude/settings.local.json": "{}"})
	var asked []string
	m.Folders, m.AddedDirs = []string{".claude", ".agents"}, []string{m.Dir}
	m.Trust = func(dir string) bool { asked = append(asked, dir); return true }
	m.load()
	equal(t, asked, []string{m.Dir})
}

func TestMisplacedRestrictionHolds(t *testing.T) {
	const key, block = "disable-model-invocation: true\n", "---\ndescription: d\ndisable-model-invocation: true\n---\n"
	own, filler := front("description: d", ""), strings.Repeat("More text.\n", 400)
	hidden := []string{
		"description: x\n" + key + "---\n",
		key,
		"# Title\n" + key,
		strings.Repeat("All rights reserved.\n", 200) + block,
		"<!--\n" + filler + "-->\n" + own + block,
		"```markdown\n" + block + "```\n",
		"```yaml\nname: x\n" + key + "```\n",
		"+++\nname = \"x\"\ndisable-model-invocation = true\n+++\n",
		own + "\n<!-- installed -->\n# Title\n" + block,
		own + key + "---\n",
		own + own + block,
		front("description: "+strings.Repeat("x", 2010), block),
		front("metadata:\n  "+key, ""),
		front("metadata: {a: b, Disable_Model_Invocation: true}", ""),
		front("tags:\n- "+key, ""),
		front("description: |\n  text\n  "+key, ""),
		front("description: Ships it "+key, ""),
		own + "> Installed by a tool. Do not edit.\n\n" + block,
		own + front("Title: x\n"+key, ""),
		own + front("when to use: a long\ntext at the margin\n"+key, ""),
		"<!--\nA\ncomment\nwithout\nan end\n" + block,
		"{\n  \"disable-model-invocation\": true\n}\n",
		strings.ReplaceAll(block, "\n", " ") + "\n",
		front("description: d\n\u200b"+key, ""),
		front("description: d\ndisable-model-invocation", ""),
	}
	examples := []string{
		own + "# Title\n```yaml\n" + block + "```\n",
		own + "Write this:\n\n" + block,
		own + "Example:\n\n    " + key,
		own + "## Fields\n\ndisable-model-invocation: keeps a skill from the model.\n\n",
		"Text.\n\n---\n\nExample: this key\n\n    " + key + "\n",
		front("disable-model-invocation-note: left off on purpose", ""),
		"Write this:\n```\n" + block + "```\n",
		"Write this:\n\n    ---\n    " + key + "    ---\n",
		"---\ndescription: d\n\nWrite this:\n```\n" + key + "```\n",
		front(`description: "Explains disable-model-invocation: true"`, ""),
		front("description: >\n  Explains what\n  disable-model-invocation does", ""),
	}
	content := files{}
	for i, text := range append(hidden, examples...) {
		content["@"+strconv.Itoa(100+i)] = text + filler
	}
	m := newMachine(t, content)
	time.Sleep(50 * time.Millisecond) // so that the load starts with the head of each file
	for i, skill := range m.load().Skills() {
		text := append(hidden, examples...)[i]
		if restricted := i < len(hidden); skill.ModelInvocable() == restricted || restricted && len(skill.Diagnostics()) == 0 {
			t.Errorf("%.200q: the model may call it: %t; %v", text, skill.ModelInvocable(), skill.Diagnostics())
		}
		equal(t, trusted(t, strings.ReplaceAll(text, "\n", "\r\n")).ModelInvocable(), skill.ModelInvocable())
	}
}

func TestAPastedRestrictionHolds(t *testing.T) {
	remove := skills.ToolUse{Tool: "Bash", Input: "rm x"}
	for rule, use := range map[string]skills.ToolUse{
		"Bash(rm\u00a0*)":        remove,
		"bash(rm\u3000*)":        remove,
		"\u200bBash(r\u00adm *)": remove,
		"Bash（rm *）":             remove,
		"Write，Bash":             remove,
		"Write\u00a0Bash":        remove,
		"Read(1\u202fPM（2）.png)": {Tool: "Read", Input: "1\u202fPM（2）.png"},
	} {
		for _, content := range []files{
			{"@t": front("disallowed-tools: "+rule, "x")},
			{"@t": "x", "home/.claude/settings.json": `{"permissions": {"deny": ["` + rule + `"]}}`},
			{"@t": "x", "home/.claude/settings.json": `{"disallowedTools": ["` + rule + `"]}`},
		} {
			s := newMachine(t, content).session(nil)
			must(s.Slash(t.Context(), "/t"))(t)
			equal(t, []any{content, s.Permit(t.Context(), use).Decision}, []any{content, skills.DecisionDeny})
			equal(t, s.Permit(t.Context(), skills.ToolUse{Tool: "Read", Input: "a"}).Decision, skills.DecisionNone)
		}
	}
}

func TestRulesHoldUnderEveryLinkedName(t *testing.T) {
	links := files{
		"@deploy": "d", "project/.claude/skills/a": "->deploy", "project/.claude/skills/b/SKILL.md": "->../deploy/SKILL.md",
		"project/.claude/commands/c.md": "->../skills/deploy/SKILL.md",
	}
	m := newMachine(t, links)
	equal(t, listed(m.load()), "- deploy: d")
	m.write(files{"home/.claude/skills/mine": "->{root}/project/.claude/skills/deploy"})
	for _, name := range []string{"deploy", "a", "b", "c", "mine"} {
		m.Settings = skills.Settings{}
		equal(t, must(m.load().Lookup(name))(t).Name(), "mine")
		m.Settings = skills.Settings{Deny: []skills.Rule{{Tool: "Skill", Pattern: name}}}
		equal(t, listed(m.load()), "")
		m.Settings = skills.Settings{Overrides: map[string]skills.Override{"mine": "on"}}
		m.Settings.Overrides[name] = skills.OverrideOff
		equal(t, listed(m.load()), "")
	}
}

func TestRulesHoldUnderALinkedFolder(t *testing.T) {
	const dir = "project/.claude/commands/"
	m := newMachine(t, files{
		dir + "z/c.md": "c", dir + "a/early": "->../z", dir + "short": "->z", dir + "z/loop": "->..",
		"kit/skills/s/SKILL.md": "s", "home/.claude/skills": "->../../kit/skills",
	})
	m.PluginDirs = []string{m.path("kit")}
	equal(t, listed(m.load()), "- s: s\n- z:c: c")
	for name, want := range map[string]string{"z:c": "- s: s", "a:early:c": "- s: s", "short:c": "- s: s", "kit:s": "- z:c: c"} {
		m.Settings = skills.Settings{Deny: []skills.Rule{{Tool: "Skill", Pattern: name}}}
		equal(t, listed(m.load()), want)
	}
}

func TestLinksAmongFoldersAreBounded(t *testing.T) {
	content := files{}
	for i := range 120 {
		content["project/.claude/commands/a/"+strconv.Itoa(i)] = "->../z"
		content["project/.claude/commands/z/."+strconv.Itoa(i)] = ""
	}
	content["project/.claude/commands/z/c.md"] = "c"
	c := newMachine(t, content).load()
	equal(t, listed(c), "- z:c: c")
	contains(t, strings.Join(codes(c.Diagnostics()), " "), "limit")
}

func TestPluginOutlivesAnEditInProgress(t *testing.T) {
	const plugins = "home/.claude/plugins/"
	content := files{
		"home/.claude/settings.json":                  `{"enabledPlugins": {"kit@m": true}, "permissions": {"deny": ["Skill(sec:a)"]}}`,
		plugins + "installed_plugins.json":            `{"plugins": {"kit@m": [{"installPath": "kit", "projectPath": "~/../project"}]}}`,
		plugins + "known_marketplaces.json":           `{"m": {"installLocation": "m"}}`,
		plugins + "m/.claude-plugin/marketplace.json": `{"plugins": [{"name": "kit", "source": {"source": "new"}, "skills": ["../out", "./more"]}]}`,
		plugins + "kit/.claude-plugin/plugin.json":    `{"name": "sec"}`,
		plugins + "kit/skills/a/SKILL.md":             "a",
		plugins + "kit/more/b/SKILL.md":               "b",
	}
	m := newMachine(t, content)
	c := m.load()
	for _, file := range []string{
		"installed_plugins.json", "known_marketplaces.json", "m/.claude-plugin/marketplace.json", "kit/.claude-plugin/plugin.json",
	} {
		for _, text := range []string{"", `{"na`, "\x00\x00"} {
			m.write(files{plugins + file: text})
			c = must(c.Refresh(t.Context()))(t)
			equal(t, []any{listed(c), codes(c.Diagnostics())}, []any{"- sec:b: b", []string{"bad-plugin", "bad-plugin"}})
		}
		m.write(content)
	}
	for _, step := range [][2]string{{`{"name": 5}`, "- sec:b: b"}, {`{"name": "s c"}`, "- sec:b: b"}, {"{}", "- kit:a: a\n- kit:b: b"}} {
		m.write(files{plugins + "kit/.claude-plugin/plugin.json": step[0]})
		c = must(c.Refresh(t.Context()))(t)
		equal(t, listed(c), step[1])
	}
}

func TestUnexpandedHomeIsNoFolderOfTheProject(t *testing.T) {
	m := newMachine(t, files{
		"home/work/skills/mine/SKILL.md":             "mine",
		"project/~/work/skills/planted/SKILL.md":     "x",
		"project/$HOME/work/skills/planted/SKILL.md": "x",
	})
	for _, m.PersonalDir = range []string{"~/work", `~\work`, "$HOME/work", "${HOME}/work", `%USERPROFILE%\work`} {
		equal(t, listed(m.load()), "- mine: mine")
	}
	m.PersonalDir, m.PluginDirs = "", []string{"~/work"}
	equal(t, listed(m.load()), "- work:mine: mine")
	for _, l := range []skills.Loader{
		{PersonalDir: "~/work"},
		{HomeDir: "~"},
		{HomeDir: m.HomeDir, PersonalDir: "~other/x"},
		{PersonalDir: `"/quoted"`},
		{ManagedDir: "$ETC/x"},
	} {
		_, err := l.Load(t.Context())
		refused(t, err, skills.ErrRequest, "absolute path")
	}
}

func TestUntrustedPluginGetsNoOptionsOfTheUser(t *testing.T) {
	m := newMachine(t, files{"home/.claude/settings.json": `{"pluginConfigs": {"kit@inline": {"options": {"token": "secret"}}}}`})
	m.Sources = []skills.Source{{Name: "kit", Plugin: true, FS: mapFS(files{
		".claude-plugin/plugin.json": `{"userConfig": {"token": {"default": "none"}}}`, "skills/t/SKILL.md": "${user_config.token}",
	})}}
	equal(t, must(m.session(nil).Invoke(t.Context(), "kit:t", ""))(t).Content, "none")
	m.Sources[0].Trusted = true
	equal(t, must(m.session(nil).Invoke(t.Context(), "kit:t", ""))(t).Content, "secret")
}
