package loop

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/skills/skills"
)

// A Tool is one of the host's tools.
type Tool struct {
	Name        string
	Description string
	InputSchema json.RawMessage // JSON Schema

	// As is the tool of Claude Code's that does the same, such as "Read", "Edit" or "Bash", or
	// [skills.ToolOther] if none does. It may be empty if Name is such a name or starts with mcp__, or if
	// the tool is in the HostTools of [Options.Session], which is the place for tools that [Loop.SetTools] brings later.
	As string
	// Fields gives Claude Code's names for the fields of the input, as [skills.HostTool.Fields] does.
	Fields map[string]string

	// Run runs a call that the rules, the hooks and the user have admitted. The model is given the text of an error.
	Run func(ctx context.Context, call Call) (string, error)
	// Preapproved says that a call needs no grant and no question, unless a hook restricts it or a rule may do so.
	Preapproved bool
	// Parallel lets a call run at the same time as its neighbours in a batch that are Parallel too.
	Parallel bool
}

// mapping returns what the tool is to rules and hooks.
func (t Tool) mapping(mapped map[string]skills.HostTool) skills.HostTool {
	if t.As == "" && t.Fields == nil {
		return mapped[t.Name]
	}
	return skills.HostTool{Tool: t.As, Fields: t.Fields}
}

// hostTools returns the HostTools of the session, with those of the tools added.
func hostTools(options Options) map[string]skills.HostTool {
	mapped := map[string]skills.HostTool{}
	maps.Copy(mapped, options.Session.HostTools)
	for _, tool := range options.Tools {
		mapped[tool.Name] = tool.mapping(mapped)
	}
	return mapped
}

// SetTools replaces the host's tools, as when an MCP server has connected. It checks them as [New] does.
// A new tool that stands for one of Claude Code's must be in the HostTools of [Options.Session] from the start.
func (l *Loop) SetTools(tools []Tool) error {
	mapped := l.options.Session.HostTools
	taken := map[string]bool{}
	for _, own := range l.session.Tools() {
		taken[own.Name] = true
	}
	for _, tool := range tools {
		mapping := tool.mapping(mapped)
		_, wasMapped := mapped[tool.Name]
		needsNoMapping := mapping.Tool == skills.ToolOther && !wasMapped
		switch {
		case taken[tool.Name]:
			return misuse("two tools are named %q", tool.Name)
		case !needsNoMapping && !reflect.DeepEqual(mapping, mapped[tool.Name]):
			return misuse("the tool %s was not mapped in this way when the loop was made: put it in Options.Session.HostTools", tool.Name)
		}
		if err := mapping.Check(tool.Name, tool.InputSchema); err != nil {
			return err
		}
		taken[tool.Name] = true
	}
	l.locked(func() {
		l.tools = slices.Clone(tools)
		l.ownTools = nil
	})
	return nil
}

// allTools returns the host's tools, and then the loop's own.
func (l *Loop) allTools(ctx context.Context) ([]Tool, error) {
	var host, own []Tool
	l.locked(func() { host, own = l.tools, l.ownTools })
	if own != nil {
		return slices.Concat(host, own), nil
	}
	for _, t := range l.session.Tools() {
		own = append(own, Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, Run: l.callSession})
	}
	hostHasOne := slices.ContainsFunc(host, func(t Tool) bool { return t.Name == ToolAgent })
	if l.options.Subagent != nil && l.state.Subagent == nil && !hostHasOne { // a subagent starts no agent
		tool, err := l.agentTool(ctx)
		if err != nil {
			return nil, err
		}
		own = append(own, tool)
	}
	for i := range own {
		own[i].Preapproved = !slices.Contains(l.options.AskAbout, own[i].Name)
	}
	l.locked(func() { l.ownTools = own })
	return slices.Concat(host, own), nil
}

// callSession answers a call of one of the session's tools.
func (l *Loop) callSession(ctx context.Context, call Call) (string, error) {
	result, _ := l.session.CallTool(ctx, call.Name, call.Input)
	if call.Name == skills.ToolSkillScript {
		result.Hooks.ForHost = nil // the session has decided without them, and let no grant count
		said, err := l.afterHooks(ctx, skills.HookEvent{Name: "PreToolUse", Tool: "Bash"}, result.Hooks)
		if err != nil {
			return "", err
		}
		l.add(Message{Text: said.Context})
	}
	inv := result.Invocation
	switch {
	case result.Err != nil && ctx.Err() != nil:
		return "", ctx.Err()
	case result.Err != nil:
		return "", &Refusal{Content: result.Content, Err: result.Err}
	case inv == nil || inv.Repeat:
		return result.Content, nil
	case inv.Fork != nil:
		return l.runSubagent(ctx, inv)
	}
	l.add(messageOf(inv)) // with most providers, a tool's result cannot hold the images
	return "The skill is loaded, and its instructions follow.", nil
}
