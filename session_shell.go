package skills

import (
	"context"
)

// RunShell runs a bash command of the model's own through the session's [Runner], with the environment and
// the timeout that a skill's commands get. Call it from the host's shell tool, so that a sandbox covers that too.
// There the command can also read the folders of the skills that have been invoked.
//
// RunShell asks no rule and no hook: package loop does that before it calls the tool. It returns the output.
// If the command fails, the error is an [ErrCommand] whose message has the exit status and the output.
func (s *Session) RunShell(ctx context.Context, script string) (string, error) {
	renderer := s.renderer()
	if s.options.Renderer.Runner == nil {
		return "", newError(ErrRequest, "", "the session has no Runner")
	}
	now := s.snapshot()
	needs := commandNeeds{limits: now.turn.Limits("")}
	for _, skill := range s.skillsInUse() {
		own := skill.needs(needs.limits)
		needs.read = append(needs.read, own.read...)
		needs.write = append(needs.write, own.write...)
	}
	command := renderer.command(now.catalog, nil, ShellBash, script, script)
	ctx = judged(now.catalog.confined(ctx, needs), ShellBash, script)
	result, event := renderer.run(ctx, command, renderer.commandTimeout())
	return renderer.conclude(ctx, result, event, result.ExitCode != 0)
}

// skillsInUse returns the skills whose instructions the model has been given.
func (s *Session) skillsInUse() []*Skill {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := append([]string{}, s.forkedFor...)
	for _, past := range s.history {
		ids = append(ids, past.ID)
	}
	var inUse []*Skill
	for _, id := range ids {
		if skill := s.catalog.ByID(id); skill != nil {
			inUse = append(inUse, skill)
		}
	}
	return inUse
}
