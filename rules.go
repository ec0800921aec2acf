package skills

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/skills/skills/internal/pathmatch"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// A Rule is a permission rule: Tool, or Tool(Pattern). In JSON it is that text.
type Rule struct {
	Tool string
	// Pattern is empty for every use of the tool. In it, * matches anything and \* a star; for the
	// tools that take a file it reads like a line of .gitignore.
	Pattern string
}

// ParseRule reads a rule such as "Read" or "Bash(git diff *)".
func ParseRule(s string) (Rule, error) {
	tool, rest, open := strings.Cut(strings.TrimSpace(s), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	rule := Rule{strings.TrimSpace(tool), strings.TrimSpace(pattern)}
	if rule.Tool == "" || strings.ContainsAny(rule.Tool, ") \t") || open && (!closed || rule.Pattern == "") {
		return Rule{}, newError(ErrRequest, "", "%.80q is not a rule: write Tool or Tool(pattern)", s)
	}
	return rule, nil
}

// readRule reads a rule from a file. A malformed one grants nothing, and restricts what it seems to
// mean, so it may apply and still have an error to report.
func readRule(written string, restriction bool) (rule Rule, applies bool, err error) {
	if rule, err = ParseRule(written); err == nil || !restriction {
		return rule, err == nil, err
	}
	tool, pattern, _ := strings.Cut(written, "(")
	rule, noTool := ParseRule(strings.TrimRight(tool, ") "))
	rule.Pattern = strings.TrimSpace(strings.TrimSuffix(pattern, ")"))
	return rule, noTool == nil, err
}

// MarshalText returns the rule as it is written.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is [ParseRule].
func (r *Rule) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRule(string(text))
	return err
}

// String returns the rule as it is written.
func (r Rule) String() string {
	if r.Pattern == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Pattern + ")"
}

func (r Rule) coversAll() bool { return r.Pattern == "" || r.Pattern == "*" }

// The tools whose input is not plain text to a pattern.
const (
	toolBash       = "Bash"
	toolPowerShell = "PowerShell"
	toolRead       = "Read"
	toolEdit       = "Edit"
	toolWebFetch   = "WebFetch"
)

// fileTool returns Read or Edit for a tool that takes a path: a pattern for either covers its family.
func fileTool(tool string) string {
	switch tool {
	case toolRead, "Glob", "Grep":
		return toolRead
	case toolEdit, "Write", "MultiEdit", "NotebookEdit":
		return toolEdit
	}
	return ""
}

// names reports whether the rule is about tool. A grant may have a star only for the tools of one
// MCP server, while a restriction is read broadly.
func (r Rule) names(tool string, restriction bool) bool {
	server, isMCP := strings.CutPrefix(r.Tool, "mcp__")
	server, _, hasTool := strings.Cut(server, "__")
	switch {
	case r.Tool == tool, r.Pattern != "" && r.Tool == fileTool(tool), isMCP && !hasTool && strings.HasPrefix(tool, r.Tool+"__"):
		return true
	case restriction:
		return shell.Glob(strings.ToLower(r.Tool), strings.ToLower(tool))
	}
	return isMCP && hasTool && !strings.Contains(server, "*") && shell.Glob(r.Tool, tool)
}

// firstRule finds a Skill rule that matches any of the skill's names.
func (s *Skill) firstRule(rules []placed[Rule]) *placed[Rule] {
	for i, rule := range rules {
		if !rule.value.names(ToolSkill, true) {
			continue
		}
		matches := rule.value.matchesSkill(s.name) || s.origin.plugin.name == "" && rule.value.matchesSkill(s.file.name)
		s.eachAlias(func(alias string) { matches = matches || rule.value.matchesSkill(alias) })
		if matches {
			return &rules[i]
		}
	}
	return nil
}

func (r Rule) matchesSkill(name string) bool {
	pattern := cleanName(r.Pattern)
	if prefix, ok := strings.CutSuffix(pattern, " *"); ok {
		pattern = prefix + "*"
	}
	return r.coversAll() || shell.Glob(pattern, name) || pattern == name+":*"
}

// A use is a tool with its input, read once for all the rules that it meets.
type use struct {
	tools  []string // a PowerShell command in a skill answers to Bash rules too
	input  string
	script *shell.Script
	paths  []string // absolute: as given and, if it differs, with links followed
	skill  *Skill   // the one that a use of the Skill tool names, if any
	layout *layout
	// folders are those of the skills that grant: a pattern that starts with one is absolute.
	folders []string
}

func (l *layout) newUse(ctx context.Context, tool, input string) use {
	u := use{tools: []string{tool}, input: input, layout: l}
	switch {
	case tool == toolBash || tool == toolPowerShell:
		parse := shell.Bash
		if tool == toolPowerShell {
			parse = shell.PowerShell
		}
		script, _ := parse([]shell.Segment{{Text: input}}) // only a value can be refused
		u.script = &script
	case fileTool(tool) != "" && (input != "" || tool == "Glob" || tool == "Grep"):
		if len(input) > maxPathLength {
			u.paths = []string{l.shownPath(input[:maxPathLength]), "/"} // no grant covers the root
			break
		}
		u.paths = []string{l.shownPath(input)}
		if resolved := l.destination(ctx, input); resolved != u.paths[0] {
			u.paths = append(u.paths, resolved)
		}
	}
	return u
}

