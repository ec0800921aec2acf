package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/tree"
)

// A hookCall is one run of one command hook.
type hookCall struct {
	activeHook
	session *Session
	catalog *Catalog
	event   hook.Event
	use     ToolUse
	stdin   string
	plugin  discover.Plugin // zero outside one
	values  hook.Values
	shown   Command // for events and errors: it lacks the values of sensitive options
}

func (r *hookRun) newCall(h activeHook) (*hookCall, error) {
	stdin, err := r.event.Stdin()
	if err != nil {
		return nil, newError(ErrRequest, "", "the event is not JSON: %v", err).because(err)
	}
	call := &hookCall{activeHook: h, session: r.session, catalog: r.now.catalog, event: r.event, use: r.use, stdin: stdin}
	if origin := call.catalog.plugin(h.owner.pluginID); origin != nil {
		call.plugin = origin.Plugin
	}
	call.values = call.variables()
	call.shown, _ = call.command(call.values.Hidden()) // run reports what is wrong
	return call, nil
}

// variables returns the folders and the options that the hook's owner has.
func (c *hookCall) variables() hook.Values {
	v := hook.Values{
		PowerShell: c.catalog.shell(c.Shell) == ShellPowerShell,
		Folders:    map[string]string{"CLAUDE_PROJECT_DIR": c.catalog.loader.ProjectDir},
		Options:    map[string]hook.Option{},
	}
	if skill := c.owner.skill; skill != nil {
		v.Folders["CLAUDE_SKILL_DIR"] = skill.Dir()
		v.Folders["CLAUDE_PLUGIN_ROOT"] = skill.Dir()
	}
	if c.plugin.Name != "" {
		v.Folders["CLAUDE_PLUGIN_ROOT"] = c.plugin.Root.Shown()
		v.Folders["CLAUDE_PLUGIN_DATA"] = c.plugin.Data
	}
	for key, option := range c.plugin.Options {
		v.Options[key] = hook.Option{Value: option.Value, SetByUser: option.SetByUser, Sensitive: option.Sensitive}
	}
	return v
}

func (c *hookCall) command(v hook.Values) (Command, error) {
	program, err := c.Program(v)
	command := c.session.options.Renderer.command(c.catalog, c.owner.skill, c.catalog.shell(c.Shell), program.Script, c.Command)
	p := command.Process
	p.Env = append(p.Env, program.Env...)
	p.Args = program.Args
	p.Stdin = c.stdin
	p.SeparateStderr = true
	p.Detach = true
	return command, err
}

// failure is the error of a hook that gave no proper answer. It says whose hook that is.
func (c *hookCall) failure(cause error) *Error {
	failure := &Error{Code: ErrCommand, Command: c.shown.Script, Message: cause.Error()}
	if !errors.As(cause, &failure) && !c.absent { // an error of the Runner names the command already
		failure.Message = "the command " + expand.Quote(c.shown.Script) + ": " + failure.Message
	}
	whose := "a " + c.Event + " hook of " + c.owner.source.String()
	if c.owner.source.Kind == HookOfSkill {
		failure.Skill = c.owner.source.Name
		whose = "its " + c.Event + " hook"
	}
	failure.Message = whose + ": " + failure.Message
	return failure
}

// errCannotStart is for a hook whose script or skill is no longer there.
var errCannotStart = errors.New("it cannot start")

// run runs the hook and tells the observer.
func (c *hookCall) run(ctx context.Context) hook.Outcome {
	event := Event{Skill: c.owner.skill, Command: c.shown}
	answer, err := c.ask(ctx, &event)
	if err != nil {
		failure := c.failure(err)
		event.Err = cmp.Or[error](ctx.Err(), failure)
		if errors.Is(err, errCannotStart) && c.IsGuard() {
			answer = hook.Answer{Decision: permission.Ask, Reason: failure.forModel()}
		}
	}
	if answer.Decision == permission.Deny && answer.Reason == "" {
		answer.Reason = "a hook of " + c.owner.source.String() + " blocked it"
	}
	public := publicHook(c.Hook, c.owner.source)
	event.Kind = EventHook
	event.Hook = &public
	event.Permission = Permission{Decision: Decision(answer.Decision)}
	c.session.options.Renderer.observe(ctx, event)
	return hook.Outcome{Answer: answer, Failure: event.Err}
}

// ask returns the hook's answer, as far as it counts. It notes in event how the command ended.
func (c *hookCall) ask(ctx context.Context, event *Event) (hook.Answer, error) {
	if c.absent {
		return hook.NoAnswer(), fmt.Errorf("%w, because its file is gone or no longer declares it", errCannotStart)
	}
	powers, err := c.session.hookPowers(ctx, c.catalog, c.owner)
	if err != nil {
		failure := newError(ErrCommand, "", "%v, because the trust in its skill cannot be checked", errCannotStart)
		failure.Detail = err.Error()
		return hook.NoAnswer(), failure.because(errors.Join(errCannotStart, err))
	}
	if powers&PowerHooks == 0 {
		return hook.NoAnswer(), fmt.Errorf("%w, because its skill is gone or is no longer trusted", errCannotStart)
	}
	answer, succeeded, err := c.execute(ctx, event)
	if !succeeded && ctx.Err() == nil {
		if missing := c.missingFile(ctx, answer); missing != "" {
			return hook.NoAnswer(), fmt.Errorf("%w, because %s is gone", errCannotStart, text.QuoteIfControl(missing))
		}
	}
	if answer.Decision == permission.Allow && !c.mayAllow(ctx, powers) {
		answer.Decision = permission.None
	}
	answer.Reason = c.values.Hide(answer.Reason)
	answer.SystemMessage = c.values.Hide(answer.SystemMessage)
	return answer, err
}

