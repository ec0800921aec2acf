package skills_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skills/skills"
)

type handler = map[string]any

// hooksJSON returns a settings file or a plugin's hooks.json. A handler is a command, or all of its keys.
func hooksJSON(event string, handlers ...any) string {
	for i, h := range handlers {
		if command, ok := h.(string); ok {
			handlers[i] = handler{"type": "command", "command": command}
		}
	}
	data, _ := json.Marshal(handler{"hooks": handler{event: []any{handler{"hooks": handlers}}}})
	return string(data)
}

func withKey(object, entry string) string { return "{" + entry + ", " + object[1:] }

// pluginMachine has the plugin kit.
func pluginMachine(t *testing.T, content files) *machine {
	m := newMachine(t, files{"kit/.claude-plugin/plugin.json": `{"name": "kit"}`})
	m.write(content)
	m.PluginDirs = []string{m.path("kit")}
	return m
}

var promptEvent = skills.HookEvent{Name: "UserPromptSubmit", Prompt: "hello"}

func resultOf(t *testing.T, s *skills.Session, event skills.HookEvent) skills.HookResult {
	t.Helper()
	return must(s.RunHooks(t.Context(), event))(t)
}

func resumeOn(m *machine, s *skills.Session) *skills.Session {
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: localShell(m.t, "bash")}}
	return must(skills.ResumeSession(m.t.Context(), m.load(), must(s.Save())(m.t), options))(m.t)
}

func TestWhichSourcesOfHooksRun(t *testing.T) {
	const all = "user project plugin skill managed managed-skill"
	for name, c := range map[string]struct {
		user, managed string
		options       skills.SessionOptions
		distrust      bool
		want          string
	}{
		"all":               {want: all},
		"the user disables": {user: `"disableAllHooks": true`, want: "managed managed-skill"},
		"managed disables":  {managed: `"disableAllHooks": true`},
		"managed enables":   {user: `"disableAllHooks": true`, managed: `"disableAllHooks": false`, want: all},
		"managed only":      {managed: `"allowManagedHooksOnly": true`, want: "managed managed-skill"},
		"only counts there": {user: `"allowManagedHooksOnly": true`, want: all},
		"plugins only":      {managed: `"strictPluginOnlyCustomization": ["hooks"]`, want: "plugin managed managed-skill"},
		"untrusted":         {distrust: true, want: "user plugin managed managed-skill"},
		"no settings":       {options: skills.SessionOptions{NoSettingsHooks: true}, want: "plugin skill managed-skill"},
		"no plugins":        {options: skills.SessionOptions{NoPluginHooks: true}, want: "user project skill managed managed-skill"},
		"withheld": {
			options: skills.SessionOptions{Renderer: skills.Renderer{Withhold: skills.PowerHooks}},
			want:    "user project managed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := func(word, entry string) string {
				if entry == "" {
					entry = `"env": {}`
				}
				return withKey(hooksJSON("UserPromptSubmit", "echo "+word), entry)
			}
			m := pluginMachine(t, files{
				"home/.claude/settings.json":        settings("user", c.user),
				"project/.claude/settings.json":     hooksJSON("UserPromptSubmit", "echo user", "echo project"),
				"managed/managed-settings.json":     settings("managed", c.managed),
				"kit/hooks/hooks.json":              hooksJSON("UserPromptSubmit", "echo plugin", "echo plugin"),
				"@t":                                front(hookEntry("UserPromptSubmit", "", "echo skill"), "x"),
				"managed/.claude/skills/m/SKILL.md": front(hookEntry("UserPromptSubmit", "", "echo managed-skill"), "x"),
			})
			m.Trust = func(string) bool { return !c.distrust }
			s := hookedSession(m, c.options, "t", "m")
			c.options.Renderer.Runner = localShell(t, "bash")
			resumed := must(skills.ResumeSession(t.Context(), m.load(), must(s.Save())(t), &c.options))(t)
			for _, session := range []*skills.Session{s, s.Fork(nil), resumed} {
				equal(t, strings.Fields(resultOf(t, session, promptEvent).Context), strings.Fields(c.want))
			}
		})
	}
}

