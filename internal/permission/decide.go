// Package permission reads permission rules and decides what they say of a use of a tool. Every
// check in the module goes through [Decide], so that no two of them can disagree.
package permission

import (
	"context"
	"fmt"
	"time"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// Rules are the rules in force. Deny beats Ask, which beats Allow.
type Rules struct {
	Deny, Ask, Allow []Placed
	Toolsets         []Toolset // a use that lies outside any of them is denied

	// Broken is a settings file whose rules are not known. Since it may hold a deny rule, every use
	// that is not denied is asked about, but for that of a skill's text.
	Broken *BrokenFile
	// OnlyReads names an agent that must not change anything, as in "the agent of review". A command
	// that is not read-only, within the Reach of its use or else within Workspace, is asked about.
	OnlyReads string
	Workspace *Reach
}

// A BrokenFile is a settings file that cannot be parsed.
type BrokenFile struct {
	Path    string
	Line    int
	Problem string
}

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
	Rule     Placed // the rule that decided or, for None, the restriction that may apply
	TooLarge bool   // the use is denied because its input is over [MaxInput]

	// Cause is what stands in the way: for None, if that is more than the lack of a rule, and for
	// Ask, if no ask rule matches.
	Cause string

	// The rest explains None.
	ReadOnly bool // all that no rule grants only reads, within the use's Reach
	Missing  Rule // the narrowest rule that would help; zero if none would
}

// Refusal says why a use with the decision None may not go ahead, and what to do. It follows the
// words "the command `...`".
func (v Verdict) Refusal() string {
	refusal := "is not granted"
	if v.Cause != "" {
		cause, _ := text.Ellipsize(v.Cause, maxQuoted, "…")
		refusal += " (" + cause + ")"
	}
	if v.Rule.Tool != "" {
		return refusal + ", and no grant can cover it: change the command or that rule"
	}
	if v.Missing == (Rule{}) {
		return refusal + ", and no rule with a pattern can grant it: change the command, or move it into a script and grant that"
	}
	return refusal + ": add " + v.Missing.String() + " to the skill's allowed-tools or to permissions.allow"
}

// Restriction names the rule or the set of tools behind a Deny or an Ask.
func (v Verdict) Restriction() string {
	return v.Rule.where()
}

// Reason says why a use is denied or asked about. It follows the word "because".
func (v Verdict) Reason() string {
	if v.Cause != "" {
		return v.Cause
	}
	return "of " + v.Restriction()
}

// MaxInput is the size of the largest input that rules are matched against.
const MaxInput = 1 << 20

// maxQuoted is how many characters of a command a refusal repeats.
const maxQuoted = 500

// Decide says what rules make of a use.
func Decide(ctx context.Context, places Places, rules Rules, use Use) Verdict {
	return NewJudge(places, rules).Decide(ctx, use)
}

// A Judge decides many uses under the same rules, which it sorts only once. It also remembers what git
// tracks, so it is for uses that are decided together. It is not safe for concurrent use.
type Judge struct {
	places  Places
	rules   Rules
	lists   map[listKey]*ruleList
	tracked map[trackedKey][]finding
	aliases []alias // nil until they are needed
}

// NewJudge returns a Judge for rules, which must not change while it is in use.
func NewJudge(places Places, rules Rules) *Judge {
	return &Judge{places: places, rules: rules, lists: map[listKey]*ruleList{}, tracked: map[trackedKey][]finding{}}
}

// Decide says what the rules make of a use. Once ctx is done it grants nothing. It then gives up on
// a skill's command, which will not run anyway, but still finds the restriction on any other use.
func (j *Judge) Decide(ctx context.Context, use Use) Verdict {
	if use.Script == nil && len(use.Input) > MaxInput {
		return Verdict{Decision: Deny, TooLarge: true, Cause: "its input is over the limit of 1 MiB"}
	}
	verdict := j.decide(ctx, use)
	switch {
	case ctx.Err() == nil || verdict.Decision == Deny:
		return verdict
	case use.Script != nil:
		return Verdict{Decision: None}
	}
	j.aliases = nil               // they may have been cut short
	const grace = 2 * time.Second // for a file system that is far away
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if verdict = j.decide(ctx, use); verdict.Decision == Deny || verdict.Decision == Ask && ctx.Err() == nil {
		return verdict
	}
	if ctx.Err() != nil { // any rule that has not been ruled out may be the one that denies
		for _, tool := range []string{use.Tool, write} { // a command may also read and write
			if rules := j.list(Deny, tool).patterns; len(rules) > 0 && (tool == use.Tool || !takesPath(use.Tool)) {
				return Verdict{Decision: Deny, Rule: *rules[0].Placed}
			}
		}
	}
	return Verdict{Decision: None}
}

// A subject is a use with its input read once, for all the rules that it meets.
type subject interface {
	// restriction returns a rule of the Deny or the Ask list that matches any part of it.
	restriction(list Decision) *Placed
	// objection says what stands in the way of a use that no restriction matches, whoever wants it.
	objection() *Verdict
	// grant decides a use that no rule restricts.
	grant() Verdict
}

func (j *Judge) decide(ctx context.Context, use Use) Verdict {
	for _, toolset := range j.rules.Toolsets {
		if !toolset.admits(ctx, j.places, use) {
			return Verdict{Decision: Deny, Rule: Placed{Origin: toolset.Origin}}
		}
	}
	var s subject
	switch {
	case takesCommand(use.Tool):
		s = j.readScript(ctx, use)
	case takesPath(use.Tool) && (use.Reach != nil || j.hasRules(use.Tool)): // otherwise the disk need not be asked
		s = j.readPath(ctx, use)
	default:
		s = plainUse{j, use}
	}
	for _, list := range []Decision{Deny, Ask} {
		if rule := s.restriction(list); rule != nil {
			return Verdict{Decision: list, Rule: *rule}
		}
	}
	if broken := j.rules.Broken; broken != nil && use.Tool != Skill {
		cause := fmt.Sprintf("%s may hold a deny rule and cannot be read (%s)", diag.Position(broken.Path, broken.Line), broken.Problem)
		return Verdict{Decision: Ask, Rule: Placed{Origin: broken.Path, Line: broken.Line}, Cause: cause}
	}
	if j.rules.OnlyReads != "" && takesCommand(use.Tool) {
		if err := j.checkOnlyReads(ctx, use); err != nil {
			cause := fmt.Sprintf("%s may only read, and %v", j.rules.OnlyReads, err)
			return Verdict{Decision: Ask, Rule: Placed{Origin: j.rules.OnlyReads}, Cause: cause}
		}
	}
	if verdict := s.objection(); verdict != nil {
		return *verdict
	}
	if use.ByUser {
		return Verdict{Decision: Allow}
	}
	return s.grant()
}

func granted(rule *Placed) Verdict { return Verdict{Decision: Allow, Rule: *rule} }
