package skills_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func TestForgetting(t *testing.T) {
	m := newMachine(t, files{"@a": front("name: alias\ndisallowed-tools: Write", "a"), "@b": "b"})
	s := m.session(nil)
	repeats := func() []bool {
		return []bool{must(s.Invoke(t.Context(), "a", ""))(t).Repeat, must(s.Invoke(t.Context(), "b", ""))(t).Repeat}
	}
	repeats()
	s.Forget("/alias")
	equal(t, permitted(t, s, "Write", "x").Decision, skills.DecisionDeny)
	equal(t, repeats(), []bool{false, true})
	s.Forget()
	equal(t, repeats(), []bool{false, false})
	s = m.session(&skills.SessionOptions{NoRepeats: true})
	repeats()
	equal(t, repeats(), []bool{false, false})
}

func TestTheObserverHearsOfEverythingOnce(t *testing.T) {
	type key struct{}
	var heard []string
	observe := func(ctx context.Context, e skills.Event) {
		equal(t, []any{e.SessionID, ctx.Value(key{})}, []any{"id", "trace"})
		equal(t, e.Duration > 0, e.Kind == skills.EventCommand || e.Kind == skills.EventHook)
		heard = append(heard, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Command.Written, " ", e.ExitCode, " ", e.Permission.Decision, " ", e.Permission.Origin, " ", e.Err != nil)), " "))
	}
	m := newMachine(t, files{"@t": front("allowed-tools: Bash(exit *)\n"+hookEntry("Stop", "", "exit 2"), "!`exit $0`")})
	s := hookedSession(m, skills.SessionOptions{Renderer: skills.Renderer{Observe: observe, SessionID: "id"}})
	ctx := context.WithValue(t.Context(), key{}, "trace")
	must(s.Plan(ctx, "t", skills.Request{Args: "0"}))(t)
	for _, input := range []string{`{"skill": "t", "args": "0"}`, `{"skill": "t", "args": "3"}`, `{"skill": "none"}`, `{`} {
		s.CallTool(ctx, skills.ToolSkill, []byte(input))
	}
	s.Permit(ctx, skills.ToolUse{Tool: "Read", Input: "a"})
	must(s.RunHooks(ctx, skills.HookEvent{Name: "Stop"}))(t)
	granted := "permission 0 allow the allowed-tools of t false"
	equal(t, heard, []string{
		granted, "command exit $0 0 false", "invocation 0 false", granted, "command exit $0 3 true", "refusal 0 true",
		"refusal 0 true", "refusal 0 true", "permission 0 none false", "hook exit 2 2 deny false",
	})
}

func TestInvokingWithoutParsing(t *testing.T) {
	m := newMachine(t, files{"@t": front("arguments: a b c\ndisable-model-invocation: true", "<$a><$b><$c>"), "@deploy": front("allowed-tools: Bash", "deploy")})
	s := m.session(nil)
	must(s.Slash(t.Context(), "/deploy"))(t)
	inv := must(s.InvokeAsUser(t.Context(), "t", "/deploy prod"))(t)
	equal(t, []any{inv.Content, s.Turn()}, []any{"</deploy><prod><>", skills.Turn{}})
	for _, value := range []string{"two words", `it's "quoted"`, `C:\dir\`, `a\"b`, "line\nbreak", "'", `\`, " ", "\u00a0x\u00a0"} {
		args := must(inv.Skill.JoinArguments(map[string]string{"a": value, "c": value}))(t)
		equal(t, must(s.InvokeAsUser(t.Context(), "t", args))(t).Content, "<"+value+"><><"+value+">")
	}
	_, err := inv.Skill.JoinArguments(map[string]string{"d": "x"})
	refused(t, err, skills.ErrRequest, `"d"`, "[a b c]")
}

func TestANameInTheMessage(t *testing.T) {
	userOnly := front("disable-model-invocation: true", "x")
	m := newMachine(t, files{"@ship": userOnly, "@denied": userOnly, "@off": "x", "home/.claude/settings.json": `{"permissions": {"deny": ["Skill(denied)"]}, "skillOverrides": {"off": "off"}}`})
	s := m.session(nil)
	for message, want := range map[string]bool{"then run /ship.": true, "/usr/bin/env, then /ship": true, "see docs/ship or /ship/x or /shipping": false} {
		must(s.Slash(t.Context(), message+" /denied /off"))(t)
		resumed := must(skills.ResumeSession(t.Context(), m.load(), must(s.Save())(t), nil))(t)
		for name, want := range map[string]bool{"ship": want, "denied": false, "off": false} {
			_, err := resumed.Invoke(t.Context(), name, "")
			equal(t, []any{message, name, err == nil}, []any{message, name, want})
		}
	}
}

