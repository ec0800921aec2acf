package rules

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect/internal/content"
	"github.com/skills/skills/inspect/internal/place"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/markdown"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A hookCheck checks one declaration of hooks: that of a skill, an agent, a plugin or a settings file.
type hookCheck struct {
	*findings
	ctx  context.Context
	line int // where the declaration begins
	// find returns the file that a path means from the folder of a variable, or from the working directory.
	find func(variable, rel string) (file tree.Path, found bool)
	// checkCall reports a script that is missing or cannot run.
	checkCall func(c call, line int)
}

// hooksIn returns the check for a file other than a skill's. folders are the values of the variables that are known.
func (f *findings) hooksIn(ctx context.Context, line int, folders map[string]tree.Path) hookCheck {
	h := hookCheck{findings: f, ctx: ctx, line: line}
	h.find = func(variable, rel string) (tree.Path, bool) {
		dir, known := folders[cmp.Or(variable, projectDir)]
		if !known {
			return tree.Path{}, false
		}
		file := place.From(dir, rel)
		return file, file.Exists(ctx)
	}
	h.checkCall = func(c call, line int) {
		script, found := h.find(c.variable, c.rel)
		switch {
		case found:
			f.checkRunnable(ctx, c, script, line)
		case !script.IsZero() && content.HasScriptExtension(c.rel): // any other file may be built or installed
			f.warn(CodeMissingFile, line, "there is no file %q: add the file, or correct the path", c.rel)
		case c.variable == "" && !folders[content.PluginRoot].IsZero():
			if _, isOwn := h.find(content.PluginRoot, c.rel); isOwn {
				f.warn(CodeMissingFile, line, "a hook runs in the user's project, where there is no %s: write ${%s}/%[1]s",
					c.rel, content.PluginRoot)
			}
		}
	}
	return h
}

func (c hookCheck) check(declared any) {
	events, ok := declared.(map[string]any)
	if !ok {
		c.checkParsed(declared)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(events)) {
		inEvent := c
		inEvent.line = c.lineOfKey(name)
		inEvent.checkEvent(name, events[name])
	}
}

// lineOfKey returns the first line of the declaration that gives a key, and not a longer one such as SubagentStop for Stop.
func (c hookCheck) lineOfKey(key string) int {
	for number, line := range (markdown.Block{Text: c.keyed, Line: 1}).Lines() {
		if number >= c.line && (strings.Contains(line, `"`+key+`"`) || strings.HasPrefix(strings.TrimSpace(line), key+":")) {
			return number
		}
	}
	return c.lineFrom(c.line, key)
}

func (c hookCheck) checkParsed(declared any) {
	hooks, problems := hook.Parse(declared)
	for _, problem := range problems {
		c.warn(CodeBadHook, c.line, "%s", problem)
	}
	for _, h := range hooks {
		c.checkHook(h)
	}
}

// checkEvent checks the hooks of an event under the name that was meant.
func (c hookCheck) checkEvent(name string, groups any) {
	meant := cmp.Or(hook.KnownEvent(name), text.Nearest(name, hook.Events()), name)
	if meant != name {
		c.warn(CodeMisspeltValue, c.line, "there is no hook event %q: write %s", name, meant)
	}
	if hook.KnownEvent(meant) != "" {
		c.checkRepeatedEvent(name)
		c.checkKeys(groups)
	}
	c.checkParsed(map[string]any{meant: groups})
}

func (c hookCheck) checkHook(h hook.Hook) {
	if !slices.Contains(hook.Types(), h.Type) {
		c.warn(CodeBadHook, c.lineFrom(c.line, h.Type), "there is no type of hook %q: write one of %s",
			h.Type, strings.Join(hook.Types(), ", "))
	} else if doubt := h.Doubt(); doubt != nil {
		c.warn(CodeBadHook, c.lineFrom(c.line, longestPlainPart(cmp.Or(h.Matcher, h.Command))), "%v", doubt)
	}
	if strings.Contains(h.Event, "Tool") || strings.HasPrefix(h.Event, "Permission") {
		for _, name := range strings.FieldsFunc(h.Matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
			if regexp.QuoteMeta(name) == name {
				c.checkTool(name, c.line)
			}
		}
	}
	if rule, err := permission.ParseRule(h.If); err == nil {
		c.checkTool(rule.Tool, c.line)
	}
	if h.Type == hook.TypeCommand && h.Shell != string(skills.ShellPowerShell) {
		c.checkCommand(h)
	}
}

