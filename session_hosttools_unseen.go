package skills

import (
	"context"
	"slices"

	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/toolcall"
)

// CheckCall is for a host that must go on offering a tool which fails [HostTool.Check]. It fails with [ErrRequest]
// only for a call that a rule or a guard hook might have stopped, had the tool been mapped in full. It goes by the
// names and the values of the fields that are not mapped, so it is no match for a full mapping.
func (s *Session) CheckCall(ctx context.Context, tool string, input []byte) error {
	m := s.mapping(tool)
	uses, err := s.ToolUses(tool, input)
	if err != nil {
		return err
	}
	now := s.snapshot()
	for _, unseen := range m.Unseen(input) {
		reason := s.missedRule(ctx, now, uses[0], unseen)
		if reason == "" && unseen.Likely {
			reason = s.missedGuard(ctx, now, tool, unseen)
		}
		if reason != "" {
			const message = "the tool %s: rules and hooks do not see its field %.80q, which matters because %s: in HostTools, " +
				"give the tool Fields that account for each of its texts, or map it to skills.ToolOther if it is none of Claude Code's"
			return newError(ErrRequest, "", message, tool, unseen.Key, reason)
		}
	}
	return ctx.Err()
}

// missedRule says why the rules would be stricter with an unseen text than with the use that they see, or returns "".
func (s *Session) missedRule(ctx context.Context, now turnSnapshot, seen ToolUse, unseen toolcall.Unseen) string {
	limits := now.turn.Limits("")
	if unseen.Tool != s.mapping(seen.Tool).Tool {
		limits.Toolsets = nil // an agent that has the tool names it as the host does
	}
	granted := permission.Place([]permission.Rule{{Tool: unseen.Tool}}, "") // only then do the rules look for doubts
	verdict := now.catalog.applyRules(ctx, limits, granted, permission.Use{Tool: unseen.Tool, Input: unseen.Text})
	decision := Decision(verdict.Decision)
	if decision == DecisionNone && verdict.Rule.Tool != "" {
		decision = DecisionAsk
	}
	restricts := decision == DecisionDeny || decision == DecisionAsk
	isAboutTheText := unseen.Likely || verdict.Rule.Pattern != ""
	if !restricts || !isAboutTheText || verdict.TooLarge {
		return ""
	}
	if decision.strictness() <= Decision(s.judgeToolUse(ctx, now, nil, seen).Decision).strictness() {
		return ""
	}
	return verdict.Reason()
}

// missedGuard is missedRule for a hook that guards the tool which an unseen text is for.
func (s *Session) missedGuard(ctx context.Context, now turnSnapshot, tool string, unseen toolcall.Unseen) string {
	guards := func(h activeHook, known string) bool {
		return s.concerns(ctx, now.catalog, h, hook.Event{Name: hook.PreToolUse, Tool: known}, unseen.Text)
	}
	isUnmapped := unseen.Tool != s.mapping(tool).Tool
	hooks := s.hooksInOrder()
	i := slices.IndexFunc(hooks, func(h activeHook) bool {
		runsAnyway := isUnmapped && guards(h, tool) // it is written for any tool, or for this one
		return !h.Async && guards(h, unseen.Tool) && !runsAnyway
	})
	if i < 0 {
		return ""
	}
	return "of a hook of " + hooks[i].owner.source.String()
}
