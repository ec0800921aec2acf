package loop_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

func TestWhatAMessageIsTakenFor(t *testing.T) {
	h := newHost(t, files{"deploy": "---\ndisable-model-invocation: true\n---\nShip $0."})
	has(t, h.user("/deploy prod"), "/deploy prod|", "Ship prod.")
	for _, prose := range []string{
		"/tmp is full, why?", "/usr/bin/env is missing", "hello", "/nowhere is full", "/health returns 500", "/login doesn’t load",
		"/tmp, why is it full?", "/tmp满了，为什么？", "/index.html 404",
	} {
		equal(t, h.user(prose), prose)
	}
	for _, typo := range []string{
		"/depoy prod", "/depoy is this right?", "/deploy, please", "/nothing", "/release prod", "/kit:ship it now",
	} {
		fails(t, h.User(t.Context(), typo), skills.ErrUnknown)
	}
	equal(t, h.news(), "")
	h.user("/tmp is clean now, so run /deploy")
	equal(t, h.call(invoke("deploy")).Err, nil)
}

func TestPromptHooksRunBeforeASkillsCommands(t *testing.T) {
	h := newHost(t, files{
		settings: withHooks("UserPromptSubmit", "block secret", "UserPromptExpansion", `block "command_name":"now"`),
		"now":    "!`date`",
		"greet":  "Hello.",
	})
	fails(t, h.User(t.Context(), "a secret"), skills.ErrDenied, "the hook says no")
	fails(t, h.User(t.Context(), "/greet /now"), skills.ErrDenied, "the hook says no")
	equal(t, strings.Contains(strings.Join(h.scripts, " "), "date"), false)
	equal(t, h.user("hi"), "hi")
}

func TestEventsOfAConversation(t *testing.T) {
	hooks := withHooks("SessionStart", "Welcome.", "PreCompact", "pre", "PostCompact", "post", "SessionEnd", "end")
	project := files{settings: hooks, "greet": "Say hello."}
	h := newHost(t, project)
	has(t, h.user("/greet"), "Welcome.|/greet|")
	equal(t, h.user("again"), "again")

	fails(t, h.Compact(t.Context(), loop.Manual, func(context.Context) (string, error) { return "", errBroken }), errBroken)
	equal(t, h.news(), "")
	equal(t, h.Compact(t.Context(), loop.Manual, func(context.Context) (string, error) { return "SUMMARY", nil }), nil)
	has(t, h.news(), "SUMMARY|The skill greet was invoked earlier", "Say hello.|Welcome.")
	h.reopen()
	equal(t, h.user("back"), "Welcome.|back")
	equal(t, errors.Join(h.Close(t.Context()), h.Close(t.Context())), nil)
	equal(t, h.scripts, []string{"Welcome.", "pre", "pre", "post", "Welcome.", "Welcome.", "end"})
	has(t, h.stdins[0]+h.stdins[2]+h.stdins[4]+h.stdins[5], `"startup"`, `"manual"`, `"compact"`, `"resume"`)

	h = newHost(t, project, func(o *loop.Options) { o.PerRequest = true })
	h.reopen()
	equal(t, h.user("hi"), "Welcome.|hi")
	equal(t, h.Close(t.Context()), nil)
	h.reopen()
	equal(t, h.user("again"), "again")
	equal(t, h.scripts, []string{"Welcome."})
	h.options.PerRequest = false
	h.reopen()
	equal(t, h.Close(t.Context()), nil)
	equal(t, h.scripts, []string{"Welcome.", "end"})
}

func TestEachMessageRefreshesAndThePromptStays(t *testing.T) {
	h := newHost(t, files{"old": "Old.", "web/.claude/skills/style/SKILL.md": "Style."})
	before := must(h.Request(t.Context())).System
	has(t, before, "You are the main agent.\n\n", "- old")
	h.fsys[".claude/skills/new/SKILL.md"] = &fstest.MapFile{Data: []byte("New.")}
	has(t, h.user("hi"), "- new: New.")
	h.call(`move{"from":"a","to":"web/a"}`)
	request := must(h.Request(t.Context()))
	has(t, texts(request), "- style")
	equal(t, request.System, before)
}