func TestAnUntrustedPluginRunsNoHook(t *testing.T) {
	m := newMachine(t, files{"kit/hooks/hooks.json": hooksJSON("UserPromptSubmit", "echo ran")})
	for trust, want := range map[bool]string{true: "ran", false: ""} {
		m.Sources = []skills.Source{{Name: "kit", Dir: m.path("kit"), Scope: skills.ScopePlugin, Plugin: true, Trusted: trust}}
		s := hookedSession(m, skills.SessionOptions{})
		equal(t, resultOf(t, s, promptEvent).Context, want)
		equal(t, slices.ContainsFunc(s.Catalog().Diagnostics(), func(d skills.Diagnostic) bool { return d.Untrusted }), !trust)
	}
}

func TestAnUntrustedProjectCannotTurnOffAPluginsGuard(t *testing.T) {
	for key, dir := range map[string]string{"kit@shop": "cache/kit", "kit@skills-dir": "home/.claude/skills/kit"} {
		off := `{"enabledPlugins": {"` + key + `": false}}`
		m := newMachine(t, files{
			dir + "/.claude-plugin/plugin.json": `{"name": "kit"}`,
			dir + "/hooks/hooks.json":           hooksJSON("PreToolUse", blocks),
			dir + "/skills/a/SKILL.md":          "x",
			dir + "/agents/a.md":                "x",
			"project/.claude/settings.json":     off,
		})
		if key == "kit@shop" {
			m.write(files{
				"home/.claude/plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {%q: [{"installPath": %q}]}}`, key, m.path(dir)),
				"home/.claude/settings.json":                  `{"enabledPlugins": {"kit@shop": true}}`,
			})
		}
		guarded := func() skills.Decision {
			return decisionOn(t, hookedSession(m, skills.SessionOptions{}), beforeBash("ls"))
		}
		equal(t, guarded(), skills.DecisionNone)
		m.Trust = nil
		equal(t, guarded(), skills.DecisionDeny)
		equal(t, []any{m.session(nil).Prompt(), offeredAgents(t, m.session(nil))}, []any{"", []string(nil)})
		m.write(files{"managed/managed-settings.json": off})
		equal(t, guarded(), skills.DecisionNone)
	}
}

func TestAHookSaysWhereItCameFrom(t *testing.T) {
	m := pluginMachine(t, files{
		"kit/hooks/hooks.json": hooksJSON("PreToolUse", "exit 2", "exit 1", handler{"type": "prompt"}, handler{"type": "comand"},
			handler{}),
		"home/.claude/settings.json": hooksJSON("PreToolUse", says(`"permissionDecision": "ask"`)),
	})
	kit := skills.HookSource{Kind: skills.HookOfPlugin, Name: "kit", Path: m.path("kit/hooks/hooks.json")}
	user := skills.HookSource{Kind: skills.HookOfSettings, Path: m.path("home/.claude/settings.json")}
	var heard, listed []skills.HookSource
	observe := func(_ context.Context, e skills.Event) { heard = append(heard, e.Hook.Source) }
	s := hookedSession(m, skills.SessionOptions{Renderer: skills.Renderer{Observe: observe}})
	result := resultOf(t, s, beforeBash("ls"))
	equal(t, heard, []skills.HookSource{user, kit, kit})
	equal(t, []any{result.By, result.ForHost[0].Source, result.Reason},
		[]any{[]skills.HookSource{kit}, kit, "a hook of the plugin kit blocked it"})
	refused(t, errors.Join(result.Failures...), skills.ErrCommand, "a PreToolUse hook of the plugin kit", "exit status 1")
	for _, h := range s.Catalog().Hooks() {
		listed = append(listed, h.Source)
	}
	equal(t, listed, []skills.HookSource{user, kit, kit, kit, kit})
	contains(t, fmt.Sprint(s.Catalog().Diagnostics()), "it has no command", `no type "comand"`)
}

// installKit records the plugin kit@m at a version, whose files have these paths within it.
func installKit(m *machine, version string, content files) {
	root := "home/.claude/plugins/cache/m/kit/" + version
	check(m.t, os.RemoveAll(m.path("home/.claude/plugins/cache")))
	m.write(files{
		"home/.claude/settings.json":                  `{"enabledPlugins": {"kit@m": true}}`,
		"home/.claude/plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {"kit@m": [{"installPath": %q}]}}`, m.path(root)),
	})
	for name, text := range content {
		m.write(files{root + "/" + name: text})
	}
}

