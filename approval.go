package skills

import (
	"cmp"
	"context"
	"slices"

	"github.com/skills/skills/internal/attach"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
)

// Powers are what a skill may do beyond giving the model its text. A trusted skill has them all.
// One with none is untrusted; one with any also has its agent. A skill's disallowed-tools needs no power.
type Powers uint8

// The powers. Combine them with |.
const (
	PowerCommands    Powers = 1 << iota // run its commands
	PowerGrants                         // grant its allowed-tools
	PowerModel                          // choose a model and an effort
	PowerHooks                          // have its hooks run
	PowerAttachments                    // attach the files that it mentions

	AllPowers = ^Powers(0) // those of later releases too
)

// trust returns the powers that the host gives a skill whose file holds data.
func (r Renderer) trust(ctx context.Context, s *Skill, data []byte) (Powers, error) {
	switch {
	case r.Trust != nil:
		return r.Trust(ctx, s, text.Digest(data))
	case s.Trusted():
		return AllPowers, nil
	}
	return 0, nil
}

// withheld returns the powers that the renderer and the settings keep from a skill, however trusted.
func (r Renderer) withheld(s *Skill) Powers {
	withheld := r.Withhold | s.catalog.withholds(s.Scope())
	if r.Runner == nil {
		withheld |= PowerCommands
	}
	return withheld
}

func (c *Catalog) withholds(scope Scope) (withheld Powers) {
	p, managed := c.found.Policy, scope == ScopeManaged
	if p.DisableShell.Value && !managed && scope != ScopeBundled {
		withheld |= PowerCommands
	}
	if p.ManagedRulesOnly.Value && !managed {
		withheld |= PowerGrants
	}
	if key, _ := p.HooksOff(managed, scope == ScopePlugin); key != "" {
		withheld |= PowerHooks
	}
	return withheld
}

// An Approval asks whether a skill may run a command or attach a file or, if Command is empty,
// whether the model may invoke the skill.
type Approval struct {
	Skill *Skill
	// Command is the script. For an attachment it is the mention, "@" and Path.
	Command string
	// Rule is the ask rule that matched or, if none did, a rule that would grant the command.
	Rule Rule `json:",omitzero"`
	// Path is the file to attach. If it is refused, the skill is rendered without it.
	Path string
	// ReadOnly says that the command only reads, and would run unasked without [Renderer.Approve].
	ReadOnly bool
	// Reason says in a sentence why the user is asked. It is empty in a [Step] that asks nothing.
	Reason string
}

// A Step is one thing that an invocation would run or ask.
type Step struct {
	Approval
	// NeedsApproval says that it is refused unless [Renderer.Approve] agrees.
	NeedsApproval bool
}

// checkInvocation says whether the caller may invoke the skill at all.
func (r *rendering) checkInvocation() error {
	s, caller := r.skill, r.Caller
	switch {
	case caller != "" && caller != CallerModel && caller != CallerUser:
		return newError(ErrRequest, s.name, "%q is not a caller", caller)
	case len(r.Args) > maxArgumentsSize:
		return newError(ErrLimit, s.name, "the arguments are over the limit of 1 MiB")
	case r.running:
		return newError(ErrHidden, s.name, "this task is already running it: follow the instructions you were given")
	case r.named: // the rules below still apply
		caller = CallerUser
	}
	if err := s.checkCaller(caller); err != nil || r.Caller == CallerUser {
		return err
	}
	limits := r.limits
	if r.inline { // an agent without the Skill tool still has its preloaded skills
		limits.Toolsets = nil
	}
	verdict := s.catalog.applyRules(r.ctx, limits, nil, permission.Use{Tool: ToolSkill, Names: s.ruleNames()})
	if verdict.Decision != permission.None {
		r.observe(r.ctx, Event{Kind: EventPermission, Skill: s, ToolUse: ToolUse{ToolSkill, s.name}, Permission: publicPermission(verdict)})
	}
	switch verdict.Decision {
	case permission.Deny:
		return newError(ErrDenied, s.name, "the model cannot invoke it in this turn: it is denied by %s", verdict.Restriction())
	case permission.Ask:
		r.addStep(Approval{}, verdict, "invoking it")
	}
	return nil
}

