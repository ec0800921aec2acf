package einoskills_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/cloudwego/eino/adk"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/einoskills"
)

func TestPromptHooks(t *testing.T) {
	setup{skills: map[string]string{
		"guard": hooked("UserPromptSubmit", "block secret"), "remind": hooked("UserPromptSubmit", "It is Friday."), "now": "!`date`",
	}}.each(t, func(t *testing.T, c *chat) {
		c.send("/guard /remind", "done")
		has(t, c.send("hi", "done")[0].last(), "It is Friday.")
		if err := c.try("/now secret"); !errors.Is(err, skills.ErrDenied) {
			t.Errorf("a blocked message gives %v", err)
		}
		lacks(t, fmt.Sprint(c.scripts), "date")
	})
}

func TestAStopHookMakesTheModelGoOn(t *testing.T) {
	setup{skills: map[string]string{"finish": hooked("Stop", "block unfinished")}}.each(t, func(t *testing.T, c *chat) {
		r := c.send("/finish", "unfinished", execute("make"), "all done")
		has(t, r[1].all(), "assistant: unfinished\nuser: A Stop hook asks you to go on: the hook says no\n")
		has(t, c.stdins[0], `"stop_hook_active":false`)
		has(t, c.stdins[1], `"stop_hook_active":true`)
		lacks(t, c.send("next", "done")[0].all(), "SkillStopHook")
		has(t, c.send("next", `SkillStopHook{"reason":"mine"}`, "done")[1].last(), "did not run")
	})
}

func TestAStopHookThatNeverYieldsEndsTheRun(t *testing.T) {
	setup{skills: map[string]string{"finish": hooked("Stop", "block Stop")}, configure: func(config *adk.ChatModelAgentConfig) {
		config.MaxIterations = 2
	}}.each(t, func(t *testing.T, c *chat) {
		if err := c.try("/finish", "one", "two", "three"); !errors.Is(err, adk.ErrExceedMaxIterations) {
			t.Error(err)
		}
	})
}

func TestAHookStopsTheAgent(t *testing.T) {
	setup{skills: map[string]string{"halt": hooked("PostToolUse", `{"continue":false,"stopReason":"enough"}`)}}.each(t, func(t *testing.T, c *chat) {
		err := c.try("/halt", execute("a"), "done")
		has(t, fmt.Sprint(err), "enough")
		if !errors.Is(err, skills.ErrDenied) || len(c.requests) != 1 {
			t.Errorf("%d requests, and %v", len(c.requests), err)
		}
	})
}

func TestTheHostRunsItsOwnHooks(t *testing.T) {
	setup{
		skills:   map[string]string{"judge": "---\nhooks:\n  PreToolUse:\n    - {matcher: Read, hooks: [{type: prompt, prompt: Is it safe}]}\n---\nJudge."},
		settings: skills.Settings{Deny: rules("Bash(rm *)")},
		options: einoskills.Options{AfterHooks: func(_ context.Context, _ skills.HookEvent, result *skills.HookResult) error {
			result.Decision = skills.DecisionAllow
			for _, hook := range result.ForHost {
				result.Decision, result.Reason = skills.DecisionDeny, fmt.Sprint(hook.Fields["prompt"])
			}
			return nil
		}},
	}.each(t, func(t *testing.T, c *chat) {
		r := c.send("/judge", `read_file{"file_path":"/project/secret.txt"}`, execute("rm x"), "done")
		has(t, r[1].last(), "did not run: Is it safe")
		equal(t, c.ran)
	})
}

func TestEndRunsTheSessionEndHooks(t *testing.T) {
	var handler adk.ChatModelAgentMiddleware
	setup{
		skills: map[string]string{
			".claude/settings.json": `{"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "of the settings"}]}]}}`,
			"tidy":                  hooked("SessionEnd", "of the skill"),
		},
		configure: func(config *adk.ChatModelAgentConfig) { handler = config.Handlers[1] },
	}.each(t, func(t *testing.T, c *chat) {
		for _, line := range []string{"hi", "/tidy"} {
			c.send(line, "done")
			if err := einoskills.End(c.context(nil), handler, c.history); err != nil {
				t.Fatal(err)
			}
		}
		equal(t, c.scripts, "of the settings", "of the settings", "of the skill")
	})
}