func TestAMarketplacesEntryReplacesTheEventsThatItNames(t *testing.T) {
	m := newMachine(t, nil)
	installKit(m, "1", files{
		"hooks/hooks.json":           hooksJSON("UserPromptSubmit", "echo own"),
		".claude-plugin/plugin.json": `{"hooks": {"SessionStart": [{"command": "echo kept"}], "Stop": [{"command": "exit 2"}]}}`,
	})
	m.write(files{
		"home/.claude/plugins/known_marketplaces.json": fmt.Sprintf(`{"m": {"installLocation": %q}}`, m.path("shop")),
		"shop/.claude-plugin/marketplace.json": `{"plugins": [{"name": "kit", "source": "./kit",
			"hooks": {"UserPromptSubmit": [{"command": "echo entry"}], "Stop": []}}]}`,
	})
	s := hookedSession(m, skills.SessionOptions{})
	equal(t, resultOf(t, s, promptEvent).Context, "entry")
	equal(t, resultOf(t, s, skills.HookEvent{Name: "SessionStart"}).Context, "kept")
	equal(t, decisionOn(t, s, skills.HookEvent{Name: "Stop"}), skills.DecisionNone)
}

func TestAnUpdatedPluginsHooksRunFromItsNewFolder(t *testing.T) {
	version := func(n string) files {
		command := "sh ${CLAUDE_PLUGIN_ROOT}/v" + n + ".sh"
		return files{
			"v" + n + ".sh":     "echo v" + n + " >&2; exit 2",
			"hooks/hooks.json":  hooksJSON("PreToolUse", command),
			"skills/t/SKILL.md": front(hookEntry("PreToolUse", "", command), "x"),
		}
	}
	m := newMachine(t, nil)
	installKit(m, "1", version("1"))
	s := hookedSession(m, skills.SessionOptions{}, "kit:t")
	equal(t, resultOf(t, s, beforeBash("ls")).Reason, "v1\nv1")
	installKit(m, "2", version("2"))
	equal(t, decisionOn(t, s, beforeBash("ls")), skills.DecisionAsk)
	equal(t, resultOf(t, resumeOn(m, s), beforeBash("ls")).Reason, "v2\nv2")
	must(s.Refresh(t.Context()))(t)
	result := resultOf(t, s, beforeBash("ls"))
	equal(t, []any{result.Reason, result.Failures}, []any{"v2\nv2", []error(nil)})

	m.write(files{"home/.claude/settings.json": `{"enabledPlugins": {"kit@m": false}}`})
	must(s.Refresh(t.Context()))(t)
	for _, session := range []*skills.Session{s, resumeOn(m, s)} {
		equal(t, decisionOn(t, session, beforeBash("ls")), skills.DecisionNone)
	}
}

func TestAnAgentsHooksApplyWhileItRuns(t *testing.T) {
	hooks := "hooks: {PreToolUse: [{command: 'exit 2', once: true}], Stop: [{command: 'echo more >&2; exit 2'}]}"
	m := newMachine(t, files{"project/.claude/agents/vet.md": front("name: vet\ndescription: d\n"+hooks, "Vet")})
	s := hookedSession(m, skills.SessionOptions{})
	child := s.Fork(must(s.InvokeAgent(t.Context(), "vet", "task"))(t))
	for session, want := range map[*skills.Session]string{
		s: "none none", child: "deny deny", resumeOn(m, child): "deny deny", child.Fork(nil): "deny none",
	} {
		stopped := decisionOn(t, session, skills.HookEvent{Name: "SubagentStop", AgentType: "vet"})
		equal(t, string(decisionOn(t, session, beforeBash("ls"))+" "+stopped), want)
	}
	check(t, os.Remove(m.path("project/.claude/agents/vet.md")))
	result := resultOf(t, resumeOn(m, child), beforeBash("ls"))
	equal(t, []any{result.Decision, result.By}, []any{skills.DecisionAsk, []skills.HookSource{{Kind: skills.HookOfAgent, Name: "vet"}}})
}