// judgeOwnUse judges something that the skill itself would run or read.
func (r *rendering) judgeOwnUse(use permission.Use) permission.Verdict {
	s, found := r.skill, r.skill.catalog.found
	use.Reach = found.Reach(s.origin, s.file)
	if r.judge == nil {
		r.judge = s.catalog.newJudge(r.limits, append(effectOf(r.inv).Grants(), found.Policy.Allow...))
	}
	verdict := r.judge.Decide(r.ctx, use)
	r.observe(r.ctx, Event{Kind: EventPermission, Skill: s, ToolUse: ToolUse{use.Tool, use.Input}, Permission: publicPermission(verdict)})
	return verdict
}

func (r *rendering) addStep(question Approval, verdict permission.Verdict, subject string) {
	question.Skill = r.skill
	switch {
	case verdict.Decision == permission.Ask:
		question.Rule = Rule(verdict.Rule.Rule)
		question.Reason = subject + " needs the user's approval, because " + verdict.Reason()
	case verdict.Decision == permission.None && verdict.ReadOnly:
		question.Rule = Rule(verdict.Missing)
		question.Reason = subject + " is not granted, but only reads"
		question.ReadOnly = true
	case verdict.Decision == permission.None:
		question.Rule = Rule(verdict.Missing)
		question.Reason = subject + " " + verdict.Refusal()
	}
	r.steps = append(r.steps, Step{Approval: question, NeedsApproval: question.Reason != "" && !question.ReadOnly})
}

func (r *rendering) checkCommands() error {
	for _, command := range r.body.Commands {
		script := command.Script()
		use := permission.Use{Tool: permission.Bash, Input: command.Text, Script: &script, ByUser: r.Caller == CallerUser}
		if r.skill.shell(r.skill.file.Fields().Shell) == ShellPowerShell {
			use.Tool = permission.PowerShell
		}
		verdict := r.judgeOwnUse(use)
		if err := r.ctx.Err(); err != nil {
			return err
		} else if verdict.Decision == permission.Deny {
			return Command{Script: command.Text, Skill: r.skill}.failure(ErrDenied, "is denied by %s", verdict.Restriction())
		}
		r.addStep(Approval{Command: command.Text}, verdict, "the command "+expand.Quote(command.Text))
	}
	return nil
}

// checkAttachments judges each mentioned file that exists, unless it has done so before.
func (r *rendering) checkAttachments() error {
	s := r.skill
	targets, err := attach.Find(r.ctx, r.body.Mentions, func(path string) attach.Place {
		return s.catalog.found.Locate(r.ctx, s.origin, s.file, path)
	})
	for _, target := range targets {
		if slices.Contains(r.judged, target.Label()) {
			continue
		}
		r.judged = append(r.judged, target.Label())
		verdict := r.judgeOwnUse(permission.Use{Tool: permission.Read, Input: target.Shown})
		if verdict.Decision == permission.Deny {
			r.problems.Add(diag.Warning, diag.CodeNotAttached, target.Shown, 0,
				"it is not attached: it is denied by %s", verdict.Restriction())
			continue
		}
		asked := slices.ContainsFunc(r.steps, func(step Step) bool { return step.Path == target.Shown }) // about other lines of it
		lacksGrant := verdict.Decision == permission.None && !verdict.ReadOnly && !target.Own
		if !asked && (verdict.Decision == permission.Ask || lacksGrant) {
			r.addStep(Approval{Command: "@" + target.Shown, Path: target.Shown}, verdict, "attaching "+text.QuoteIfControl(target.Shown))
		}
		r.targets = append(r.targets, target)
	}
	return err
}

// ask troubles the user with questions, once every rule has been applied.
func (r *rendering) ask() (err error) {
	for _, step := range r.steps {
		approved, reason := !step.NeedsApproval, step.Reason
		if r.Approve != nil && reason != "" {
			if approved, err = r.Approve(r.ctx, step.Approval); err != nil {
				return err
			}
			reason = "the user did not approve " + cmp.Or(expand.Quote(step.Command), "it")
		}
		switch {
		case approved:
		case step.Path == "":
			return &Error{Code: ErrDenied, Skill: r.skill.name, Message: reason, Command: step.Command}
		default:
			r.targets = slices.DeleteFunc(r.targets, func(t attach.Target) bool { return t.Shown == step.Path })
			r.problems.Add(diag.Warning, diag.CodeNotAttached, step.Path, 0, "it is not attached: %s", reason)
		}
	}
	return nil
}
