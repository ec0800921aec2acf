package skills_test

import (
	"testing"

	"github.com/skills/skills"
)

func skillNames(c *skills.Catalog) []string {
	var list []string
	for _, s := range c.Skills() {
		list = append(list, s.Name())
	}
	return list
}

func TestSourcePaths(t *testing.T) {
	fsys := mapFS(files{
		".claude-plugin/plugin.json": `{"name": "other", "skills": "./declared"}`,
		"skills/a/SKILL.md":          "a", "declared/b/SKILL.md": "b", "more/c/SKILL.md": "c", "more/d/SKILL.md": "d",
		"commands/e.md": "e", "extra/f.md": "f", "extra/g/h.md": "h", "top/SKILL.md": "top",
	})
	for name, c := range map[string]struct {
		source skills.Source
		want   []string
	}{
		"a skill and a folder": {skills.Source{Skills: []string{"./more", "skills/a"}}, []string{"a", "c", "d"}},
		"the root":             {skills.Source{Skills: []string{"."}}, []string{"top"}},
		"commands alone":       {skills.Source{Commands: []string{"extra", "commands/e.md"}}, []string{"e", "f", "g:h"}},
		"commands and Folder":  {skills.Source{Folder: "skills", Commands: []string{"commands"}}, []string{"a", "e"}},
		"a prefix":             {skills.Source{Scope: skills.ScopePlugin, Skills: []string{"more/c"}, Commands: []string{"extra/f.md"}}, []string{"kit:c", "kit:f"}},
		"a plugin":             {skills.Source{Plugin: true}, []string{"kit:a", "kit:b", "kit:e"}},
		"a plugin and more":    {skills.Source{Plugin: true, Skills: []string{"more/c", "skills/a"}, Commands: []string{"extra/f.md"}}, []string{"kit:a", "kit:b", "kit:c", "kit:e", "kit:f"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.source.Name, c.source.FS = "kit", fsys
			catalog := loadSources(t, c.source)
			equal(t, skillNames(catalog), c.want)
			equal(t, len(catalog.Shadowed()), 0)
		})
	}
	lone := loadSources(t, skills.Source{Name: "lone", FS: mapFS(files{"SKILL.md": "x"}), Skills: []string{".", "gone"}})
	equal(t, skillNames(lone), []string{"lone"})
	equal(t, codes(lone.Diagnostics()), []string{"unreadable"})
	for _, bad := range []skills.Source{{Skills: []string{"../x"}}, {Commands: []string{"/x"}}, {Plugin: true, Folder: "skills"}, {Plugin: true, Scope: skills.ScopeManaged}} {
		bad.FS = fsys
		_, err := (&skills.Loader{Sources: []skills.Source{bad}}).Load(t.Context())
		refused(t, err, skills.ErrRequest)
	}
}

func TestUntrustedPluginSourceIsConfined(t *testing.T) {
	m := newMachine(t, files{
		"outside/s/SKILL.md": "secret", "outside/plugin.json": `{"commands": {"c": {"content": "secret"}}}`,
		"kit/skills/s": "->{root}/outside/s", "kit/skills/own/SKILL.md": "own", "kit/.claude-plugin/plugin.json": "->{root}/outside/plugin.json",
	})
	m.Sources = []skills.Source{{Dir: m.path("kit"), Plugin: true}}
	c := m.load()
	equal(t, skillNames(c), []string{"kit:own"})
	equal(t, c.Skills()[0].Trusted(), false)
	m.Sources[0].Trusted = true
	equal(t, skillNames(m.load()), []string{"kit:c", "kit:own", "kit:s"})
}

func TestFixedSource(t *testing.T) {
	m := newMachine(t, files{"repo/a/SKILL.md": "one"})
	m.Sources = []skills.Source{{Dir: m.path("repo"), Fixed: true}}
	s := m.session(nil)
	m.write(files{"repo/a/SKILL.md": "other", "repo/b/SKILL.md": "later"})
	change := must(s.Refresh(t.Context()))(t)
	equal(t, change.Changed, []string{"a"})
	equal(t, change.Added, nil)
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
}

func TestFixedSourceKeepsItsNestedFoldersFixed(t *testing.T) {
	m := newMachine(t, files{"repo/web/.claude/skills/w/SKILL.md": "w"})
	m.Sources = []skills.Source{{Dir: m.path("repo"), Folder: ".claude/skills", Fixed: true, Nested: true}}
	s := m.session(nil)
	equal(t, must(s.Touch(t.Context(), m.path("repo/web/x"), m.path("repo/api/x")))(t).Added, []string{"w"})
	m.write(files{"repo/web/.claude/skills/planted/SKILL.md": "p", "repo/api/.claude/skills/later/SKILL.md": "l"})
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
}