func TestWhoIsAsked(t *testing.T) {
	var asked []string
	project := files{
		settings: `{"permissions": {"allow": ["Bash(go test *)"], "ask": ["Read(a)", "Skill(note)"], "deny": ["Edit"]}}`,
		"build":  "---\nallowed-tools: Bash(make *)\nmodel: opus\neffort: low\n---\n!`ls` !`deploy a`",
		"note":   "Note.",
	}
	h := newHost(t, project, func(o *loop.Options) {
		o.Ask = func(_ context.Context, q loop.Question) (bool, error) {
			asked = append(asked, q.Tool+q.Input)
			return !strings.Contains(q.Input, `"no"`), nil
		}
	})
	h.Calls(t.Context(), batch(invoke("build"), invoke("note"), sh("make && go test ./..."), sh("no"), `Read{"file_path":"a"}`))
	request := must(h.Request(t.Context()))
	equal(t, []string{toolNames(request), request.Model, string(request.Effort)}, []string{"sh steps Read Skill", "opus", "low"})
	h.user("next")
	h.call(sh("make"))
	h.call(sh("make"))
	equal(t, asked, []string{
		`Skill{"command":"deploy a","skill":"build"}`, `Skill{"command":"","skill":"note"}`,
		sh("no"), `Read{"file_path":"a"}`, sh("make"), sh("make"),
	})
	equal(t, h.ran, []string{sh("make && go test ./..."), `Read{"file_path":"a"}`, sh("make"), sh("make")})

	fails(t, newHost(t, project).call(sh("make")).Err, skills.ErrDenied, "nobody can be asked")
	h = newHost(t, project, func(o *loop.Options) { o.AskAbout = []string{skills.ToolSkill} })
	fails(t, h.call(invoke("build")).Err, skills.ErrDenied, "nobody can be asked")
}

func TestAPreapprovedToolIsAskedAboutWhereARuleMayApply(t *testing.T) {
	h := newHost(t, files{settings: `{"permissions": {"deny": ["Read(.env)", "Bash(git push *)"]}}`})
	for command, rule := range map[string]string{"python3 show.py .env": "Read(.env)", "git $VERB": "git push", "cat $FILE": "Read(.env)"} {
		fails(t, h.call(`steps{"list":["make","`+command+`"]}`).Err, skills.ErrDenied, "nobody can be asked", rule)
	}
	equal(t, h.call(`steps{"list":["make","git status","echo $HOME","go test ./... > out.txt"]}`).Content, "OUTPUT")
}

func TestWhatHooksAddToAMessageGoesWithIt(t *testing.T) {
	hooks := withHooks("UserPromptSubmit", "submitted", "UserPromptExpansion", "expanded")
	h := newHost(t, files{settings: hooks, "deploy": "!`fail`"})
	fails(t, h.User(t.Context(), "/deplyo"), skills.ErrUnknown)
	fails(t, h.User(t.Context(), "/deploy"), skills.ErrCommand)
	equal(t, h.user("hi"), "submitted|hi")
}

func TestACompactionBeforeTheFirstRequestGivesTheStartTextOnce(t *testing.T) {
	h := newHost(t, files{settings: withHooks("SessionStart", "started")})
	equal(t, h.User(t.Context(), "hi"), nil)
	equal(t, h.Compact(t.Context(), loop.Auto, nil), nil)
	equal(t, h.news(), "hi|started")
}

func TestTheHostCanRecoverFromAParallelToolsPanic(t *testing.T) {
	h := newHost(t, nil, func(o *loop.Options) {
		o.Tools[2].Run = func(context.Context, loop.Call) (string, error) { panic("out of range") }
	})
	defer func() {
		cause, _ := recover().(string)
		has(t, cause, "out of range", "loop_test.go")
		equal(t, h.call(`save{"path":"b"}`).Content, "OUTPUT")
		equal(t, h.ran, []string{`save{"path":"b"}`})
	}()
	h.Calls(t.Context(), batch(`Read{"file_path":"a"}`, `Read{"file_path":"b"}`, `save{"path":"a"}`))
}

