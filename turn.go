package skills

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/turn"
)

const maxStacked = 6

// A Turn is what the skills invoked since the user's last message ask of the host.
type Turn struct {
	Model           string // empty for the host's own
	Effort          Effort // empty for the host's own
	AllowedTools    []Rule
	DisallowedTools []Rule
	// OnlyTools, if not nil, are all the tools that a fork's agent has.
	OnlyTools []Rule
}

// Removes reports whether every use of a tool is disallowed, so that the model need not be offered it.
func (t Turn) Removes(tool string) bool {
	return slices.ContainsFunc(t.DisallowedTools, func(r Rule) bool { return permission.Rule(r).Removes(tool) }) ||
		t.OnlyTools != nil && !permission.Toolset{Rules: internalRules(t.OnlyTools)}.Offers(tool)
}

func effectOf(inv *Invocation) turn.Effect {
	s := inv.Skill
	e := turn.Effect{
		ID: s.ID(), Name: inv.Name, Model: inv.Model, Effort: string(inv.Effort),
		Allowed: internalRules(inv.AllowedTools), Disallowed: internalRules(inv.DisallowedTools),
	}
	if inv.Fork != nil && inv.Fork.Definition != nil && inv.Fork.Definition.Tools != nil {
		e.Only = append([]permission.Rule{}, internalRules(inv.Fork.Definition.Tools)...)
	}
	if len(e.Allowed) > 0 || len(e.Only) > 0 {
		e.Folders = slices.DeleteFunc([]string{s.Dir(), s.origin.Plugin.Root.Shown(), s.origin.Plugin.Data}, func(folder string) bool { return folder == "" })
	}
	return e
}

// A turnSnapshot is the session as it was when a call began.
type turnSnapshot struct {
	catalog *Catalog
	lister  Lister
	turn    turn.State
	hooks   []activeHook
}

func (s *Session) snapshot() turnSnapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return turnSnapshot{s.catalog, s.lister(), s.turn, s.hooks}
}

// BeginTurn ends what skills have granted, removed and chosen. Call it at each user message that
// does not go through [Session.Slash].
func (s *Session) BeginTurn() { s.beginTurn("") }

// beginTurn lets the model call, for this turn, each skill that message has as a word after a slash.
func (s *Session) beginTurn(message string) turnSnapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = s.turn.Next()
	for word := range strings.FieldsSeq(message) {
		if name, _ := cutSlash(strings.TrimRight(word, ".,;:!?")); name != "" {
			if skill := s.catalog.named(name); skill != nil && s.offersUser(skill) && !slices.Contains(s.turn.Named, skill.ID()) {
				s.turn.Named = append(s.turn.Named, skill.ID())
			}
		}
	}
	return turnSnapshot{s.catalog, s.lister(), s.turn, s.hooks}
}

// Turn returns the state of this turn. Ask before each request to the model: an invocation may
// have changed it. Where skills disagree on the model or the effort, the latest wins.
func (s *Session) Turn() Turn {
	var t Turn
	state := s.snapshot().turn
	for _, e := range state.Effects {
		t.Model, t.Effort = cmp.Or(e.Model, t.Model), cmp.Or(Effort(e.Effort), t.Effort)
		t.AllowedTools, t.DisallowedTools = append(t.AllowedTools, publicRules(e.Allowed)...), append(t.DisallowedTools, publicRules(e.Disallowed)...)
	}
	if only := state.Only(); only != nil {
		t.OnlyTools = append([]Rule{}, publicRules(only)...)
	}
	known := t
	for _, name := range slices.Sorted(maps.Keys(s.options.HostTools)) { // so that Removes answers to the host's names
		if known.Removes(s.hostTool(name).Tool) {
			t.DisallowedTools = append(t.DisallowedTools, Rule{Tool: name})
		} else if t.OnlyTools != nil {
			t.OnlyTools = append(t.OnlyTools, Rule{Tool: name})
		}
	}
	return t
}

