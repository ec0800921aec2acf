package fantasyskills

import (
	"context"
	"slices"
	"strings"
	"sync"

	"charm.land/fantasy"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// A run is one call of an [Agent]. Fantasy's own run ends at an answer, so a Stop hook that blocks
// starts another, and the steps of all make up the result.
type run struct {
	*Agent
	call fantasy.AgentCall // as the host gave it

	history []fantasy.Message    // without the system prompt
	steps   []fantasy.StepResult // those that have ended, each with the messages that were added before it
	offset  int                  // how many of them precede fantasy's current run
	added   []fantasy.Message    // before the current step
	lasting []loop.Message       // of all steps

	// The current step.
	request loop.Request
	batch   *batch

	failing sync.Mutex
	failure error // of a tool: fantasy's Generate ends the run at one, but does not return it
}

type runKey struct{}

// A part is one run of a plain fantasy agent.
type part func(context.Context) (*fantasy.AgentResult, error)

// newRun returns the run for a call. A call from within a tool of an agent with the same catalog is a
// subagent's, which must keep that agent's restrictions and hooks.
func (a *Agent) newRun(ctx context.Context, call fantasy.AgentCall) *run {
	if outer, _ := ctx.Value(runKey{}).(*run); outer != nil && outer.catalog == a.catalog {
		a = a.subagent(outer.loop.Fork(""), outer.declared)
	}
	return &run{Agent: a, call: call}
}

// subagent returns an agent like a on a child loop, which has the tools declared.
func (a *Agent) subagent(child *loop.Loop, declared []loop.Tool) *Agent {
	return &Agent{
		catalog:  a.catalog,
		model:    a.model,
		options:  a.options,
		loop:     child,
		declared: declared,
		state:    state{Told: map[string]string{}},
	}
}

// turn begins the user's turn, and runs it to its end.
func (r *run) turn(ctx context.Context, next part) (*fantasy.AgentResult, error) {
	ctx = context.WithValue(ctx, runKey{}, r)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.history = slices.Clone(r.call.Messages)
	if r.call.Prompt != "" || len(r.call.Files) > 0 {
		r.history = append(r.history, fantasy.NewUserMessage(r.call.Prompt, r.call.Files...))
	}
	if len(r.history) == 0 {
		return nil, &skills.Error{Code: skills.ErrRequest, Message: "the call has neither a prompt nor messages"}
	}
	last := r.history[len(r.history)-1]
	isSubagent := r.loop.Agent().Name != "" // its messages are a model's words
	if last.Role == fantasy.MessageRoleUser && !isSubagent {
		if err := r.loop.User(ctx, strings.Join(textsOf(last), "\n")); err != nil {
			return nil, err
		}
	}
	result, err := r.complete(ctx, next)
	if err != nil {
		r.doubtLasting()
	}
	return result, err
}

// complete runs fantasy's agent until the Stop hooks accept an answer, or something else ends the run.
func (r *run) complete(ctx context.Context, next part) (*fantasy.AgentResult, error) {
	var usage fantasy.Usage
	for {
		result, err := next(ctx)
		if err == nil {
			err = r.failure
		}
		if err != nil {
			return nil, err
		}
		last := result.Steps[len(result.Steps)-1]
		r.endStep(last)
		r.offset = len(r.steps)
		usage = sum(usage, result.TotalUsage)
		done := len(last.Content.ToolCalls()) > 0 // a stop condition or a tool has ended it
		if !done {
			if done, err = r.loop.Stop(ctx, last.Content.Text()); err != nil {
				return nil, err
			}
		}
		if done || r.mustStop(nil) {
			return &fantasy.AgentResult{Steps: r.steps, Response: result.Response, TotalUsage: usage}, nil
		}
	}
}

// withAdded returns the current step with the messages that were added before it, so that the host keeps them.
func (r *run) withAdded(step fantasy.StepResult) fantasy.StepResult {
	step.Messages = slices.Concat(r.added, step.Messages)
	return step
}

func (r *run) endStep(step fantasy.StepResult) {
	r.steps = append(r.steps, r.withAdded(step))
	r.history = append(r.history, step.Messages...)
	r.added = nil
}

// mustStop asks the host's stop conditions about the steps of the whole call. steps are those of fantasy's current run.
func (r *run) mustStop(steps []fantasy.StepResult) bool {
	all := slices.Concat(r.steps[:r.offset], steps)
	return slices.ContainsFunc(r.call.StopWhen, func(condition fantasy.StopCondition) bool { return condition(all) })
}

// placeholder is the prompt of fantasy's own runs, which need one. Each step replaces their messages.
const placeholder = "-"

func (r *run) generate(ctx context.Context) (*fantasy.AgentResult, error) {
	call := r.call
	call.Prompt = placeholder
	call.PrepareStep = r.prepareStep
	call.StopWhen = []fantasy.StopCondition{r.mustStop}
	call.ModelProvider = nil // a stepModel asks it
	return fantasy.NewAgent(r.model).Generate(ctx, call)
}

func (r *run) stream(ctx context.Context, host fantasy.AgentStreamCall) (*fantasy.AgentResult, error) {
	call := host
	call.Prompt = placeholder
	call.PrepareStep = r.prepareStep
	call.StopWhen = []fantasy.StopCondition{r.mustStop}
	call.ModelProvider = nil
	// These are about the whole call, so Agent.Stream calls them.
	call.OnAgentStart = nil
	call.OnAgentFinish = nil
	call.OnFinish = nil
	call.OnError = nil
	if host.OnStepStart != nil {
		call.OnStepStart = func(number int) error { return host.OnStepStart(r.offset + number) }
	}
	if host.OnStepFinish != nil {
		call.OnStepFinish = func(step fantasy.StepResult) error { return host.OnStepFinish(r.withAdded(step)) }
	}
	return fantasy.NewAgent(r.model).Stream(ctx, call)
}

// runSubagent runs a child loop with the model and the settings of the call that started it, so the
// host's PrepareStep and StopWhen bind it too. It is not streamed.
func runSubagent(ctx context.Context, child *loop.Loop) (string, error) {
	parent := ctx.Value(runKey{}).(*run)
	r := &run{Agent: parent.subagent(child, parent.declared), call: parent.call}
	r.call.ToolChoice = nil // it is about the caller's conversation
	result, err := r.complete(context.WithValue(ctx, runKey{}, r), r.generate)
	if err != nil {
		return "", err
	}
	return result.Response.Content.Text(), nil
}

func sum(a, b fantasy.Usage) fantasy.Usage {
	a.InputTokens += b.InputTokens
	a.OutputTokens += b.OutputTokens
	a.TotalTokens += b.TotalTokens
	a.ReasoningTokens += b.ReasoningTokens
	a.CacheCreationTokens += b.CacheCreationTokens
	a.CacheReadTokens += b.CacheReadTokens
	return a
}
