package skills

import (
	"cmp"
	"context"
	"slices"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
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

// A HostTool says which of the tools that skills know one of the host's own is.
type HostTool struct {
	Tool  string // such as Read or Bash
	Field string // of its JSON input, for the path, the command or the URL; the default is Claude Code's
}

func (s *Session) hostTool(name string) HostTool {
	mapped := s.options.HostTools[name]
	mapped.Tool = cmp.Or(mapped.Tool, name)
	mapped.Field = cmp.Or(mapped.Field, toolcall.Field(mapped.Tool))
	return mapped
}

// ToolUse takes from a call's JSON input the text that rules are about. It fails with [ErrRequest]
// for input that a tool might read otherwise than the rules do, which the host should not run.
func (s *Session) ToolUse(tool string, input []byte) (ToolUse, error) {
	mapped := s.hostTool(tool)
	subject, err := toolcall.Text(input, mapped.Field)
	if _, own := s.options.HostTools[tool]; own && err == nil && subject == "" && toolcall.NeedsField(mapped.Tool) {
		err = diag.Fail(diag.Request, "the input of %s has no %q", tool, mapped.Field) // as when HostTools has the wrong Field
	}
	return ToolUse{tool, subject}, publicError(err, "")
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
	// Rule is the rule that decided, and Origin says in which settings file or skill it stands.
	// For a tool that a fork's agent lacks, there is only the Origin.
	Rule   Rule
	Origin string
}

// Permit says whether a tool may run in this turn. A restriction beats a grant. A compound command
// needs every part granted, and one denied part denies it. A path is judged both as given and with
// its links followed.
func (s *Session) Permit(ctx context.Context, toolUse ToolUse) Permission {
	now := s.snapshot()
	answer := publicPermission(s.decide(ctx, now, now.turn.Grants(), toolUse))
	s.options.Renderer.observe(ctx, Event{Kind: EventPermission, ToolUse: toolUse, Permission: answer})
	return answer
}

// decide judges a use of a tool under the name that skills know, and restricts it under the host's too.
func (s *Session) decide(ctx context.Context, now turnSnapshot, allow []permission.Placed, toolUse ToolUse) permission.Verdict {
	use, limits := now.catalog.use(s.hostTool(toolUse.Tool).Tool, toolUse.Input), now.turn.Limits("")
	verdict := now.catalog.decide(ctx, limits, allow, use)
	if use.Tool != toolUse.Tool && verdict.Decision != permission.Deny {
		use.Tool, limits.Toolsets = toolUse.Tool, nil
		if own := now.catalog.decide(ctx, limits, nil, use); own.Decision != permission.None {
			return own
		}
	}
	return verdict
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

// decide adds the restrictions of the settings to those of a turn. allow holds every grant that counts.
func (c *Catalog) decide(ctx context.Context, rules permission.Rules, allow []permission.Placed, use permission.Use) permission.Verdict {
	rules.Deny, rules.Ask, rules.Allow = append(slices.Clip(c.found.Policy.Deny), rules.Deny...), c.found.Policy.Ask, allow
	return permission.Decide(ctx, c.found.Layout.Places(), rules, use)
}

func publicPermission(v permission.Verdict) Permission {
	return Permission{Decision(v.Decision), Rule(v.Rule.Rule), v.Rule.Origin}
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
