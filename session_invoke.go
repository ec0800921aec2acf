package skills

import (
	"context"
	"maps"
	"slices"

	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/turn"
)

func effectOf(inv *Invocation) turn.Effect {
	s := inv.Skill
	e := turn.Effect{
		ID:         s.ID(),
		Name:       inv.Name,
		Model:      inv.Model,
		Effort:     string(inv.Effort),
		Allowed:    internalRules(inv.AllowedTools),
		Disallowed: internalRules(inv.DisallowedTools),
	}
	if len(e.Allowed) > 0 {
		e.Folders = s.ruleFolders()
	}
	return e
}

// Invoke invokes a skill as the model. [Session.CallTool] does it from the tool's JSON input.
func (s *Session) Invoke(ctx context.Context, name, args string) (*Invocation, error) {
	return s.invokeByName(ctx, s.snapshot(), name, Request{Args: args, Caller: CallerModel})
}

// InvokeAsUser begins a new turn and invokes one skill as the user, for a menu or a form. Unlike
// [Session.Slash], it finds no further skill in args. [Skill.JoinArguments] makes args from names.
func (s *Session) InvokeAsUser(ctx context.Context, name, args string) (*Invocation, error) {
	return s.invokeByName(ctx, s.beginTurn(""), name, Request{Args: args, Caller: CallerUser})
}

// Plan is [Renderer.Plan] for an invocation in this session. It changes nothing.
func (s *Session) Plan(ctx context.Context, name string, request Request) ([]Step, error) {
	now := s.snapshot()
	if request.Caller == CallerUser { // the user's invocation would begin a new turn
		now.turn = now.turn.Next()
	}
	skill, err := s.lookup(now.catalog, name, request.Caller)
	if err != nil {
		return nil, err
	}
	return s.newRendering(ctx, now, skill, request).plan()
}

func (s *Session) lookup(c *Catalog, name string, caller Caller) (*Skill, error) {
	if caller == CallerUser {
		return c.lookup(name, s.offersUser)
	}
	return c.lookup(name, s.offersModel)
}

func (s *Session) invokeByName(ctx context.Context, now turnSnapshot, name string, request Request) (*Invocation, error) {
	skill, err := s.lookup(now.catalog, name, request.Caller)
	if err != nil {
		s.options.Renderer.refuse(ctx, nil, err)
		return nil, err
	}
	invocations, err := s.invoke(ctx, now, []*Skill{skill}, request)
	if err != nil {
		return nil, err
	}
	return invocations[0], nil
}

func (s *Session) newRendering(ctx context.Context, now turnSnapshot, skill *Skill, request Request) *rendering {
	now.lister.Usage = maps.Clone(now.lister.Usage)
	return &rendering{
		Renderer:   s.renderer(),
		Request:    request,
		ctx:        ctx,
		skill:      skill,
		lister:     now.lister,
		limits:     now.turn.Limits(skill.ID()),
		fileTool:   s.options.FileTool,
		scriptTool: s.options.ScriptTool,
		named:      slices.Contains(now.turn.Named, skill.ID()),
		running:    s.isForkedFor(skill),
	}
}

func (s *Session) invoke(ctx context.Context, now turnSnapshot, skills []*Skill, request Request) ([]*Invocation, error) {
	renderings := convert(skills, func(skill *Skill) *rendering { return s.newRendering(ctx, now, skill, request) })
	for i, r := range renderings {
		r.after = renderings[:i]
	}
	if err := render(renderings...); err != nil {
		return nil, err
	}
	invocations := convert(renderings, func(r *rendering) *Invocation { return r.inv })
	for _, r := range renderings {
		inv := r.inv
		s.usage.add(inv.Skill.ID())
		if inv.Fork == nil {
			s.activate(inv.Skill, r.hooks)
			known := s.enter(inv, effectOf(inv), now.turn.Number)
			inv.Repeat = known && request.Caller == CallerModel && !s.options.NoRepeats
		}
		if request.Caller == CallerUser {
			s.dropOtherHooks(inv.Skill, r.hooks)
		}
		if inv.Repeat {
			inv.Message = "The instructions of the skill " + text.Inline(inv.Name) +
				" are already above in this conversation, unchanged. Follow them." + variantsNote(inv.Variants)
		}
		s.options.Renderer.report(ctx, inv)
	}
	return invocations, nil
}

// enter makes an invocation part of the conversation, and reports whether the model has its content
// already. Its effect belongs to the turn in which it began, so a late one has none.
func (s *Session) enter(inv *Invocation, effect turn.Effect, began int) (repeat bool) {
	past := s.pastInvocation(inv)
	s.mu.Lock()
	defer s.mu.Unlock()
	if began == s.turn.Number {
		s.turn.Add(effect)
	}
	return s.history.Add(past, began != s.turn.Number)
}
