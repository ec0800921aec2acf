package skills

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// agentTool is the name by which rules know the tool that starts a subagent.
const agentTool = "Agent"

// An Agent is a kind of subagent that a file in an agents folder defines.
type Agent struct {
	Name        string `json:"name"`        // in a plugin, plugin:name
	Description string `json:"description"` // one line, written as in a [Listing]
	Path        string `json:"path"`
	Scope       Scope  `json:"scope"`
}

// BuiltinAgents returns general-purpose, Explore and Plan. They need no file, and their prompts are the host's.
// The last two cannot edit or start an agent, and a command of theirs that is not read-only is asked about.
func BuiltinAgents() []string { return skillfile.BuiltinAgents() }

// Agents reads the agent files of the trusted folders and plugins, and returns the agents by name with what
// is wrong in those files. A load does not read them, so each call does. It fails only if ctx is done.
// To list agents for the model, use [Session.Agents].
func (c *Catalog) Agents(ctx context.Context) ([]Agent, []Diagnostic, error) {
	agents, problems, err := c.orEmpty().found.Agents(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, agent := range agents {
		reportBadHooks(agent.Hooks, agent.Path, 0, &problems)
	}
	return convert(agents, publicAgent), publicDiagnostics(problems), nil
}

func publicAgent(a *discover.Agent) Agent {
	return Agent{Name: a.Name, Description: text.Inline(a.Description), Path: a.Path, Scope: Scope(a.Origin.Scope)}
}

// Agents returns the agents to offer the model: those of [Catalog.Agents] that have a description, and
// that the rules let this session start now. The built-in agents are not among them.
func (s *Session) Agents(ctx context.Context) ([]Agent, error) {
	now := s.snapshot()
	agents, _, err := now.catalog.Agents(ctx)
	return slices.DeleteFunc(agents, func(a Agent) bool {
		return a.Description == "" || now.checkAgent(ctx, a.Name) != nil
	}), err
}

// InvokeAgent gives a task to an agent by name, or to a built-in one. Pass the result to [Session.Fork].
// Its Name and its Skill are empty, and its Message is the task as it was given.
//
// A name that is not exact may differ in case, spaces, - and _. InvokeAgent fails with [ErrUnknown] if no
// agent or more than one has it, and with [ErrDenied] for a deny rule. An ask rule is for [Session.Permit] to report.
func (s *Session) InvokeAgent(ctx context.Context, name, task string) (*Invocation, error) {
	now := s.snapshot()
	agent, err := s.lookupAgent(ctx, now, name)
	if err != nil {
		s.options.Renderer.refuse(ctx, nil, err)
		return nil, err
	}
	r := s.newPreloading(ctx, now, &Invocation{Skill: new(Skill).orEmpty(), Content: task, Message: task, Fork: &Fork{}})
	r.useAgent(now.catalog, agent)
	if r.Withhold&PowerModel != 0 {
		r.inv.Model, r.inv.Effort = "", ""
	}
	if err := r.finishPreloads(); err != nil {
		return nil, err
	}
	r.report(ctx, r.inv)
	return r.inv, nil
}

func (s *Session) lookupAgent(ctx context.Context, now turnSnapshot, name string) (*discover.Agent, error) {
	agent, err := now.catalog.found.Agent(ctx, name, "")
	switch {
	case errors.Is(err, skillfile.ErrNotAgent): // a fork fails as unreadable, since the host might run it under that name
		return nil, newError(ErrUnknown, "", "%v", err)
	case err != nil:
		return nil, publicError(err, "")
	case agent != nil:
		return agent, now.checkAgent(ctx, agent.Name)
	}
	offered, err := s.Agents(ctx)
	if err != nil {
		return nil, err
	}
	unknown := newError(ErrUnknown, "", "there is no agent named %.200q", name)
	unknown.suggest(name, convert(offered, func(a Agent) string { return a.Name }))
	return nil, unknown
}

// checkAgent refuses an agent that the settings or this turn deny.
func (now turnSnapshot) checkAgent(ctx context.Context, name string) error {
	use := permission.Use{Tool: agentTool, Input: name}
	return agentRefusal(name, now.catalog.applyRules(ctx, now.turn.Limits(""), nil, use))
}

func agentRefusal(name string, verdict permission.Verdict) error {
	if verdict.Decision != permission.Deny {
		return nil
	}
	return newError(ErrDenied, "", "the agent %s is denied by %s", strconv.Quote(name), verdict.Restriction())
}
