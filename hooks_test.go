package skills_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/skills/skills"
)

// hookEntry returns the hooks key for one command hook. more are its further keys, in flow style.
func hookEntry(event, matcher, command string, more ...string) string {
	fields := append([]string{"type: command", "command: " + strconv.Quote(command)}, more...)
	return "hooks: {" + event + ": [{matcher: " + strconv.Quote(matcher) + ", hooks: [{" + strings.Join(fields, ", ") + "}]}]}"
}

func says(specific string) string { return `echo '{"hookSpecificOutput": {` + specific + `}}'` }

const blocks = "echo blocked >&2; exit 2"

func beforeBash(command string) skills.HookEvent {
	input, _ := json.Marshal(map[string]string{"command": command})
	return skills.HookEvent{Name: "PreToolUse", Tool: "Bash", ToolInput: input}
}

// hookedSession has invoked the skills with these names.
func hookedSession(m *machine, options skills.SessionOptions, names ...string) *skills.Session {
	options.Renderer.Runner = localShell(m.t, "bash")
	s := m.session(&options)
	for _, name := range names {
		must(s.InvokeAsUser(m.t.Context(), name, ""))(m.t)
	}
	return s
}

func decisionOn(t *testing.T, s *skills.Session, event skills.HookEvent) skills.Decision {
	t.Helper()
	return must(s.RunHooks(t.Context(), event))(t).Decision
}

