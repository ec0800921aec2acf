// Package permission reads permission rules and decides what they say of a use of a tool. Every
// check in the module goes through [Decide], so that no two of them can disagree.
package permission

import (
	"context"

	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/tree"
)

// Rules are the rules in force. Deny beats Ask, which beats Allow.
type Rules struct{ Deny, Ask, Allow []Placed }

// A Use is something that the model or a skill wants to do.
type Use struct {
	Tool  string
	Input string // the command, the path or the URL
	// Script, if set, is a skill's command with its values filled in, and takes the place of Input.
	Script *shell.Script
	// Names are all the names of the skill that a use of the Skill tool means, if it means one.
	Names []string
	// ByUser says that the user invoked the skill, which grants what no rule restricts.
	ByUser bool
	// Reach is set for what a skill itself runs or reads.
	Reach *Reach
}

// A Reach is where a trusted skill may read without a grant.
type Reach struct {
	Folders  []tree.Path // the working and added directories, and the skill's folder and plugin
	Markdown tree.Path   // the personal folder, of which Read may have the Markdown files
	Git      bool        // the project is trusted, so git may read its configuration
}

// A Decision says whether a use may go ahead. Its text is that of the root package's Decision.
type Decision string

// The decisions.
const (
	None  Decision = "none"
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// A Verdict is a decision with its reason.
type Verdict struct {
	Decision Decision
	Rule     Placed // the rule that decided, if one did

	// The rest explains None.
	ReadOnly bool // all that no rule grants only reads, within the use's Reach
	Missing  Rule // the narrowest rule that would help; zero if none would
}

// Refusal says why a use with the decision None may not go ahead, and what to do. It follows the
// words "the command `...`".
func (v Verdict) Refusal() string {
	return "is not granted: add " + v.Missing.String() + " to the skill's allowed-tools or to permissions.allow"
}

// Decide says what rules make of a use.
func Decide(ctx context.Context, places Places, rules Rules, use Use) Verdict {
	u := read(ctx, places, use)
	if rule := u.restriction(rules.Deny); rule != nil {
		return Verdict{Decision: Deny, Rule: *rule}
	}
	if rule := u.restriction(rules.Ask); rule != nil {
		return Verdict{Decision: Ask, Rule: *rule}
	}
	granted, missing := u.granted(rules.Allow)
	if use.Script == nil && (u.mayBeRestricted(rules.Deny) || u.mayBeRestricted(rules.Ask) || ctx.Err() != nil) {
		granted = false
	}
	if granted || use.ByUser {
		return Verdict{Decision: Allow}
	}
	return Verdict{Decision: None, Missing: missing}
}
