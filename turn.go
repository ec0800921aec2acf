package skills

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

const maxStacked = 6

// A Turn is what the skills invoked since the user's last message ask of the host.
type Turn struct {
	Model           string // empty for the host's own
	Effort          Effort // empty for the host's own
	AllowedTools    []Rule
	DisallowedTools []Rule
}

// Removes reports whether every use of a tool is disallowed, so that the model need not be offered it.
func (t Turn) Removes(tool string) bool {
	return slices.ContainsFunc(t.DisallowedTools, func(r Rule) bool { return permission.Rule(r).Removes(tool) })
}

type turnState struct {
	number int
	grants []grant // one for each skill, oldest first
}

// A grant is one skill's part in a turn.
type grant struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Model      string   `json:"model,omitempty"`
	Effort     Effort   `json:"effort,omitempty"`
	Allowed    []Rule   `json:"allowedTools,omitempty"`
	Disallowed []Rule   `json:"disallowedTools,omitempty"`
	Folders    []string `json:"folders,omitempty"` // that variables may have put into Allowed
	Lasting    bool     `json:"lasting,omitempty"` // a fork was started with it, so no turn ends it
}

func (t *turnState) add(inv *Invocation) {
	id := inv.Skill.ID()
	g := grant{ID: id, Name: inv.Name, Model: inv.Model, Effort: inv.Effort, Allowed: slices.Clone(inv.AllowedTools), Disallowed: slices.Clone(inv.DisallowedTools)}
	if plugin := inv.Skill.origin.Plugin; len(g.Allowed) > 0 {
		g.Folders = slices.DeleteFunc([]string{inv.Skill.Dir(), plugin.Root.Shown(), plugin.Data}, func(folder string) bool { return folder == "" })
	}
	t.grants = append(slices.DeleteFunc(t.grants, func(old grant) bool { return old.ID == id && !old.Lasting }), g)
}

// disallowed returns the restrictions of the turn, but for those of the skill with the id except.
func (t *turnState) disallowed(except string) []permission.Placed {
	var rules []permission.Placed
	for _, g := range t.grants {
		if g.ID != except {
			rules = append(rules, permission.Place(internalRules(g.Disallowed), "the disallowed-tools of "+g.Name)...)
		}
	}
	return rules
}

func (t *turnState) allowed() []permission.Placed {
	var rules []permission.Placed
	for _, g := range t.grants {
		rules = append(rules, permission.Place(internalRules(g.Allowed), "the allowed-tools of "+g.Name, g.Folders...)...)
	}
	return rules
}

// BeginTurn ends what skills have granted, removed and chosen. Call it at each user message that
// does not go through [Session.Slash].
func (s *Session) BeginTurn() { s.beginTurn() }

func (s *Session) beginTurn() call {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.turn = turnState{s.turn.number + 1, slices.DeleteFunc(s.turn.grants, func(g grant) bool { return !g.Lasting })}
	return call{s.catalog, s.lister(), s.turn.number}
}

// Turn returns the state of this turn. Ask before each request to the model: an invocation may
// have changed it. Where skills disagree on the model or the effort, the latest wins.
func (s *Session) Turn() Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	var turn Turn
	for _, g := range s.turn.grants {
		turn.Model, turn.Effort = cmp.Or(g.Model, turn.Model), cmp.Or(g.Effort, turn.Effort)
		turn.AllowedTools, turn.DisallowedTools = append(turn.AllowedTools, g.Allowed...), append(turn.DisallowedTools, g.Disallowed...)
	}
	return turn
}

// A call is the session as it was when an invocation began.
type call struct {
	catalog *Catalog
	lister  Lister
	turn    int
}

