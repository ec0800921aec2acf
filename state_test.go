package skills_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func TestSavedStateVersion2(t *testing.T) {
	loader := skills.Loader{Dir: "/p", Trust: func(string) bool { return true }, ProjectFS: mapFS(files{
		".claude/skills/task/SKILL.md":  front("description: task\ncontext: fork\nagent: vet", "Task"),
		".claude/skills/guard/SKILL.md": front("description: guard\nhooks: {Stop: [{hooks: [{command: first, once: true}, {command: always}]}]}", "See @notes.md"),
		".claude/skills/ship/SKILL.md":  front("disable-model-invocation: true", "Ship"),
		".claude/agents/vet.md":         front("name: vet\ntools: Read Skill", "Vet"), "notes.md": "notes",
	})}
	catalog := must(loader.Load(t.Context()))(t)
	var ran []string
	options := &skills.SessionOptions{Owner: "tenant-1", Renderer: skills.Renderer{SessionID: "id", Runner: skills.RunnerFunc(func(_ context.Context, c skills.Command) (skills.CommandResult, error) {
		ran = append(ran, c.Script)
		return skills.CommandResult{}, nil
	})}}
	parent := skills.NewSession(catalog, options)
	s := parent.Fork(must(parent.Invoke(t.Context(), "task", ""))(t))
	must(s.Slash(t.Context(), "check it, then /ship"))(t)
	must(s.Invoke(t.Context(), "guard", ""))(t)
	must(s.RunHooks(t.Context(), skills.HookEvent{Name: "Stop"}))(t)
	saved := must(s.Save())(t)

	// A released sample is never written again: each later release must open it as it is.
	for name, state := range map[string][]byte{"now": saved, "v2": must(os.ReadFile("testdata/state/v2.json"))(t)} {
		t.Run(name, func(t *testing.T) {
			resumed := must(skills.ResumeSession(t.Context(), catalog, state, options))(t)
			ran = nil
			must(resumed.RunHooks(t.Context(), skills.HookEvent{Name: "Stop"}))(t)
			equal(t, []any{ran, resumed.Turn(), resumed.Prompt(), resumed.PromptChanged()}, []any{[]string{"always"}, s.Turn(), s.Prompt(), false})
			contains(t, resumed.Compact()[0].Message, "Contents of /p/notes.md")
			equal(t, must(resumed.Invoke(t.Context(), "guard", ""))(t).Repeat, true)
			must(resumed.Invoke(t.Context(), "ship", ""))(t)
			for _, owner := range []string{"", "tenant-2"} {
				_, err := skills.ResumeSession(t.Context(), catalog, state, &skills.SessionOptions{Owner: owner})
				refused(t, err, skills.ErrDenied, "another owner")
			}
		})
	}
	must(skills.ResumeSession(t.Context(), stateProject(t, true), must(os.ReadFile("testdata/state/v1.json"))(t), options))(t)
}

func TestResumingOnEditedSkills(t *testing.T) {
	m := newMachine(t, files{"@t": front("description: before\nmodel: opus\neffort: max", "x")})
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t"))(t)
	m.write(files{"@t": front("description: after\neffort: low", "x")})
	resumed := must(skills.ResumeSession(t.Context(), m.load(), must(s.Save())(t), nil))(t)
	equal(t, []any{resumed.Turn(), resumed.PromptChanged()}, []any{skills.Turn{Effort: skills.EffortLow}, true})
}

func TestAStateHoldsNoMoreThanACompactionCarries(t *testing.T) {
	content := files{}
	for i := range 850 {
		content[fmt.Sprint("s", i, "/SKILL.md")] = fmt.Sprint(i, "\n", strings.Repeat("word ", 3900))
	}
	catalog := loadSources(t, skills.Source{FS: mapFS(content)})
	s := skills.NewSession(catalog, nil)
	for i := range 850 {
		must(s.InvokeAsUser(t.Context(), fmt.Sprint("s", i), ""))(t)
	}
	saved := must(s.Save())(t)
	if len(saved) > 300_000 {
		t.Errorf("the state has %d bytes", len(saved))
	}
	t.Log(len(saved), "bytes")
	resumed := must(skills.ResumeSession(t.Context(), catalog, saved, nil))(t)
	equal(t, must(resumed.Invoke(t.Context(), "s0", ""))(t).Repeat, true)
	must(s.Invoke(t.Context(), "s0", ""))(t)
	messages := func(s *skills.Session) (list []string) {
		for _, inv := range s.Compact() {
			list = append(list, inv.Message)
		}
		return list
	}
	equal(t, messages(resumed), messages(s))
}
