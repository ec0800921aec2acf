package fantasyskills_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"charm.land/fantasy"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/fantasyskills"
	"github.com/skills/skills/loop"
)

// The module integration has the scenarios that this adapter shares with the loop. These tests are about fantasy.

var errDown = errors.New("it is down")

// A scripted model gives its replies: a text, or a tool's name and its JSON input. Then it is down.
type scripted struct {
	fantasy.LanguageModel
	replies []string
	calls   []fantasy.Call
}

func (m *scripted) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	m.calls = append(m.calls, call)
	if len(m.replies) == 0 {
		return nil, errDown
	}
	name, input, isCall := strings.Cut(m.replies[0], "{")
	m.replies = m.replies[1:]
	response := &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: name}}, Usage: fantasy.Usage{TotalTokens: 1}}
	if isCall {
		response.Content[0] = fantasy.ToolCallContent{ToolCallID: "id", ToolName: name, Input: "{" + input}
		response.FinishReason = fantasy.FinishReasonToolCalls
	}
	return response, nil
}

func (m *scripted) Stream(ctx context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	response, err := m.Generate(ctx, call)
	if err != nil {
		return nil, err
	}
	parts := []fantasy.StreamPart{
		{Type: fantasy.StreamPartTypeTextStart},
		{Type: fantasy.StreamPartTypeTextDelta, Delta: response.Content.Text()},
		{Type: fantasy.StreamPartTypeTextEnd},
	}
	for _, c := range response.Content.ToolCalls() {
		part := fantasy.StreamPart{Type: fantasy.StreamPartTypeToolCall, ID: c.ToolCallID, ToolCallName: c.ToolName, ToolCallInput: c.Input}
		parts = []fantasy.StreamPart{part}
	}
	finish := fantasy.StreamPart{Type: fantasy.StreamPartTypeFinish, FinishReason: response.FinishReason, Usage: response.Usage}
	return slices.Values(append(parts, finish)), nil
}

func (m *scripted) sent(number int) string { return fmt.Sprint(m.calls[number].Prompt) }

// shell prints a hook's script, but for "block WORD", which blocks if its input holds the word.
func shell(_ context.Context, command skills.Command) (skills.CommandResult, error) {
	word, guards := strings.CutPrefix(command.Written, "block ")
	switch {
	case !guards:
		return skills.CommandResult{Output: command.Written}, nil
	case strings.Contains(command.Process.Stdin, word):
		return skills.CommandResult{ExitCode: 2, Stderr: "the hook says no"}, nil
	}
	return skills.CommandResult{}, nil
}

func hooked(event, command string) string {
	return fmt.Sprintf("---\nhooks: {%s: [{hooks: [{type: command, command: %s}]}]}\n---\nTake care.", event, command)
}

type bashInput struct {
	Command string `json:"command"`
}

func bash(name string, ran *[]string) fantasy.AgentTool {
	return fantasy.NewAgentTool(name, "", func(_ context.Context, in bashInput, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		*ran = append(*ran, in.Command)
		switch in.Command {
		case "crash":
			return fantasy.ToolResponse{}, errDown
		case "false":
			return fantasy.NewTextErrorResponse("exit 1"), nil
		}
		return fantasy.ToolResponse{Type: "image", Data: []byte("picture"), MediaType: "image/png"}, nil
	})
}

