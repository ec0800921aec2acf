package einoskills

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// An ownTool is one that the middleware adds to the agent.
type ownTool struct{ info *schema.ToolInfo }

func (t ownTool) Info(context.Context) (*schema.ToolInfo, error) { return t.info, nil }

func (t ownTool) InvokableRun(ctx context.Context, _ string, _ ...tool.Option) (string, error) {
	if t.info.Name == stopTool {
		return stopResult, nil
	}
	c := ctx.Value(callKey{}).(*call)
	if inFork, _, _ := tool.GetInterruptState[[]byte](ctx); inFork {
		return c.run.fork(ctx, nil)
	}
	return c.Run(ctx)
}

// addTools notes the agent's tools, and returns them with the loop's own.
func (r *run) addTools(ctx context.Context, tools []tool.BaseTool) ([]tool.BaseTool, error) {
	for _, t := range tools {
		info, err := t.Info(ctx)
		if err != nil {
			return nil, err
		}
		r.hostTools = append(r.hostTools, info)
	}
	own, err := r.ownTools(ctx)
	if err != nil {
		return nil, err
	}
	tools = append(slices.Clone(tools), ownTool{&schema.ToolInfo{Name: stopTool}})
	r.ownNames = []string{stopTool}
	for _, t := range own {
		info := &schema.ToolInfo{Name: t.Name, Desc: t.Description}
		var parameters jsonschema.Schema
		if err := json.Unmarshal(t.InputSchema, &parameters); err != nil {
			return nil, err
		}
		info.ParamsOneOf = schema.NewParamsOneOfByJSONSchema(&parameters)
		tools = append(tools, ownTool{info})
		r.ownNames = append(r.ownNames, t.Name)
	}
	return tools, nil
}

// ownTools returns the tools that the conversation's loop will have. Eino needs them before that loop can
// be opened, so they come from an empty one. Only an agent that has others to call on gets the Agent tool.
func (r *run) ownTools(ctx context.Context) ([]skills.Tool, error) {
	options := loop.Options{Session: r.options.Session}
	options.Session.Renderer.Observe = nil
	hasItsOwn := slices.ContainsFunc(r.hostTools, func(t *schema.ToolInfo) bool { return t.Name == loop.ToolAgent })
	if r.parent == nil && r.config.Model != nil && !hasItsOwn {
		inFiles, _, err := r.catalog.Agents(ctx)
		if err != nil {
			return nil, err
		}
		if len(inFiles) > 0 || len(r.options.Agents) > 0 {
			options.Subagent = r.fork
		}
	}
	empty, err := loop.New(ctx, &skills.Catalog{}, options)
	if err != nil {
		return nil, err
	}
	request, err := empty.Request(ctx)
	return request.Tools, err
}

// loopTools describes the agent's tools to the loop, with any that later middleware has added.
func (r *run) loopTools(ctx context.Context) ([]loop.Tool, error) {
	agent := stored(ctx)
	var tools []loop.Tool
	for _, info := range slices.Concat(r.hostTools, agent.ToolInfos, agent.DeferredToolInfos) {
		described := slices.ContainsFunc(tools, func(t loop.Tool) bool { return t.Name == info.Name })
		if described || slices.Contains(r.ownNames, info.Name) {
			continue
		}
		t, err := r.loopTool(info)
		if err != nil {
			return nil, err
		}
		tools = append(tools, t)
	}
	return tools, nil
}

// loopTool gives the loop a tool's schema to check if the host has written Fields for it. Any other tool may be
// mapped in part or not at all, as in a plain agent, and each of its calls is checked instead.
func (r *run) loopTool(info *schema.ToolInfo) (loop.Tool, error) {
	t := loop.Tool{Name: info.Name, InputSchema: json.RawMessage("{}"), Preapproved: !slices.Contains(r.options.Ask, info.Name)}
	parameters, err := info.ToJSONSchema()
	if err != nil {
		return t, err
	}
	inputSchema := t.InputSchema
	if parameters != nil {
		if inputSchema, err = json.Marshal(parameters); err != nil {
			return t, err
		}
	}
	mapping, mapped := r.options.Session.HostTools[info.Name]
	if !mapped && !needsMapping(info.Name) {
		t.As = skills.ToolOther
	}
	if mapping.Fields != nil {
		t.InputSchema = inputSchema
	} else if mapping.Check(info.Name, inputSchema) != nil {
		r.partlyMapped = append(r.partlyMapped, info.Name)
	}
	return t, nil
}

// needsMapping reports a tool that plainly runs commands or opens files. The loop refuses it without a mapping.
func needsMapping(name string) bool {
	return slices.Contains([]string{"bash", "shell", "read", "write", "edit"}, strings.ToLower(name))
}