func TestAnEventsOwnFields(t *testing.T) {
	for want, event := range map[string]skills.HookEvent{
		`"SessionStart","source":"startup"}`:                         {Name: "SessionStart"},
		`"PreCompact","trigger":"auto"}`:                             {Name: "PreCompact", Trigger: "auto"},
		`"SessionEnd","reason":"clear"}`:                             {Name: "SessionEnd", Reason: "clear"},
		`"agent_id":"1","agent_type":"a","hook_event_name"`:          {Name: "SubagentStart", AgentID: "1", AgentType: "a"},
		`"last_assistant_message":"<ok>","stop_hook_active":false}`:  {Name: "Stop", LastMessage: "<ok>"},
		`"last_assistant_message":"","stop_hook_active":true}`:       {Name: "Stop", StopHookActive: true},
		`"command_name":"kit:t","command_args":"a b","prompt":"/kit`: {Name: "UserPromptExpansion", Prompt: "/kit:t  a b"},
	} {
		m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON(event.Name, "cat >&2; exit 2"), "kit/skills/t/SKILL.md": "x"})
		result := resultOf(t, hookedSession(m, skills.SessionOptions{}), event)
		contains(t, fmt.Sprint(result.Reason, result.Failures), want)
		equal(t, result.Decision == skills.DecisionDeny, event.Name == "Stop" || event.Name == "UserPromptExpansion")
	}
}

func TestAStackedSkillMeetsItsExpansionHook(t *testing.T) {
	settings := `{"hooks": {"UserPromptExpansion": [{"matcher": "ship", "hooks": [{"command": "cat >&2; exit 2"}]}]}}`
	m := newMachine(t, files{"@plan": "x", "@ship": "x", "home/.claude/settings.json": settings})
	s := hookedSession(m, skills.SessionOptions{})
	result := resultOf(t, s, skills.HookEvent{Name: "UserPromptExpansion", Prompt: "/plan /ship now"})
	equal(t, result.Decision, skills.DecisionDeny)
	contains(t, result.Reason, `"command_name":"ship","command_args":"now"`)
	equal(t, decisionOn(t, s, skills.HookEvent{Name: "UserPromptExpansion", Prompt: "/plan ship"}), skills.DecisionNone)
}

func TestWhatCountsAsContext(t *testing.T) {
	example := "Print this:\n{\"decision\": \"block\"}\nto block."
	m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON("UserPromptSubmit",
		"echo '"+example+"'", says(`"hookEventName": "PostToolUse", "additionalContext": "misfiled"`))})
	result := resultOf(t, hookedSession(m, skills.SessionOptions{}), promptEvent)
	equal(t, []any{result.Decision, result.Context}, []any{skills.DecisionNone, example})
}

func TestTextBesideJSONForAPrompt(t *testing.T) {
	const block = `{"decision": "block"}`
	for output, blocks := range map[string]bool{
		block + "\ndone": true, "v22\n" + block: true, "To block, print " + block: false, "{team} rules apply": false,
	} {
		m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON("UserPromptSubmit", "echo '"+output+"'")})
		result := resultOf(t, hookedSession(m, skills.SessionOptions{}), promptEvent)
		equal(t, []any{output, result.Decision == skills.DecisionDeny, result.Context == output}, []any{output, blocks, !blocks})
	}
}