// newAgent returns an agent with one skill, called s.
func newAgent(t *testing.T, skill string, model *scripted, options fantasyskills.Options) *fantasyskills.Agent {
	files := fstest.MapFS{".claude/skills/s/SKILL.md": {Data: []byte(skill)}}
	loader := skills.Loader{Dir: "/project", ProjectFS: files, Trust: func(string) bool { return true }}
	options.Session.Renderer.Runner = skills.RunnerFunc(shell)
	return must(fantasyskills.New(t.Context(), must(loader.Load(t.Context())), model, &options))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func equal(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestCallbacksSeeOneCallThroughAStopHook(t *testing.T) {
	var events []any
	var kept []fantasy.Message
	model := &scripted{replies: []string{"unfinished", "finished"}}
	agent := newAgent(t, hooked("Stop", "block unfinished"), model, fantasyskills.Options{})
	result := must(agent.Stream(t.Context(), fantasy.AgentStreamCall{
		Prompt:       "/s",
		OnAgentStart: func() { events = append(events, "start") },
		OnStepStart: func(number int) error {
			events = append(events, number)
			return nil
		},
		OnTextDelta: func(_, text string) error {
			events = append(events, text)
			return nil
		},
		OnAgentFinish: func(result *fantasy.AgentResult) error {
			events = append(events, result.TotalUsage.TotalTokens)
			return nil
		},
		OnStepFinish: func(step fantasy.StepResult) error {
			kept = append(kept, step.Messages...)
			return nil
		},
	}))
	equal(t, events, "[start 0 unfinished 1 finished 2]")
	equal(t, result.Response.Content.Text(), "finished")
	equal(t, kept, fmt.Sprint(slices.Concat(result.Steps[0].Messages, result.Steps[1].Messages)))
	equal(t, kept[:3], fmt.Sprint(model.calls[1].Prompt[2:]))
	has(t, fmt.Sprint(kept), "Take care.", "the hook says no")
}

func TestAStopConditionBoundsAHookThatNeverYields(t *testing.T) {
	model := &scripted{replies: []string{"one", "two", "three"}}
	call := fantasy.AgentCall{Prompt: "/s", StopWhen: []fantasy.StopCondition{fantasy.StepCountIs(2)}}
	result := must(newAgent(t, hooked("Stop", "block Stop"), model, fantasyskills.Options{}).Generate(t.Context(), call))
	equal(t, len(result.Steps), "2")
}

func TestTheHostsPrepareStepCannotGoAroundTheGuards(t *testing.T) {
	var ran []string
	own := &scripted{replies: []string{`sh{"command":"rm x"}`, `sh{"command":"ls"}`, "done"}}
	options := fantasyskills.Options{Session: skills.SessionOptions{HostTools: map[string]skills.HostTool{"sh": {Tool: "Bash"}}}}
	agent := newAgent(t, hooked("PreToolUse", "block rm"), &scripted{}, options)
	system, name := "The step's own prompt.", "sh"
	call := fantasy.AgentCall{Prompt: "/s"}
	call.PrepareStep = func(ctx context.Context, _ fantasy.PrepareStepFunctionOptions) (context.Context, fantasy.PrepareStepResult, error) {
		return ctx, fantasy.PrepareStepResult{Model: own, System: &system, Tools: []fantasy.AgentTool{bash(name, &ran)}}, nil
	}
	must(agent.Generate(t.Context(), call))
	equal(t, ran, "[ls]")
	has(t, own.sent(2), "The step's own prompt.\n\nThe following skills", "/s", "the hook says no", "image/png")

	name = "unmapped"
	_, err := agent.Generate(t.Context(), call)
	has(t, fmt.Sprint(err), "the tool unmapped")
}

func TestASummaryInPrepareStepKeepsTheSkill(t *testing.T) {
	var ran []string
	model := &scripted{replies: []string{`Bash{"command":"ls"}`, "done"}}
	call := fantasy.AgentCall{Prompt: "/s"}
	call.PrepareStep = func(
		ctx context.Context, step fantasy.PrepareStepFunctionOptions,
	) (context.Context, fantasy.PrepareStepResult, error) {
		if step.StepNumber == 0 {
			return ctx, fantasy.PrepareStepResult{}, nil
		}
		return ctx, fantasy.PrepareStepResult{Messages: []fantasy.Message{fantasy.NewUserMessage("SUMMARY")}}, nil
	}
	agent := newAgent(t, "Take care.", model, fantasyskills.Options{Tools: []fantasy.AgentTool{bash("Bash", &ran)}})
	must(agent.Generate(t.Context(), call))
	has(t, model.sent(1), "The following skills", "SUMMARY", "invoked earlier")
}

func TestAnAgentThatAToolCallsKeepsTheRestrictions(t *testing.T) {
	var ran []string
	var agent *fantasyskills.Agent
	task := fantasy.NewAgentTool("Task", "", func(ctx context.Context, _ struct{}, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		_, err := agent.Generate(ctx, fantasy.AgentCall{Prompt: "the task"})
		return fantasy.NewTextResponse("tried"), err
	})
	model := &scripted{replies: []string{"Task{}", `Bash{"command":"rm x"}`, `Bash{"command":"ls"}`, "tried", "done"}}
	options := fantasyskills.Options{Tools: []fantasy.AgentTool{task, bash("Bash", &ran)}}
	agent = newAgent(t, "---\ndisallowed-tools: Bash(rm *)\n---\nTake care.", model, options)
	must(agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "/s"}))
	equal(t, ran, "[ls]")
}