func TestAGuardThatGivesNoReasonIsNamedOnce(t *testing.T) {
	h := newHost(t, files{settings: withHooks("PreToolUse", `{"hookSpecificOutput":{"permissionDecision":"deny"}}`)})
	equal(t, strings.Count(h.call(sh("make")).Content, settings), 1)
}

func TestNoGrantAnswersForASilentGuard(t *testing.T) {
	for _, hook := range []string{`{"type": "command", "command": "fail"}`, `{"type": "prompt", "prompt": "Is it safe?"}`} {
		h := newHost(t, files{settings: `{"permissions": {"allow": ["Bash"]}, "hooks": {"PreToolUse": [{"hooks": [` + hook + `]}]}}`})
		fails(t, h.call(sh("make")).Err, skills.ErrDenied, "gave no answer")
		equal(t, h.call(`Read{"file_path":"a"}`).Content, "OUTPUT")
	}
}

func TestAfterHooksCannotLiftARule(t *testing.T) {
	h := newHost(t, files{settings: `{"permissions": {"deny": ["Read(a)"], "ask": ["Read(b)"]}}`}, func(o *loop.Options) {
		o.AfterHooks = func(_ context.Context, _ skills.HookEvent, result *skills.HookResult) error {
			result.Decision = skills.DecisionAllow
			return nil
		}
	})
	fails(t, h.call(`Read{"file_path":"a"}`).Err, skills.ErrDenied, "denied by Read(a)")
	fails(t, h.call(`Read{"file_path":"b"}`).Err, skills.ErrDenied, "nobody can be asked")
}

func TestParallelToolsRunTogether(t *testing.T) {
	meeting := make(chan bool)
	h := newHost(t, files{"greet": "Hello."}, func(o *loop.Options) {
		o.Tools[2].Run = func(context.Context, loop.Call) (string, error) {
			select {
			case meeting <- true:
			case <-meeting:
			case <-time.After(20 * time.Second):
				return "alone", nil
			}
			return "read", nil
		}
	})
	results := h.Calls(t.Context(), batch(`Read{"file_path":"a"}`, invoke("greet"), `Read{"file_path":"b"}`, `save{"path":"a"}`))
	equal(t, []string{results[0].Content, results[2].Content, results[3].Content}, []string{"read", "read", "OUTPUT"})
}

func TestFailuresLeaveTheLoopUsableAndGrantNothing(t *testing.T) {
	h := newHost(t, files{
		settings: withHooks("PostToolUseFailure", "log"),
		"build":  "---\nallowed-tools: Bash\n---\nBuild.",
		"audit":  "---\ncontext: fork\nallowed-tools: Bash\n---\nAudit.",
	}, func(o *loop.Options) {
		o.Ask = func(context.Context, loop.Question) (bool, error) { return true, errBroken }
		o.Subagent = func(context.Context, *loop.Loop) (string, error) { return "", errBroken }
	})
	h.user("hi")
	result := h.call(`save{"path":"crash"}`)
	fails(t, result.Err, errBroken)
	has(t, result.Content+h.stdins[0], "so far\nit is broken", `"error":"it is broken"`)

	for _, call := range []string{invoke("audit"), delegate("general-purpose"), sh("make")} {
		result = h.call(call)
		fails(t, result.Err, errBroken)
		equal(t, strings.Contains(result.Content, "broken"), false)
	}
	fails(t, h.User(t.Context(), "/audit"), errBroken)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	fails(t, h.User(cancelled, "/build"), context.Canceled)
	for _, result := range h.Calls(cancelled, batch(invoke("build"), `save{"path":"a"}`)) {
		fails(t, result.Err, context.Canceled)
	}
	_, err := h.Request(cancelled)
	fails(t, err, context.Canceled)

	equal(t, h.news(), "")
	fails(t, h.call(sh("make")).Err, errBroken) // it is still asked about
	equal(t, h.ran, []string{`save{"path":"crash"}`})
	h.user("/build")
	equal(t, h.call(sh("make")).Content, "OUTPUT")
}

