package inspect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// meantEvent returns the event that name is a slip for, or "".
func meantEvent(name string) string {
	if meant := cmp.Or(hook.KnownEvent(name), text.Nearest(name, hook.Events())); meant != name {
		return meant
	}
	return ""
}

func (s *subject) checkHooks() {
	line := keyLine(s.front, "hooks")
	declared := s.front.Hooks
	if events, ok := declared.(map[string]any); ok {
		maps.DeleteFunc(events, func(name string, _ any) bool {
			meant := meantEvent(name)
			if meant != "" {
				s.warn(codeMisspeltValue, s.lineFrom(line, name), "there is no hook event %q: write %s", name, meant)
			}
			return meant != ""
		})
	}
	hooks, problems := hook.Parse(declared)
	for _, problem := range problems {
		s.warn(codeBadHook, line, "%s", problem)
	}
	for _, h := range hooks {
		if types := []string{hook.TypeCommand, "http", "prompt", "agent", "mcp_tool"}; !slices.Contains(types, h.Type) {
			s.warn(codeBadHook, s.lineFrom(line, h.Type), "there is no type of hook %q: write one of %s", h.Type, strings.Join(types, ", "))
		}
		if _, err := h.Matches(hook.Event{Name: h.Event, Tool: permission.Bash}, false); err != nil {
			s.warn(codeBadHook, s.lineFrom(line, h.Matcher), "%v: write tool names, or a regular expression", err)
		}
		if strings.Contains(h.Event, "Tool") || strings.HasPrefix(h.Event, "Permission") {
			for _, name := range strings.FieldsFunc(h.Matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
				if regexp.QuoteMeta(name) == name {
					s.checkTool(name, line)
				}
			}
		}
		if rule, err := permission.ParseRule(h.If); err == nil {
			s.checkTool(rule.Tool, line)
		}
		if h.Type == hook.TypeCommand && h.Args == nil && h.Shell != string(skills.ShellPowerShell) {
			s.checkSyntax(h.Command, lineOf(s.source, h.Command))
		}
	}
}