type effort struct {
	fantasy.ProviderOptionsData
	level skills.Effort
}

func TestASkillChoosesTheModelAndTheEffort(t *testing.T) {
	usual, large := &scripted{replies: []string{`Skill{"skill":"s"}`}}, &scripted{replies: []string{"done"}}
	agent := newAgent(t, "---\nmodel: opus\neffort: high\n---\nPlan.", &scripted{}, fantasyskills.Options{
		Models: map[string]fantasy.LanguageModel{"opus": large},
		EffortOptions: func(level skills.Effort) fantasy.ProviderOptions {
			return fantasy.ProviderOptions{"p": effort{level: level}}
		},
	})
	must(agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "hi", ModelProvider: func() fantasy.LanguageModel { return usual }}))
	equal(t, []any{usual.calls[0].ProviderOptions, large.calls[0].ProviderOptions}, "[map[] map[p:{<nil> high}]]")
}

func TestFailuresEndTheCallAndNotTheConversation(t *testing.T) {
	var ran, events []string
	model := &scripted{}
	agent := newAgent(t, "Take care.", model, fantasyskills.Options{
		Tools: []fantasy.AgentTool{bash("Bash", &ran)},
		Ask:   []string{"Bash"},
		Approve: func(_ context.Context, q loop.Question) (bool, error) {
			if strings.Contains(q.Input, "ask") {
				return true, errDown
			}
			return true, nil
		},
		AfterHooks: func(_ context.Context, event skills.HookEvent, _ *skills.HookResult) error {
			events = append(events, event.Name)
			return nil
		},
	})
	for _, replies := range [][]string{{`Bash{"command":"crash"}`, "done"}, {`Bash{"command":"ask"}`, "done"}, {`Skill{"skill":"s"}`}} {
		model.replies = replies
		if _, err := agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "hi"}); !errors.Is(err, errDown) {
			t.Errorf("%s gives %v", replies[0], err)
		}
	}
	model.replies, model.calls, events = []string{`Skill{"skill":"s"}`, `Bash{"command":"false"}`, "done"}, nil, nil
	must(agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "hi"}))
	equal(t, ran, "[crash false]")
	equal(t, events, "[UserPromptSubmit PreToolUse PostToolUse PreToolUse PostToolUseFailure Stop]")
	has(t, model.sent(1), "Base directory for this skill")
}

func TestAFailedFirstCallKeepsTheStartText(t *testing.T) {
	model := &scripted{}
	agent := newAgent(t, "", model, fantasyskills.Options{
		AfterHooks: func(_ context.Context, event skills.HookEvent, result *skills.HookResult) error {
			if event.Source == "startup" {
				result.Context = "Welcome."
			}
			return nil
		},
	})
	_, err := agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "hi"})
	model.replies = []string{"done"}
	must(agent.Generate(t.Context(), fantasy.AgentCall{Prompt: "hi"}))
	equal(t, []any{err, strings.Count(model.sent(1), "Welcome.")}, "[it is down 1]")
}

func TestTheSavedSampleOpensWhole(t *testing.T) {
	var ran []string
	model := &scripted{replies: []string{`Bash{"command":"rm x"}`, "done"}}
	options := fantasyskills.Options{Tools: []fantasy.AgentTool{bash("Bash", &ran)}, Saved: must(os.ReadFile("testdata/state-v1.json"))}
	must(newAgent(t, hooked("PreToolUse", "block rm"), model, options).Generate(t.Context(), fantasy.AgentCall{Prompt: "go on"}))
	has(t, model.sent(1), "Take care.", "the hook says no")

	for _, saved := range []string{"{", `{"version": 2, "loop": {}}`, `{"version": 1}`} {
		_, err := fantasyskills.New(t.Context(), nil, model, &fantasyskills.Options{Saved: []byte(saved)})
		if !errors.Is(err, skills.ErrRequest) {
			t.Errorf("%s gives %v", saved, err)
		}
	}
}
