package scenarios_test

import (
	"context"
	"errors"
	"slices"
	"strings"

	"charm.land/fantasy"
	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills/adapters/einoskills"
	"github.com/skills/skills/adapters/fantasyskills"
	"github.com/skills/skills/loop"
)

// A host keeps only its history and its saved state from one message to the next, as a server does.
type host interface {
	send(ctx context.Context, w *world, line string) error
	// summarize drops all of the history that the host may drop.
	summarize(ctx context.Context, w *world) error
}

func hosts() map[string]host {
	return map[string]host{
		"loop":              &loopHost{},
		"eino":              &einoHost{},
		"eino streaming":    &einoHost{streaming: true},
		"fantasy":           &fantasyHost{},
		"fantasy streaming": &fantasyHost{streaming: true},
	}
}

type loopHost struct {
	history []string
	saved   []byte
}

func (h *loopHost) with(ctx context.Context, w *world, work func(*loop.Loop) error) error {
	options := loop.Options{System: system, Ask: w.ask, Session: w.session, Saved: h.saved, PerRequest: true}
	for name, fields := range toolFields() {
		options.Tools = append(options.Tools, loop.Tool{
			Name:        name,
			InputSchema: schemaOf(fields),
			Preapproved: name != "execute",
			Parallel:    true,
			Run: func(_ context.Context, call loop.Call) (string, error) {
				return w.runTool(name, string(call.Input)), nil
			},
		})
	}
	options.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) {
		return (&loopHost{}).converse(ctx, w, child)
	}
	l, err := loop.New(ctx, w.catalog, options)
	if err == nil {
		err = work(l)
	}
	if err == nil {
		h.saved, err = l.Save()
	}
	return err
}

func (h *loopHost) converse(ctx context.Context, w *world, l *loop.Loop) (string, error) {
	for {
		request, err := l.Request(ctx)
		if err != nil {
			return "", err
		}
		for _, message := range request.Messages {
			h.history = append(h.history, message.Text+strings.Repeat(imageMark, len(message.Images)))
		}
		seen := append([]string{request.System}, h.history...)
		for _, t := range request.Tools {
			seen = append(seen, offer(t.Name, t.Description))
		}
		answer, calls, err := w.reply(seen)
		if err != nil {
			return "", err
		}
		h.history = append(h.history, answer)
		for _, result := range l.Calls(ctx, calls) {
			h.history = append(h.history, result.Content)
		}
		if len(calls) > 0 {
			continue
		}
		if done, err := l.Stop(ctx, answer); done || err != nil {
			return answer, err
		}
	}
}

func (h *loopHost) send(ctx context.Context, w *world, line string) error {
	return h.with(ctx, w, func(l *loop.Loop) error {
		if err := l.User(ctx, line); err != nil {
			return err
		}
		_, err := h.converse(ctx, w, l)
		return err
	})
}

func (h *loopHost) summarize(ctx context.Context, w *world) error {
	h.history = nil
	return h.with(ctx, w, func(l *loop.Loop) error { return l.Compact(ctx, loop.Auto, nil) })
}

type einoHost struct {
	streaming bool
	history   []*schema.Message
}

type einoModel struct{ *world }

func (m einoModel) Generate(_ context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	var seen []string
	for _, message := range input {
		text := message.Content
		for _, part := range message.UserInputMultiContent {
			text += part.Text
			if part.Image != nil {
				text += imageMark
			}
		}
		seen = append(seen, text)
	}
	for _, t := range model.GetCommonOptions(nil, opts...).Tools {
		seen = append(seen, offer(t.Name, t.Desc))
	}
	answer, calls, err := m.reply(seen)
	message := schema.AssistantMessage(answer, nil)
	for _, call := range calls {
		function := schema.FunctionCall{Name: call.Name, Arguments: string(call.Input)}
		message.ToolCalls = append(message.ToolCalls, schema.ToolCall{ID: call.ID, Function: function})
	}
	return message, err
}

func (m einoModel) Stream(ctx context.Context, in []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	message, err := m.Generate(ctx, in, opts...)
	return schema.StreamReaderFromArray([]*schema.Message{message}), err
}

type einoTool struct {
	*world
	name string
}

func (t einoTool) Info(context.Context) (*schema.ToolInfo, error) {
	parameters := map[string]*schema.ParameterInfo{}
	for _, field := range toolFields()[t.name] {
		parameters[field] = &schema.ParameterInfo{Type: schema.String}
	}
	return &schema.ToolInfo{Name: t.name, ParamsOneOf: schema.NewParamsOneOfByParams(parameters)}, nil
}

func (t einoTool) InvokableRun(_ context.Context, input string, _ ...tool.Option) (string, error) {
	return t.runTool(t.name, input), nil
}

