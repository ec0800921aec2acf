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

// A ToolUse is a call that the model wants to make, in the tool names that skills use: Bash, Read,
// Edit, Write, WebFetch, mcp__server__tool and so on.
type ToolUse struct {
	Tool  string
	Input string // what a pattern is about: the command, the path or the URL
}

// A Decision says whether a tool may run.
type Decision string

// The decisions.
const (
	DecisionNone  Decision = "none"  // skills have no say: apply the host's own policy
	DecisionAllow Decision = "allow" // a skill invoked in this turn grants it
	DecisionAsk   Decision = "ask"   // permissions.ask wants the user asked
	DecisionDeny  Decision = "deny"  // permissions.deny or a skill's disallowed-tools forbids it
)

// A Permission is the answer of [Session.Permit].
type Permission struct {
	Decision Decision
	// Rule is the restriction that matched, for [DecisionAsk] and [DecisionDeny]. Origin says where
	// it stands: in which settings file, or in which skill.
	Rule   Rule
	Origin string
}

// Permit says whether a tool may run in this turn. A restriction beats a grant. A compound command
// needs every part granted, and one denied part denies it. A path below the working directory is
// judged both as given and with its links followed.
func (s *Session) Permit(ctx context.Context, toolUse ToolUse) Permission {
	s.mu.Lock()
	c := s.catalog
	rules := permission.Rules{Deny: slices.Concat(c.found.Policy.Deny, s.turn.disallowed("")), Ask: c.found.Policy.Ask, Allow: s.turn.allowed()}
	s.mu.Unlock()
	use := permission.Use{Tool: toolUse.Tool, Input: toolUse.Input}
	if use.Tool == ToolSkill {
		if skill := c.named(text.CleanName(use.Input)); skill != nil {
			use.Names = skill.ruleNames()
		}
	}
	verdict := permission.Decide(ctx, c.found.Layout.Places(), rules, use)
	return Permission{Decision(verdict.Decision), Rule(verdict.Rule.Rule), verdict.Rule.Origin}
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

// judge says what rules make of the model's invoking the skill.
func (s *Skill) judge(rules permission.Rules) permission.Verdict {
	if len(rules.Deny) == 0 && len(rules.Ask) == 0 {
		return permission.Verdict{Decision: permission.None}
	}
	return permission.Decide(context.Background(), permission.Places{}, rules, permission.Use{Tool: ToolSkill, Names: s.ruleNames()})
}

// fillRules returns a copy of rules with the skill's folders filled in.
func (s *Skill) fillRules(rules []permission.Rule) []Rule {
	return convert(rules, func(r permission.Rule) Rule { return Rule(r.WithFolders(s.folderVariable)) })
}
