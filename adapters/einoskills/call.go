package einoskills

import (
	"context"
	"errors"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills/loop"
)

// A call is one use of a tool that the loop has admitted.
type call struct {
	*loop.Admitted
	run *run
}

type callKey struct{}

// admit returns the call if it may run. Otherwise it returns a refusal for the model, or an error,
// which may be an interrupt.
func (r *run) admit(ctx context.Context, tc *adk.ToolContext, input string) (*call, string, error) {
	if _, err := r.open(ctx, nil); err != nil {
		return nil, "", err
	}
	admitted, err := r.loop.Admit(ctx, r.loopCall(tc.CallID, tc.Name, input), r.batch(ctx))
	if refusal, ok := refusalIn(err); ok {
		return nil, refusal, r.save(ctx)
	}
	if err == nil && slices.Contains(r.partlyMapped, admitted.Name) { // by now the skills of its batch apply
		err = r.loop.Session().CheckCall(ctx, admitted.Name, admitted.Input)
	}
	if err = errors.Join(err, r.save(ctx)); err != nil {
		return nil, "", err
	}
	return &call{Admitted: admitted, run: r}, "", nil
}

// loopCall returns a call under the name that the agent lists its tool by. Eino hands middleware the alias
// that the model used, and no rule would match that. The loop refuses an alias that is not known here.
func (r *run) loopCall(id, name, input string) loop.Call {
	for listed, aliases := range r.config.ToolsConfig.ToolAliases {
		if slices.Contains(aliases.NameAliases, name) {
			name = listed
			break
		}
	}
	return loop.Call{ID: id, Name: name, Input: []byte(input)}
}

// batch returns the calls of the model's latest reply.
func (r *run) batch(ctx context.Context) []loop.Call {
	var calls []loop.Call
	for _, message := range slices.Backward(stored(ctx).Messages) {
		if message.Role != schema.Assistant {
			continue
		}
		for _, c := range message.ToolCalls {
			calls = append(calls, r.loopCall(c.ID, c.Function.Name, c.Function.Arguments))
		}
		break
	}
	return calls
}

// refusalIn returns the text for the model if err is a refusal. Any other error ends eino's run.
func refusalIn(err error) (string, bool) {
	var refusal *loop.Refusal
	if !errors.As(err, &refusal) {
		return "", false
	}
	return refusal.Content, true
}

// ask interrupts, if there is no Approve, until the run is resumed with an answer to this very input.
func (m *middleware) ask(ctx context.Context, asked loop.Question) (bool, error) {
	question := Question(asked)
	if m.options.Approve != nil {
		return m.options.Approve(ctx, question)
	}
	// At the tool's own address, the tool would take this interrupt for one that it made.
	ctx = compose.AppendAddressSegment(ctx, compose.AddressSegmentTool, "approval")
	_, _, shown := tool.GetInterruptState[Question](ctx)
	if _, answered, approved := tool.GetResumeContext[bool](ctx); answered && shown.Input == question.Input {
		return approved, nil
	}
	return false, tool.StatefulInterrupt(ctx, question, question)
}

func isInterrupt(err error) bool {
	_, interrupted := compose.IsInterruptRerunError(err)
	return interrupted
}

// finish follows a call that ran, and returns its failure, or one of its own.
func (c *call) finish(ctx context.Context, output string, failure error) error {
	if err := c.report(ctx, output, failure); err != nil {
		return errors.Join(failure, err)
	}
	return failure
}

// report tells the loop how a call ended, unless it was interrupted and will be made again.
func (c *call) report(ctx context.Context, output string, failure error) error {
	var err error
	if !isInterrupt(failure) {
		err = c.Finish(ctx, output, failure)
	}
	return errors.Join(err, c.run.save(ctx))
}
