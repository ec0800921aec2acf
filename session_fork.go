package skills

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/skillfile"
	"github.com/skills/skills/internal/turn"
)

// Fork returns the session for the subagent that runs inv, which is a skill's or comes from [Session.InvokeAgent].
// It has this session's catalog and hooks, and no history but the agent's preloaded skills. For as long as it
// lives, it holds inv's tools, model, effort and hooks, the tools and hooks of its agent, and what this turn
// disallows. It cannot invoke a skill that it or an ancestor was forked for, and changes nothing here but the
// usage counts. With a nil inv it suits a subagent of the host's own.
func (s *Session) Fork(inv *Invocation) *Session {
	now := s.snapshot()
	child := newSession(now.catalog, s.options)
	child.isFork = true
	child.usage = s.usage
	child.ranking = now.lister.Usage
	child.inheritHooks(s)
	child.forkedFor = slices.Clone(s.forkedFor)
	for _, e := range now.turn.Effects {
		if len(e.Disallowed) > 0 || e.Only != nil || e.OnlyReads {
			child.turn.Add(e.Inherited())
		}
	}
	if inv != nil {
		child.startOn(child.restore(inv))
	}
	child.prompt = child.writePrompt()
	return child
}

// startOn gives a new fork what its invocation and its agent ask for.
func (s *Session) startOn(inv *Invocation) {
	s.turn.Add(s.catalog.forkEffect(inv))
	if inv.Name != "" {
		s.forkedFor = append(s.forkedFor, inv.Skill.ID())
	}
	s.activateFor(inv)
	for _, preloaded := range inv.definition().Preloaded {
		preloaded = s.restore(preloaded)
		s.activateFor(preloaded)
		s.enter(preloaded, effectOf(preloaded).Inherited(), 0)
	}
}

// agentEffectPrefix starts the id of the effect of an agent that was started by name.
const agentEffectPrefix = "agent:"

// forkEffect is the effect of an invocation and of its agent on the session that runs it.
func (c *Catalog) forkEffect(inv *Invocation) turn.Effect {
	e := effectOf(inv)
	e.Lasting = true
	if inv.Fork == nil {
		return e
	}
	name, agent := inv.Fork.Agent, inv.Fork.Definition
	if inv.Name == "" {
		e.ID = agentEffectPrefix + name
		e.Name = name
	}
	switch {
	case agent == nil:
		e.OnlyReads = skillfile.OnlyReads(name)
	case agent.Tools != nil:
		e.Only = append([]permission.Rule{}, internalRules(agent.Tools)...)
		e.Folders = inv.Skill.ruleFolders()
		for _, o := range c.found.Plugins() {
			if strings.HasPrefix(name, o.Plugin.Name+":") {
				e.Folders = append(e.Folders, o.Plugin.Folders()...)
			}
		}
	}
	return e
}

// effectToday returns what the skill or the agent behind a saved effect would now ask of the host.
// An agent that can no longer be used asks nothing: its restrictions were saved.
func (s *Session) effectToday(ctx context.Context, id string) (*Invocation, error) {
	name, isAgent := strings.CutPrefix(id, agentEffectPrefix)
	if !isAgent {
		today, err := s.currentEffects(ctx, s.catalog.ByID(id))
		if errors.Is(err, skillfile.ErrNotAgent) {
			err = nil
		}
		return today, err
	}
	today := &Invocation{}
	if agent, _ := s.catalog.found.Agent(ctx, name, ""); agent != nil && s.options.Renderer.Withhold&PowerModel == 0 {
		today.Model, today.Effort = agent.Model, Effort(agent.Effort)
	}
	return today, ctx.Err()
}

// restore finds the skill of an invocation that has been through JSON. Its restrictions hold as they
// are, but it has only the hooks that the files of its skill and its agent declare, and grants nothing.
func (s *Session) restore(inv *Invocation) *Invocation {
	if inv.Skill != nil {
		return inv
	}
	c := s.catalog
	found := *inv
	found.Skill = c.named(inv.Name).orEmpty()
	found.AllowedTools = nil
	found.Hooks = nil
	mayHaveHooks := found.Skill.Trusted() || s.options.Renderer.Trust != nil // which is asked before each of them runs
	if inv.Hooks != nil && mayHaveHooks {
		found.Hooks = found.Skill.Frontmatter().Hooks
	}
	if inv.definition().Hooks != nil {
		fork, definition := *inv.Fork, *inv.Fork.Definition
		definition.Hooks = nil
		if agent, _ := c.found.Agent(context.Background(), fork.Agent, ""); agent != nil {
			definition.Hooks = agent.Hooks
			definition.Scope = Scope(agent.Origin.Scope)
		}
		fork.Definition = &definition
		found.Fork = &fork
	}
	return &found
}

// Preload renders skills without arguments for a subagent of the host's own: call it on the session
// that Fork(nil) returned, and send their messages before the task. They keep their restrictions and
// hooks, and grant nothing. One that is missing, or that the model may not call, is left out with a diagnostic.
func (s *Session) Preload(ctx context.Context, names ...string) ([]*Invocation, []Diagnostic, error) {
	now := s.snapshot()
	agent := &AgentDefinition{}
	r := s.newPreloading(ctx, now, &Invocation{Fork: &Fork{Definition: agent}})
	r.preload(now.catalog, names)
	if err := r.finishPreloads(); err != nil {
		return nil, nil, err
	}
	for _, p := range r.preloads {
		inv := p.inv
		s.activate(inv.Skill, p.hooks)
		s.enter(inv, effectOf(inv).Inherited(), now.turn.Number)
		r.report(ctx, inv)
	}
	return agent.Preloaded, r.inv.Diagnostics, nil
}

// newPreloading returns a rendering of no skill, which only holds the skills that inv's agent preloads.
func (s *Session) newPreloading(ctx context.Context, now turnSnapshot, inv *Invocation) *rendering {
	r := s.newRendering(ctx, now, nil, Request{})
	r.inv = inv
	return r
}

func (r *rendering) finishPreloads() error {
	for _, stage := range stages() {
		if err := r.advancePreloads(stage); err != nil {
			return err
		}
	}
	r.inv.Diagnostics = publicDiagnostics(r.problems)
	return r.ctx.Err()
}

func (inv *Invocation) definition() *AgentDefinition {
	return cmp.Or(cmp.Or(inv.Fork, &Fork{}).Definition, &AgentDefinition{})
}

// ruleFolders are the folders that variables may have put into the skill's rules.
func (s *Skill) ruleFolders() []string {
	folders := s.orEmpty().origin.Plugin.Folders()
	if s.Dir() == "" {
		return folders
	}
	return append([]string{s.Dir()}, folders...)
}