func TestAPlanRunsAndAsksNothing(t *testing.T) {
	m := newMachine(t, files{"@t": front("allowed-tools: Bash(make *)", "!`make $0` !`pwd` !`git push origin` @../secret"), "secret": "x", "@bad": "!`$0`"})
	ran := 0
	renderer := skills.Renderer{Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		ran++
		return skills.CommandResult{}, nil
	})}
	s := m.session(&skills.SessionOptions{Renderer: renderer})
	var plan []string
	approved := map[string]bool{}
	var steps []skills.Step // as another request gets them
	check(t, json.Unmarshal(must(json.Marshal(must(s.Plan(t.Context(), "t", skills.Request{Args: "all"}))(t)))(t), &steps))
	for _, step := range steps {
		plan = append(plan, fmt.Sprint(strings.Replace(step.Command, m.root, "", 1), " ", step.NeedsApproval, " ", step.ReadOnly))
		approved[step.Command] = true
	}
	equal(t, plan, []string{"make all false false", "pwd false true", "git push origin true false", "@/secret true false"})
	equal(t, []any{ran, s.Turn(), s.Usage()}, []any{0, skills.Turn{}, skills.Usage{}})
	_, err := s.Plan(t.Context(), "bad", asUser("rm"))
	refused(t, err, skills.ErrUnsafe)

	renderer.Approve = func(_ context.Context, q skills.Approval) (bool, error) { return approved[q.Command], nil }
	inv := must(m.session(&skills.SessionOptions{Renderer: renderer}).Invoke(t.Context(), "t", "all"))(t)
	equal(t, []int{ran, len(inv.Attachments)}, []int{3, 1})
}

func TestTheHostsToolNames(t *testing.T) {
	m := newMachine(t, files{
		"@t":                         front("allowed-tools: Read\ndisallowed-tools: Bash", "x"),
		"home/.claude/settings.json": `{"permissions": {"deny": ["Read(./.env)"], "ask": ["view"]}}`,
	})
	s := m.session(&skills.SessionOptions{HostTools: map[string]skills.HostTool{"read_file": {Tool: "Read", Field: "path"}, "view": {Tool: "Read"}, "sh": {Tool: "Bash"}}})
	must(s.Slash(t.Context(), "/t"))(t)
	for call, want := range map[[2]string]skills.Decision{
		{"read_file", `{"path": ".env"}`}: "deny", {"read_file", `{"Path": ".env"}`}: "deny", {"read_file", `{"path": "a"}`}: "allow",
		{"view", `{"file_path": "a"}`}: "ask", {"sh", `{"command": "ls"}`}: "deny", {"Read", `{"file_path": ".env"}`}: "deny", {"other", `[]`}: "none",
	} {
		equal(t, []any{call, s.Permit(t.Context(), must(s.ToolUse(call[0], []byte(call[1])))(t)).Decision}, []any{call, want})
	}
	equal(t, []bool{s.Turn().Removes("sh"), s.Turn().Removes("view")}, []bool{true, false})
	for _, input := range []string{`{"path": "a", "PATH": ".env"}`, `{"path": [".env"]}`, `{"path": "a"} {"path": ".env"}`, `".env"`, `{"file": ".env"}`} {
		_, err := s.ToolUse("read_file", []byte(input))
		refused(t, err, skills.ErrRequest)
	}
}