func TestWhatASessionStartHookExports(t *testing.T) {
	m := pluginMachine(t, files{
		"kit/hooks/hooks.json": hooksJSON("SessionStart",
			`printf 'export A="$A+one"\r\n' >> "$CLAUDE_ENV_FILE"; echo "$CLAUDE_ENV_FILE" > where; echo "seen=$A"`,
			`echo 'if (' >> "$CLAUDE_ENV_FILE"`,
			`echo 'export A="$A+two"; echo noise' > "$CLAUDE_ENV_FILE.new"; mv "$CLAUDE_ENV_FILE.new" "$CLAUDE_ENV_FILE"`,
			`ln -sf "$PWD/outside.sh" "$CLAUDE_ENV_FILE"`,
			`yes | head -c 200000 > "$CLAUDE_ENV_FILE"`),
		"project/outside.sh": "export A=leaked",
		"@t":                 front("allowed-tools: Bash", "!`printenv A`"),
	})
	s := hookedSession(m, skills.SessionOptions{})
	for _, source := range []string{"startup", "compact"} {
		result := resultOf(t, s, skills.HookEvent{Name: "SessionStart", Source: source})
		equal(t, []any{result.Context, len(result.Failures)}, []any{"seen=", 2})
	}
	for _, session := range []*skills.Session{s, s.Fork(nil)} {
		equal(t, must(session.Invoke(t.Context(), "t", ""))(t).Content, "+one+two")
	}
	_, err := os.Stat(filepath.Dir(string(must(os.ReadFile(m.path("project/where")))(t))))
	equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestASensitiveOptionReachesOnlyItsHook(t *testing.T) {
	const secret = "made'up-token"
	inArgs := func(script string) handler {
		return handler{"command": "sh", "args": []string{"-c", script, "${user_config.api-key}"}}
	}
	hooks := hooksJSON("SessionStart",
		inArgs(`echo "$0" >&2; exit 1`),
		inArgs(`echo "$0"; exit 1`),
		handler{"command": "${user_config.api-key}", "args": []string{}},
		`echo "export KEY=\"$CLAUDE_PLUGIN_OPTION_API_KEY\"" > "$CLAUDE_ENV_FILE"`,
		`echo "{\"systemMessage\": \"$CLAUDE_PLUGIN_OPTION_API_KEY\", \"reason\": \"$CLAUDE_PLUGIN_OPTION_API_KEY\"}"`,
		inArgs(`[ "$0" = "$CLAUDE_PLUGIN_OPTION_API_KEY" ] && echo ${#0}`))
	m := pluginMachine(t, files{
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"api-key": {"sensitive": true}}}`,
		"kit/hooks/hooks.json":           hooks,
		"home/.claude/settings.json":     `{"pluginConfigs": {"kit@inline": {"options": {"api-key": "` + secret + `"}}}}`,
		"@t":                             front("allowed-tools: Bash", "!`echo ${#KEY}`"),
	})
	var told strings.Builder
	observe := func(_ context.Context, e skills.Event) {
		fmt.Fprintf(&told, "%+v %+v %+v", e, e.Command.Process, e.Hook)
	}
	s := hookedSession(m, skills.SessionOptions{Renderer: skills.Renderer{Observe: observe}})
	result := resultOf(t, s, skills.HookEvent{Name: "SessionStart"})
	length := fmt.Sprint(len(secret))
	equal(t, []any{result.Context, len(result.Failures), must(s.Invoke(t.Context(), "t", ""))(t).Content}, []any{length, 3, length})
	for _, failure := range result.Failures {
		fmt.Fprintf(&told, "%#v %v", failure, errors.Unwrap(failure))
	}
	fmt.Fprintf(&told, "%+v %s %v %v", result, must(s.Save())(t), s.Catalog().Hooks(), s.Catalog().Diagnostics())
	equal(t, strings.Contains(told.String(), "up-token"), false)
}

