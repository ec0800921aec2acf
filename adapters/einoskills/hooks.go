package einoskills

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
)

// Eino goes on only after a tool call, so a Stop hook that blocks adds a call of this tool to the
// answer. The next request then passes through all of the host's middleware and counts toward
// MaxIterations. The model sees neither the tool nor the call.
const (
	stopTool     = "SkillStopHook"
	stopCallMark = "stophook_" // starts the id of such a call
)

// runHooks runs the hooks of an event, and passes their context on to the model.
func (r *run) runHooks(ctx context.Context, event skills.HookEvent) (skills.HookResult, error) {
	result, err := r.session.RunHooks(ctx, event)
	if err == nil && r.options.AfterHooks != nil {
		err = r.options.AfterHooks(ctx, event, &result)
	}
	if err == nil && result.Stop {
		err = &skills.Error{Code: skills.ErrDenied, Message: strings.TrimSuffix("a hook stopped the agent: "+result.Reason, ": ")}
	}
	r.say(result.Context)
	return result, err
}

// conclude runs the Stop hooks on an answer that calls no tool, and adds the outcome to message.
func (r *run) conclude(ctx context.Context, message *schema.Message, answer string) error {
	event := skills.HookEvent{Name: "Stop", StopHookActive: r.Run.Continued, Extra: map[string]any{"last_assistant_message": answer}}
	if r.parent != nil {
		event.Name = "SubagentStop"
	}
	said, err := r.runHooks(ctx, event)
	if err != nil {
		return err
	}
	if said.Decision == skills.DecisionDeny {
		input, _ := json.Marshal(stopInput{said.Reason}) // a string always encodes
		r.Run.Continued = true
		message.ToolCalls = []schema.ToolCall{{
			ID: stopCallMark + rand.Text(), Type: "function", Function: schema.FunctionCall{Name: stopTool, Arguments: string(input)},
		}}
	}
	return errors.Join(r.stamp(message), r.save(ctx))
}

type stopInput struct {
	Reason string `json:"reason"`
}

func answerStopCall(_ context.Context, input string) (string, error) {
	var in stopInput
	err := json.Unmarshal([]byte(input), &in)
	return "A Stop hook asks you to go on: " + in.Reason, err
}

// hideStopCalls takes the calls of stopTool out, and gives their results the user's role. A provider
// may refuse a call that its model did not make.
func hideStopCalls(messages []*schema.Message) []*schema.Message {
	messages = slices.Clone(messages)
	for i, message := range messages {
		if strings.HasPrefix(message.ToolCallID, stopCallMark) {
			messages[i] = schema.UserMessage(message.Content)
		} else if len(message.ToolCalls) == 1 && strings.HasPrefix(message.ToolCalls[0].ID, stopCallMark) {
			answer := *message
			answer.ToolCalls, messages[i] = nil, &answer
		}
	}
	return messages
}