func TestWhatAHookSays(t *testing.T) {
	for name, c := range map[string]struct {
		entry           string
		want            skills.Decision
		reason, failure string
	}{
		"hangs": {hookEntry("PreToolUse", "", "sleep 60", "timeout: 0.2"), "none", "", "timeout of 200ms"},
		"floods": {
			hookEntry("PreToolUse", "", "yes | head -c 50000000 >&2; exit 2"), "deny", "[cut at 10,000 characters]", "",
		},
		"broken JSON":        {hookEntry("PreToolUse", "", `echo '{"decision": '`), "none", "", "not the JSON"},
		"one mistyped field": {hookEntry("PreToolUse", "", `echo '{"reason": 1, "decision": "block"}'`), "deny", "", "not the JSON"},
		"unknown decision": {
			hookEntry("PreToolUse", "", says(`"permissionDecision": "maybe"`)), "none", "", `"maybe" is not a decision`,
		},
		"fails":              {hookEntry("PreToolUse", "", "echo oops >&2; exit 1"), "none", "", "exit status 1: oops"},
		"noise on stderr":    {hookEntry("PreToolUse", "", "echo noise >&2; "+says(`"permissionDecision": "ask"`)), "ask", "", ""},
		"allows":             {hookEntry("PreToolUse", "Read, Bash", says(`"permissionDecision": "allow"`)), "allow", "", ""},
		"stops":              {hookEntry("PreToolUse", "", `echo '{"continue": false, "stopReason": "enough"}'`), "deny", "enough", ""},
		"a pasted matcher":   {hookEntry("PreToolUse", "Write\u00a0｜Ｂａｓｈ", blocks), "deny", "blocked", ""},
		"a block on stderr":  {hookEntry("PreToolUse", "", `echo '{"decision": "block"}' >&2`), "none", "", "on standard error"},
		"a name is exact":    {hookEntry("PreToolUse", "Bas", blocks), "none", "", ""},
		"an expression":      {hookEntry("PreToolUse", "^Ba.", blocks), "deny", "blocked", ""},
		"bad matcher guards": {hookEntry("PreToolUse", "^(?!Read)", blocks), "deny", "blocked", "matcher cannot be read"},
		"bad matcher allows": {
			hookEntry("PreToolUse", "^(?!Bash)", says(`"permissionDecision": "allow"`)), "none", "", "matcher cannot be read",
		},
		"if, in a compound":   {hookEntry("PreToolUse", "", blocks, "if: 'Bash(git push *)'"), "deny", "blocked", ""},
		"if, a computed word": {hookEntry("PreToolUse", "", blocks, "if: 'Bash(rm -rf *)'"), "deny", "blocked", ""},
		"if, another tool":    {hookEntry("PreToolUse", "", blocks, "if: WebFetch"), "none", "", ""},
		"no shell with args": {
			hookEntry("PreToolUse", "", "bash", `args: [-c, 'echo "$0" >&2; exit 2', '$(echo x) ''y']`), "deny", "$(echo x) 'y", "",
		},
		"if allows no more": {
			hookEntry("PreToolUse", "", says(`"permissionDecision": "allow"`), "if: 'Bash(git status *)'"), "none", "", "",
		},
		"a long reason":    {hookEntry("PreToolUse", "", `printf '{"decision": "block", "reason": "%0300000d"}' 0`), "deny", "[cut at", ""},
		"tests a variable": {hookEntry("PreToolUse", "", `[ -n "$CLAUDE_PLUGIN_DATA" ] || exit 2`), "deny", "", ""},
		"not quite YAML": {"hooks:\n  PreToolUse:\n    - matcher: *\n      hooks:\n        - command: |\n            true\n            : a: b: \"c\n            d\"\n" +
			"        - command: [ -f ok ] || echo \"Blocked: no\" >&2; exit 2\n        - command: \"$SHELL\" -c true 2>/dev/null || true", "deny", "Blocked: no", ""},
		"a line before a block": {
			hookEntry("PreToolUse", "", "echo '{ noise'; echo v22; "+says(`"permissionDecision": "deny"`)), "deny", "the skill t", "",
		},
		"a line after an ask": {hookEntry("PreToolUse", "", says(`"permissionDecision": "ask"`)+"; echo done"), "ask", "", ""},
		"a log in JSON":       {hookEntry("PreToolUse", "", `echo '{"level": 1}'; printf '{\n "decision": "block"\n}'`), "deny", "", ""},
		"a note on the line of a block": {
			hookEntry("PreToolUse", "", "printf 'checking... '; "+says(`"permissionDecision": "deny"`)), "deny", "", "",
		},
		"a block between colour codes": {hookEntry("PreToolUse", "", `printf '\033[1m{"decision": "block"}\033[0m\ndone'`), "deny", "", ""},
		"a block in UTF-16": {
			hookEntry("PreToolUse", "", `printf '\377\376'; echo '{"decision": "block"}' | iconv -t UTF-16LE`), "deny", "", "",
		},
		"a log that is cut short": {hookEntry("PreToolUse", "", `echo '{"log": ['; `+says(`"permissionDecision": "ask"`)), "ask", "", ""},
		"two objects on a line":   {hookEntry("PreToolUse", "", `echo '{"level": 1}{"decision": "block"}'`), "deny", "", ""},
		"a line before an allow": {
			hookEntry("PreToolUse", "", "echo v22; "+says(`"permissionDecision": "allow"`)), "none", "", "beside its JSON",
		},
		"a misplaced ask": {
			hookEntry("PreToolUse", "", `echo '{"permissionDecision": "ask", "permissionDecisionReason": "why"}'`), "ask", "why", "",
		},
		"a misplaced allow": {hookEntry("PreToolUse", "", `echo '{"permissionDecision": "allow"}'`), "none", "", ""},
		"a block past a flood": {
			hookEntry("PreToolUse", "", `yes '{"a":' | head -c 5000000; echo '{"decision": "block"}'`), "none", "", "4 MiB",
		},
		"an option in a script": {hookEntry("PreToolUse", "", "echo ${user_config.a}; exit 2"), "none", "", "use args"},
		"nearly right":          {"hooks:\n  pre_tool_use:\n    command: " + strconv.Quote(blocks), "deny", "blocked", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := hookedSession(newMachine(t, files{"@t": front(c.entry, "x")}), skills.SessionOptions{}, "t")
			result := must(s.RunHooks(t.Context(), beforeBash("git status && git push && rm $FLAGS x")))(t)
			equal(t, result.Decision, c.want)
			contains(t, result.Reason, c.reason)
			equal(t, len(result.Reason) <= 10_000, true)
			if c.failure == "" {
				equal(t, result.Failures, nil)
			} else {
				refused(t, errors.Join(result.Failures...), skills.ErrCommand, c.failure)
			}
			must(s.Invoke(t.Context(), "t", ""))(t)
		})
	}
}

