package loop

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
)

// ToolAgent is the name of the tool that starts a subagent.
const ToolAgent = "Agent"

// defaultAgent returns the agent of a task that names none.
func defaultAgent() string { return skills.BuiltinAgents()[0] }

// ErrMaxTurns is the error of [Loop.Request] in a subagent that has used up its agent's maxTurns.
// Return it from [Options.Subagent], and the caller's model is told so.
var ErrMaxTurns = errors.New("the subagent has used up its turns without an answer")

// An Agent is a kind of subagent that the host defines. One with the name of a built-in agent, such as
// Explore, gives that agent its prompt, and keeps its restrictions. An agent's file beats it.
type Agent struct {
	Name        string `json:"name"`
	Description string `json:"-"`                // tells the model when to use it
	Prompt      string `json:"prompt,omitempty"` // in place of [Options.System]
	// Tools, if not nil, are the only tools that it has.
	Tools []skills.Rule `json:"-"`
}

// A subagent is the state of a loop that runs one. Only its Turns and its StartText change.
type subagent struct {
	Agent
	ID       string `json:"id"`
	MaxTurns int    `json:"maxTurns,omitempty"`
	Turns    int    `json:"turns,omitempty"` // replies of the model so far
	// StartText is what the SubagentStart hooks said. They run once, so a compaction needs it from here.
	StartText string `json:"startText,omitempty"`
}

// Agent returns the name and the prompt of the agent that the loop runs. They are empty in the main conversation.
func (l *Loop) Agent() Agent {
	if l.state.Subagent == nil {
		return Agent{}
	}
	return l.state.Subagent.Agent
}

type callerKey struct{}

// Caller returns the loop whose tool or subagent was given ctx, or nil.
func Caller(ctx context.Context) *Loop {
	l, _ := ctx.Value(callerKey{}).(*Loop)
	return l
}

// Fork returns the loop for a subagent that a tool of the host's starts. It keeps this turn's restrictions
// and the hooks, and has no grant. The task comes with its first [Loop.Request].
func (l *Loop) Fork(task string) *Loop {
	child := l.child(nil, subagent{Agent: Agent{Name: defaultAgent()}})
	child.add(Message{Text: task})
	return child
}

func (l *Loop) child(inv *skills.Invocation, agent subagent) *Loop {
	agent.ID = rand.Text()
	caller := l.session
	if agent.Tools != nil {
		// inv must not get a Definition, which would take the place of a built-in agent's restrictions.
		// A fork keeps its caller's list of tools, so a caller in between has that.
		onlyTools := &skills.Fork{Agent: agent.Name, Definition: &skills.AgentDefinition{Tools: agent.Tools}}
		caller = caller.Fork(&skills.Invocation{Fork: onlyTools})
	}
	child := &Loop{options: l.options, session: caller.Fork(inv), asking: l.asking}
	child.state = state{Start: sourceStartup, Subagent: &agent}
	l.locked(func() { child.tools = l.tools })
	return child
}

// countTurn counts the model's last reply, and fails if a subagent may not have another. l.mu is held.
func (l *Loop) countTurn() error {
	replied := l.state.Replied
	l.state.Replied = false
	agent := l.state.Subagent
	if agent == nil || agent.MaxTurns == 0 {
		return nil
	}
	if replied {
		agent.Turns++
	}
	if agent.Turns >= agent.MaxTurns {
		return ErrMaxTurns
	}
	return nil
}

func noSubagent(skill string) *skills.Error {
	err := misuse("it runs in a subagent, and this host starts none")
	err.Skill = skill
	err.Detail = "set Options.Subagent"
	return err
}

// runSubagent gives the task of a fork or an agent to the host's subagent, and returns its answer.
func (l *Loop) runSubagent(ctx context.Context, inv *skills.Invocation) (string, error) {
	if l.options.Subagent == nil {
		return "", refuse(noSubagent(inv.Name))
	}
	agent, err := l.agentOf(inv)
	if err != nil {
		return "", err
	}
	definition := cmp.Or(inv.Fork.Definition, &skills.AgentDefinition{})
	child := l.child(inv, subagent{Agent: agent, MaxTurns: definition.MaxTurns})
	for _, preloaded := range definition.Preloaded {
		child.add(messageOf(preloaded))
	}
	task := messageOf(inv)
	child.add(Message{Text: task.Text, Images: task.Images})
	answer, err := l.options.Subagent(context.WithValue(ctx, callerKey{}, l), child)
	if errors.Is(err, ErrMaxTurns) {
		return fmt.Sprintf("The subagent stopped without an answer, at its limit of %d turns.", definition.MaxTurns), nil
	}
	return answer, err
}

