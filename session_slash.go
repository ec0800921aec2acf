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
	if name, _ := cutSlash(message); name != "" && s.isHostCommand(name) {
		return nil, nil
	}
	stack, args, err := s.ParseSlash(message)
	switch {
	case err != nil:
		s.BeginTurn()
		s.options.Renderer.refuse(ctx, nil, err)
		return nil, err
	case len(stack) == 0:
		s.beginTurn(message)
		return nil, nil
	}
	return s.invoke(ctx, s.beginTurn(""), stack, Request{Args: args, Caller: CallerUser})
}

// ParseSlash returns the skills that [Session.Slash] would invoke for a message, and their arguments.
// It changes nothing, so the UserPromptExpansion hooks can be asked before any command runs.
func (s *Session) ParseSlash(message string) (stack []*Skill, args string, err error) {
	c := s.Catalog()
	name, args := cutSlash(message)
	isPath := strings.Contains(name, "/") && !strings.Contains(name, ":") && c.named(name) == nil
	if name == "" || isPath || s.isHostCommand(name) {
		return nil, "", nil
	}
	first, err := c.lookup(name, s.offersUser)
	if err != nil {
		return nil, "", cmp.Or(s.typedWithSpaces(c, name+args), err)
	}
	stack = []*Skill{first}
	for count := 1; first.file.Stacks() && count < maxStacked; count++ {
		name, rest := cutSlash(args)
		next := c.named(name)
		if next == nil || !s.offersUser(next) || !next.file.Stacks() {
			break
		}
		args = rest
		if !slices.Contains(stack, next) {
			stack = append(stack, next)
		}
	}
	return stack, args, nil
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
