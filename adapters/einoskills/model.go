package einoskills

import (
	"context"
	"slices"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

func (m *middleware) WrapModel(ctx context.Context, inner model.BaseChatModel, _ *adk.ModelContext) (model.BaseChatModel, error) {
	return skilledModel{run: m.run(ctx), inner: inner}, nil
}

// A skilledModel changes each request at the last moment. The prompt thus never passes through the
// template of the agent's instruction, where a { would abort the run, and any summary is already made.
type skilledModel struct {
	run   *run
	inner model.BaseChatModel
}

func (s skilledModel) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	input, err := s.run.messagesForModel(ctx, input)
	if err != nil {
		return nil, err
	}
	chosen, opts := s.choose(opts)
	reply, err := chosen.Generate(ctx, input, opts...)
	if err != nil || len(reply.ToolCalls) > 0 {
		return reply, err
	}
	answer := *reply
	return &answer, s.run.conclude(ctx, &answer, answer.Content)
}

func (s skilledModel) Stream(
	ctx context.Context, input []*schema.Message, opts ...model.Option,
) (*schema.StreamReader[*schema.Message], error) {
	input, err := s.run.messagesForModel(ctx, input)
	if err != nil {
		return nil, err
	}
	chosen, opts := s.choose(opts)
	reply, err := chosen.Stream(ctx, input, opts...)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	callsTools := false
	see := func(chunk *schema.Message) {
		text.WriteString(chunk.Content)
		callsTools = callsTools || len(chunk.ToolCalls) > 0
	}
	end := func(failure error) (any, error) {
		if failure != nil || callsTools {
			return nil, failure
		}
		last := &schema.Message{Role: schema.Assistant}
		err := s.run.conclude(ctx, last, text.String())
		if isEmpty := last.Extra == nil && last.ToolCalls == nil; err != nil || isEmpty {
			return nil, err
		}
		return last, nil
	}
	return watch(reply, see, end), nil
}

// choose returns the turn's model, and options that offer it only the tools that the turn leaves.
func (s skilledModel) choose(opts []model.Option) (model.BaseChatModel, []model.Option) {
	r := s.run
	given := model.GetCommonOptions(nil, opts...)
	opts = append(slices.Clone(opts), model.WithTools(r.offered(given.Tools)))
	if given.DeferredTools != nil {
		opts = append(opts, model.WithDeferredTools(r.offered(given.DeferredTools)))
	}
	if more := r.options.ModelOptions; more != nil {
		opts = append(opts, more(r.loop.Session().Turn())...)
	}
	if chosen := r.options.Models[r.request.Model]; chosen != nil {
		return chosen, opts
	}
	return s.inner, opts
}

// offered returns those of tools that the loop offers now.
func (r *run) offered(tools []*schema.ToolInfo) []*schema.ToolInfo {
	offered := []*schema.ToolInfo{}
	for _, info := range tools {
		i := slices.IndexFunc(r.request.Tools, func(t skills.Tool) bool { return t.Name == info.Name })
		if i < 0 {
			continue
		}
		if info.Name == loop.ToolAgent && slices.Contains(r.ownNames, info.Name) { // its description lists the agents
			info = &schema.ToolInfo{Name: info.Name, Desc: r.request.Tools[i].Description, ParamsOneOf: info.ParamsOneOf}
		}
		offered = append(offered, info)
	}
	return offered
}

// messagesForModel returns the messages as the model is to see them.
func (r *run) messagesForModel(ctx context.Context, messages []*schema.Message) ([]*schema.Message, error) {
	carried, err := r.carry(ctx, messages) // first, since it may write the prompt anew
	if err != nil {
		return nil, err
	}
	system := schema.Message{Role: schema.System}
	if len(messages) > 0 && messages[0].Role == schema.System {
		system, messages = *messages[0], messages[1:]
	}
	system.Content = strings.Trim(system.Content+"\n\n"+r.request.System, "\n")
	var head []*schema.Message
	if system.Content != "" {
		head = append(head, &system)
	}
	for len(messages) > 0 && messages[0].Role == schema.System {
		head, messages = append(head, messages[0]), messages[1:]
	}
	return slices.Concat(head, carried, hideStopCalls(messages)), nil
}