func (u use) isNamedBy(r Rule, restriction bool) bool {
	return slices.ContainsFunc(u.tools, func(tool string) bool { return r.names(tool, restriction) })
}

// restriction returns the first of rules that matches any part of the use.
func (u use) restriction(rules []placed[Rule]) *placed[Rule] {
	if u.skill != nil {
		return u.skill.firstRule(rules)
	}
	for i := range rules {
		if r := rules[i].value; u.isNamedBy(r, true) && (r.coversAll() || u.matchesAnyPart(r)) {
			return &rules[i]
		}
	}
	return nil
}

func (u use) matchesAnyPart(r Rule) bool {
	if u.script == nil {
		return u.matches(r, true)
	}
	matches := func(part string) bool {
		return shell.Match(r.Pattern, part) || u.tools[0] == toolPowerShell && shell.Match(strings.ToLower(r.Pattern), strings.ToLower(part))
	}
	return slices.ContainsFunc(u.script.Parts, matches) || slices.ContainsFunc(u.script.Disguised, matches)
}

// mayBeRestricted reports a command that one of rules could match once its words are computed.
func (u use) mayBeRestricted(rules []placed[Rule]) bool {
	return u.script != nil && slices.ContainsFunc(rules, func(r placed[Rule]) bool {
		return u.isNamedBy(r.value, true) && slices.ContainsFunc(u.script.Computed, func(start string) bool { return shell.MayMatch(r.value.Pattern, start) })
	})
}

// granted reports whether rules cover all of the use. If not, missing is a rule that would help.
func (u use) granted(rules []Rule) (ok bool, missing Rule) {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return !u.isNamedBy(r, false) })
	missing.Tool = u.tools[0]
	switch {
	case slices.ContainsFunc(rules, Rule.coversAll):
		return true, Rule{}
	case u.script == nil:
		return slices.ContainsFunc(rules, func(r Rule) bool { return u.matches(r, false) }), missing
	case u.script.Opaque || len(u.script.Parts) == 0:
		return false, missing
	}
	for _, part := range u.script.Parts {
		if !slices.ContainsFunc(rules, func(r Rule) bool { return shell.Match(r.Pattern, part) }) {
			command, _, _ := strings.Cut(part, " ")
			missing.Pattern = command + " *"
			return false, missing
		}
	}
	return true, Rule{}
}

func (u use) matches(r Rule, restriction bool) bool {
	switch tool := u.tools[0]; {
	case fileTool(tool) != "":
		matches := func(p string) bool { return u.matchesPath(r, p, restriction) }
		if restriction {
			return slices.ContainsFunc(u.paths, matches)
		}
		return len(u.paths) > 0 && !slices.ContainsFunc(u.paths, func(p string) bool { return !matches(p) })
	case tool == ToolSkill:
		return r.matchesSkill(cleanName(u.input))
	case tool == toolWebFetch && strings.HasPrefix(r.Pattern, "domain:"):
		if address, err := url.Parse(u.input); err == nil && address.Host != "" {
			return shell.Glob(strings.ToLower(r.Pattern), "domain:"+strings.TrimSuffix(strings.ToLower(address.Hostname()), "."))
		}
	}
	return shell.Match(r.Pattern, u.input)
}

// matchesPath matches a clean absolute path.
func (u use) matchesPath(r Rule, path string, restriction bool) bool {
	l := u.layout
	below := func(dir, pattern string) bool {
		rel, ok := tree.Below(tree.Slash(dir), path)
		set, _, _ := pathmatch.Compile([]string{pattern}) // a bad pattern matches nothing
		return ok && (set.Match(rel) || strings.Trim(pattern, "./") == strings.Trim(rel, ".")+"/**" ||
			restriction && shell.Glob(strings.TrimPrefix(pattern, "/"), rel))
	}
	anywhere := func(pattern string) bool {
		set, _, _ := pathmatch.Compile([]string{"/" + strings.TrimLeft(pattern, "/")})
		return set.Match(strings.TrimLeft(path, "/"))
	}
	switch pattern := r.Pattern; {
	case strings.HasPrefix(pattern, "//") || tree.IsAbs(pattern) && pattern[0] != '/':
		return anywhere(tree.Slash(pattern))
	case strings.HasPrefix(pattern, "../"):
		return anywhere(tree.Abs(pathmatch.Escape(tree.Slash(l.Dir)), pattern))
	case strings.HasPrefix(pattern, "~/"):
		return !l.home.IsZero() && below(l.home.Shown(), pattern[1:])
	case strings.HasPrefix(pattern, "/"):
		// People mean the root by one slash too. That is harmless in a restriction, and plain
		// where the pattern spells out the path of the project or of a skill.
		spelledOut := slices.ContainsFunc(append([]string{l.ProjectDir}, u.folders...), func(folder string) bool {
			_, ok := tree.Below(pathmatch.Escape(tree.Slash(folder)), pattern)
			return ok && folder != ""
		})
		return below(l.ProjectDir, pattern) || (restriction || spelledOut) && anywhere(pattern)
	default:
		return below(l.Dir, pattern) || restriction && (strings.HasPrefix(pattern, "**/") || !strings.Contains(pattern, "/")) && anywhere("**/"+pattern)
	}
}