func TestDialects(t *testing.T) {
	m := newMachine(t, files{"@t": "text"})
	options := &skills.SessionOptions{FileTool: true, Search: func(_ context.Context, r skills.SearchRequest) ([]*skills.Skill, error) { return r.Skills, nil }}
	for _, options.Dialect = range []skills.Dialect{"", skills.DialectOpenAIStrict, skills.DialectGemini} {
		for _, tool := range m.session(options).Tools() {
			var schema struct {
				Properties           map[string]struct{ Type any }
				Required             []string
				AdditionalProperties *bool
			}
			check(t, json.Unmarshal(tool.InputSchema, &schema))
			equal(t, len(schema.Required) == len(schema.Properties), options.Dialect == skills.DialectOpenAIStrict)
			equal(t, schema.AdditionalProperties == nil, options.Dialect == skills.DialectGemini)
			for _, name := range schema.Required[1:] {
				equal(t, schema.Properties[name].Type.([]any)[1], "null")
			}
		}
	}
	for input, want := range map[string]string{
		`{"skill": "t", "path": "SKILL.md", "offset": 2.0}`: "xt", `{"skill": "t", "path": null, "offset": null}`: "SKILL.md",
		`{"skill": "t", "offset": 2.5}`: "not a whole number", `{"skill": "t"} {"skill": "u"}`: "more after", `{"skill": "t"}]`: "more after",
	} {
		result, _ := m.session(options).CallTool(t.Context(), skills.ToolSkillFile, []byte(input))
		contains(t, result.Content, want)
	}
}

func TestTrustForOneSkill(t *testing.T) {
	text := front("allowed-tools: Bash\ndisallowed-tools: Write\nmodel: opus\n"+hookEntry("Stop", "", "x"), "!`make`")
	m := newMachine(t, files{"@vetted": text, "@other": text + " edited"})
	m.Trust = nil
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner(), Trust: func(_ context.Context, _ *skills.Skill, digest string) (skills.Powers, error) {
		if digest == fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
			return skills.PowerCommands | skills.PowerGrants, nil
		}
		return 0, nil
	}}}
	s := m.session(options)
	inv := must(s.Invoke(t.Context(), "vetted", ""))(t)
	want := skills.Turn{AllowedTools: []skills.Rule{{Tool: "Bash"}}, DisallowedTools: []skills.Rule{{Tool: "Write"}}}
	equal(t, []any{inv.Content, inv.Hooks, s.Turn()}, []any{"<make>", nil, want})
	_, err := s.Invoke(t.Context(), "other", "")
	refused(t, err, skills.ErrUntrusted)

	saved := must(s.Save())(t)
	equal(t, must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t).Turn(), want)
	m.write(files{"@vetted": text + " edited"})
	equal(t, must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t).Turn().AllowedTools, nil)

	inv = must(skills.Renderer{Runner: echoRunner(), Withhold: skills.PowerModel}.Render(t.Context(), trusted(t, text), skills.Request{}))(t)
	equal(t, []string{inv.Content, inv.Model}, []string{"<make>", ""})
}

func TestTheHostsErrorsStayWithTheHost(t *testing.T) {
	secret := errors.New("dial 10.0.0.7: password hunter2")
	catalog := loadSources(t, skills.Source{
		Trusted: true, FS: mapFS(files{"run/SKILL.md": front("allowed-tools: Bash", "!`make`"), "variable/SKILL.md": "${X}"}),
		Variables: map[string]skills.Variable{"X": func(context.Context, skills.VariableInput) (string, error) { return "", secret }},
	})
	s := skills.NewSession(catalog, &skills.SessionOptions{
		Renderer: skills.Renderer{Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
			return skills.CommandResult{}, secret
		})},
		Search: func(context.Context, skills.SearchRequest) ([]*skills.Skill, error) { return nil, secret },
	})
	for input, tool := range map[string]string{`{"skill": "run"}`: skills.ToolSkill, `{"skill": "variable"}`: skills.ToolSkill, `{"query": "x"}`: skills.ToolSkillSearch} {
		result, _ := s.CallTool(t.Context(), tool, []byte(input))
		equal(t, []any{input, strings.Contains(result.Content, "hunter2"), errors.Is(result.Err, secret)}, []any{input, false, true})
		contains(t, result.Err.Error(), "hunter2")
	}
}

func TestASourceWithNoPath(t *testing.T) {
	catalog := loadSources(t, skills.Source{Trusted: true, FS: mapFS(files{
		"braces/SKILL.md": "!`${CLAUDE_SKILL_DIR}/go.sh`", "bare/SKILL.md": "!`cd $CLAUDE_SKILL_DIR && ./go.sh`", "project/SKILL.md": "!`rm -r ${CLAUDE_PROJECT_DIR}/build`",
		"default/SKILL.md": "!`ls ${CLAUDE_SKILL_DIR:-.} $CLAUDE_SKILL_DIRS/ \"$CLAUDE_PROJECT_DIR\"`",
	})})
	s := skills.NewSession(catalog, &skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}, FileTool: true})
	for _, name := range []string{"braces", "bare", "project"} {
		_, err := s.InvokeAsUser(t.Context(), name, "")
		refused(t, err, skills.ErrUnsafe, "has no value here")
	}
	must(s.InvokeAsUser(t.Context(), "default", ""))(t)
	contains(t, s.Compact()[0].Message, skills.ToolSkillFile)
}

