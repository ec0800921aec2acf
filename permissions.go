package skills

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// A Rule is a permission rule: Tool, or Tool(Pattern). In JSON it is that text.
type Rule struct {
	Tool string
	// Pattern is empty for every use of the tool. In it, * matches anything and \* a star; for the
	// tools that take a file it reads like a line of .gitignore.
	Pattern string
}

// MarshalText returns the rule as it is written.
func (r Rule) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is [ParseRule].
func (r *Rule) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRule(string(text))
	return err
}

// ParseRule reads a rule such as "Read" or "Bash(git diff *)".
func ParseRule(s string) (Rule, error) {
	rule, err := permission.ParseRule(s)
	return Rule(rule), publicError(err, "")
}

// String returns the rule as it is written.
func (r Rule) String() string { return permission.Rule(r).String() }

func publicRules(rules []permission.Rule) []Rule {
	return convert(rules, func(r permission.Rule) Rule { return Rule(r) })
}

func internalRules(rules []Rule) []permission.Rule {
	return convert(rules, func(r Rule) permission.Rule { return permission.Rule(r) })
}

// A ToolUse is a call that the model wants to make. Tool is one of [SessionOptions.HostTools], or a
// name that skills use: Bash, Read, Edit, Write, WebFetch, mcp__server__tool and so on.
type ToolUse struct {
	Tool  string
	Input string // what a pattern is about: the command, the path or the URL
}

// A Decision says whether a tool may run.
type Decision string

// The decisions.
const (
	DecisionNone  Decision = "none"  // skills have no say: apply the host's own policy
	DecisionAllow Decision = "allow" // a skill of this turn grants it or, for [Session.Decide], permissions.allow does
	DecisionAsk   Decision = "ask"   // permissions.ask wants the user asked
	DecisionDeny  Decision = "deny"  // permissions.deny or a skill's disallowed-tools forbids it
)

// A Permission is the answer of [Session.Permit] or [Session.Decide].
type Permission struct {
	Decision Decision
	// Rule is the rule that decided, and Origin says in which settings file or skill it stands.
	// Where a fork's agent or a broken settings file decides, there is only the Origin. With
	// DecisionNone, they name a restriction that may apply, if there is one.
	Rule   Rule
	Origin string
	// Reason says in a sentence why the use is asked about, or what keeps a grant from covering it.
	Reason string `json:",omitempty"`
	// Err is set, with the code [ErrLimit], if the use is denied because its input is over 1 MiB.
	Err error `json:"-"`
}

func (c *Catalog) use(tool, input string) permission.Use {
	use := permission.Use{Tool: tool, Input: input}
	if tool == ToolSkill {
		if skill := c.named(text.CleanName(input)); skill != nil {
			use.Names = skill.ruleNames()
		}
	}
	return use
}

// applyRules decides one use; see [Catalog.newJudge].
func (c *Catalog) applyRules(ctx context.Context, turn permission.Rules, allow []permission.Placed, use permission.Use) permission.Verdict {
	return c.newJudge(turn, allow).Decide(ctx, use)
}

// newJudge adds the restrictions of the settings to those of a turn. allow holds every grant that counts.
func (c *Catalog) newJudge(rules permission.Rules, allow []permission.Placed) *permission.Judge {
	rules.Deny = append(slices.Clip(c.found.Policy.Deny), rules.Deny...)
	rules.Ask = c.found.Policy.Ask
	rules.Allow = allow
	rules.Broken = c.found.Policy.Broken
	if rules.OnlyReads != "" {
		rules.Workspace = c.found.Workspace()
	}
	return permission.NewJudge(c.found.Layout.Places(), rules)
}

func publicPermission(v permission.Verdict) Permission {
	answer := Permission{Decision: Decision(v.Decision), Rule: Rule(v.Rule.Rule), Origin: v.Rule.Origin}
	switch {
	case v.TooLarge:
		answer.Reason = "it is denied, because " + v.Cause
		answer.Err = newError(ErrLimit, "", "the tool call is denied, because %s", v.Cause)
	case v.Decision == permission.Ask:
		answer.Reason = "it needs the user's approval, because " + v.Reason()
	case v.Cause != "":
		answer.Reason = "no grant covers it, because " + v.Cause
	}
	return answer
}

// ruleNames are all the names by which a Skill rule can mean the skill.
func (s *Skill) ruleNames() []string {
	names := []string{s.name}
	if s.origin.Plugin.Name == "" {
		names = append(names, s.file.Name)
	}
	s.eachAlias(func(alias string) { names = append(names, alias) })
	return names
}

// fillRules returns a copy of rules with the skill's folders filled in.
func (s *Skill) fillRules(rules []permission.Rule) []Rule {
	return convert(rules, func(r permission.Rule) Rule { return Rule(r.WithFolders(s.folderVariable)) })
}
