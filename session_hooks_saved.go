package skills

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/hook"
)

// savedHooks say that the hooks of a skill or an agent apply. They hold no command, so a state cannot make one run.
// Before version 3 they had only ID, OfSubagent and Spent.
type savedHooks struct {
	ID         string       `json:"id"`
	Kind       HookKind     `json:"kind,omitempty"`
	Name       string       `json:"name,omitempty"`
	Scope      Scope        `json:"scope,omitempty"`
	Plugin     string       `json:"plugin,omitempty"`
	OfSubagent bool         `json:"ofSubagent,omitempty"`
	Spent      []string     `json:"spent,omitempty"` // keys of those that were to run once, and have
	Guards     []savedGuard `json:"guards,omitempty"`
}

// A savedGuard says which calls a hook guarded, so that they can be asked about while it is absent.
type savedGuard struct {
	Key     string `json:"key"` // empty if it stands for whatever hooks its skill had
	Matcher string `json:"matcher,omitempty"`
	If      string `json:"if,omitempty"`
}

// upgraded fills in what version 2 did not save. The id has to give the names, and any tool may have been guarded.
func (saved savedHooks) upgraded() savedHooks {
	saved.Name = strings.TrimSuffix(path.Base(saved.ID), ".md")
	if origin, _, _ := strings.Cut(saved.ID, "/"); strings.HasPrefix(origin, "plugin:") {
		saved.Plugin = origin
	}
	saved.Guards = []savedGuard{{}}
	return saved
}

// saveHooks returns one entry for each owner.
func saveHooks(hooks []activeHook) []savedHooks {
	var all []savedHooks
	for _, h := range hooks {
		o := h.owner
		i := slices.IndexFunc(all, func(saved savedHooks) bool { return saved.ID == o.id })
		if i < 0 {
			i = len(all)
			all = append(all, savedHooks{ID: o.id, Kind: o.source.Kind, Name: o.source.Name, Scope: o.scope, Plugin: o.pluginID})
		}
		saved := &all[i]
		saved.OfSubagent = saved.OfSubagent || h.ofSubagent
		if h.Spent() {
			saved.Spent = append(saved.Spent, h.Key())
		} else if h.IsGuard() {
			saved.Guards = append(saved.Guards, savedGuard{Key: h.Key(), Matcher: h.Matcher, If: h.If})
		}
	}
	return all
}

// absentGuards returns a stand-in for each saved guard.
func (s *Session) absentGuards(saved savedHooks) []activeHook {
	owner := &hookOwner{
		source:   HookSource{Kind: cmp.Or(saved.Kind, HookOfSkill), Name: saved.Name},
		scope:    saved.Scope,
		id:       saved.ID,
		pluginID: saved.Plugin,
		trusted:  s.options.Renderer.Trust == nil, // or else the hooks did not depend on their source's trust
	}
	return convert(saved.Guards, func(guard savedGuard) activeHook {
		h := owner.activate(hook.Hook{Event: hook.PreToolUse, Matcher: guard.Matcher, If: guard.If, Type: hook.TypeCommand})
		h.absent = true
		return h
	})
}

// restoreHooks activates the absent hooks of each skill or agent that has hooks today. The others wait.
func (s *Session) restoreHooks(ctx context.Context) error {
	s.mu.Lock()
	c, absent := s.catalog, s.absentHooks
	s.mu.Unlock()
	for _, saved := range absent {
		owner, hooks, err := s.findSavedHooks(ctx, c, saved)
		if err != nil {
			return err
		}
		s.mu.Lock()
		// The user may have invoked the skill meanwhile, which ends the wait.
		i := slices.IndexFunc(s.absentHooks, func(other savedHooks) bool { return other.ID == saved.ID })
		if i >= 0 && owner != nil && (len(hooks) > 0 || owner.id == saved.ID) {
			s.absentHooks = slices.Clone(s.absentHooks)
			s.absentHooks[i].ID = owner.id
			if owner.pluginID != "" { // an update of a plugin decides which guards it has
				s.absentHooks[i].Guards = nil
			}
			s.addHooks(owner, hooks, saved.OfSubagent, saved.Spent)
		}
		s.mu.Unlock()
	}
	return nil
}

// findSavedHooks returns the owner of saved hooks, or nil if it is gone, with the hooks that it may run today.
// A skill whose id is gone, as when its project has moved, is found by its name.
func (s *Session) findSavedHooks(ctx context.Context, c *Catalog, saved savedHooks) (*hookOwner, []hook.Hook, error) {
	if saved.Kind == HookOfAgent {
		agent, err := c.found.Agent(ctx, saved.Name, "")
		if agent == nil || err != nil { // its guards ask until the file is mended
			return nil, nil, ctx.Err()
		}
		hooks, _ := hook.Parse(agent.Hooks)
		return agentHookOwner(agent.Name, agent.Path, Scope(agent.Origin.Scope)), hooks, nil
	}
	skill := c.ByID(saved.ID)
	if skill == nil {
		skill = c.indexed().byName[saved.Name]
	}
	if skill.isGone() {
		return nil, nil, nil
	}
	powers, err := s.currentPowers(ctx, skill)
	if err != nil || powers&PowerHooks == 0 {
		return nil, nil, err
	}
	return skill.hookOwner(), skill.declaredHooks(new(diag.List)), nil
}

// stopWaitingFor ends the wait for an owner that has hooks again, unless one of its guards is still absent. s.mu is held.
func (s *Session) stopWaitingFor(id string, hooks []hook.Hook) {
	keys := convert(hooks, hook.Hook.Key)
	isBack := func(guard savedGuard) bool { return guard.Key == "" || slices.Contains(keys, guard.Key) }
	var absent []savedHooks
	for _, saved := range s.absentHooks {
		if saved.ID == id && len(hooks) > 0 {
			saved.Guards = slices.DeleteFunc(slices.Clone(saved.Guards), isBack)
			if len(saved.Guards) == 0 {
				continue
			}
		}
		absent = append(absent, saved)
	}
	s.absentHooks = absent
}

// followUpdatedPlugins sets aside the hooks of each skill whose plugin has moved to another folder, as an
// update does, so that [Session.restoreHooks] takes them from there.
func (s *Session) followUpdatedPlugins() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var kept, moved []activeHook
	for _, h := range s.hooks {
		today := s.catalog.plugin(h.owner.pluginID)
		if today != nil && today.Plugin.Root.Shown() != h.owner.skill.origin.Plugin.Root.Shown() {
			moved = append(moved, h)
		} else {
			kept = append(kept, h)
		}
	}
	s.hooks = kept
	s.absentHooks = slices.Concat(s.absentHooks, saveHooks(moved))
}
