package skills

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/text"
)

const maxStacked = 6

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
		args = rest
		if !slices.Contains(stack, next) {
			stack = append(stack, next)
		}
	}
	return s.invoke(ctx, now, stack, Request{Args: args, Caller: CallerUser})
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
