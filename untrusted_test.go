package skills_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skills/skills"
)

func TestDisallowedToolsNeedsNoTrust(t *testing.T) {
	text := front("disallowed-tools: Write", "Body")
	m := newMachine(t, files{"@own": text, "extra/.claude/skills/added/SKILL.md": text})
	m.AddedDirs = []string{m.path("extra")}
	m.Sources = []skills.Source{{FS: mapFS(files{"source/SKILL.md": text})}}
	m.Trust = nil
	noPowers := func(context.Context, *skills.Skill, string) (skills.Powers, error) { return 0, nil }
	for _, test := range []struct {
		name     string
		renderer skills.Renderer
		want     skills.Decision
		warnings []string
	}{
		{name: "source", want: "deny"},
		{name: "added", want: "deny"},
		{name: "own", renderer: skills.Renderer{Trust: noPowers}, want: "deny"},
		{name: "own", want: "none", warnings: []string{"ignored-key"}},
	} {
		s := m.session(&skills.SessionOptions{Renderer: test.renderer})
		inv := must(s.Invoke(t.Context(), test.name, ""))(t)
		equal(t, []any{test.name, permitted(t, s, "Write", "a").Decision}, []any{test.name, test.want})
		equal(t, codes(inv.Diagnostics), test.warnings)
	}
}

func TestAForkFromJSONGetsNoHooksOfAnUntrustedSkill(t *testing.T) {
	m := newMachine(t, files{"@t": front("context: fork\n"+hookEntry("Stop", "", blocks), "Task")})
	var decoded skills.Invocation
	inv := must(hookedSession(m, skills.SessionOptions{}).Invoke(t.Context(), "t", ""))(t)
	check(t, json.Unmarshal(must(json.Marshal(inv))(t), &decoded))
	m.Trust = nil
	child := hookedSession(m, skills.SessionOptions{}).Fork(&decoded)
	equal(t, decisionOn(t, child, skills.HookEvent{Name: "Stop"}), skills.DecisionNone)
}

// An editedFS runs edit once, between the stat of a file and its read.
type editedFS struct {
	fstest.MapFS
	edit *func()
}

func (e editedFS) Open(name string) (fs.File, error) {
	if edit := *e.edit; edit != nil {
		*e.edit = nil
		edit()
	}
	return e.MapFS.Open(name)
}

func TestAnEditBetweenTheStatAndTheRead(t *testing.T) {
	longAgo := time.Now().Add(-time.Hour)
	for name, test := range map[string]struct {
		padding  int
		from, to string
		modified time.Time
	}{
		"a small file":              {from: "Old", to: "New", modified: longAgo},
		"a large file":              {padding: 9000, from: "Old", to: "New", modified: time.Now()},
		"a stamp that says nothing": {padding: 9000, from: "Read", to: "Grep", modified: longAgo},
	} {
		t.Run(name, func(t *testing.T) {
			text := front("description: d\nallowed-tools: Read", "Old\n"+strings.Repeat("word\n", test.padding))
			fsys := editedFS{MapFS: fstest.MapFS{"t/SKILL.md": {Data: []byte(text), ModTime: longAgo}}, edit: new(func())}
			s := skills.NewSession(loadSources(t, skills.Source{FS: fsys, Trusted: true}), nil)
			must(s.Invoke(t.Context(), "t", ""))(t)
			*fsys.edit = func() {
				edited := strings.Replace(text, test.from, test.to, 1)
				fsys.MapFS["t/SKILL.md"] = &fstest.MapFile{Data: []byte(edited), ModTime: test.modified}
			}
			_, err := s.Invoke(t.Context(), "t", "")
			refused(t, err, skills.ErrChanged)
		})
	}
}