// Slash takes a message from the user, begins a new turn, and invokes the skills that the message
// starts with: "/a /b 1" invokes both with "1". Send their messages in place of the user's.
//
// It returns none, and no error, for a message that is not for it: ordinary text, a path such as
// /usr/bin/env, or one of [SessionOptions.HostCommands], which also leaves the turn as it is.
// All skills of a stack are checked before any runs a command, and if one fails none grants anything.
func (s *Session) Slash(ctx context.Context, message string) ([]*Invocation, error) {
	name, args := cutSlash(message)
	if name != "" && s.isHostCommand(name) {
		return nil, nil
	}
	c := s.beginTurn()
	if name == "" {
		return nil, nil
	}
	first, err := c.catalog.lookup(name, s.offersUser)
	if err != nil {
		if strings.Contains(name, "/") && !strings.Contains(name, ":") {
			return nil, nil
		}
		return nil, err
	}
	stack := []*Skill{first}
	for count, open := 1, first.file.Stacks(); open && count < maxStacked; count++ {
		name, rest := cutSlash(args)
		next := c.catalog.named(name)
		if next == nil || !s.offersUser(next) || !next.file.Stacks() {
			break
		}
		if args = rest; !slices.Contains(stack, next) {
			stack = append(stack, next)
		}
	}
	return s.invoke(ctx, c, stack, Request{args, CallerUser})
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

// Invoke invokes a skill as the model. [Session.CallTool] does it from the tool's JSON input.
func (s *Session) Invoke(ctx context.Context, name, args string) (*Invocation, error) {
	s.mu.Lock()
	c := call{s.catalog, s.lister(), s.turn.number}
	s.mu.Unlock()
	skill, err := c.catalog.lookup(name, s.offersModel)
	if err != nil {
		return nil, err
	}
	invocations, err := s.invoke(ctx, c, []*Skill{skill}, Request{args, CallerModel})
	if err != nil {
		return nil, err
	}
	return invocations[0], nil
}

func (s *Session) invoke(ctx context.Context, c call, skills []*Skill, request Request) ([]*Invocation, error) {
	var renderings []*rendering
	for _, skill := range skills {
		if s.isForkedFor(skill) {
			return nil, newError(ErrHidden, skill.name, "this task is already running it: follow the instructions you were given")
		}
		r := &rendering{Renderer: s.options.Renderer, Request: request, ctx: ctx, skill: skill, lister: c.lister, files: s.options.FileTool}
		r.lister.Usage = maps.Clone(c.lister.Usage)
		s.mu.Lock()
		r.disallowed = s.turn.disallowed(skill.ID())
		s.mu.Unlock()
		renderings = append(renderings, r)
	}
	invocations, err := renderAll(renderings...)
	if err != nil {
		return nil, err
	}
	records := make([]record, len(invocations))
	for i, inv := range invocations {
		s.usage.add(inv.Skill.ID())
		records[i] = newRecord(inv, c.lister)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, inv := range invocations {
		if inv.Fork != nil {
			continue
		}
		late := c.turn != s.turn.number
		if !late {
			s.turn.add(inv)
		}
		if s.remember(records[i], late) && request.Caller == CallerModel {
			inv.Repeat = true
			inv.Message = "The instructions of the skill " + text.Inline(inv.Name) + " are already above in this conversation, unchanged. Follow them." +
				variantsNote(inv.Variants)
		}
	}
	return invocations, nil
}

// Fork returns the session for the subagent that runs inv. It has this session's catalog and no
// history. For as long as it lives, it holds inv's tools, model and effort, and what this turn
// disallows. It cannot invoke a skill that it or an ancestor was forked for, and changes nothing here
// but the usage counts. With a nil inv it suits a subagent that no skill asked for.
func (s *Session) Fork(inv *Invocation) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	child := newSession(s.catalog, s.options)
	child.usage, child.ranking = s.usage, s.ranking
	child.forkedFor = slices.Clone(s.forkedFor)
	for _, g := range s.turn.grants {
		if len(g.Disallowed) > 0 {
			child.turn.grants = append(child.turn.grants, grant{ID: g.ID, Name: g.Name, Disallowed: g.Disallowed})
		}
	}
	if inv != nil && inv.Skill != nil {
		child.forkedFor = append(child.forkedFor, inv.Skill.ID())
		child.turn.add(inv)
	}
	for i := range child.turn.grants {
		child.turn.grants[i].Lasting = true
	}
	child.prompt = child.writePrompt()
	return child
}
