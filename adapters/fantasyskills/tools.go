package fantasyskills

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"

	"charm.land/fantasy"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// loopTools describes the host's tools to the loop.
func (a *Agent) loopTools(tools []fantasy.AgentTool) ([]loop.Tool, error) {
	var described []loop.Tool
	for _, tool := range tools {
		info := tool.Info()
		schema, err := json.Marshal(map[string]any{"properties": info.Parameters})
		if err != nil {
			return nil, err
		}
		preapproved := !slices.Contains(a.options.Ask, info.Name)
		described = append(described, loop.Tool{Name: info.Name, InputSchema: schema, Preapproved: preapproved})
	}
	return described, nil
}

// setTools gives a step the tools that the loop offers, each behind its guard.
func (r *run) setTools(ctx context.Context, prepared *fantasy.PrepareStepResult) error {
	hostTools := r.options.Tools
	if prepared.Tools != nil {
		hostTools = prepared.Tools
	}
	if err := r.declare(ctx, hostTools); err != nil {
		return err
	}
	prepared.Tools = []fantasy.AgentTool{} // nil would mean no change
	for _, offered := range r.request.Tools {
		if i := slices.IndexFunc(hostTools, func(t fantasy.AgentTool) bool { return t.Info().Name == offered.Name }); i >= 0 {
			prepared.Tools = append(prepared.Tools, guardedTool{AgentTool: hostTools[i], run: r})
			continue
		}
		var schema struct {
			Properties map[string]any
			Required   []string
		}
		if err := json.Unmarshal(offered.InputSchema, &schema); err != nil {
			return err
		}
		info := fantasy.ToolInfo{Name: offered.Name, Description: offered.Description}
		info.Parameters, info.Required = schema.Properties, schema.Required
		prepared.Tools = append(prepared.Tools, &ownTool{info: info, run: r})
	}
	return nil
}

// declare tells the loop of the host's tools if they have changed, and takes its new offer.
func (r *run) declare(ctx context.Context, tools []fantasy.AgentTool) error {
	described, err := r.loopTools(tools)
	if err != nil || reflect.DeepEqual(described, r.declared) {
		return err
	}
	if err := r.loop.SetTools(described); err != nil {
		return err
	}
	r.declared = described
	return r.nextRequest(ctx, nil)
}

// A batch holds the calls of Skill in one reply of the model. Fantasy runs a reply's calls in their
// order, so the first of them to run answers these, whose restrictions then bind the rest.
type batch struct {
	calls []loop.Call

	once    sync.Once
	results []loop.Result // those that fantasy has not yet asked for
}

func (b *batch) see(id, name, input string) {
	if name == skills.ToolSkill {
		b.calls = append(b.calls, loop.Call{ID: id, Name: name, Input: []byte(input)})
	}
}

func (r *run) applySkills(ctx context.Context) {
	r.batch.once.Do(func() { r.batch.results = r.loop.Calls(ctx, r.batch.calls) })
}

// respond turns a refusal into a result for the model. Any other error ends the call of the agent.
func (r *run) respond(response fantasy.ToolResponse, err error) (fantasy.ToolResponse, error) {
	var refusal *loop.Refusal
	if errors.As(err, &refusal) {
		return fantasy.NewTextErrorResponse(refusal.Content), nil
	}
	if err != nil {
		r.failing.Lock()
		defer r.failing.Unlock()
		r.failure = errors.Join(r.failure, err)
	}
	return response, err
}

// A guardedTool is one of the host's, behind the hooks, the rules and the user.
type guardedTool struct {
	fantasy.AgentTool
	run *run
}

func (t guardedTool) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	r := t.run
	r.applySkills(ctx)
	admitted, err := r.loop.Admit(ctx, loop.Call{ID: call.ID, Name: call.Name, Input: []byte(call.Input)}, nil)
	if err != nil {
		return r.respond(fantasy.ToolResponse{}, err)
	}
	call.Input = string(admitted.Input)
	response, err := t.AgentTool.Run(ctx, call)
	failure := err
	if err == nil && response.IsError {
		failure = errors.New(response.Content)
	}
	return r.respond(response, errors.Join(err, admitted.Finish(ctx, response.Content, failure)))
}

// An ownTool is one of the loop's. Fantasy runs these one at a time.
type ownTool struct {
	info    fantasy.ToolInfo
	options fantasy.ProviderOptions
	run     *run
}

func (t *ownTool) Info() fantasy.ToolInfo                             { return t.info }
func (t *ownTool) ProviderOptions() fantasy.ProviderOptions           { return t.options }
func (t *ownTool) SetProviderOptions(options fantasy.ProviderOptions) { t.options = options }

func (t *ownTool) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	r, b := t.run, t.run.batch
	r.applySkills(ctx)
	var result loop.Result
	i := slices.IndexFunc(b.results, func(result loop.Result) bool { return result.ID == call.ID })
	if i >= 0 && call.Name == skills.ToolSkill {
		result = b.results[i]
		b.results = slices.Delete(b.results, i, i+1)
	} else {
		result = r.loop.Calls(ctx, []loop.Call{{ID: call.ID, Name: call.Name, Input: []byte(call.Input)}})[0]
	}
	return r.respond(fantasy.NewTextResponse(result.Content), result.Err)
}
