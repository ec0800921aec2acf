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
		".claude/skills/task/SKILL.md": front("description: task\ncontext: fork\nagent: vet", "Task"),
		".claude/skills/guard/SKILL.md": front("description: guard\nhooks: {Stop: [{hooks: [{command: first, once: true}, {command: always}]}]}",
			"See @notes.md"),
		".claude/skills/ship/SKILL.md": front("disable-model-invocation: true", "Ship"),
		".claude/agents/vet.md":        front("name: vet\ntools: Read Skill", "Vet"), "notes.md": "notes",
	})}
	catalog := must(loader.Load(t.Context()))(t)
	var ran []string
	options := &skills.SessionOptions{Owner: "tenant-1",
		Renderer: skills.Renderer{SessionID: "id",
			Runner: skills.RunnerFunc(func(_ context.Context, c skills.Command) (skills.CommandResult, error) {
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
			equal(t, []any{ran, resumed.Turn(), resumed.Prompt(), resumed.PromptChanged()},
				[]any{[]string{"always"}, s.Turn(), s.Prompt(), false})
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

func TestSavedStateVersion3(t *testing.T) {
	content := files{
		".claude/skills/guard/SKILL.md": front("allowed-tools: Bash\n"+hookEntry("PreToolUse", "Bash", "check", "if: 'Bash(rm *)'"),
			"Guard"),
		".claude/skills/look/SKILL.md": front("context: fork\nagent: Explore", "Look"),
		".claude/agents/vet.md":        front("name: vet\ndescription: d\n"+hookEntry("PreToolUse", "Read", "vet"), "Vet"),
	}
	load := func() *skills.Catalog {
		loader := skills.Loader{Dir: "/p", Trust: func(string) bool { return true }, ProjectFS: mapFS(content)}
		return must(loader.Load(t.Context()))(t)
	}
	fails := skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{ExitCode: 1}, nil
	})
	options := &skills.SessionOptions{
		Lister:   skills.Lister{Usage: skills.Usage{"earlier": 2}},
		Renderer: skills.Renderer{SessionID: "id", Runner: fails},
	}
	s := skills.NewSession(load(), options)
	s = s.Fork(must(s.InvokeAgent(t.Context(), "vet", "task"))(t))
	s = s.Fork(must(s.Invoke(t.Context(), "look", ""))(t))
	must(s.Invoke(t.Context(), "guard", ""))(t)
	must(s.RunHooks(t.Context(), beforeBash("rm --version")))(t)
	saved := must(s.Save())(t)
	whole := load()
	clear(content)
	emptied := load()

	// A released sample is never written again: each later release must open it as it is.
	for name, state := range map[string][]byte{"now": saved, "v3": must(os.ReadFile("testdata/state/v3.json"))(t)} {
		t.Run(name, func(t *testing.T) {
			read := skills.HookEvent{Name: "PreToolUse", Tool: "Read"}
			resumed := must(skills.ResumeSession(t.Context(), whole, state, options))(t)
			equal(t, must(resumed.Save())(t), saved)
			equal(t, resumed.Invoked(), []string{"/p/.claude/skills/guard", "/p/.claude/skills/look"})
			equal(t, resultOf(t, resumed, read).Unanswered, true)
			for command, want := range map[string]skills.Decision{"ls": "allow", "touch a": "ask"} {
				equal(t, resumed.Permit(t.Context(), skills.ToolUse{Tool: "Bash", Input: command}).Decision, want)
			}
			resumed = must(skills.ResumeSession(t.Context(), emptied, state, options))(t)
			equal(t, resultOf(t, resumed, read).By, []skills.HookSource{{Kind: skills.HookOfAgent, Name: "vet"}})
			equal(t, resultOf(t, resumed, beforeBash("rm a")).By, []skills.HookSource{{Kind: skills.HookOfSkill, Name: "guard"}})
			equal(t, decisionOn(t, resumed, beforeBash("ls")), skills.DecisionNone)
		})
	}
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
	if testing.Short() {
		t.Skip("it invokes 850 large skills")
	}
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