func TestARunnerGetsTheEnvironment(t *testing.T) {
	m := newMachine(t, files{"kit/skills/t/SKILL.md": "!`tool`", "kit/bin/tool": "", "a:b/bin/tool": "", "home/.claude/settings.json": `{"env": {"REGION": "north", "PATH": "/opt"}}`})
	m.PluginDirs = []string{m.path("kit"), m.path("a:b")} // in PATH, b/bin would be a folder of the project
	runner := skills.RunnerFunc(func(_ context.Context, c skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: strings.Join(c.Process.Environ([]string{"PATH=/bin"}), " ")}, nil
	})
	inv := must(m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: runner, SessionID: "id"}}).InvokeAsUser(t.Context(), "kit:t", ""))(t)
	contains(t, inv.Content+"\n", "REGION=north", "CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=id PATH=/opt:"+m.path("kit/bin")+"\n")
}

func TestAProjectOnWindows(t *testing.T) {
	loader := skills.Loader{Dir: `C:\p`, Trust: func(string) bool { return true }, ProjectFS: mapFS(files{
		".claude/skills/t/SKILL.md": front("allowed-tools: Bash(${CLAUDE_SKILL_DIR}/go.sh)", "${CLAUDE_SKILL_DIR} !`${CLAUDE_SKILL_DIR}/go.sh` @docs\\a.md"),
		".claude/skills/u/SKILL.md": "!`ls`", "docs/a.md": "a",
	})}
	runner := skills.RunnerFunc(func(_ context.Context, c skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: string(c.Shell) + ":" + c.Script}, nil
	})
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: runner}}
	inv := must(skills.NewSession(must(loader.Load(t.Context()))(t), options).Invoke(t.Context(), "t", ""))(t)
	equal(t, []any{inv.Content, attached(inv)}, []any{`C:\p\.claude\skills\t bash:C:/p/.claude/skills/t/go.sh @docs\a.md`, []string{"a.md=a"}})
	loader.NoBash = true
	equal(t, must(skills.NewSession(must(loader.Load(t.Context()))(t), options).InvokeAsUser(t.Context(), "u", ""))(t).Content, "powershell:ls")
}

func TestParsedSkillsHaveTheirOwnIDs(t *testing.T) {
	id := trusted(t, "one").ID()
	equal(t, []bool{id == trusted(t, "one").ID(), id == trusted(t, "two").ID()}, []bool{true, false})
}

func TestTheZeroSkill(t *testing.T) {
	for _, skill := range []*skills.Skill{nil, {}} {
		value := reflect.ValueOf(skill)
		for i := range value.NumMethod() {
			var args []reflect.Value
			for method, j := value.Method(i).Type(), 0; j < method.NumIn(); j++ {
				args = append(args, reflect.Zero(method.In(j)))
				if method.In(j) == reflect.TypeFor[context.Context]() {
					args[j] = reflect.ValueOf(t.Context())
				}
			}
			value.Method(i).Call(args) // it must not panic
		}
		_, err := skills.Renderer{}.Render(t.Context(), skill, skills.Request{})
		refused(t, err, skills.ErrRequest, "there is no skill")
		equal(t, []any{skill.Name(), skill.Trusted(), skill.ModelInvocable()}, []any{"", false, false})
	}
}

func TestTheObserverHearsOfRestrictionsThatPermitIsNotAskedAbout(t *testing.T) {
	m := newMachine(t, files{"@t": "x", "home/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm *)"], "ask": ["Skill(t)"]}}`})
	var heard []string
	s := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Observe: func(_ context.Context, e skills.Event) {
		if e.Kind == skills.EventPermission {
			heard = append(heard, string(e.Permission.Decision)+" "+e.ToolUse.Tool+" "+e.ToolUse.Input)
		}
	}}})
	decisionOn(t, s, beforeBash("rm x"))
	decisionOn(t, s, beforeBash("ls"))
	_, err := s.Invoke(t.Context(), "t", "")
	refused(t, err, skills.ErrDenied, "approval")
	equal(t, heard, []string{"deny Bash rm x", "ask Skill t"})
}