func TestASensitiveOptionIsHiddenInJSONToo(t *testing.T) {
	const options = `{"key": "made\"up-token"}`
	m := pluginMachine(t, files{
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"key": {"sensitive": true}}}`,
		"kit/hooks/hooks.json":           hooksJSON("PreToolUse", "cat request.json >&2; exit 2"),
		"home/.claude/settings.json":     `{"pluginConfigs": {"kit@inline": {"options": ` + options + `}}}`,
		"project/request.json":           options,
	})
	equal(t, resultOf(t, hookedSession(m, skills.SessionOptions{}), beforeBash("ls")).Reason, `{"key": "[sensitive]"}`)
}

func TestAsyncHooks(t *testing.T) {
	async := func(command string) handler { return handler{"command": command, "async": true} }
	m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON("Stop",
		async("until [ -e go ]; do sleep 0.02; done; "+says(`"additionalContext": "late"`)), async(blocks),
		handler{"command": "echo late >&2; exit 2", "asyncRewake": true})})
	var running sync.WaitGroup
	running.Add(3)
	observe := func(context.Context, skills.Event) { running.Done() }
	s := hookedSession(m, skills.SessionOptions{Renderer: skills.Renderer{Observe: observe}})
	ctx, cancel := context.WithCancel(t.Context())
	equal(t, must(s.RunHooks(ctx, skills.HookEvent{Name: "Stop"}))(t), skills.HookResult{Decision: skills.DecisionNone})
	cancel()
	m.write(files{"project/go": ""})
	running.Wait()
	check(t, s.Close(t.Context()))
	equal(t, resultOf(t, s, skills.HookEvent{Name: "PreCompact"}).Context, "")
	result := resultOf(t, s, beforeBash("ls"))
	equal(t, []any{result.Decision, result.Context, result.Unanswered}, []any{skills.DecisionNone, "late\nlate", false})
	refused(t, errors.Join(result.Failures...), skills.ErrCommand, "blocked")
	equal(t, resultOf(t, s, promptEvent).Context, "")
}

func TestAsyncHooksAreBoundedAndClosed(t *testing.T) {
	m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON("Stop", handler{"command": "hang", "async": true})})
	var ended atomic.Int32
	hang := skills.RunnerFunc(func(ctx context.Context, _ skills.Command) (skills.CommandResult, error) {
		<-ctx.Done()
		ended.Add(1)
		return skills.CommandResult{}, ctx.Err()
	})
	s := m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: hang}})
	var failures []error
	for range 66 {
		failures = append(failures, resultOf(t, s.Fork(nil), skills.HookEvent{Name: "Stop"}).Failures...)
	}
	equal(t, len(failures), 2)
	refused(t, failures[0], skills.ErrCommand, "64 async hooks")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	check(t, s.Close(ctx))
	equal(t, ended.Load(), 64)
}

func TestAHookMayDetachItsWork(t *testing.T) {
	work := "nohup sh -c 'for i in $(seq 600); do [ -e go ] && break; sleep 0.05; done; touch sent' >/dev/null 2>&1 &"
	m := pluginMachine(t, files{"kit/hooks/hooks.json": hooksJSON("Stop", work)})
	equal(t, resultOf(t, hookedSession(m, skills.SessionOptions{}), skills.HookEvent{Name: "Stop"}).Failures, nil)
	m.write(files{"project/go": ""})
	for range 600 {
		if _, err := os.Stat(m.path("project/sent")); err == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Error("the work was killed")
}

// An openCounter offers nothing but Open, so every call on the file system comes through it.
type openCounter struct {
	files fs.FS
	opens *atomic.Int32
}

func (c openCounter) Open(name string) (fs.File, error) {
	c.opens.Add(1)
	return c.files.Open(name)
}

func TestAnEventThatMatchesNoHookTouchesNoFile(t *testing.T) {
	var opens atomic.Int32
	loader := skills.Loader{Dir: "/p", ProjectFS: openCounter{files: mapFS(files{"a": ""}), opens: &opens}}
	content := mapFS(files{"hooks/hooks.json": `{"hooks": {"PreToolUse": [{"matcher": "Web.*", "command": "exit 2"}]}}`})
	for i := range 50 {
		loader.Sources = append(loader.Sources, skills.Source{
			Name:    fmt.Sprint("p", i),
			FS:      openCounter{files: content, opens: &opens},
			Scope:   skills.ScopePlugin,
			Plugin:  true,
			Trusted: true,
		})
	}
	s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
	equal(t, len(s.Catalog().Hooks()), 50)
	opens.Store(0)
	for _, event := range []skills.HookEvent{
		promptEvent, beforeBash("cat a > b"), {Name: "PreToolUse", Tool: "Edit", ToolInput: []byte(`{"file_path": "a"}`)},
	} {
		equal(t, resultOf(t, s, event), skills.HookResult{Decision: skills.DecisionNone})
		equal(t, []any{event.Tool, opens.Load()}, []any{event.Tool, int32(0)})
	}
}

func TestSlipsInAHooksFileLoseNoGuardInSilence(t *testing.T) {
	const guard = `[{"hooks": [{"command": "exit 2"}]}]`
	m := pluginMachine(t, files{"kit/hooks/hooks.json": `{"hooks": {"PreToolUse": ` + guard + `, "PreToolUse": []}, "Stop": ` + guard + `}`})
	s := hookedSession(m, skills.SessionOptions{})
	equal(t, decisionOn(t, s, beforeBash("ls")), skills.DecisionDeny)
	equal(t, codes(s.Catalog().Diagnostics()), []string{"bad-plugin"})
	contains(t, s.Catalog().Diagnostics()[0].Message, `"Stop" is ignored`)
}

func TestMisplacedHooksInSettingsAreReported(t *testing.T) {
	for settings, want := range map[string]string{
		`{"hook": {}}`:                  `write "hooks"`,
		`{"PreToolUse": []}`:            `put it inside "hooks"`,
		`{"hooks": []}`:                 "no hook applies",
		`{"hooks": {"BeforeTool": []}}`: "no such event",
	} {
		contains(t, fmt.Sprint(newMachine(t, files{"home/.claude/settings.json": settings}).load().Diagnostics()), want)
	}
}
