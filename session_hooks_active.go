package skills

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/hook"
)

// An activeHook is one that applies in a session.
type activeHook struct {
	*hook.Active
	owner      *hookOwner
	ofSubagent bool // this session is a fork, and the hook is its own and not its caller's
	absent     bool // it stands for a guard that a resumed session had, and that is no longer declared
}

func (o *hookOwner) activate(h hook.Hook, spent ...string) activeHook {
	h.Once = h.Once && o.source.Kind == HookOfSkill
	return activeHook{Active: hook.Activate(h, spent), owner: o}
}

func agentHookOwner(name, path string, scope Scope) *hookOwner {
	return &hookOwner{source: HookSource{Kind: HookOfAgent, Name: name, Path: path}, scope: scope, id: "agent:" + name, trusted: true}
}

// addHooks makes hooks apply, beside any that their owner has already. s.mu is held.
func (s *Session) addHooks(owner *hookOwner, hooks []hook.Hook, ofSubagent bool, spent []string) {
	s.hooks = slices.Clone(s.hooks)
	for _, h := range hooks {
		active := owner.activate(h, spent...)
		active.ofSubagent = ofSubagent
		isSame := func(old activeHook) bool { return old.owner.id == owner.id && old.Key() == active.Key() }
		if i := slices.IndexFunc(s.hooks, isSame); i >= 0 {
			active.Active = s.hooks[i].Active // one that is spent stays so
			s.hooks[i] = active
		} else {
			s.hooks = append(s.hooks, active)
		}
	}
	s.stopWaitingFor(owner.id, hooks)
}

// activate makes the hooks of an invoked skill apply. Those that it had before stay, or the model
// could shed a guard by editing the skill and invoking it again.
func (s *Session) activate(skill *Skill, hooks []hook.Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(hooks) > 0 {
		s.addHooks(skill.hookOwner(), hooks, s.isFork, nil)
	}
}

// activateFor gives a new fork the hooks that an invocation carries: its skill's and its agent's.
// What is wrong with them is in the invocation's diagnostics.
func (s *Session) activateFor(inv *Invocation) {
	ofSkill, _ := hook.Parse(inv.Hooks)
	s.activate(inv.Skill, ofSkill)
	agent := inv.definition()
	if ofAgent, _ := hook.Parse(agent.Hooks); len(ofAgent) > 0 {
		s.addHooks(agentHookOwner(inv.Fork.Agent, agent.Path, agent.Scope), ofAgent, true, nil)
	}
}

// dropOtherHooks leaves a skill no hooks but these. Only the user's invocation may do that.
func (s *Session) dropOtherHooks(skill *Skill, hooks []hook.Hook) {
	keys := convert(hooks, hook.Hook.Key)
	id := skill.ID()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = slices.DeleteFunc(slices.Clone(s.hooks), func(h activeHook) bool {
		return h.owner.id == id && !slices.Contains(keys, h.Key())
	})
	s.absentHooks = slices.DeleteFunc(slices.Clone(s.absentHooks), func(saved savedHooks) bool { return saved.ID == id })
}

// inheritHooks gives a new fork the hooks of its caller, and what those have exported.
func (s *Session) inheritHooks(caller *Session) {
	caller.mu.Lock()
	defer caller.mu.Unlock()
	for _, h := range caller.hooks {
		h.ofSubagent = false
		s.hooks = append(s.hooks, h)
	}
	for _, saved := range caller.absentHooks {
		saved.OfSubagent = false
		s.absentHooks = append(s.absentHooks, saved)
	}
	s.standing = caller.standing
	s.exports = caller.exports
	s.background.Parent = &caller.background
}

// standingHooks are those of the settings and the plugins, as parsed for one catalog.
type standingHooks struct {
	of    *index
	hooks []activeHook
}

// hooksInOrder returns every hook that may apply. Managed ones come last, so they judge a tool's
// input as it will run.
func (s *Session) hooksInOrder() []activeHook {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.standing.of != s.catalog.index {
		hooks, _ := s.catalog.standingHooks() // the catalog's diagnostics have the problems
		s.standing = standingHooks{of: s.catalog.index, hooks: slices.DeleteFunc(hooks, s.hostRuns)}
	}
	all := slices.Concat(s.standing.hooks, s.hooks)
	for _, saved := range s.absentHooks {
		all = append(all, s.absentGuards(saved)...)
	}
	var unmanaged, managed []activeHook
	for _, h := range all {
		if h.owner.scope == ScopeManaged {
			managed = append(managed, h)
		} else {
			unmanaged = append(unmanaged, h)
		}
	}
	return append(unmanaged, managed...)
}

func (s *Session) hostRuns(h activeHook) bool {
	if h.owner.source.Kind == HookOfSettings {
		return s.options.NoSettingsHooks
	}
	return s.options.NoPluginHooks
}

// withheldFrom returns the powers that the renderer and the settings keep from the hooks of an owner.
func (s *Session) withheldFrom(c *Catalog, o *hookOwner) Powers {
	withheld := c.withholds(o.scope)
	if o.source.Kind != HookOfSettings {
		withheld |= s.options.Renderer.Withhold
	}
	return withheld
}

// applies reports whether a hook still runs. An edit or the removal of its skill does not lift it,
// but the settings, withdrawn trust and a plugin that is gone do.
func (s *Session) applies(c *Catalog, h activeHook) bool {
	o := h.owner
	if h.Spent() || s.withheldFrom(c, o)&PowerHooks != 0 {
		return false
	}
	if o.source.Kind != HookOfSkill {
		return true
	}
	if o.pluginID != "" && c.plugin(o.pluginID) == nil {
		return false
	}
	today := c.ByID(o.id)
	return today == nil || today.Trusted() || !o.trusted
}

// hookPowers returns what the hooks of an owner may do now. A host that decides on each skill's trust is
// asked again, since a script may have changed after it agreed.
func (s *Session) hookPowers(ctx context.Context, c *Catalog, o *hookOwner) (Powers, error) {
	allowed := AllPowers &^ s.withheldFrom(c, o)
	if o.source.Kind != HookOfSkill {
		return allowed, nil
	}
	today := c.ByID(o.id)
	powers, err := s.currentPowers(ctx, today)
	if s.options.Renderer.Trust == nil {
		powers |= PowerHooks // they outlive their skill
	}
	if !today.ModelInvocable() && !today.UserInvocable() {
		powers &^= PowerGrants
	}
	return powers & allowed, err
}

// currentPowers returns those that the host gives a skill now, which are none for one that is gone.
func (s *Session) currentPowers(ctx context.Context, skill *Skill) (Powers, error) {
	if skill.isGone() {
		return 0, nil
	}
	data, err := s.fileForTrust(ctx, skill)
	if err != nil {
		return 0, err
	}
	return s.options.Renderer.trust(ctx, skill, data)
}