func TestAHookStopsTheAgentUntilTheNextMessage(t *testing.T) {
	h := newHost(t, files{settings: withHooks("PostToolUse", `{"continue":false,"stopReason":"enough"}`)})
	results := h.Calls(t.Context(), batch(`save{"path":"a"}`, `save{"path":"b"}`))
	has(t, results[0].Content, "OUTPUT")
	fails(t, results[1].Err, skills.ErrDenied, "enough")
	h.reopen()
	_, err := h.Request(t.Context())
	fails(t, err, skills.ErrDenied, "enough")
	equal(t, h.user("go on"), "go on")
	equal(t, h.ran, []string{`save{"path":"a"}`})
}

func TestAPausedCallKeepsWhatTheHooksSaid(t *testing.T) {
	paused := true
	answer := `{"hookSpecificOutput":{"permissionDecision":"ask","updatedInput":{"command":"safe"}}}`
	h := newHost(t, files{settings: withHooks("PreToolUse", answer)}, func(o *loop.Options) {
		o.Ask = func(context.Context, loop.Question) (bool, error) {
			if paused {
				return false, errBroken
			}
			return true, nil
		}
	})
	_, err := h.Admit(t.Context(), batch(sh("risky"))[0], nil)
	fails(t, err, errBroken)
	h.reopen()
	paused = false
	equal(t, string(must(h.Admit(t.Context(), batch(sh("risky"))[0], nil)).Input), `{"command":"safe"}`)
	equal(t, len(h.scripts), 1)
}

func TestAgents(t *testing.T) {
	var requests []loop.Request
	agent := func(name, entries string) string {
		return "---\nname: " + name + "\ndescription: Helps\n" + entries + "\n---\nYou are " + name + "."
	}
	h := newHost(t, files{
		settings: `{"permissions": {"deny": ["Agent(banned)"], "ask": ["Agent(costly)"]}, "hooks": {"SubagentStart": [{"hooks": [
			{"type": "command", "command": "{\"hookSpecificOutput\":{\"additionalContext\":\"Be quick.\"}}"}]}]}}`,
		"rules":                      "House rules.",
		".claude/agents/reviewer.md": agent("reviewer", "tools: Read\nmodel: opus\nskills: [rules]\nmaxTurns: 2"),
		".claude/agents/banned.md":   agent("banned", ""),
		".claude/agents/costly.md":   agent("costly", ""),
	}, func(o *loop.Options) {
		o.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
			for range 5 {
				request, err := child.Request(ctx)
				if err != nil {
					return "", err
				}
				requests = append(requests, request)
				child.Calls(ctx, batch(`Read{"file_path":"a"}`, delegate("reviewer")))
			}
			return "done", nil
		}
	})
	tools := must(h.Request(t.Context())).Tools
	has(t, tools[len(tools)-1].Description, ":\n\n- costly: Helps\n- reviewer: Helps\n- general-purpose: ")
	has(t, h.call(delegate("reviewer")).Content, "limit of 2 turns")
	equal(t, len(requests), 2)
	first := requests[0]
	equal(t, []string{first.System, first.Model, toolNames(first)}, []string{"You are reviewer.", "opus", "Read"})
	has(t, texts(first), "House rules.|Look at it.|Be quick.")
	for _, name := range []string{"banned", "costly", "Costly", "Banned"} {
		if h.call(delegate(name)).Err == nil {
			t.Errorf("%s was started", name)
		}
	}
}

func TestBashHooksHaveTheirSayOnAScript(t *testing.T) {
	var shown []string
	answer := `{"systemMessage":"Seen.","hookSpecificOutput":{"additionalContext":"Mind the time."}}`
	hooks := strings.Replace(withHooks("PreToolUse", answer), `{"hooks":[`, `{"matcher":"Bash","hooks":[`, 1)
	project := files{settings: hooks, "count": "---\nallowed-tools: Bash\n---\nCount.", ".claude/skills/count/run.sh": "wc"}
	h := newHost(t, project, func(o *loop.Options) {
		o.Session.ScriptTool = true
		o.AfterHooks = func(_ context.Context, _ skills.HookEvent, result *skills.HookResult) error {
			shown = append(shown, result.SystemMessage)
			return nil
		}
	})
	h.user("/count")
	equal(t, h.call(`SkillScript{"skill":"count","path":"run.sh"}`).Err, nil)
	equal(t, []string{h.news(), strings.Join(shown, "")}, []string{"Mind the time.", "Seen."})
}

