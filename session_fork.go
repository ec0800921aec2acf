package skills

import (
	"context"
	"slices"
)

// Fork returns the session for the subagent that runs inv. It has this session's catalog and hooks,
// and no history but the agent's preloaded skills. For as long as it lives, it holds inv's tools, model,
// effort and hooks, the tools of its agent, and what this turn disallows. It cannot invoke a skill that
// it or an ancestor was forked for, and changes nothing here but the usage counts. With a nil inv it
// suits a subagent that no skill asked for.
func (s *Session) Fork(inv *Invocation) *Session {
	now := s.snapshot()
	child := newSession(now.catalog, s.options)
	child.usage, child.ranking, child.hooks, child.forkedFor = s.usage, now.lister.Usage, now.hooks, slices.Clone(s.forkedFor)
	for _, e := range now.turn.Effects {
		if len(e.Disallowed) > 0 || e.Only != nil {
			child.turn.Add(e.Inherited())
		}
	}
	if child.isFork = true; inv != nil {
		inv = now.catalog.withSkill(inv)
		child.forkedFor = append(child.forkedFor, inv.Skill.ID())
		effect := effectOf(inv)
		effect.Lasting = true
		child.turn.Add(effect)
		child.activate(inv.Skill, inv.Hooks)
		if inv.Fork != nil && inv.Fork.Definition != nil {
			for _, preloaded := range inv.Fork.Definition.Preloaded {
				preloaded = now.catalog.withSkill(preloaded)
				child.enter(preloaded, effectOf(preloaded).Inherited(), 0)
			}
		}
	}
	child.prompt = child.writePrompt()
	return child
}

// withSkill finds the skill of an invocation that has been through JSON. Its restrictions hold as
// they are, but it has only the hooks that the skill itself declares, and grants nothing.
func (c *Catalog) withSkill(inv *Invocation) *Invocation {
	if inv.Skill != nil {
		return inv
	}
	found := *inv
	found.Skill, found.AllowedTools, found.Hooks = c.named(inv.Name).orEmpty(), nil, nil
	if inv.Hooks != nil && found.Skill.Trusted() {
		found.Hooks = found.Skill.Frontmatter().Hooks
	}
	return &found
}

// Preload renders skills without arguments for a subagent of the host's own: call it on the session
// that Fork(nil) returned, and send their messages before the task. They keep their restrictions and
// hooks, and grant nothing. One that is missing, or that the model may not call, is left out with a diagnostic.
func (s *Session) Preload(ctx context.Context, names ...string) ([]*Invocation, []Diagnostic, error) {
	now, agent := s.snapshot(), &AgentDefinition{}
	r := &rendering{Renderer: s.options.Renderer, ctx: ctx, lister: now.lister, limits: now.turn.Limits(""), fileTool: s.options.FileTool}
	r.inv = &Invocation{Fork: &Fork{Definition: agent}}
	r.preload(now.catalog, names)
	for _, stage := range stages() {
		if err := r.advancePreloads(stage); err != nil {
			return nil, nil, err
		}
	}
	for _, inv := range agent.Preloaded {
		s.enter(inv, effectOf(inv).Inherited(), now.turn.Number)
		r.report(ctx, inv)
	}
	return agent.Preloaded, publicDiagnostics(r.problems), nil
}