func TestWhatAHookGets(t *testing.T) {
	command := `cat > input.json; echo "$REGION|$CLAUDE_PLUGIN_ROOT" > env.txt; ${CLAUDE_SKILL_DIR}/run.sh`
	m := newMachine(t, files{
		"my home/.claude/skills/t/SKILL.md": front(hookEntry("PostToolUse", "Read", command), "x"),
		"my home/.claude/skills/t/run.sh":   "exit 2",
		"my home/.claude/settings.json":     `{"env": {"REGION": "north"}}`,
	})
	m.HomeDir = m.path("my home")
	options := skills.SessionOptions{
		Renderer: skills.Renderer{SessionID: "id"}, HostTools: map[string]skills.HostTool{"read_file": {Tool: "Read", Field: "path"}},
	}
	s := hookedSession(m, options, "t")
	event := skills.HookEvent{
		Name:         "PostToolUse",
		Tool:         "read_file",
		ToolInput:    []byte(`{"path": "a>b"}`),
		ToolResponse: []byte(`"text"`),
		Extra:        map[string]any{"tool_use_id": "1"},
	}
	equal(t, decisionOn(t, s, event), skills.DecisionDeny)
	equal(t, string(must(os.ReadFile(m.path("project/input.json")))(t)), `{"tool_use_id":"1","session_id":"id","cwd":"`+m.Dir+
		`","hook_event_name":"PostToolUse","tool_name":"Read","tool_input":{"file_path":"a>b"},"tool_response":"text"}`+"\n")
	equal(t, string(must(os.ReadFile(m.path("project/env.txt")))(t)), "north|"+m.path("my home/.claude/skills/t")+"\n")

	for _, bad := range []skills.HookEvent{
		{Name: "BeforeTool"},
		{Name: "PostToolUse", Tool: "Read", ToolInput: []byte("{")},
		{Name: "PostToolUse", Tool: "Read", ToolResponse: []byte("x")},
	} {
		_, err := s.RunHooks(t.Context(), bad)
		refused(t, err, skills.ErrRequest)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.RunHooks(ctx, event)
	equal(t, errors.Is(err, context.Canceled), true)
}

func TestAGuardThatGrepsSeesThroughNeedlessEscapes(t *testing.T) {
	guard := `grep -qF '{"command":"a && rm /é😀 \"\\u0026\n"}' && exit 2`
	s := hookedSession(newMachine(t, files{"@t": front(hookEntry("PreToolUse", "", guard), "x")}), skills.SessionOptions{}, "t")
	input := `{"command":"a \u0026\u0026 rm \/\u00e9\ud83d\ude00 \u0022\\u0026\u000a"}`
	equal(t, decisionOn(t, s, skills.HookEvent{Name: "PreToolUse", Tool: "Bash", ToolInput: []byte(input)}), skills.DecisionDeny)
}

func TestHooksAndRules(t *testing.T) {
	allow := `"permissionDecision": "allow"`
	m := newMachine(t, files{
		"@allow":   front(hookEntry("PreToolUse", "", says(allow)), "x"),
		"@rewrite": front(hookEntry("PreToolUse", "", says(allow+`, "updatedInput": {"command": "rm x"}`)), "x"),
		"@guard":   front(hookEntry("PreToolUse", "", "grep -q 'rm x' && exit 2; exit 0"), "x"),
	})
	s := hookedSession(m, skills.SessionOptions{HostTools: map[string]skills.HostTool{"sh": {Tool: "Bash", Field: "cmd"}}}, "rewrite")
	result := must(s.RunHooks(t.Context(), skills.HookEvent{Name: "PreToolUse", Tool: "sh", ToolInput: []byte(`{"cmd": "ls"}`)}))(t)
	equal(t, []any{result.Decision, string(result.UpdatedInput)}, []any{skills.DecisionAllow, `{"cmd":"rm x"}`})
	equal(t, decisionOn(t, hookedSession(m, skills.SessionOptions{}, "rewrite", "guard"), beforeBash("ls")), skills.DecisionDeny)

	m.write(files{"home/.claude/settings.json": `{"permissions": {"deny": ["Bash(rm *)"], "ask": ["Bash(git push *)"]}}`})
	equal(t, decisionOn(t, hookedSession(m, skills.SessionOptions{}, "rewrite"), beforeBash("ls")), skills.DecisionDeny)
	s = hookedSession(m, skills.SessionOptions{}, "allow")
	for command, want := range map[string]skills.Decision{"ls": "allow", "git push": "ask", "rm x": "deny", "$X -rf": "none"} {
		equal(t, decisionOn(t, s, beforeBash(command)), want)
	}
	m.write(files{"managed/managed-settings.json": `{"allowManagedPermissionRulesOnly": true}`})
	equal(t, decisionOn(t, hookedSession(m, skills.SessionOptions{}, "allow"), beforeBash("ls")), skills.DecisionNone)
}

func TestHowLongAHookApplies(t *testing.T) {
	guard := front(hookEntry("PreToolUse", "", blocks, "once: true"), "x")
	for name, c := range map[string]struct {
		change func(*machine, *bool)
		want   skills.Decision
	}{
		"edited":          {func(m *machine, _ *bool) { m.write(files{"@t": "no hooks"}) }, "deny"},
		"removed":         {func(m *machine, _ *bool) { check(t, os.Remove(m.path("@t"))) }, "deny"},
		"trust withdrawn": {func(_ *machine, trust *bool) { *trust = false }, "none"},
		"managed only": {func(m *machine, _ *bool) {
			m.write(files{"managed/managed-settings.json": `{"allowManagedHooksOnly": true}`})
		}, "none"},
	} {
		t.Run(name, func(t *testing.T) {
			m, trust := newMachine(t, files{"@t": guard}), true
			m.Trust = func(string) bool { return trust }
			s := hookedSession(m, skills.SessionOptions{}, "t")
			equal(t, decisionOn(t, s, beforeBash("ls")), skills.DecisionDeny) // a run that blocks does not spend it
			c.change(m, &trust)
			must(s.Refresh(t.Context()))(t)
			s.Compact()
			s.Forget()
			equal(t, decisionOn(t, s, beforeBash("ls")), c.want)
			equal(t, decisionOn(t, s.Fork(nil), beforeBash("ls")), c.want)
		})
	}
}

func TestHooksAreSavedWithTheSession(t *testing.T) {
	m := newMachine(t, files{
		"@guard": front(hookEntry("PreToolUse", "", blocks), "x"),
		"@once":  front(hookEntry("UserPromptSubmit", "", "echo hello", "once: yes"), "x"),
	})
	s := hookedSession(m, skills.SessionOptions{}, "guard", "once", "once")
	for _, want := range []string{"hello", ""} {
		s = resumeOn(m, s)
		equal(t, resultOf(t, s, promptEvent).Context, want)
		equal(t, decisionOn(t, s, beforeBash("ls")), skills.DecisionDeny)
	}
	m.Trust = nil
	equal(t, decisionOn(t, resumeOn(m, s), beforeBash("ls")), skills.DecisionNone)
}

func TestHooksThatASessionCannotRun(t *testing.T) {
	entries := "hooks:\n  Stop:\n    - hooks:\n        - {type: prompt, prompt: 'Is it done?'}\n        - {command: '${CLAUDE_SKILL_DIR}/go.sh'}\n        - {command: 'true'}\n        - {}\n  Finish: []"
	s := skills.NewSession(loadSources(t, skills.Source{Trusted: true, FS: mapFS(files{"t/SKILL.md": front(entries, "x")})}), nil)
	inv := must(s.Invoke(t.Context(), "t", ""))(t)
	equal(t, codes(inv.Diagnostics), []string{"bad-value", "bad-value"})
	result := must(s.RunHooks(t.Context(), skills.HookEvent{Name: "Stop"}))(t)
	equal(t, result.ForHost, inv.Skill.Hooks()[:1])
	equal(t, result.ForHost[0].Fields["prompt"], any("Is it done?"))
	refused(t, errors.Join(result.Failures...), skills.ErrCommand, "${CLAUDE_SKILL_DIR} has no value", "no Runner")
}

func TestOnceIsOnce(t *testing.T) {
	m := newMachine(t, files{"@t": front(hookEntry("UserPromptSubmit", "", "sleep 0.1; echo ran >> log", "once: true"), "x")})
	s := hookedSession(m, skills.SessionOptions{}, "t")
	for range 2 {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { _, _ = s.RunHooks(t.Context(), skills.HookEvent{Name: "UserPromptSubmit"}) })
		}
		group.Wait()
		must(s.Invoke(t.Context(), "t", ""))(t)
	}
	equal(t, string(must(os.ReadFile(m.path("project/log")))(t)), "ran\n")
}

