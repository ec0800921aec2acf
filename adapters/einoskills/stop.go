package einoskills

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/cloudwego/eino/schema"
)

// Eino goes on only after a tool call, so a Stop hook that blocks adds a call of this tool to the
// answer. The next request then passes through all of the host's middleware and counts toward
// MaxIterations. The model sees neither the tool nor the call.
const (
	stopTool     = "SkillStopHook"
	stopCallMark = "stophook_" // starts the id of such a call
	stopResult   = "A Stop hook makes the agent go on."
)

// conclude runs the Stop hooks on an answer that calls no tool, and adds the outcome to message.
func (r *run) conclude(ctx context.Context, message *schema.Message, answer string) error {
	done, err := r.loop.Stop(ctx, answer)
	if err != nil {
		return err
	}
	if !done {
		message.ToolCalls = []schema.ToolCall{{
			ID:       stopCallMark + rand.Text(),
			Type:     "function",
			Function: schema.FunctionCall{Name: stopTool, Arguments: "{}"},
		}}
	}
	return errors.Join(r.stamp(message), r.save(ctx))
}

// hideStopCalls takes out the calls of stopTool and their results. A provider may refuse a call that its
// model did not make.
func hideStopCalls(messages []*schema.Message) []*schema.Message {
	var shown []*schema.Message
	for _, message := range messages {
		isResult := strings.HasPrefix(message.ToolCallID, stopCallMark)
		switch {
		case isResult && message.Content == stopResult:
			continue
		case isResult: // in a history with a state of version 1, it is the hook's reason
			message = schema.UserMessage(message.Content)
		case len(message.ToolCalls) == 1 && strings.HasPrefix(message.ToolCalls[0].ID, stopCallMark):
			answer := *message
			answer.ToolCalls = nil
			message = &answer
		}
		shown = append(shown, message)
	}
	return shown
}
