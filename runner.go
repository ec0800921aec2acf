package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/process"
)

const defaultTimeout = 2 * time.Minute

// A Runner runs the commands of skills and hooks, on this machine or in the host's sandbox.
type Runner interface {
	// Run runs the command in a fresh shell, as its Process says, and stops it when ctx is done.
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
	Skill  *Skill // nil for a hook of the settings, a plugin or an agent
	// Written is the command as its author wrote it, for logs and tests. Never run it.
	Written string
	// Process is never nil in a command that a [Renderer] or a [Session] runs.
	Process *Process
}

// A Process is what a [Command] needs beside its script.
type Process struct {
	Env  []string // KEY=value, to add to the environment
	Path []string // folders to add at the end of PATH
	// The rest is for hooks. Args, if there are any, are a program and its arguments, to run with
	// no shell; a runner that has only a shell can run the Script, which does the same.
	Args           []string
	Stdin          string
	SeparateStderr bool
	// Detach asks that what the command leaves running, as with nohup, is not killed when it ends.
	Detach bool
}

// Environ returns the environment base with Env and Path added.
func (p *Process) Environ(base []string) []string { return process.Environ(base, p.Env, p.Path) }

// A CommandResult is how a command ended.
type CommandResult struct {
	Output   string // stdout and stderr, merged unless the command asks to have them separate
	ExitCode int
	Stderr   string
	// Note, if the command failed, says what about the runner may be the cause. It is added to the error.
	Note string
}

// LocalShell runs commands on this machine with bash or PowerShell. When a command is cancelled, it
// kills all that the command started. On Linux and macOS it also does so when one that is not a hook ends.
type LocalShell struct {
	// Env is the environment, as in [os/exec.Cmd]: nil stands for that of this process.
	Env []string
}

// Run runs the command. It keeps only as much output as a [Renderer] can show.
func (l LocalShell) Run(ctx context.Context, command Command) (CommandResult, error) {
	p := cmp.Or(command.Process, &Process{})
	if l.Env == nil {
		l.Env = (&exec.Cmd{Dir: command.Dir}).Environ() // with the PWD that belongs to Dir
	}
	limit := expand.MaxOutputSize
	if p.SeparateStderr {
		limit = hook.MaxOutputSize
	}
	result, err := process.Job{
		Script:         command.Script,
		PowerShell:     command.Shell == ShellPowerShell,
		Args:           p.Args,
		Dir:            command.Dir,
		Env:            p.Environ(l.Env),
		Stdin:          p.Stdin,
		SeparateStderr: p.SeparateStderr,
		Detach:         p.Detach,
		MaxOutput:      limit,
	}.Run(ctx)
	return CommandResult{Output: result.Output, ExitCode: result.ExitCode, Stderr: result.Stderr}, err
}

// shell is the one that runs what was written for the declared one.
func (c *Catalog) shell(declared string) Shell {
	wantsPowerShell := c.loader.PowerShell && Shell(declared) == ShellPowerShell
	if wantsPowerShell || c.loader.NoBash {
		return ShellPowerShell
	}
	return ShellBash
}

func (s *Skill) shell(declared string) Shell { return s.catalog.shell(declared) }

// command gives a script its directory and its environment. skill is nil if the script is not a skill's.
func (r Renderer) command(c *Catalog, skill *Skill, shell Shell, script, written string) Command {
	p := &Process{Env: append(slices.Clone(c.found.Policy.Env), "CLAUDECODE=1"), Path: c.found.PluginBins()}
	if r.SessionID != "" {
		p.Env = append(p.Env, "CLAUDE_CODE_SESSION_ID="+r.SessionID)
	}
	return Command{Script: script, Shell: shell, Dir: c.loader.Dir, Skill: skill, Written: written, Process: p}
}

// run runs a command within a timeout. The event has an error if it did not run to its end.
func (r Renderer) run(ctx context.Context, command Command, timeout time.Duration) (CommandResult, Event) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if strings.Contains(command.Written, "CLAUDE_PLUGIN_DATA") {
		makeDataFolder(command.Skill.orEmpty().origin.Plugin.Data)
	}
	start := time.Now()
	result, err := r.Runner.Run(limited, command)
	event := Event{Kind: EventCommand, Skill: command.Skill, Command: command, ExitCode: result.ExitCode, Duration: time.Since(start)}
	switch {
	case ctx.Err() != nil:
		event.Err = ctx.Err()
	case limited.Err() != nil:
		event.Err = command.failure(ErrCommand, "was stopped after the timeout of %v", timeout).because(limited.Err())
	case err != nil:
		failure := command.failure(ErrCommand, "could not run").because(err)
		failure.Detail = err.Error()
		event.Err = failure
	}
	return result, event
}

// makeDataFolder makes a plugin's, if it has one. A command that cannot do without it will say so.
func makeDataFolder(dir string) {
	if dir != "" {
		_ = os.MkdirAll(dir, 0o700)
	}
}

func (c Command) failure(code ErrorCode, format string, args ...any) *Error {
	err := newError(code, c.Skill.Name(), "the command %s %s", expand.Quote(c.Script), fmt.Sprintf(format, args...))
	err.Command = c.Script
	return err
}

func (r *rendering) runCommand(script expand.Command) (string, error) {
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	s := r.skill
	command := r.command(s.catalog, s, s.shell(s.file.Fields().Shell), script.Text, script.Written)
	result, event := r.run(judged(r.ctx, command.Shell, script.Text), command, r.commandTimeout())
	saysNo := result.ExitCode == 1 && script.ExitOneIsAnswer
	return r.conclude(r.ctx, result, event, result.ExitCode != 0 && !saysNo)
}

func (r Renderer) commandTimeout() time.Duration { return cmp.Or(max(r.Timeout, 0), defaultTimeout) }

// conclude reports a command that has ended, and returns its output as a model sees it. failed says
// that its exit status is an error.
func (r Renderer) conclude(ctx context.Context, result CommandResult, event Event, failed bool) (string, error) {
	if event.Err == nil && failed {
		event.Err = event.Command.failure(ErrCommand, "failed with exit status %d", result.ExitCode)
	}
	output := expand.TidyOutput(result.Output)
	var failure *Error
	if errors.As(event.Err, &failure) {
		failure.Output = output
		failure.ExitCode = result.ExitCode
		if output != "" && failure.Detail == "" {
			failure.Message += ":\n" + output
		}
		if result.Note != "" {
			failure.Message += "\n" + result.Note
		}
	}
	r.observe(ctx, event)
	return output, event.Err
}
