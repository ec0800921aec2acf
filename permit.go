package skills

import (
	"context"
	"slices"
)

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
	c, turn := s.catalog, turnState{grants: slices.Clone(s.turn.grants)}
	s.mu.Unlock()
	u := c.layout.newUse(ctx, toolUse.Tool, toolUse.Input)
	if toolUse.Tool == ToolSkill {
		u.skill = c.named(cleanName(toolUse.Input))
	}
	deny := slices.Concat(c.policy.deny, turn.disallowed(""))
	if rule := u.restriction(deny); rule != nil {
		return Permission{DecisionDeny, rule.value, rule.path}
	}
	if rule := u.restriction(c.policy.ask); rule != nil {
		return Permission{DecisionAsk, rule.value, rule.path}
	}
	var allowed []Rule
	for _, g := range turn.grants {
		allowed, u.folders = append(allowed, g.Allowed...), append(u.folders, g.Folders...)
	}
	if granted, _ := u.granted(allowed); granted && !u.mayBeRestricted(deny) && !u.mayBeRestricted(c.policy.ask) && ctx.Err() == nil {
		return Permission{Decision: DecisionAllow}
	}
	return Permission{Decision: DecisionNone}
}