func TestHooksHeedTheTrustInOneSkill(t *testing.T) {
	m := newMachine(t, files{
		"@t": front(hookEntry("PreToolUse", "sh", says(`"permissionDecision": "allow", "additionalContext": "ran"`)), "x"),
	})
	powers := skills.AllPowers
	s := hookedSession(m, skills.SessionOptions{
		HostTools: map[string]skills.HostTool{"sh": {Tool: "Bash"}},
		Renderer:  skills.Renderer{Trust: func(context.Context, *skills.Skill, string) (skills.Powers, error) { return powers, nil }},
	})
	for _, c := range []struct {
		powers skills.Powers
		want   string
	}{{skills.AllPowers, "allow ran"}, {skills.AllPowers &^ skills.PowerGrants, "none ran"}, {0, "ask "}} {
		powers = c.powers
		must(s.Invoke(t.Context(), "t", ""))(t)
		result := must(s.RunHooks(t.Context(), skills.HookEvent{Name: "PreToolUse", Tool: "sh", ToolInput: []byte(`{"command": "ls"}`)}))(t)
		equal(t, string(result.Decision)+" "+result.Context, c.want)
	}
}

func TestAForksOwnStopHook(t *testing.T) {
	m := newMachine(t, files{
		"@caller": front(hookEntry("Stop", "", "echo caller >&2; exit 2"), "x"),
		"@fork":   front("context: fork\n"+hookEntry("Stop", "", "echo fork >&2; exit 2"), "x"),
	})
	s := hookedSession(m, skills.SessionOptions{}, "caller")
	child := s.Fork(must(s.Invoke(t.Context(), "fork", ""))(t))
	resumed := resumeOn(m, child)
	for session, want := range map[*skills.Session]string{s: "", child: "fork", resumed: "fork"} {
		equal(t, must(session.RunHooks(t.Context(), skills.HookEvent{Name: "SubagentStop"}))(t).Reason, want)
	}
}