func (h *einoHost) send(ctx context.Context, w *world, line string) error {
	config := &adk.ChatModelAgentConfig{Name: "main", Instruction: system, Model: einoModel{w}}
	for name := range toolFields() {
		config.ToolsConfig.Tools = append(config.ToolsConfig.Tools, einoTool{world: w, name: name})
	}
	config.Handlers = append(config.Handlers, einoskills.New(w.catalog, config, &einoskills.Options{
		Session: w.session,
		Ask:     []string{"execute"},
		Approve: func(ctx context.Context, q einoskills.Question) (bool, error) { return w.ask(ctx, loop.Question(q)) },
	}))
	agent, err := adk.NewChatModelAgent(ctx, config)
	if err != nil {
		return err
	}
	history := append(slices.Clone(h.history), schema.UserMessage(line))
	events := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent, EnableStreaming: h.streaming}).Run(ctx, history)
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		err = errors.Join(err, event.Err)
		if message, _, failure := adk.GetMessage(event); message != nil {
			history = append(history, message)
			err = errors.Join(err, failure)
		}
	}
	if err == nil {
		h.history = history
	}
	return err
}

func (h *einoHost) summarize(context.Context, *world) error {
	h.history = h.history[len(h.history)-1:] // it has the state
	return nil
}

type fantasyHost struct {
	streaming bool
	history   []fantasy.Message
	saved     []byte
}

type fantasyModel struct {
	fantasy.LanguageModel
	world *world
}

func (m fantasyModel) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	var seen []string
	for _, message := range call.Prompt {
		text := ""
		for _, part := range message.Content {
			text += textOfPart(part)
		}
		seen = append(seen, text)
	}
	for _, t := range call.Tools {
		seen = append(seen, offer(t.GetName(), t.(fantasy.FunctionTool).Description))
	}
	answer, calls, err := m.world.reply(seen)
	if len(calls) == 0 {
		return &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: answer}}}, err
	}
	response := &fantasy.Response{FinishReason: fantasy.FinishReasonToolCalls}
	for _, c := range calls {
		response.Content = append(response.Content, fantasy.ToolCallContent{ToolCallID: c.ID, ToolName: c.Name, Input: string(c.Input)})
	}
	return response, nil
}

func textOfPart(part fantasy.MessagePart) string {
	switch part := part.(type) {
	case fantasy.TextPart:
		return part.Text
	case fantasy.FilePart:
		return imageMark
	case fantasy.ToolResultPart:
		if failure, ok := part.Output.(fantasy.ToolResultOutputContentError); ok {
			return failure.Error.Error()
		}
		return part.Output.(fantasy.ToolResultOutputContentText).Text
	}
	return ""
}

func (m fantasyModel) Stream(ctx context.Context, call fantasy.Call) (fantasy.StreamResponse, error) {
	response, err := m.Generate(ctx, call)
	parts := []fantasy.StreamPart{
		{Type: fantasy.StreamPartTypeTextStart},
		{Type: fantasy.StreamPartTypeTextDelta, Delta: response.Content.Text()},
		{Type: fantasy.StreamPartTypeTextEnd},
	}
	for _, c := range response.Content.ToolCalls() {
		part := fantasy.StreamPart{Type: fantasy.StreamPartTypeToolCall, ID: c.ToolCallID, ToolCallName: c.ToolName, ToolCallInput: c.Input}
		parts = append(parts, part)
	}
	return slices.Values(append(parts, fantasy.StreamPart{Type: fantasy.StreamPartTypeFinish, FinishReason: response.FinishReason})), err
}

type fantasyTool struct {
	fantasy.AgentTool
	name string
}

func (t fantasyTool) Info() fantasy.ToolInfo {
	return fantasy.ToolInfo{Name: t.name, Parameters: propertiesOf(toolFields()[t.name]), Parallel: true}
}

func (h *fantasyHost) send(ctx context.Context, w *world, line string) error {
	options := &fantasyskills.Options{
		System: system, Session: w.session, Ask: []string{"execute"}, Approve: w.ask, Saved: h.saved, PerRequest: true,
	}
	for name := range toolFields() {
		run := func(_ context.Context, _ struct{}, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
			return fantasy.NewTextResponse(w.runTool(name, call.Input)), nil
		}
		options.Tools = append(options.Tools, fantasyTool{AgentTool: fantasy.NewAgentTool(name, "", run), name: name})
	}
	agent, err := fantasyskills.New(ctx, w.catalog, fantasyModel{world: w}, options)
	if err != nil {
		return err
	}
	var result *fantasy.AgentResult
	if h.streaming {
		result, err = agent.Stream(ctx, fantasy.AgentStreamCall{Messages: h.history, Prompt: line})
	} else {
		result, err = agent.Generate(ctx, fantasy.AgentCall{Messages: h.history, Prompt: line})
	}
	if err != nil {
		return err
	}
	h.history = append(h.history, fantasy.NewUserMessage(line))
	for _, step := range result.Steps {
		h.history = append(h.history, step.Messages...)
	}
	h.saved, err = agent.Save()
	return err
}

func (h *fantasyHost) summarize(context.Context, *world) error {
	h.history = nil
	return nil
}
