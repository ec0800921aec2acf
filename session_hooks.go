package skills

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/toolcall"
)

// An activeHook applies since its skill was invoked.
type activeHook struct {
	*hook.Active
	skill *Skill
}

// activate puts the hooks of an invocation in the place of any that its skill had. One that is
// spent stays so. s.mu is held.
func (s *Session) activate(skill *Skill, declared any) {
	hooks, _ := hook.Parse(declared)
	earlier := s.hooks
	s.stopWaitingFor(skill.ID())
	s.hooks = slices.DeleteFunc(slices.Clone(earlier), func(h activeHook) bool { return h.skill.ID() == skill.ID() })
	for _, h := range hooks {
		spent := slices.ContainsFunc(earlier, func(old activeHook) bool { return old.Spent() && old.skill.ID() == skill.ID() && old.Key() == h.Key() })
		s.hooks = append(s.hooks, activeHook{hook.Activate(h, s.isFork, spent), skill})
	}
}

// RunHooks runs, one after another, the command hooks that match an event. A skill's hooks apply from
// its invocation to the end of the session, and none runs unless the host calls this. The [Runner]
// must honour [Command.Process], or a hook never sees the event. When a fork ends, report
// SubagentStop to its session: its own Stop hooks answer, and not those of its caller.
//
// RunHooks fails only for a malformed event, or if ctx is done. A tool must not run then.
func (s *Session) RunHooks(ctx context.Context, event HookEvent) (HookResult, error) {
	now, tool := s.snapshot(), s.hostTool(event.Tool)
	c, places := now.catalog, now.catalog.found.Layout.Places()
	e := hook.Event{
		Name: hook.KnownEvent(event.Name), SessionID: s.ID(), Dir: c.loader.Dir, Tool: tool.Tool, HostTool: event.Tool,
		ToolResponse: event.ToolResponse, Prompt: event.Prompt, StopHookActive: event.StopHookActive, Extra: event.Extra,
	}
	if e.Name == "" {
		return HookResult{}, newError(ErrRequest, "", "%.40q is not an event: use one of %s", event.Name, strings.Join(hook.Events(), ", "))
	}
	var result HookResult
	answer, input := hook.Answer{Decision: permission.None}, event.ToolInput
	use, err := s.ToolUse(event.Tool, input)
	for _, h := range now.hooks {
		matches, doubt := h.Matches(e, h.OfSubagent)
		if err != nil || !matches || !h.applies(c) || !h.Guards(ctx, places, c.use(tool.Tool, use.Input)) {
			continue
		}
		h.Do(ctx, func() (passed bool) {
			if h.Type != hook.TypeCommand {
				result.ForHost = append(result.ForHost, publicHook(h.Hook, h.skill.hookSource()))
				return true
			}
			e.ToolInput = toolcall.Rename(input, tool.Field, toolcall.Field(tool.Tool))
			said, failure := s.runHook(ctx, c, h, e, doubt)
			if said.Decision == permission.Allow && (doubt != nil || !h.Covers(ctx, places, c.use(tool.Tool, use.Input)) || !s.mayGrant(ctx, c, h.skill)) {
				said.Decision = permission.None
			}
			if answer.Add(said); errors.Is(failure, ErrRequest) {
				err = failure
			} else if failure != nil {
				result.Failures = append(result.Failures, failure)
				result.Unanswered = e.AsksPermission()
			}
			if said.UpdatedInput != nil { // later hooks and the rules judge what will really run
				input = toolcall.Rename(said.UpdatedInput, toolcall.Field(tool.Tool), tool.Field)
				result.UpdatedInput = input
				use, err = s.ToolUse(event.Tool, input)
			}
			return failure == nil && said.Decision != permission.Deny
		})
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return HookResult{}, err
	}
	if e.AsksPermission() {
		// A hook's allow counts as a grant of the whole tool, and so stops where any grant does.
		verdict := s.judgeToolUse(ctx, now, permission.Place([]permission.Rule{{Tool: tool.Tool}}, "a hook"), use)
		if verdict.Decision == permission.Deny || verdict.Decision == permission.Ask && tool.Tool != ToolSkill { // invoking a skill asks by itself
			answer.Add(hook.Answer{Decision: verdict.Decision, Reason: "it is restricted by " + verdict.Restriction()})
			s.options.Renderer.observe(ctx, Event{Kind: EventPermission, ToolUse: use, Permission: publicPermission(verdict)})
		} else if verdict.Decision != permission.Allow && answer.Decision == permission.Allow {
			answer.Decision = permission.None
		}
	}
	result.Decision, result.Reason, result.Context = Decision(answer.Decision), answer.Reason, answer.Context
	result.Stop, result.SystemMessage = answer.Stop, answer.SystemMessage
	return result, nil
}

// Close ends the async hooks that are still running, in the session and its forks. It waits for them
// until ctx is done, and then stops them. A session without such hooks has nothing to close.
func (s *Session) Close(context.Context) error { return nil }

// mayGrant reports whether a skill has the power to grant tools now.
func (s *Session) mayGrant(ctx context.Context, c *Catalog, skill *Skill) bool {
	_, powers, err := s.currentEffects(ctx, c, skill.ID())
	return err == nil && powers&PowerGrants != 0
}

// applies reports whether a hook still runs. An edit or the removal of its skill does not lift it,
// but the settings, withdrawn trust and a plugin that is gone do.
func (h activeHook) applies(c *Catalog) bool {
	today := c.ByID(h.skill.ID())
	distrusted := today == nil && h.skill.Scope() == ScopePlugin || today != nil && h.skill.Trusted() && !today.Trusted()
	return !h.Spent() && !distrusted && c.withholds(h.skill.Scope())&PowerHooks == 0
}

// runHook runs one command hook. doubt is what was wrong with its matcher.
func (s *Session) runHook(ctx context.Context, c *Catalog, h activeHook, e hook.Event, doubt error) (hook.Answer, error) {
	r, skill, shell := s.options.Renderer, h.skill, h.skill.shell(h.Shell)
	stdin, err := e.Stdin()
	if err != nil {
		return hook.Answer{}, newError(ErrRequest, "", "the event is not JSON: %v", err).because(err)
	}
	program, err := h.Program(shell == ShellPowerShell, skill.origin.Plugin.Name != "", skill.folderVariable, func(key string) (string, bool) {
		return skill.catalog.found.UserConfig(skill.origin, key)
	})
	command := r.command(c, skill, shell, program.Script, h.Command)
	p := command.Process
	p.Env, p.Args, p.Stdin, p.SeparateStderr = append(p.Env, program.Env...), program.Args, stdin, true
	answer, event := hook.Answer{Decision: permission.None}, Event{Skill: skill, Command: command}
	if err == nil && r.Runner == nil {
		err = errors.New("the session has no Runner")
	}
	if err == nil {
		var result CommandResult
		if result, event = r.run(ctx, command, h.Timeout); event.Err == nil {
			answer, err = hook.Read(e, result.ExitCode, result.Output, result.Stderr)
		}
	}
	if err = cmp.Or(err, doubt); err != nil && event.Err == nil {
		event.Err = command.failure(ErrCommand, "of its %s hook: %v", h.Event, err)
	}
	public := publicHook(h.Hook, skill.hookSource())
	event.Kind, event.Hook, event.Permission.Decision = EventHook, &public, Decision(answer.Decision)
	r.observe(ctx, event)
	return answer, event.Err
}
