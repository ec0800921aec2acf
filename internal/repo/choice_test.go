package repo

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDefault(t *testing.T) {
	const (
		copies   = "of differing copies, the one that Claude Code would load is taken: "
		internal = "---\nmetadata:\n  internal: true\n---\n"
		manifest = ".claude-plugin/plugin.json"
	)
	for _, c := range []struct {
		name   string
		files  map[string]string
		within string
		want   []string
	}{
		{name: "a plugin's copy comes first", files: map[string]string{
			"p/" + manifest: "{}", "p/skills/a/SKILL.md": "1", ".claude/skills/a/SKILL.md": "2", "skills/a/SKILL.md": "3",
			"q/" + manifest: "{}", "q/skills/a/SKILL.md": "4",
		}, want: []string{"p/skills/a", "q/skills/a", "plugin p", "plugin q", copies + "./p/skills/a"}},
		{name: "then .claude/skills, then skills", files: map[string]string{
			"a/SKILL.md": "1", "skills/a/SKILL.md": "2", ".claude/skills/a/SKILL.md": "3",
			"b/SKILL.md": "1", "skills/b/SKILL.md": "2", ".cursor/skills/b/SKILL.md": "3",
		}, want: []string{".claude/skills/a", "skills/b", copies + "./.claude/skills/a, ./skills/b"}},
		{name: "a link gives its place to what it leads to", files: map[string]string{
			".claude/skills": "->../lib/ours", "lib/ours/a/SKILL.md": "1", "skills/a/SKILL.md": "2",
		}, want: []string{"lib/ours/a", copies + "./lib/ours/a"}},
		{name: "what is not for users", files: map[string]string{
			"skills/a/SKILL.md": "1", ".claude/skills/a/SKILL.md": internal, "skills/test/unit/SKILL.md": "2",
			"tests/x/SKILL.md": "3", "template/SKILL.md": "4", "skills/fixtures/y/SKILL.md": "5",
			"examples/p/" + manifest: "{}", "examples/p/skills/a/SKILL.md": "1",
		}, want: []string{
			"skills/a", "skills/test/unit",
			"what is internal is left out unless it is named: ./.claude/skills/a",
			"what is a test fixture is left out unless it is named: ./examples/p, ./tests/x, ./skills/fixtures/y",
			"what is a template is left out unless it is named: ./template",
		}},
		{name: "nothing but examples", files: map[string]string{"examples/a/SKILL.md": "1"}, want: []string{"examples/a"}},
		{name: "a plugin with only hooks", files: map[string]string{
			"guard/" + manifest: "{}", "guard/hooks/hooks.json": "{}",
		}, want: []string{"plugin guard"}},
		{name: "a folder that holds a repeat", within: ".cursor", files: map[string]string{
			"skills/a/SKILL.md": "1", ".cursor/skills/a/SKILL.md": "1", ".cursor/more/a/SKILL.md": "1", "p/" + manifest: "{}",
		}, want: []string{".cursor/more/a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			found, err := Find(t.Context(), files(c.files), "checkout")
			if err != nil {
				t.Fatal(err)
			}
			if c.within != "" {
				found.Within(c.within)
			}
			chosen, plugins, notes := found.Default()
			var got []string
			for _, skill := range chosen {
				got = append(got, skill.Dir)
			}
			for _, p := range plugins {
				got = append(got, "plugin "+p.Name)
			}
			if diff := cmp.Diff(c.want, append(got, notes...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
