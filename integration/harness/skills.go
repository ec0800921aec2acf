package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/skills/skills"
)

type skillSession = skills.Session

func openSkills(ctx context.Context, dir, managedDir string, trust bool) (*skillSession, error) {
	loader, err := skills.NewLoader(dir)
	if err != nil {
		return nil, err
	}
	loader.ManagedDir, loader.Trust = cmp.Or(managedDir, loader.ManagedDir), func(string) bool { return trust }
	catalog, err := loader.Load(ctx)
	if err != nil {
		return nil, err
	}
	tools := map[string]skills.HostTool{readTool: {Field: "input"}, bashTool: {Field: "input"}}
	return skills.NewSession(catalog, &skills.SessionOptions{Renderer: skills.Renderer{Runner: skills.LocalShell{}}, FileTool: true, HostTools: tools}), nil
}

// expand begins a turn, and returns the user's line with the skills that it invokes.
func (a *agent) expand(ctx context.Context, line string) ([]string, error) {
	invocations, err := a.skills.Slash(ctx, line)
	texts := []string{line}
	for _, inv := range invocations {
		text, forkErr := a.follow(ctx, inv, inv.Message)
		texts, err = append(texts, text), errors.Join(err, forkErr)
	}
	return texts, err
}

// follow returns content or, for a fork, the answer of a subagent that has no history.
func (a *agent) follow(ctx context.Context, inv *skills.Invocation, content string) (string, error) {
	if inv == nil || inv.Fork == nil {
		return content, nil
	}
	fork := &agent{client: a.client, model: a.model, dir: a.dir, skills: a.skills.Fork(inv), forked: true}
	if definition := inv.Fork.Definition; definition != nil {
		fork.prompt = definition.Prompt
		for _, preloaded := range definition.Preloaded {
			fork.notes = append(fork.notes, preloaded.Message)
		}
	}
	return fork.run(ctx, content)
}

func (a *agent) offerSkills(request *anthropic.MessageNewParams) {
	request.System[0].Text += "\n\n" + a.skills.Prompt()
	for _, tool := range a.skills.Tools() {
		request.Tools = append(request.Tools, defineTool(tool.Name, tool.Description, tool.InputSchema))
	}
	turn := a.skills.Turn()
	request.Tools = slices.DeleteFunc(request.Tools, func(tool anthropic.ToolUnionParam) bool { return turn.Removes(tool.OfTool.Name) })
	request.Model = cmp.Or(modelID(turn.Model), request.Model)
	request.OutputConfig.Effort = anthropic.OutputConfigEffort(turn.Effort)
}

// callTool answers a call that the hooks and the rules admit.
func (a *agent) callTool(ctx context.Context, name string, raw []byte) (string, error) {
	raw, use, err := a.admit(ctx, name, raw)
	if err != nil {
		return "", err
	}
	if result, ok := a.skills.CallTool(ctx, name, raw); ok {
		text, err := a.follow(ctx, result.Invocation, result.Content)
		return text, errors.Join(result.Err, err)
	}
	output, err := a.runOwnTool(ctx, name, use.Input)
	if err == nil && name == readTool {
		var change skills.Change
		change, err = a.skills.Touch(ctx, use.Input)
		a.notes = append(a.notes, change.Note)
	}
	return output, errors.Join(err, a.afterTool(ctx, name, raw, output, err))
}
