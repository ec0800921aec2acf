package skills_test

import (
	"fmt"
	"testing"

	"github.com/skills/skills"
)

func TestLinkedWorktree(t *testing.T) {
	m := newMachine(t, files{
		"project/.git/worktrees/wt/gitdir": "../../../../wt/.git\r\n", "wt/.git": "gitdir: ../project/.git/worktrees/wt\r\n",
		"forged/.git": "gitdir: ../project/.git/worktrees/wt\n", "linked/.git": "->../wt/.git",
		"@main": "main", "project/.claude/commands/hidden.md": "h", "wt/.claude/commands/own.md": "own", "wt/.claude/commands/off.md": "off",
		"project/.claude/settings.local.json": `{"skillOverrides": {"off": "off"}}`,
		"kit/SKILL.md":                        "kit", "home/.claude/settings.json": `{"enabledPlugins": {"kit@m": true}}`,
	})
	m.write(files{"home/.claude/plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {"kit@m": [{"installPath": %q, "projectPath": %q}]}}`, m.path("kit"), m.Dir)})
	m.Dir = m.path("wt")
	m.Trust = func(dir string) bool { return dir == m.Dir }
	c := m.load()
	equal(t, listed(c), "- main: main\n- own: own\n- kit:kit: kit")
	equal(t, must(c.Lookup("main"))(t).Trusted(), false)
	for _, dir := range []string{"forged", "linked"} {
		m.Dir = m.path(dir)
		equal(t, listed(m.load()), "")
	}
}

func TestMarketplaceEntries(t *testing.T) {
	const shop = "home/.claude/plugins/marketplaces/shop/"
	m := newMachine(t, files{
		"home/.claude/settings.json":                   `{"enabledPlugins": {"part@shop": true, "kit@shop": true, "absent@shop": true, "given@inline": true}}`,
		"home/.claude/plugins/known_marketplaces.json": `{"bad": 1, "shop": {"installLocation": "C:\\Users\\me\\.claude\\plugins\\marketplaces\\shop"}}`,
		"home/.claude/plugins/installed_plugins.json": `{"plugins": {"part@shop": [{"installPath": "/elsewhere/plugins/marketplaces/shop"}],
			"kit@shop": [{"installPath": "~/.claude/plugins/marketplaces/shop/kit"}]}}`,
		shop + ".claude-plugin/marketplace.json": `{"plugins": [{"name": "part", "source": "./", "skills": "./skills/a"},
			{"name": "kit", "source": "./kit", "commands": {"hi": {"source": "./more/x.md", "description": "Greets"}}}, ]}`,
		shop + "skills/a/SKILL.md": "a", shop + "skills/b/SKILL.md": "another plugin's", shop + "kit/more/x.md": "x",
		shop + "kit/.claude-plugin/plugin.json": "{ // ours\n\"commands\": {\"about\": {\"content\": \"About\"}}}",
	})
	c := m.load()
	equal(t, listed(c), "- kit:about: About\n- kit:hi: Greets\n- part:a: a")
	equal(t, codes(c.Diagnostics()), []string{"bad-plugin", "bad-plugin"})
	equal(t, c.Diagnostics()[0].Name, "absent")
	s := skills.NewSession(c, nil)
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
	equal(t, must(s.Invoke(t.Context(), "kit:about", ""))(t).Content, "About")
}

func TestLinksCheckedOutAsText(t *testing.T) {
	m := newMachine(t, files{
		"@file": "../../../.agents/skills/file/SKILL.md", "project/.claude/skills/folder": "../../.agents/skills/folder", "project/.claude/skills/short": "real",
		"@real": "@docs/guide.md", "project/.claude/skills/VERSION": "1.0", "project/.claude/commands": "../.agents/commands", "home/.claude": "../dotfiles/claude",
	})
	c := m.load()
	equal(t, listed(c), "- real: @docs/guide.md")
	equal(t, codes(c.Diagnostics()), []string{"link-as-text", "link-as-text", "link-as-text", "link-as-text", "link-as-text"})
}

func TestSkillFileAmongCommands(t *testing.T) {
	const dir = "project/.claude/commands/"
	c := newMachine(t, files{
		dir + "group/skill.md": "1", dir + "group/page.md": "2", dir + "lone/skill.md": "3", dir + "lone/README.md": "", dir + "whole/SKILL.md": "4", dir + "whole/notes.md": "",
		dir + "lone/references/a.md": "", dir + "log/skill.md": "5", dir + "log/changelog.md": "6", dir + "outer/skill.md": "7", dir + "outer/inner/page.md": "8",
	}).load()
	equal(t, skillNames(c), []string{"group:page", "group:skill", "log:changelog", "log:skill", "lone", "outer:inner:page", "outer:skill", "whole"})
}

func TestTouchesThroughLinks(t *testing.T) {
	content := files{
		"@src": front("paths: src/**", ""), "project/src/a.ts": "", "project/src/.claude/skills/near/SKILL.md": "n",
		"shortcut": "->project", "project/latest.ts": "->src/a.ts",
	}
	for _, c := range []struct{ dir, touched string }{
		{"project", "../shortcut/src/a.ts"}, {"shortcut", "../project/src/a.ts"}, {"project", "latest.ts"}, {"project", "../shortcut/src/new/b.ts"},
	} {
		m := newMachine(t, content)
		m.Dir = m.path(c.dir)
		s := m.session(nil)
		equal(t, must(s.Touch(t.Context(), c.touched))(t).Added, []string{"src", "near"})
		equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
	}
}
