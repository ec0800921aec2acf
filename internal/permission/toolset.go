package permission

import (
	"context"
	"slices"
)

// A Toolset is the tools list of an agent, which may use no other. A rule with a pattern narrows its tool.
type Toolset struct {
	Rules   []Rule
	Origin  string
	Folders []string // as in [Placed]
}

// Offers reports whether the set has a tool at all. Unlike a grant of Read or Edit, its name stands for no other.
func (t Toolset) Offers(tool string) bool { return len(t.naming(tool)) > 0 }

func (t Toolset) naming(tool string) []Rule {
	switch tool {
	case "SkillFile": // it reads only the files of skills that the agent has or may call
		return []Rule{{Tool: tool}}
	case "SkillSearch":
		tool = Skill
	case skillScript:
		tool = Bash
	}
	return slices.DeleteFunc(slices.Clone(t.Rules), func(r Rule) bool {
		if takesPath(tool) {
			return r.Tool != tool
		}
		return !Rule{Tool: r.Tool}.names(tool, Allow)
	})
}

// admits reports whether a use lies within the set.
func (t Toolset) admits(ctx context.Context, places Places, use Use) bool {
	rules := t.naming(use.Tool)
	use.ByUser, use.Reach = false, nil
	return slices.ContainsFunc(rules, Rule.CoversAll) ||
		len(rules) > 0 && Decide(ctx, places, Rules{Allow: Place(rules, t.Origin, t.Folders...)}, use).Decision == Allow
}