func (c *hookCall) mayAllow(ctx context.Context, powers Powers) bool {
	use := c.catalog.use(c.event.Tool, c.use.Input)
	return powers&PowerGrants != 0 && c.Doubt() == nil && c.Covers(ctx, c.catalog.found.Layout.Places(), use)
}

// execute hands the hook to the Runner and reads what it printed. succeeded says that it exited with 0.
func (c *hookCall) execute(ctx context.Context, event *Event) (answer hook.Answer, succeeded bool, err error) {
	r := c.session.options.Renderer
	command, err := c.command(c.values)
	if err == nil && r.Runner == nil {
		err = errors.New("the session has no Runner")
	}
	if err != nil {
		return hook.NoAnswer(), false, err
	}
	makeDataFolder(c.plugin.Data)
	needs := c.needs()
	if c.event.Name == hook.SessionStart {
		keepExports := c.offerEnvFile(ctx, command.Process, &needs)
		defer func() { err = cmp.Or(keepExports(), err) }()
	}
	r.Runner = c.hidingSecrets(r.Runner, command)
	var result CommandResult
	result, *event = r.run(c.catalog.confined(ctx, needs), c.shown, c.Timeout)
	if event.Err != nil {
		return hook.NoAnswer(), false, event.Err
	}
	answer, err = c.Read(c.event, result.ExitCode, result.Output, result.Stderr)
	if err != nil && result.ExitCode != 0 && result.Note != "" {
		err = fmt.Errorf("%w\n%s", err, result.Note)
	}
	return answer, result.ExitCode == 0, err
}

// hidingSecrets returns a Runner that runs the real command in the place of the one that is shown, and
// takes the values of sensitive options out of all that could end up in an error.
func (c *hookCall) hidingSecrets(runner Runner, command Command) Runner {
	return RunnerFunc(func(ctx context.Context, _ Command) (CommandResult, error) {
		result, err := runner.Run(ctx, command)
		result.Stderr = c.values.Hide(result.Stderr)
		result.Note = c.values.Hide(result.Note)
		if result.ExitCode != 0 {
			result.Output = c.values.Hide(result.Output)
		}
		if err != nil && c.values.Hide(err.Error()) != err.Error() {
			err = errors.New(c.values.Hide(err.Error()))
		}
		return result, err
	})
}

// offerEnvFile gives the hook a CLAUDE_ENV_FILE. The function that it returns keeps what the hook wrote there.
func (c *hookCall) offerEnvFile(ctx context.Context, p *Process, needs *commandNeeds) (keep func() error) {
	file, err := hook.NewEnvFile()
	if err != nil { // the hook may well do without
		return func() error { return fmt.Errorf("it has no CLAUDE_ENV_FILE: %s", diag.Reason(err)) }
	}
	p.Env = append(p.Env, "CLAUDE_ENV_FILE="+tree.Slash(file.Path()))
	needs.write = append(needs.write, file.Dir)
	return func() error {
		script, err := file.Take(ctx)
		if script != "" {
			c.session.exports.Set(c.owner.source.String()+" "+c.Key(), script)
		}
		return err
	}
}

// missingFile returns the script or the folder that the hook needs to start, if that is gone. said is its answer.
func (c *hookCall) missingFile(ctx context.Context, said hook.Answer) string {
	layout := c.catalog.found.Layout
	own := []tree.Path{c.owner.skill.orEmpty().file.Folder(), c.plugin.Root}
	isMissing := func(name string) bool {
		name = layout.Places().Absolute(name)
		for _, folder := range append(own, layout.Work.Top()) {
			if rel, below := tree.Below(tree.Slash(folder.Shown()), name); below && folder.Shown() != "" {
				_, err := folder.Child(rel).Stat(ctx)
				return tree.IsMissing(err)
			}
		}
		return false
	}
	if script := c.MissingScript(c.values.Hidden(), said, isMissing); script != "" {
		return script
	}
	for _, folder := range own {
		hasOwnReason := said.Decision == permission.Deny && !strings.Contains(tree.Slash(said.Reason), tree.Slash(folder.Shown()))
		if folder.Shown() != "" && !hasOwnReason && isMissing(folder.Shown()) {
			return folder.Shown()
		}
	}
	return ""
}

// renderer returns the session's Renderer, whose bash commands get what SessionStart hooks have exported.
func (s *Session) renderer() Renderer {
	r := s.options.Renderer
	prelude, env := s.exports.Prelude()
	if prelude == "" {
		return r
	}
	r.Runner = RunnerFunc(func(ctx context.Context, command Command) (CommandResult, error) {
		if command.Shell == ShellBash {
			p := *command.Process
			p.Env = slices.Concat(p.Env, env)
			p.Args = nil // the Script does the same
			command.Process = &p
			command.Script = prelude + command.Script
		}
		return s.options.Renderer.Runner.Run(ctx, command)
	})
	return r
}
