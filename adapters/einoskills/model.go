package einoskills

import (
	"context"
	"slices"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"
)

func (m *middleware) WrapModel(ctx context.Context, inner model.BaseChatModel, _ *adk.ModelContext) (model.BaseChatModel, error) {
	return skilledModel{m.run(ctx), inner}, nil
}

// A skilledModel changes each request at the last moment. The prompt thus never passes through the
// template of the agent's instruction, where a { would abort the run, and any summary is already made.
type skilledModel struct {
	run   *run
	inner model.BaseChatModel
}

func (s skilledModel) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	chosen, opts := s.choose(opts)
	reply, err := chosen.Generate(ctx, s.run.request(input), opts...)
	if err != nil || len(reply.ToolCalls) > 0 {
		return reply, err
	}
	answer := *reply
	return &answer, s.run.conclude(ctx, &answer, answer.Content)
}

func (s skilledModel) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	chosen, opts := s.choose(opts)
	reply, err := chosen.Stream(ctx, s.run.request(input), opts...)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	callsTools := false
	return watch(reply, func(chunk *schema.Message) {
		text.WriteString(chunk.Content)
		callsTools = callsTools || len(chunk.ToolCalls) > 0
	}, func() (any, error) {
		last := &schema.Message{Role: schema.Assistant}
		if callsTools {
			return nil, nil
		} else if err := s.run.conclude(ctx, last, text.String()); err != nil || last.Extra == nil && last.ToolCalls == nil {
			return nil, err
		}
		return last, nil
	}), nil
}

// choose returns the turn's model, and options that offer it only the tools that the turn leaves.
func (s skilledModel) choose(opts []model.Option) (model.BaseChatModel, []model.Option) {
	turn, given := s.run.session.Turn(), model.GetCommonOptions(nil, opts...)
	offered := func(tools []*schema.ToolInfo) []*schema.ToolInfo {
		return slices.DeleteFunc(slices.Clone(tools), func(t *schema.ToolInfo) bool { return t.Name == stopTool || turn.Removes(t.Name) })
	}
	opts = append(slices.Clone(opts), model.WithTools(offered(given.Tools)))
	if given.DeferredTools != nil {
		opts = append(opts, model.WithDeferredTools(offered(given.DeferredTools)))
	}
	if more := s.run.options.ModelOptions; more != nil {
		opts = append(opts, more(turn)...)
	}
	if chosen := s.run.options.Models[turn.Model]; chosen != nil {
		return chosen, opts
	}
	return s.inner, opts
}

// request returns the messages as the model is to see them.
func (r *run) request(messages []*schema.Message) []*schema.Message {
	carried := r.carry(messages) // first, since it may write the prompt anew
	system := schema.Message{Role: schema.System}
	if len(messages) > 0 && messages[0].Role == schema.System {
		system, messages = *messages[0], messages[1:]
	}
	parts := slices.DeleteFunc([]string{r.Run.Prompt, system.Content, r.session.Prompt()}, func(part string) bool { return part == "" })
	system.Content = strings.Join(parts, "\n\n")
	var head []*schema.Message
	if system.Content != "" {
		head = append(head, &system)
	}
	for len(messages) > 0 && messages[0].Role == schema.System {
		head, messages = append(head, messages[0]), messages[1:]
	}
	return slices.Concat(head, carried, hideStopCalls(messages))
}
