package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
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

// checkHooks checks the hooks of a skill or a plugin, which begin at line.
func (f *findings) checkHooks(declared any, line int) {
	if events, ok := declared.(map[string]any); ok {
		for name, groups := range events {
			if meant := meantEvent(name); meant != "" {
				f.warn(CodeMisspeltValue, f.lineFrom(line, name), "there is no hook event %q: write %s", name, meant)
				delete(events, name)
			} else if hook.KnownEvent(name) != "" {
				f.checkRepeatedEvent(name, line)
				f.checkHookKeys(groups, line)
			}
		}
	}
	hooks, problems := hook.Parse(declared)
	for _, problem := range problems {
		f.warn(CodeBadHook, line, "%s", problem)
	}
	for _, h := range hooks {
		if types := []string{hook.TypeCommand, "http", "prompt", "agent", "mcp_tool"}; !slices.Contains(types, h.Type) {
			f.warn(CodeBadHook, f.lineFrom(line, h.Type), "there is no type of hook %q: write one of %s", h.Type, strings.Join(types, ", "))
		}
		if _, err := h.Matches(hook.Event{Name: h.Event, Tool: permission.Bash}, false); err != nil {
			f.warn(CodeBadHook, f.lineFrom(line, h.Matcher), "%v: write tool names, or a regular expression", err)
		}
		if strings.Contains(h.Event, "Tool") || strings.HasPrefix(h.Event, "Permission") {
			for _, name := range strings.FieldsFunc(h.Matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
				if regexp.QuoteMeta(name) == name {
					f.checkTool(name, line)
				}
			}
		}
		if rule, err := permission.ParseRule(h.If); err == nil {
			f.checkTool(rule.Tool, line)
		}
		if h.Type == hook.TypeCommand && h.Args == nil && h.Shell != string(skills.ShellPowerShell) {
			f.checkSyntax(h.Command, content.LineOf(f.keyed, h.Command))
		}
	}
}

// checkRepeatedEvent reads the text, because of a key that is given twice only the last is parsed.
func (f *findings) checkRepeatedEvent(event string, from int) {
	number, seenAt := 0, -1 // the indent of the event in the block that is being read
	for line := range strings.Lines(f.keyed) {
		rest := strings.TrimLeft(line, " \t")
		key, _, isKey := strings.Cut(rest, ":")
		switch indent := len(line) - len(rest); {
		case number+1 >= from && isKey && strings.Trim(key, `"' `) == event:
			if indent == seenAt {
				f.warn(CodeBadHook, number+1, "%s is given more than once, and only the last counts: put all its hooks in one list", event)
			}
			seenAt = indent
		case isKey && indent < seenAt:
			seenAt = -1
		}
		number++
	}
}

func (f *findings) checkHookKeys(declared any, line int) {
	known := []string{"matcher", "hooks", "type", "command", "args", "timeout", "once", "shell", "prompt", "model", "headers", "statusMessage"}
	switch declared := declared.(type) {
	case []any:
		for _, item := range declared {
			f.checkHookKeys(item, line)
		}
	case map[string]any:
		for key := range declared {
			if meant := text.Nearest(key, known); meant != "" && meant != key && declared[meant] == nil {
				f.warn(CodeBadHook, f.lineFrom(line, key), "the key %q of a hook has no effect: write %s", key, meant)
			}
		}
		f.checkHookKeys(declared["hooks"], line)
	}
}