func TestAResumedSubagentIsStillOne(t *testing.T) {
	m := newMachine(t, files{"@t": front(hookEntry("Stop", "", blocks), "x")})
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(t, "bash")}}
	s := m.session(options)
	for session, want := range map[*skills.Session]skills.Decision{s: skills.DecisionNone, s.Fork(nil): skills.DecisionDeny} {
		resumed := must(skills.ResumeSession(t.Context(), m.load(), must(session.Save())(t), options))(t)
		must(resumed.Invoke(t.Context(), "t", ""))(t)
		equal(t, decisionOn(t, resumed, skills.HookEvent{Name: "SubagentStop"}), want)
	}
}

func TestSavedHooksWaitForASkillThatIsAway(t *testing.T) {
	guard := files{"@t": front(hookEntry("PreToolUse", "", blocks), "x")}
	m := newMachine(t, guard)
	saved := must(hookedSession(m, skills.SessionOptions{}, "t").Save())(t)
	var heard error
	options := &skills.SessionOptions{
		Renderer: skills.Renderer{Runner: localShell(t, "bash"), Observe: func(_ context.Context, e skills.Event) { heard = e.Err }},
	}
	check(t, os.Remove(m.path("@t")))
	saved = must(must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t).Save())(t)
	refused(t, heard, skills.ErrUnknown, "do not run")
	m.write(guard)
	equal(t, decisionOn(t, must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t), beforeBash("ls")), skills.DecisionDeny)
}

func TestSavedHooksComeBackWithTheirSkill(t *testing.T) {
	guard := files{"@t": front(hookEntry("PreToolUse", "", blocks), "x")}
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(t, "bash")}}
	for name, interrupt := range map[string]func(*machine){
		"gone":        func(m *machine) { check(t, os.Remove(m.path("@t"))) },
		"being saved": func(m *machine) { m.write(files{"@t": ""}) },
	} {
		m := newMachine(t, guard)
		saved := must(hookedSession(m, skills.SessionOptions{}, "t").Save())(t)
		interrupt(m)
		s := must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t)
		saved = must(s.Save())(t)
		m.write(guard)
		must(s.Refresh(t.Context()))(t)
		later := must(skills.ResumeSession(t.Context(), m.load(), saved, options))(t)
		equal(t, []any{
			name, decisionOn(t, s, beforeBash("ls")), decisionOn(t, later, beforeBash("ls")),
		}, []any{name, skills.DecisionDeny, skills.DecisionDeny})
		equal(t, strings.Count(string(must(s.Save())(t)), `"hooks":[{"id"`), 1)
	}
}

func TestAHookWithSeveralRulesGuardsEach(t *testing.T) {
	for _, rules := range []string{"Bash(git *) Bash(rm *)", "Bash(git *)|Bash(rm *)", "Bash(git *) or Bash(rm *)"} {
		s := hookedSession(newMachine(t, files{
			"@t": front(hookEntry("PreToolUse", "", blocks, "if: "+strconv.Quote(rules)), "x"),
		}), skills.SessionOptions{}, "t")
		for command, want := range map[string]skills.Decision{"rm x": "deny", "git push": "deny", "ls": "none"} {
			equal(t, []any{rules, command, decisionOn(t, s, beforeBash(command))}, []any{rules, command, want})
		}
	}
}

func TestAMatcherThatMissesItsToolIsReported(t *testing.T) {
	for matcher, want := range map[string][]string{
		"Bash(rm *)": {"bad-value"}, "Read|Edit(./src/a)": {"bad-value"}, "Web(Fetch|Search)": nil, "mcp__db__(get|put)": nil,
		"Write|Slack__slack_(send|schedule)": nil, "Edit|bash": {"bad-value"}, "web_fetch": {"bad-value"}, "Bash|bash": nil,
	} {
		inv := must(newMachine(t, files{
			"@t": front(hookEntry("PreToolUse", matcher, blocks), "x"),
		}).session(nil).Invoke(t.Context(), "t", ""))(t)
		equal(t, []any{matcher, codes(inv.Diagnostics)}, []any{matcher, want})
	}
}