func TestImagesComeWithASkill(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	h := newHost(t, files{"brand": "Use @${CLAUDE_SKILL_DIR}/logo.png", ".claude/skills/brand/logo.png": png})
	h.call(invoke("brand"))
	h.reopen()
	equal(t, must(h.Request(t.Context())).Messages[0].Images, []loop.Image{{MediaType: "image/png", Data: []byte(png)}})
	has(t, h.call(invoke("brand")).Content, "already above")
}

func TestTheSavedSampleOpensWhole(t *testing.T) {
	const guard = "---\ndisallowed-tools: Write\nhooks: {PreToolUse: [{hooks: [{type: command, command: block mv}]}]}\n---\nTake care."
	h := newHost(t, files{"guard": guard}, func(o *loop.Options) { o.Saved = must(os.ReadFile("testdata/state-v1.json")) })
	equal(t, h.call(sh("approved")).Content, "OUTPUT")
	fails(t, h.call(`save{"path":"a"}`).Err, skills.ErrDenied, "disallowed-tools")
	fails(t, h.call(sh("mv a b")).Err, skills.ErrDenied, "the hook says no")
	has(t, h.news(), "/guard|", "Take care.")

	for saved, want := range map[string]string{
		"{": "cannot be read", `{"version": 2, "session": {}}`: "newer", string(must(h.Session().Save())): "not a result of Loop.Save",
	} {
		_, err := loop.New(t.Context(), nil, loop.Options{Saved: []byte(saved)})
		fails(t, err, skills.ErrRequest, want)
	}
}

func TestAnAgentThatOnlyReadsIsAskedAboutOtherCommands(t *testing.T) {
	project := files{settings: `{"permissions": {"allow": ["Bash"]}}`, "look": "---\ncontext: fork\nagent: Explore\n---\nLook."}
	onlyBash := []skills.Rule{{Tool: "Bash"}}
	for offered, agents := range map[string][]loop.Agent{
		"sh steps Read Skill": {{Name: "Explore", Prompt: "You explore."}},
		"sh steps":            {{Name: "Explore", Tools: onlyBash}, {Name: "Plan", Tools: onlyBash}},
	} {
		h := newHost(t, project, func(o *loop.Options) {
			o.Agents = agents
			o.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
				equal(t, toolNames(must(child.Request(ctx))), offered)
				return child.Calls(ctx, batch(sh("git push"), sh("ls")))[0].Content, nil
			}
		})
		for _, call := range []string{invoke("look"), delegate("Explore"), delegate("Plan")} {
			has(t, h.call(call).Content, "nobody can be asked")
		}
		equal(t, h.ran, []string{sh("ls"), sh("ls"), sh("ls")})
	}
}

func TestASubagentGetsItsStartTextAndItsSkillsAfterASummary(t *testing.T) {
	h := newHost(t, files{
		settings:                     withHooks("SubagentStart", `{"hookSpecificOutput":{"additionalContext":"Be quick."}}`),
		"rules":                      "House rules.",
		".claude/agents/reviewer.md": "---\nname: reviewer\ndescription: Helps\nskills: [rules]\n---\nYou review.",
	}, func(o *loop.Options) {
		o.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
			must(child.Request(ctx))
			for range 2 {
				equal(t, child.Compact(ctx, loop.Auto, nil), nil)
			}
			return texts(must(child.Request(ctx))), nil
		}
	})
	sent := h.call(delegate("reviewer")).Content
	equal(t, []int{strings.Count(sent, "House rules."), strings.Count(sent, "Be quick."), len(h.scripts)}, []int{1, 1, 1})
}
