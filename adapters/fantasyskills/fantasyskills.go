// Package fantasyskills gives skills to an agent of charm.land/fantasy. [New] takes the place of
// fantasy.NewAgent. Its agent lists the skills, answers their tools and slash commands, applies their
// permissions and hooks to every tool, and runs their forks and agents. It is package [loop] in fantasy's terms.
//
// An [Agent] is one conversation. As with any fantasy agent, the host keeps the history: after each
// call, append the user's message and the Messages of each step.
package fantasyskills

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"charm.land/fantasy"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// Options configure an [Agent]. With the zero value no skill runs a command or a hook.
// Fantasy's other settings, such as the temperature and StopWhen, are fields of each call.
type Options struct {
	// System and Tools take the place of fantasy.WithSystemPrompt and fantasy.WithTools.
	System string
	Tools  []fantasy.AgentTool
	// Session configures the session. Its HostTools must say what each of the Tools is to rules and hooks.
	Session skills.SessionOptions

	// Ask names the tools that need the user's approval unless a rule, a skill or a hook grants the call.
	// Any other tool runs unless a rule or a hook restricts it.
	Ask []string
	// Approve asks the user. Without it, the answer is no.
	Approve func(ctx context.Context, question loop.Question) (bool, error)

	// Models are those that a skill may choose, by the name that it uses, such as "opus". For any other
	// name the agent's own model answers.
	Models map[string]fantasy.LanguageModel
	// EffortOptions returns the provider's form of an effort that a skill or an agent asks for. For that
	// step, each of its entries replaces the call's entry for the same provider.
	EffortOptions func(effort skills.Effort) fantasy.ProviderOptions

	// The rest are those of [loop.Options]. Saved is a result of [Agent.Save].
	Agents     []loop.Agent
	AfterHooks func(ctx context.Context, event skills.HookEvent, result *skills.HookResult) error
	Saved      []byte
	PerRequest bool
}

// An Agent is a fantasy agent with skills, for one conversation. Its calls take turns.
type Agent struct {
	catalog *skills.Catalog
	model   fantasy.LanguageModel
	options Options
	loop    *loop.Loop

	mu       sync.Mutex  // held through a call
	declared []loop.Tool // the host's tools, as the loop has them now
	state
}

var _ fantasy.Agent = (*Agent)(nil)

// stateVersion is that of the saved form. testdata holds a sample of each.
const stateVersion = 1

type state struct {
	// Told holds the digests of the texts that the loop takes the model to have, each with the name
	// of its skill, or "" for any other.
	Told map[string]string `json:"told,omitempty"`
	// Unsure are the lasting messages of a call that failed, other than skills. The host may not have kept them.
	Unsure []loop.Message `json:"unsure,omitempty"`
}

type savedAgent struct {
	Version int             `json:"version"`
	Loop    json.RawMessage `json:"loop"`
	state
}

// New returns an agent on model that has the skills of a catalog. opts may be nil.
func New(ctx context.Context, catalog *skills.Catalog, model fantasy.LanguageModel, opts *Options) (*Agent, error) {
	options := *cmp.Or(opts, &Options{})
	saved := savedAgent{state: state{Told: map[string]string{}}}
	if options.Saved != nil {
		err := json.Unmarshal(options.Saved, &saved)
		if err != nil || saved.Version != stateVersion || saved.Loop == nil {
			message := fmt.Sprintf("Options.Saved is damaged, or is not a result of Agent.Save in format version %d", stateVersion)
			return nil, &skills.Error{Code: skills.ErrRequest, Message: message, Err: err}
		}
	}
	a := &Agent{catalog: catalog, model: model, options: options, state: saved.state}
	tools, err := a.loopTools(options.Tools)
	if err != nil {
		return nil, err
	}
	a.declared = tools
	a.loop, err = loop.New(ctx, catalog, loop.Options{
		Tools:      tools,
		Ask:        options.Approve,
		AskAbout:   options.Ask,
		Subagent:   runSubagent,
		Agents:     options.Agents,
		Session:    options.Session,
		AfterHooks: options.AfterHooks,
		Saved:      saved.Loop,
		PerRequest: options.PerRequest,
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Save returns the conversation's state as JSON, for [Options.Saved]. It waits for a call to end.
func (a *Agent) Save() ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	saved, err := a.loop.Save()
	if err != nil {
		return nil, err
	}
	return json.Marshal(savedAgent{Version: stateVersion, Loop: saved, state: a.state})
}

// Session is [loop.Loop.Session], for what a user interface shows.
func (a *Agent) Session() *skills.Session { return a.loop.Session() }

// Close ends the conversation, as [loop.Loop.Close] does.
func (a *Agent) Close(ctx context.Context) error { return a.loop.Close(ctx) }

// Generate runs one turn. The call's Prompt, or else its last message if that is in the user's role,
// must be what the user typed: it begins a turn, and may invoke skills.
func (a *Agent) Generate(ctx context.Context, call fantasy.AgentCall) (*fantasy.AgentResult, error) {
	r := a.newRun(ctx, call)
	return r.turn(ctx, r.generate)
}

// Stream is [Agent.Generate] with callbacks.
func (a *Agent) Stream(ctx context.Context, stream fantasy.AgentStreamCall) (*fantasy.AgentResult, error) {
	r := a.newRun(ctx, settingsOf(stream))
	if stream.OnAgentStart != nil {
		stream.OnAgentStart()
	}
	result, err := r.turn(ctx, func(ctx context.Context) (*fantasy.AgentResult, error) { return r.stream(ctx, stream) })
	if err != nil {
		if stream.OnError != nil {
			stream.OnError(err)
		}
		return nil, err
	}
	if stream.OnFinish != nil {
		stream.OnFinish(result)
	}
	if stream.OnAgentFinish != nil {
		_ = stream.OnAgentFinish(result) // as fantasy does
	}
	return result, nil
}

// settingsOf returns a streaming call without its callbacks.
func settingsOf(stream fantasy.AgentStreamCall) fantasy.AgentCall {
	return fantasy.AgentCall{
		Prompt:           stream.Prompt,
		Files:            stream.Files,
		Messages:         stream.Messages,
		MaxOutputTokens:  stream.MaxOutputTokens,
		Temperature:      stream.Temperature,
		TopP:             stream.TopP,
		TopK:             stream.TopK,
		PresencePenalty:  stream.PresencePenalty,
		FrequencyPenalty: stream.FrequencyPenalty,
		ActiveTools:      stream.ActiveTools,
		ToolChoice:       stream.ToolChoice,
		Headers:          stream.Headers,
		ProviderOptions:  stream.ProviderOptions,
		OnRetry:          stream.OnRetry,
		OnAuthRefresh:    stream.OnAuthRefresh,
		MaxRetries:       stream.MaxRetries,
		ModelProvider:    stream.ModelProvider,
		StopWhen:         stream.StopWhen,
		PrepareStep:      stream.PrepareStep,
		RepairToolCall:   stream.RepairToolCall,
	}
}
