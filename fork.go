package skills

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/text"
)

// A Fork says how to start the subagent for a skill with "context: fork".
type Fork struct {
	Agent      string `json:"agent"`      // the type of agent
	Background bool   `json:"background"` // the conversation need not wait for it
	// Definition comes from the agent's file. It is nil for an agent of the host's own, such as Explore.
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
	return text.JSON(forkJSON{f.Agent, f.Background, *cmp.Or(f.Definition, &AgentDefinition{})})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Fork) UnmarshalJSON(data []byte) error {
	var form forkJSON
	err := json.Unmarshal(data, &form)
	if *f = (Fork{Agent: form.Agent, Background: form.Background}); form.Path != "" {
		f.Definition = &form.AgentDefinition
	}
	return err
}

// An AgentDefinition is a file in an agents folder. Its model, effort and disallowed tools are in the [Invocation].
type AgentDefinition struct {
	Path   string `json:"path"`
	Prompt string `json:"prompt"` // the subagent's system prompt
	Tools  []Rule `json:"tools"`  // the only tools that it has, or nil for all; [Session.Fork] enforces them
	// Preloaded are the agent's skills. Send their messages to the subagent before its task.
	Preloaded []*Invocation `json:"preloaded,omitempty"`
}

// useAgent gives a fork what its agent's file defines.
func (r *rendering) useAgent(name string) error {
	inv := r.inv
	agent, err := r.skill.catalog.found.Agent(r.ctx, name)
	if inv.Fork.Agent = name; agent == nil {
		if !slices.Contains([]string{skillfile.DefaultAgent, "Explore", "Plan"}, name) {
			r.problems.Add(diag.Info, diag.CodeHostAgent, r.skill.Path(), 0, "no trusted agents folder has a file with \"name: %s\", so the agent is left to the host", name).
				WithFix("check the name; a plugin's agent is written plugin:name")
		}
		return err
	}
	inv.Fork.Definition = &AgentDefinition{Path: agent.Path, Prompt: agent.Prompt}
	if agent.Tools != nil {
		inv.Fork.Definition.Tools = append([]Rule{}, r.skill.fillRules(agent.Tools)...)
	}
	inv.Model, inv.Effort = cmp.Or(inv.Model, agent.Model), cmp.Or(inv.Effort, Effort(agent.Effort))
	inv.DisallowedTools = append(inv.DisallowedTools, r.skill.fillRules(agent.DisallowedTools)...)
	r.problems = append(r.problems, agent.Problems...)
	r.preload(r.skill.catalog, convert(agent.Skills, func(skill string) string {
		if plugin, _, inPlugin := strings.Cut(name, ":"); inPlugin && r.skill.catalog.named(plugin+":"+skill) != nil {
			return plugin + ":" + skill // a plugin's agent means that plugin's skill
		}
		return skill
	}))
	return nil
}

func (r *rendering) preload(c *Catalog, names []string) {
	for _, name := range names {
		if skill, err := c.Lookup(name); err != nil {
			r.problems.Add(diag.Warning, diag.CodeNotPreloaded, r.inv.Fork.Definition.Path, 0, "%v", err)
		} else if !slices.ContainsFunc(r.preloads, func(p *rendering) bool { return p.skill == skill }) {
			r.preloads = append(r.preloads, &rendering{
				Renderer: r.Renderer, ctx: r.ctx, skill: skill, lister: r.lister, fileTool: r.fileTool, inline: true, running: skill == r.skill,
				limits: r.limits, after: append([]*rendering{r}, r.preloads...),
			})
		}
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
		if err := preload.advance(stage); err == nil {
			kept = append(kept, preload)
		} else if !errors.As(err, &refusal) {
			return err
		} else {
			r.problems.Add(diag.Warning, diag.CodeNotPreloaded, agent.Path, 0, "%v", err)
		}
	}
	r.preloads, r.inv.Diagnostics = kept, publicDiagnostics(r.problems)
	agent.Preloaded = convert(kept, func(p *rendering) *Invocation { return p.inv })
	return nil
}