// agentOf returns the agent that an invocation is for. It refuses one that nobody defines, which would run with every tool.
func (l *Loop) agentOf(inv *skills.Invocation) (Agent, error) {
	name := inv.Fork.Agent
	if definition := inv.Fork.Definition; definition != nil {
		return Agent{Name: name, Prompt: definition.Prompt}, nil
	}
	if agent, ok := l.hostAgent(name); ok {
		return agent, nil
	}
	if slices.Contains(skills.BuiltinAgents(), name) {
		return Agent{Name: name}, nil
	}
	message := fmt.Sprintf("there is no agent named %.200q", name)
	detail := "correct the name, or define it in an agent's file or in Options.Agents"
	return Agent{}, refuse(&skills.Error{Code: skills.ErrUnknown, Skill: inv.Name, Message: message, Detail: detail})
}

func (l *Loop) hostAgent(name string) (Agent, bool) {
	i := slices.IndexFunc(l.options.Agents, func(a Agent) bool { return a.Name == name })
	if i < 0 {
		return Agent{}, false
	}
	return l.options.Agents[i], true
}

// agentTool returns the tool that lists the agents and starts one. Its input is that of Claude Code's,
// which plugins' skills and hooks expect.
func (l *Loop) agentTool(ctx context.Context) (Tool, error) {
	inFiles, err := l.session.Agents(ctx)
	if err != nil {
		return Tool{}, err
	}
	var agents []Agent
	for _, agent := range inFiles {
		agents = append(agents, Agent{Name: agent.Name, Description: agent.Description})
	}
	general := Agent{Name: defaultAgent(), Description: "Does any task, with the tools that you have."}
	for _, agent := range append(slices.Clone(l.options.Agents), general) {
		listed := slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == agent.Name })
		if !listed && l.ruleOnAgent(ctx, agent.Name) != skills.DecisionDeny {
			agents = append(agents, agent)
		}
	}
	var description strings.Builder
	description.WriteString("Give a task to a subagent, and wait for its answer. " +
		"It does not see this conversation, so put all that it needs in the prompt. The agents are:\n")
	for _, agent := range agents {
		description.WriteString("\n- " + agent.Name + ": " + agent.Description)
	}
	schema := `{"type":"object","properties":{` +
		`"subagent_type":{"type":"string","description":"The agent's name, exactly as listed."},` +
		`"description":{"type":"string","description":"The task in a few words."},` +
		`"prompt":{"type":"string","description":"The whole task."}},` +
		`"required":["subagent_type","description","prompt"]`
	if l.options.Session.Dialect != skills.DialectGemini {
		schema += `,"additionalProperties":false`
	}
	return Tool{
		Name:        ToolAgent,
		Description: description.String(),
		InputSchema: json.RawMessage(schema + "}"),
		Run:         l.callAgent,
	}, nil
}

func (l *Loop) ruleOnAgent(ctx context.Context, name string) skills.Decision {
	return l.session.Decide(ctx, skills.ToolUse{Tool: ToolAgent, Input: name}).Decision
}

func (l *Loop) callAgent(ctx context.Context, call Call) (string, error) {
	var input struct {
		Agent  string `json:"subagent_type"`
		Prompt string `json:"prompt"`
	}
	if err := json.Unmarshal(call.Input, &input); err != nil || strings.TrimSpace(input.Prompt) == "" {
		return "", refuse(misuse("the input needs a subagent_type and a prompt, as text"))
	}
	name := cmp.Or(input.Agent, defaultAgent())
	inv, err := l.session.InvokeAgent(ctx, name, input.Prompt)
	if _, ok := l.hostAgent(name); ok && errors.Is(err, skills.ErrUnknown) {
		inv, err = &skills.Invocation{Message: input.Prompt, Fork: &skills.Fork{Agent: name}}, nil
	}
	var refusal *skills.Error
	if errors.As(err, &refusal) {
		return "", refuse(refusal)
	} else if err != nil {
		return "", err
	}
	// The rules and the user saw the name as the model wrote it.
	if inv.Fork.Agent != input.Agent && l.ruleOnAgent(ctx, inv.Fork.Agent) == skills.DecisionAsk {
		return "", refuse(misuse("call the agent by its exact name, %q", inv.Fork.Agent))
	}
	return l.runSubagent(ctx, inv)
}