func (c hookCheck) checkCommand(h hook.Hook) {
	line := c.lineFrom(c.line, longestPlainPart(h.Command))
	var calls []call
	if h.Args == nil {
		c.checkSyntax(h.Command, line)
		calls = callsIn(h.Command)
	} else if started, ok := callOf(append([]string{h.Command}, h.Args...)); ok {
		calls = append(calls, started)
	}
	code := h.Command
	for _, started := range calls {
		started.direct = started.direct && !makesExecutable(h.Command, started.rel)
		c.checkCall(started, line)
		if script, found := c.find(started.variable, started.rel); found {
			data, _ := place.ReadFile(c.ctx, script) // one that cannot be read says nothing of blocking
			code += "\n" + decoded(data)
		}
	}
	if canBlock(h) && blocksInVain(code) {
		c.warn(CodeBadHook, line, "the hook says that it blocks, but exit status 1 is only reported and blocks nothing: exit with 2")
	}
}

// longestPlainPart returns the longest part of a value's first line that neither YAML nor JSON would escape.
func longestPlainPart(value string) string {
	first, _, _ := strings.Cut(value, "\n")
	parts := strings.FieldsFunc(first, func(r rune) bool { return strings.ContainsRune("\"'\\\t", r) })
	return slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) })
}

func canBlock(h hook.Hook) bool {
	events := []string{hook.PreToolUse, hook.PermissionRequest, "UserPromptSubmit", hook.UserPromptExpansion, "Stop", "SubagentStop"}
	return !h.Async && slices.Contains(events, h.Event)
}

const (
	refusal    = `\b(?:block(?:s|ed|ing)?|den(?:y|ies|ied|ying)|refus\w+|reject\w*|forbid\w*|prohibited|not (?:allowed|permitted))\b`
	exitsWith1 = `\bexit[ (]1\b`
)

var (
	// refusesWith1 matches an exit with status 1 that has words of refusal on its line, or within three lines before it.
	refusesWith1 = text.Pattern(`(?i)` + refusal + `(?:.*\n){0,3}.*` + exitsWith1 + `|` + exitsWith1 + `.*` + refusal)
	blockAsNoun  = text.Pattern(`(?i)\b(?:code|text|content|fenced|comment)[ -]blocks?\b`)
	reallyBlocks = text.Pattern(`(?i)\bexit[ (]2\b|decision|non-?blocking`)
)

func blocksInVain(code string) bool {
	return refusesWith1().MatchString(blockAsNoun().ReplaceAllString(code, "")) && !reallyBlocks().MatchString(code)
}

// checkRepeatedEvent reads the text, because of a key that is given twice only the last is parsed.
func (c hookCheck) checkRepeatedEvent(event string) {
	seenAt := -1 // the indent of the event in the block that is being read
	for number, line := range (markdown.Block{Text: c.keyed, Line: 1}).Lines() {
		rest := strings.TrimLeft(line, " \t")
		key, _, isKey := strings.Cut(rest, ":")
		switch indent := len(line) - len(rest); {
		case number >= c.line && isKey && strings.Trim(key, `"' `) == event:
			if indent == seenAt {
				c.warn(CodeBadHook, number, "%s is given more than once, and only the last counts: put all its hooks in one list", event)
			}
			seenAt = indent
		case isKey && indent < seenAt:
			seenAt = -1
		}
	}
}

func (c hookCheck) checkKeys(declared any) {
	known := []string{
		"matcher", "hooks", "type", "command", "args", "timeout", "once", "async", "shell", "prompt", "model", "headers", "statusMessage",
	}
	switch declared := declared.(type) {
	case []any:
		for _, item := range declared {
			c.checkKeys(item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(declared)) {
			if meant := text.Nearest(key, known); meant != "" && meant != key && declared[meant] == nil {
				c.warn(CodeBadHook, c.lineFrom(c.line, key), "the key %q of a hook has no effect: write %s", key, meant)
			}
		}
		c.checkKeys(declared["hooks"])
	}
}