// Slash takes a message from the user, begins a new turn, and invokes the skills that the message
// starts with: "/a /b 1" invokes both with "1". Send their messages in place of the user's.
// All skills of a stack are checked before any runs a command, and if one fails none grants anything.
//
// It returns none, and no error, for a message that is not for it: ordinary text, a path such as
// /usr/bin/env, or one of [SessionOptions.HostCommands], which also leaves the turn as it is. A /name
// in ordinary text lets the model call that skill in this turn, even one that is only for the user.
func (s *Session) Slash(ctx context.Context, message string) ([]*Invocation, error) {
	name, args := cutSlash(message)
	switch isPath := strings.Contains(name, "/") && !strings.Contains(name, ":") && s.Catalog().named(name) == nil; {
	case name == "" || isPath && !s.isHostCommand(name):
		s.beginTurn(message)
		return nil, nil
	case s.isHostCommand(name):
		return nil, nil
	}
	now := s.beginTurn("")
	first, err := now.catalog.lookup(name, s.offersUser)
	if err != nil {
		err = cmp.Or(s.typedWithSpaces(now.catalog, name+args), err)
		s.options.Renderer.refuse(ctx, nil, err)
		return nil, err
	}
	stack := []*Skill{first}
	for count, open := 1, first.file.Stacks(); open && count < maxStacked; count++ {
		name, rest := cutSlash(args)
		next := now.catalog.named(name)
		if next == nil || !s.offersUser(next) || !next.file.Stacks() {
			break
		}
		if args = rest; !slices.Contains(stack, next) {
			stack = append(stack, next)
		}
	}
	return s.invoke(ctx, now, stack, Request{args, CallerUser})
}

// cutSlash returns the name that a message starts with after a slash, if it does.
func cutSlash(message string) (name, rest string) {
	name, ok := strings.CutPrefix(strings.TrimLeftFunc(message, unicode.IsSpace), "/")
	if !ok {
		return "", message
	}
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, rest = name[:end], name[end:]
	}
	return text.CleanName("/" + name), rest
}

// typedWithSpaces explains a message that starts with a skill's name as its frontmatter writes it.
func (s *Session) typedWithSpaces(c *Catalog, typed string) error {
	for _, skill := range c.indexed().winners {
		label := strings.ToLower(skill.file.Alias)
		if strings.Contains(label, " ") && strings.HasPrefix(strings.ToLower(typed), label) && s.offersUser(skill) {
			err := newError(ErrUnknown, "", "a name ends at a space: did you mean %q?", discover.Typable(skill.name))
			err.Candidates = []string{discover.Typable(skill.name)}
			return err
		}
	}
	return nil
}

// Invoke invokes a skill as the model. [Session.CallTool] does it from the tool's JSON input.
func (s *Session) Invoke(ctx context.Context, name, args string) (*Invocation, error) {
	return s.invokeByName(ctx, s.snapshot(), name, Request{args, CallerModel})
}

// InvokeAsUser begins a new turn and invokes one skill as the user, for a menu or a form. Unlike
// [Session.Slash], it finds no further skill in args. [Skill.JoinArguments] makes args from names.
func (s *Session) InvokeAsUser(ctx context.Context, name, args string) (*Invocation, error) {
	return s.invokeByName(ctx, s.beginTurn(""), name, Request{args, CallerUser})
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
		Renderer: s.options.Renderer, Request: request, ctx: ctx, skill: skill, lister: now.lister, limits: now.turn.Limits(skill.ID()),
		fileTool: s.options.FileTool, named: slices.Contains(now.turn.Named, skill.ID()), running: s.isForkedFor(skill),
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
	for _, inv := range invocations {
		s.usage.add(inv.Skill.ID())
		if inv.Fork == nil && s.enter(inv, effectOf(inv), now.turn.Number) && request.Caller == CallerModel && !s.options.NoRepeats {
			inv.Repeat = true
			inv.Message = "The instructions of the skill " + text.Inline(inv.Name) + " are already above in this conversation, unchanged. Follow them." +
				variantsNote(inv.Variants)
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
	s.activate(inv.Skill, inv.Hooks)
	return s.history.Add(past, began != s.turn.Number)
}
