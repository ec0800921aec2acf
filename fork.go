package skills

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// A Fork says how to start a subagent: for a skill with "context: fork", or for [Session.InvokeAgent].
type Fork struct {
	Agent      string `json:"agent"`      // the type of agent
	Background bool   `json:"background"` // the conversation need not wait for it
	// Definition comes from the agent's file. It is nil for one of [BuiltinAgents], and for a name that is left to the host.
	Definition *AgentDefinition
}

// forkJSON has the fields of a fork's definition beside its own.
type forkJSON struct {
	Agent      string `json:"agent"`
	Background bool   `json:"background"`
	AgentDefinition
}

// MarshalJSON puts the fields of the definition, empty if there is none, beside the fork's own.
func (f Fork) MarshalJSON() ([]byte, error) {
	definition := cmp.Or(f.Definition, &AgentDefinition{})
	return text.JSON(forkJSON{Agent: f.Agent, Background: f.Background, AgentDefinition: *definition})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Fork) UnmarshalJSON(data []byte) error {
	var form forkJSON
	err := json.Unmarshal(data, &form)
	*f = Fork{Agent: form.Agent, Background: form.Background}
	if form.Path != "" {
		f.Definition = &form.AgentDefinition
	}
	return err
}

// An AgentDefinition is a file in an agents folder. Its model, effort and disallowed tools are in the [Invocation].
type AgentDefinition struct {
	Path   string `json:"path"`
	Scope  Scope  `json:"scope,omitempty"`
	Prompt string `json:"prompt"` // the subagent's system prompt
	Tools  []Rule `json:"tools"`  // the only tools that it has, or nil for all; [Session.Fork] enforces them
	// MaxTurns, if not 0, is how many requests to the model the host is to allow the subagent.
	MaxTurns int `json:"maxTurns,omitempty"`
	// Hooks are as in [Frontmatter]. They apply in the session that [Session.Fork] returns.
	Hooks any `json:"hooks,omitempty"`
	// Preloaded are the agent's skills. Send their messages to the subagent before its task.
	Preloaded []*Invocation `json:"preloaded,omitempty"`
}

// fork makes the invocation a task for the agent that the skill names.
func (r *rendering) fork(trust Powers) error {
	s := r.skill
	name := r.agentName(trust)
	r.inv.Fork = &Fork{Agent: name, Background: s.file.Fields().Background}
	asker := ""
	if trust != 0 {
		asker = s.origin.Plugin.Name
	}
	agent, err := s.catalog.found.Agent(r.ctx, name, asker)
	switch {
	case err != nil:
		return err
	case agent == nil:
		r.problems.Add(diag.Info, diag.CodeHostAgent, s.Path(), 0,
			"no trusted agents folder has a file with \"name: %s\", so the agent is left to the host", name).
			WithFix("check the name; another plugin's agent is written plugin:name")
	default:
		r.useAgent(s.catalog, agent)
	}
	return nil
}

// checkForksAgent applies the deny rules that name an agent. One for the whole Agent tool does not stop a
// fork, which needs no tool.
func (r *rendering) checkForksAgent() error {
	if r.inv.Fork == nil {
		return nil
	}
	found := r.skill.catalog.found
	deny := slices.DeleteFunc(slices.Concat(found.Policy.Deny, r.limits.Deny), func(rule permission.Placed) bool {
		return rule.Removes(agentTool)
	})
	use := permission.Use{Tool: agentTool, Input: r.inv.Fork.Agent}
	return agentRefusal(use.Input, permission.Decide(r.ctx, permission.Places{}, permission.Rules{Deny: deny}, use))
}

// useAgent gives a fork what its agent defines.
func (r *rendering) useAgent(c *Catalog, agent *discover.Agent) {
	inv := r.inv
	inv.Fork.Agent = agent.Name
	fillRule := func(rule permission.Rule) Rule {
		return Rule(rule.WithFolders(func(name string) string {
			return cmp.Or(c.found.Folder(agent.Origin, name), r.skill.orEmpty().folderVariable(name))
		}))
	}
	inv.DisallowedTools = append(inv.DisallowedTools, convert(agent.DisallowedTools, fillRule)...)
	if agent.IsBuiltin() {
		return
	}
	inv.Model = cmp.Or(inv.Model, agent.Model)
	inv.Effort = cmp.Or(inv.Effort, Effort(agent.Effort))
	inv.Fork.Definition = &AgentDefinition{
		Path:     agent.Path,
		Scope:    Scope(agent.Origin.Scope),
		Prompt:   agent.Prompt,
		MaxTurns: agent.MaxTurns,
		Hooks:    agent.Hooks,
	}
	if agent.Tools != nil {
		inv.Fork.Definition.Tools = append([]Rule{}, convert(agent.Tools, fillRule)...)
	}
	r.problems = append(r.problems, agent.Problems...)
	reportBadHooks(agent.Hooks, agent.Path, 0, &r.problems)
	r.preload(c, convert(agent.Skills, func(skill string) string {
		if plugin := agent.Origin.Plugin.Name; plugin != "" && c.named(plugin+":"+skill) != nil {
			return plugin + ":" + skill // a plugin's agent means that plugin's skill
		}
		return skill
	}))
}

// preload adds a rendering for each of the named skills.
func (r *rendering) preload(c *Catalog, names []string) {
	for _, name := range names {
		skill, err := c.Lookup(name)
		if err != nil {
			r.problems.Add(diag.Warning, diag.CodeNotPreloaded, r.inv.Fork.Definition.Path, 0, "%v", err)
			continue
		}
		if slices.ContainsFunc(r.preloads, func(p *rendering) bool { return p.skill == skill }) {
			continue
		}
		r.preloads = append(r.preloads, &rendering{
			Renderer:   r.Renderer,
			ctx:        r.ctx,
			skill:      skill,
			lister:     r.lister,
			limits:     r.limits,
			after:      append([]*rendering{r}, r.preloads...),
			fileTool:   r.fileTool,
			scriptTool: r.scriptTool,
			running:    skill == r.skill,
			inline:     true,
		})
	}
}

// advancePreloads takes the agent's skills through a stage, and leaves out those that are refused.
func (r *rendering) advancePreloads(stage func(*rendering) error) error {
	if len(r.preloads) == 0 {
		return nil
	}
	var kept []*rendering
	agent := r.inv.Fork.Definition
	for _, preload := range r.preloads {
		var refusal *Error
		switch err := preload.advance(stage); {
		case err == nil:
			kept = append(kept, preload)
		case errors.As(err, &refusal):
			r.problems.Add(diag.Warning, diag.CodeNotPreloaded, agent.Path, 0, "%v", err)
		default:
			return err
		}
	}
	r.preloads = kept
	r.inv.Diagnostics = publicDiagnostics(r.problems)
	agent.Preloaded = convert(kept, func(p *rendering) *Invocation { return p.inv })
	return nil
}
