package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/skills/skills"
)

// runHooks runs the hooks of an event, and does what any event's result asks for.
func (a *agent) runHooks(ctx context.Context, event skills.HookEvent) (skills.HookResult, error) {
	if a.stopped != nil {
		return skills.HookResult{}, a.stopped
	}
	result, err := a.skills.RunHooks(ctx, event)
	for _, failure := range result.Failures {
		fmt.Fprintln(os.Stderr, failure)
	}
	if result.SystemMessage != "" {
		fmt.Fprintln(os.Stderr, result.SystemMessage)
	}
	if a.notes = append(a.notes, result.Context); result.Stop {
		a.stopped = fmt.Errorf("a hook stopped the agent: %s", result.Reason)
		return result, a.stopped
	}
	return result, err
}

func (a *agent) beforeMessage(ctx context.Context, line string) error {
	result, err := a.runHooks(ctx, skills.HookEvent{Name: "UserPromptSubmit", Prompt: line})
	if result.Decision == skills.DecisionDeny {
		return fmt.Errorf("a hook blocked the message: %s", result.Reason)
	}
	return err
}

// admit lets the model run only the commands that are granted, and use its other tools unless they are
// restricted. It asks nobody, so an ask rule refuses. It returns the input as the hooks have left it.
func (a *agent) admit(ctx context.Context, tool string, input []byte) ([]byte, skills.ToolUse, error) {
	result, err := a.runHooks(ctx, skills.HookEvent{Name: "PreToolUse", Tool: tool, ToolInput: input})
	if err != nil {
		return nil, skills.ToolUse{}, err
	}
	if result.UpdatedInput != nil {
		input = result.UpdatedInput
	}
	use, err := a.skills.ToolUse(tool, input)
	switch {
	case err != nil:
	case result.Decision == skills.DecisionDeny || result.Decision == skills.DecisionAsk:
		err = fmt.Errorf("that is not permitted: %s", result.Reason)
	case tool == bashTool && result.Decision != skills.DecisionAllow && a.skills.Permit(ctx, use).Decision != skills.DecisionAllow:
		err = fmt.Errorf("that is not permitted: no skill grants %q now", use.Input)
	}
	return input, use, err
}

func (a *agent) afterTool(ctx context.Context, tool string, input []byte, output string, failure error) error {
	event := skills.HookEvent{Name: "PostToolUse", Tool: tool, ToolInput: input}
	if event.ToolResponse, _ = json.Marshal(output); failure != nil {
		event.Name = "PostToolUseFailure"
	}
	result, err := a.runHooks(ctx, event)
	a.notes = append(a.notes, result.Reason)
	return err
}

// mustGoOn reports whether a hook refuses the model's answer. continued says that one already has.
func (a *agent) mustGoOn(ctx context.Context, continued bool) (bool, error) {
	event := skills.HookEvent{Name: "Stop", StopHookActive: continued}
	if a.forked {
		event.Name = "SubagentStop"
	}
	result, err := a.runHooks(ctx, event)
	if err != nil || result.Decision != skills.DecisionDeny {
		return false, err
	}
	a.notes = append(a.notes, "A hook asks you to go on: "+result.Reason)
	return true, nil
}
