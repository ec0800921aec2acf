package permission

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
)

// A reading is a use with its input read once, for all the rules that it meets.
type reading struct {
	tools  []string // a PowerShell command in a skill answers to Bash rules too
	input  string
	script *shell.Script
	paths  []string // absolute: as given and, if it differs, with links followed
	names  []string
	places Places
}

func read(ctx context.Context, places Places, use Use) *reading {
	tool, input := use.Tool, use.Input
	u := &reading{tools: []string{tool}, input: input, script: use.Script, names: use.Names, places: places}
	switch {
	case use.Script != nil:
		if tool == PowerShell {
			u.tools = append(u.tools, Bash)
		}
	case tool == Bash || tool == PowerShell:
		parse := shell.Bash
		if tool == PowerShell {
			parse = shell.PowerShell
		}
		script, _ := parse([]shell.Segment{{Text: input}}) // only a value can be refused
		u.script = &script
	case tool == Skill && u.names == nil:
		u.names = []string{text.CleanName(input)}
	case fileTool(tool) != "" && (input != "" || tool == "Glob" || tool == "Grep"):
		if len(input) > MaxPathLength {
			u.paths = []string{places.Absolute(input[:MaxPathLength]), "/"} // no grant covers the root
			break
		}
		u.paths = []string{places.Absolute(input)}
		if resolved := places.destination(ctx, input); resolved != u.paths[0] {
			u.paths = append(u.paths, resolved)
		}
	}
	return u
}

func (u *reading) isNamedBy(r Placed, restriction bool) bool {
	return slices.ContainsFunc(u.tools, func(tool string) bool { return r.names(tool, restriction) })
}

// restriction returns the first of rules that matches any part of the use.
func (u *reading) restriction(rules []Placed) *Placed {
	for i, r := range rules {
		if u.isNamedBy(r, true) && (r.CoversAll() || u.matchesAnyPart(r)) {
			return &rules[i]
		}
	}
	return nil
}

// granted reports whether rules cover all of the use. If not, missing is a rule that would help.
func (u *reading) granted(rules []Placed) (ok bool, missing Rule) {
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Placed) bool { return !u.isNamedBy(r, false) })
	missing.Tool = u.tools[0]
	switch {
	case slices.ContainsFunc(rules, Placed.CoversAll):
		return true, Rule{}
	case u.script == nil:
		return slices.ContainsFunc(rules, func(r Placed) bool { return u.matches(r, false) }), missing
	case u.script.Opaque || len(u.script.Parts) == 0:
		return false, missing
	}
	for _, part := range u.script.Parts {
		if !slices.ContainsFunc(rules, func(r Placed) bool { return shell.Match(r.Pattern, part) }) {
			command, _, _ := strings.Cut(part, " ")
			missing.Pattern = command + " *"
			return false, missing
		}
	}
	return true, Rule{}
}

func (u *reading) matchesAnyPart(r Placed) bool {
	if u.script == nil {
		return u.matches(r, true)
	}
	matches := func(part string) bool {
		return shell.Match(r.Pattern, part) || u.tools[0] == PowerShell && shell.Match(strings.ToLower(r.Pattern), strings.ToLower(part))
	}
	return slices.ContainsFunc(u.script.Parts, matches) || slices.ContainsFunc(u.script.Disguised, matches)
}

// mayBeRestricted reports a command that one of rules could match once its words are computed.
func (u *reading) mayBeRestricted(rules []Placed) bool {
	return u.script != nil && slices.ContainsFunc(rules, func(r Placed) bool {
		return u.isNamedBy(r, true) && slices.ContainsFunc(u.script.Computed, func(start string) bool { return shell.MayMatch(r.Pattern, start) })
	})
}

func (u *reading) matches(r Placed, restriction bool) bool {
	switch tool := u.tools[0]; {
	case fileTool(tool) != "":
		matches := func(p string) bool { return u.matchesPath(r, p, restriction) }
		if restriction {
			return slices.ContainsFunc(u.paths, matches)
		}
		return len(u.paths) > 0 && !slices.ContainsFunc(u.paths, func(p string) bool { return !matches(p) })
	case tool == Skill:
		if restriction {
			return slices.ContainsFunc(u.names, r.matchesSkill)
		}
		return r.matchesSkill(text.CleanName(u.input))
	case tool == WebFetch && strings.HasPrefix(r.Pattern, "domain:"):
		if address, err := url.Parse(u.input); err == nil && address.Host != "" {
			return shell.Glob(strings.ToLower(r.Pattern), "domain:"+strings.TrimSuffix(strings.ToLower(address.Hostname()), "."))
		}
	}
	return shell.Match(r.Pattern, u.input)
}
