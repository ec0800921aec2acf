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
	"unicode"

	"github.com/skills/skills/internal/permission"
	"github.com/skills/skills/internal/process"
	"github.com/skills/skills/internal/shell"
	"github.com/skills/skills/internal/template"
	"github.com/skills/skills/internal/text"
)

const (
	maxCommands     = 256
	maxOutputLength = 30_000
	defaultTimeout  = 2 * time.Minute
	disabledCommand = "[shell command execution disabled by policy]"
)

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
	job := process.Job{Script: command.Script, PowerShell: command.Shell == ShellPowerShell, Dir: command.Dir, Env: l.Env, MaxOutput: 8 * maxOutputLength}
	result, err := job.Run(ctx)
	return CommandResult{result.Output, result.ExitCode}, err
}

// A pendingCommand waits for the others to be checked. Its output belongs at offset in the message.
type pendingCommand struct {
	shell.Script
	offset int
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

// prepare fills in a command and sets it aside.
func (r *rendering) prepare(written string) error {
	s, disabled := r.skill, r.commandsDisabled()
	if !disabled && !s.Trusted() {
		return r.commandError(ErrUntrusted, written, "it runs %s, but %s is not trusted: the user can read the skill and then trust its directory", quoteCommand(written), s.Path())
	}
	var segments []shell.Segment
	for piece := range template.Pieces(strings.ReplaceAll(written, "\r\n", "\n"), r.filler.names) {
		segment, err := r.filler.segment(piece)
		if err != nil {
			return err
		}
		if disabled {
			continue // its placeholders still count as used
		}
		if segment.Value != nil {
			if r.commandValues += max(len(segment.Value.Text), 1); r.commandValues > maxContentSize {
				return r.tooLarge()
			}
		}
		if segments = append(segments, segment); len(segments) > maxCommandPieces {
			return r.commandTooLong(written)
		}
	}
	if disabled {
		r.message.WriteString(disabledCommand)
		return nil
	}
	fill := shell.Bash
	if r.shell() == ShellPowerShell {
		fill = shell.PowerShell
	}
	script, err := fill(segments)
	if errors.Is(err, shell.ErrTooLong) {
		return r.commandTooLong(written)
	} else if err != nil {
		return r.commandError(ErrUnsafe, written, "the command %s is not run: %v", quoteCommand(written), err)
	}
	r.commands = append(r.commands, pendingCommand{script, r.message.Len()})
	return nil
}

// maxCommandPieces is more than a command that the shell parser accepts can have.
const maxCommandPieces = 64 << 10

func (r *rendering) commandTooLong(command string) *Error {
	return r.commandError(ErrLimit, command, "the command %s is not run: %v", quoteCommand(command), shell.ErrTooLong)
}

func (r *rendering) commandError(code ErrorCode, command, format string, args ...any) *Error {
	err := newError(code, r.skill.name, format, args...)
	err.Command = command
	return err
}

func quoteCommand(command string) string {
	if command == "" {
		return ""
	}
	short, _ := text.Ellipsize(command, 500, "…")
	return "`" + short + "`"
}

// authorize applies the rules to every command, and only then troubles the user with questions.
func (r *rendering) authorize() error {
	if len(r.commands) == 0 {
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
	for _, command := range r.commands {
		use.Script = &command.Script
		verdict, shown := permission.Decide(r.ctx, c.found.Layout.Places(), rules, use), quoteCommand(command.Text)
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

// runCommands returns the message with the output of each command in its place.
func (r *rendering) runCommands() (string, error) {
	message := r.message.String()
	if len(r.commands) == 0 {
		return message, nil
	}
	var whole strings.Builder
	at := 0
	for _, command := range r.commands {
		output, err := r.runCommand(command.Script)
		if err != nil {
			return "", err
		}
		whole.WriteString(message[at:command.offset])
		whole.WriteString(output)
		at = command.offset
	}
	whole.WriteString(message[at:])
	return whole.String(), nil
}

func (r *rendering) runCommand(script shell.Script) (string, error) {
	if err := r.ctx.Err(); err != nil {
		return "", err
	}
	timeout := cmp.Or(max(r.Timeout, 0), defaultTimeout)
	ctx, cancel := context.WithTimeout(r.ctx, timeout)
	defer cancel()
	result, err := r.Runner.Run(ctx, Command{script.Text, r.shell(), r.skill.catalog.loader.Dir, r.skill})
	output, outcome := tidyOutput(result.Output), ""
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
	failure := r.commandError(ErrCommand, script.Text, "the command %s %s", quoteCommand(script.Text), outcome).because(err)
	if failure.Output, failure.ExitCode = output, result.ExitCode; output != "" {
		failure.Message += ":\n" + output
	}
	return "", failure
}

// tidyOutput keeps the indent of the first line that has text.
func tidyOutput(output string) string {
	output = strings.TrimRightFunc(output, unicode.IsSpace)
	blank := len(output) - len(strings.TrimLeftFunc(output, unicode.IsSpace))
	output = output[strings.LastIndexByte(output[:blank], '\n')+1:]
	if short, cut := text.Ellipsize(output, maxOutputLength, ""); cut {
		output = short + "\n[output cut after 30,000 characters]"
	}
	return strings.ToValidUTF8(output, "\uFFFD")
}
