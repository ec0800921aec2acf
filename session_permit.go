package skills

import (
	"context"

	"github.com/skills/skills/internal/permission"
)

// Permit says whether a tool may run in this turn. A restriction beats a grant. A compound command
// needs every part granted, and one denied part denies it. A path is judged both as given and with
// its links followed. No grant counts for a use whose guard hook has just failed, or cannot run.
//
// Only skills grant here. To count permissions.allow too, or for a call with several paths, use [Session.Decide].
func (s *Session) Permit(ctx context.Context, toolUse ToolUse) Permission {
	now := s.snapshot()
	answer := publicPermission(s.judgeToolUse(ctx, now, s.grantsFor(ctx, now, toolUse), toolUse))
	s.options.Renderer.observe(ctx, Event{Kind: EventPermission, ToolUse: toolUse, Permission: answer})
	return answer
}

// judgeToolUse judges a use of a tool under the name that skills know, and restricts it under the host's too.
func (s *Session) judgeToolUse(ctx context.Context, now turnSnapshot, allow []permission.Placed, toolUse ToolUse) permission.Verdict {
	use, limits := now.catalog.use(s.mapping(toolUse.Tool).Tool, toolUse.Input), now.turn.Limits("")
	verdict := now.catalog.applyRules(ctx, limits, allow, use)
	if use.Tool != toolUse.Tool && verdict.Decision != permission.Deny {
		use.Tool, limits.Toolsets = toolUse.Tool, nil
		if own := now.catalog.applyRules(ctx, limits, nil, use); own.Decision != permission.None {
			return own
		}
	}
	return verdict
}
