package einoskills

import (
	"context"
	"encoding/json"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/skills/skills"
)

// An ownTool is one that the middleware adds to the agent.
type ownTool struct {
	info   *schema.ToolInfo
	answer func(ctx context.Context, input string) (string, error)
}

func (t ownTool) Info(context.Context) (*schema.ToolInfo, error) { return t.info, nil }

func (t ownTool) InvokableRun(ctx context.Context, input string, _ ...tool.Option) (string, error) {
	return t.answer(ctx, input)
}

func (r *run) tools() ([]tool.BaseTool, error) {
	tools := []tool.BaseTool{ownTool{&schema.ToolInfo{Name: stopTool}, answerStopCall}}
	for _, t := range skills.NewSession(nil, &r.sessionOptions).Tools() { // they depend on the options alone
		var parameters jsonschema.Schema
		if err := json.Unmarshal(t.InputSchema, &parameters); err != nil {
			return nil, err
		}
		info := &schema.ToolInfo{Name: t.Name, Desc: t.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&parameters)}
		tools = append(tools, ownTool{info, func(ctx context.Context, input string) (string, error) { return r.answer(ctx, t.Name, input) }})
	}
	return tools, nil
}

// answer gives a refusal as text, since an error would end the run.
func (r *run) answer(ctx context.Context, name, input string) (string, error) {
	if inFork, _, _ := tool.GetInterruptState[[]byte](ctx); inFork {
		return r.fork(ctx, nil)
	}
	result, _ := r.session.CallTool(ctx, name, []byte(input))
	inv := result.Invocation
	switch {
	case inv == nil || inv.Repeat:
		return result.Content, ctx.Err()
	case inv.Fork != nil:
		return r.fork(ctx, inv)
	}
	// A tool's result could hold neither the images nor the state, which must not be parted from
	// the text: a history that had only the text would have the skill without its hooks.
	r.tell(inv.Name, messageOf(inv))
	return "The skill is loaded, and its instructions follow.", nil
}
