package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/process"
)

const defaultTimeout = 2 * time.Minute

// A Runner runs a skill's commands, on this machine or in the host's sandbox.
type Runner interface {
	// Run runs the command in a fresh shell, without stdin, and stops it when ctx is done.
	// A command that ran and failed is a result, not an error.
	Run(ctx context.Context, command Command) (CommandResult, error)
}

// RunnerFunc makes a [Runner] of a function.
type RunnerFunc func(ctx context.Context, command Command) (CommandResult, error)

// Run calls f.
func (f RunnerFunc) Run(ctx context.Context, command Command) (CommandResult, error) {
	return f(ctx, command)
}

// A Command is a script that has passed every check.
type Command struct {
	// Script has its values filled in. One that is more than a plain word is assigned to a
	// variable at the start of the script, where the shell cannot take it for code.
	Script string
	Shell  Shell
	Dir    string // the working directory; empty if the catalog has none
	Skill  *Skill
}

// A CommandResult is how a command ended.
type CommandResult struct {
	Output   string // stdout and stderr, merged
	ExitCode int
}

// LocalShell runs commands on this machine with bash or PowerShell. On Linux and macOS it kills the
// whole process group when the command ends or is cancelled; on Windows, the tree when it is cancelled.
type LocalShell struct {
	// Env is the environment, as in [os/exec.Cmd]: nil stands for that of this process.
	Env []string
}

// Run runs the command. It keeps only as much output as a [Renderer] can show.
func (l LocalShell) Run(ctx context.Context, command Command) (CommandResult, error) {
	if s := command.Skill; s != nil && s.origin.Plugin.Data != "" && strings.Contains(command.Script, s.origin.Plugin.Data) {
		if err := os.MkdirAll(s.origin.Plugin.Data, 0o700); err != nil {
			return CommandResult{}, err
		}
	}
	job := process.Job{Script: command.Script, PowerShell: command.Shell == ShellPowerShell, Dir: command.Dir, Env: l.Env, MaxOutput: 8 * expand.MaxOutputLength}
	result, err := job.Run(ctx)
	return CommandResult{result.Output, result.ExitCode}, err
}

func (r *rendering) shell() Shell {
	if r.skill.catalog.loader.PowerShell {
		return Shell(r.skill.file.Fields().Shell)
	}
	return ShellBash
}

func (r *rendering) commandsDisabled() bool {
	scope := r.skill.Scope()
	return r.Runner == nil || r.skill.catalog.found.Policy.DisableShell.Value && scope != ScopeManaged && scope != ScopeBundled
}

func (r *rendering) commandError(code ErrorCode, command, format string, args ...any) *Error {
	err := newError(code, r.skill.name, format, args...)
	err.Command = command
	return err
}

// authorize applies the rules to every command, and only then troubles the user with questions.
func (r *rendering) authorize() error {
	if len(r.body.Commands) == 0 {
		return nil
	}
	c := r.skill.catalog
	own := permission.Place(internalRules(r.inv.AllowedTools), "the allowed-tools of "+r.skill.name)
	rules := permission.Rules{Deny: slices.Concat(c.found.Policy.Deny, r.disallowed), Ask: c.found.Policy.Ask, Allow: slices.Concat(own, c.found.Policy.Allow)}
	use := permission.Use{Tool: permission.Bash, ByUser: r.Caller == CallerUser, Reach: c.found.Reach(r.skill.origin, r.skill.file)}
	if r.shell() == ShellPowerShell {
		use.Tool = permission.PowerShell
	}
	type question struct {
		Approval
		need string
	}
	var questions []question
	for _, command := range r.body.Commands {
		use.Script = &command.Script
		verdict, shown := permission.Decide(r.ctx, c.found.Layout.Places(), rules, use), expand.Quote(command.Text)
		switch rule := verdict.Rule; {
		case verdict.Decision == permission.Deny:
			return r.commandError(ErrDenied, command.Text, "the command %s is denied by %s in %s", shown, rule, rule.Origin)
		case r.ctx.Err() != nil:
			return r.ctx.Err()
		case verdict.Decision == permission.Ask:
			need := fmt.Sprintf("the command %s needs the user's approval, because of %s in %s", shown, rule, rule.Origin)
			questions = append(questions, question{Approval{r.skill, command.Text, Rule(rule.Rule)}, need})
		case verdict.Decision == permission.None && (!verdict.ReadOnly || r.Approve != nil):
			questions = append(questions, question{Approval{r.skill, command.Text, Rule(verdict.Missing)}, "the command " + shown + " " + verdict.Refusal()})
		}
	}
	for _, q := range questions {
		if err := r.approve(q.Approval, q.need); err != nil {
			return err
		}
	}
	return nil
}

func (r *rendering) runCommand(script expand.Command) (string, error) {
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	timeout := cmp.Or(max(r.Timeout, 0), defaultTimeout)
	ctx, cancel := context.WithTimeout(r.ctx, timeout)
	defer cancel()
	result, err := r.Runner.Run(ctx, Command{script.Text, r.shell(), r.skill.catalog.loader.Dir, r.skill})
	output, outcome := expand.TidyOutput(result.Output), ""
	switch {
	case r.ctx.Err() != nil:
		return "", r.ctx.Err()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome, err = fmt.Sprintf("was stopped after the timeout of %v", timeout), ctx.Err()
	case err != nil:
		outcome = "could not run: " + err.Error()
	case result.ExitCode == 0 || result.ExitCode == 1 && script.ExitOneIsAnswer:
		return output, nil
	default:
		outcome = fmt.Sprintf("failed with exit status %d", result.ExitCode)
	}
	failure := r.commandError(ErrCommand, script.Text, "the command %s %s", expand.Quote(script.Text), outcome).because(err)
	if failure.Output, failure.ExitCode = output, result.ExitCode; output != "" {
		failure.Message += ":\n" + output
	}
	return "", failure
}
