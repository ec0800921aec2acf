package skills

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// dir is the skill's folder as rules, hooks and the user see it. A skill that has none is copied only once
// the run is allowed, so it gets a name here that stays the same.
func (r *scriptRun) dir() string {
	return cmp.Or(tree.Slash(r.skill.Dir()), "/skills/"+path.Base(r.skill.name))
}

// command returns the Bash command that does the same as the call.
func (r *scriptRun) command() string { return shell.CommandLine(r.call.Words(r.dir())) }

// authorize puts the equivalent Bash command before the rules, the PreToolUse hooks and, if need be, the user.
func (r *scriptRun) authorize(ctx context.Context) (HookResult, error) {
	renderer := r.session.options.Renderer
	subject := "the command " + expand.Quote(r.command())
	verdict := r.judge(ctx)
	use := ToolUse{Tool: permission.Bash, Input: r.command()}
	renderer.observe(ctx, Event{Kind: EventPermission, Skill: r.skill, ToolUse: use, Permission: publicPermission(verdict)})
	if verdict.Decision == permission.Deny {
		return HookResult{}, r.denied("%s is denied by %s", subject, verdict.Restriction())
	}

	input, _ := text.JSON(map[string]string{"command": r.command()}) // text always encodes
	hooks, err := r.session.RunHooks(ctx, HookEvent{Name: "PreToolUse", Tool: permission.Bash, ToolInput: input})
	if err != nil {
		return hooks, err
	}
	question := Approval{Skill: r.skill, Command: r.command(), Rule: Rule(verdict.Missing)}
	switch {
	case hooks.Decision == DecisionDeny || hooks.Stop:
		return hooks, r.denied("a hook blocked %s: %s", subject, hooks.Reason)
	case r.isRewritten(hooks.UpdatedInput):
		return hooks, r.denied("a hook rewrote %s, and this tool can only run the script as it was asked for", subject)
	case verdict.Decision == permission.Ask:
		question.Rule = Rule(verdict.Rule.Rule)
		question.Reason = subject + " needs the user's approval, because " + verdict.Reason()
	case hooks.Decision == DecisionAsk:
		question.Reason = subject + " needs the user's approval, because a hook asks for it: " + hooks.Reason
	case hooks.Unanswered || len(hooks.ForHost) > 0:
		question.Reason = subject + " needs the user's approval, because a hook that guards it gave no answer"
	case verdict.Decision == permission.Allow || hooks.Decision == DecisionAllow:
		return hooks, nil
	default:
		question.Reason = subject + " " + verdict.Refusal()
	}
	if renderer.Approve == nil {
		return hooks, r.denied("%s", question.Reason)
	}
	approved, err := renderer.Approve(ctx, question)
	if err == nil && !approved {
		err = r.denied("the user did not approve %s", subject)
	}
	return hooks, err
}

func (r *scriptRun) denied(format string, args ...any) error {
	err := newError(ErrDenied, r.skill.name, format, args...)
	err.Command = r.command()
	return err
}

func (r *scriptRun) isRewritten(updated json.RawMessage) bool {
	var input struct{ Command string }
	return updated != nil && (json.Unmarshal(updated, &input) != nil || input.Command != r.command())
}

// judge asks the rules about each way to write the command. Any restriction counts, and so does any grant.
func (r *scriptRun) judge(ctx context.Context) permission.Verdict {
	catalog := r.now.catalog
	limits := r.now.turn.Limits("")
	absolute := r.call.Lines(path.Join(r.dir(), r.call.File))
	relative := slices.Concat(r.call.Lines(r.call.File), r.call.Lines("./"+r.call.File))
	if refusal, ok := r.outsideAgentsTools(ctx, limits.Toolsets, slices.Concat(absolute, relative)); ok {
		return refusal
	}
	limits.Toolsets = nil

	own := r.ownGrants()
	all := slices.Concat(own, r.now.turn.Grants(), catalog.found.Policy.Allow)
	reach := catalog.found.Reach(r.skill.origin, r.skill.file) // with it, a verdict names the rule that is missing
	var verdicts []permission.Verdict
	judgeLines := func(lines []string, grants []permission.Placed) {
		judge := catalog.newJudge(limits, grants)
		for _, line := range lines {
			verdicts = append(verdicts, judge.Decide(ctx, permission.Use{Tool: permission.Bash, Input: line, Reach: reach}))
		}
	}
	judgeLines(absolute, all)
	judgeLines(relative, own) // in any other grant than the skill's own, such a path is a file of the project
	verdicts = append(verdicts, catalog.applyRules(ctx, limits, nil, permission.Use{Tool: ToolSkillScript}))
	for _, decision := range []permission.Decision{permission.Deny, permission.Ask, permission.Allow} {
		for _, verdict := range verdicts {
			if verdict.Decision == decision {
				return verdict
			}
		}
	}
	return verdicts[0]
}

// outsideAgentsTools returns a denial if the session's agent has a list of tools that admits none of the lines.
func (r *scriptRun) outsideAgentsTools(ctx context.Context, toolsets []permission.Toolset, lines []string) (permission.Verdict, bool) {
	judge := permission.NewJudge(r.now.catalog.found.Layout.Places(), permission.Rules{Toolsets: toolsets})
	var verdict permission.Verdict
	for _, line := range lines {
		verdict = judge.Decide(ctx, permission.Use{Tool: permission.Bash, Input: line})
		if verdict.Decision != permission.Deny {
			return verdict, false
		}
	}
	return verdict, true
}

// ownGrants returns what the skill has granted in this turn, with its folder filled in even if it has none on disk.
func (r *scriptRun) ownGrants() []permission.Placed {
	var grants []permission.Placed
	for _, effect := range r.now.turn.Effects {
		if effect.ID == r.skill.ID() {
			grants = append(grants, effect.Grants()...)
		}
	}
	for i, grant := range grants {
		grants[i].Rule = grant.WithFolders(func(variable string) string {
			if variable == "CLAUDE_SKILL_DIR" {
				return r.dir()
			}
			return ""
		})
	}
	return grants
}
