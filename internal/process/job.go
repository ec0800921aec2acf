package process

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A Job is a script or a program, with what it runs in.
type Job struct {
	Script     string
	PowerShell bool
	// Args, if there are any, are a program and its arguments, run with no shell in place of Script.
	// A bare name is looked up on the PATH of Env, and a relative path starts at Dir.
	Args           []string
	Dir            string
	Env            []string // nil for that of this process
	Stdin          string   // the job need not read it
	SeparateStderr bool
	MaxOutput      int // in bytes, for each stream; the rest is read and dropped
	// Wrap, if set, may change the command before it starts, as a sandbox does. scriptFile is the
	// temporary file that holds the script, or "".
	Wrap func(cmd *exec.Cmd, scriptFile string)
	// Detach leaves running what the job started, if the job itself ends in time.
	Detach bool
}

// A Result is how a job ended. Each stream has lost the blank lines at its start.
type Result struct {
	Output    string // stdout, merged with stderr unless the job keeps that separate
	Stderr    string
	Truncated bool // Output was cut at MaxOutput
	ExitCode  int
}

// Run runs the job. One that ran and failed is a result, not an error. If ctx ends first, Run
// returns the output so far with the error of ctx.
func (j Job) Run(ctx context.Context) (Result, error) {
	program, err := newFinder(j.Env).program(j)
	if err != nil {
		return Result{}, err
	}
	args := []string{"-c", j.Script}
	var file string
	if len(j.Args) > 0 {
		args = j.Args[1:]
	} else if j.PowerShell || len(j.Script) > maxArgument {
		file, err = j.writeScript()
		if err != nil {
			return Result{}, err
		}
		defer os.Remove(file)
		args = []string{file}
		if j.PowerShell {
			args = []string{"-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", file}
		}
	}
	output, stderr := &boundedBuffer{limit: j.MaxOutput}, &boundedBuffer{limit: j.MaxOutput}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = j.Dir
	cmd.Env = j.Env
	cmd.Stdout, cmd.Stderr = output, output
	if j.SeparateStderr {
		cmd.Stderr = stderr
	}
	if j.Stdin != "" {
		cmd.Stdin = strings.NewReader(j.Stdin)
	}
	if j.Wrap != nil {
		j.Wrap(cmd, file)
	}
	err = run(cmd, j.Detach)
	result := Result{Output: string(output.data), Stderr: string(stderr.data), Truncated: output.cut}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.As(err, &exit):
		result.ExitCode, err = exitStatus(exit.ProcessState), nil
	}
	return result, err
}

// A script run with -File exits with 0 whatever its last command did, so this says how that ended.
const (
	powerShellHead = "\uFEFF[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); $ProgressPreference = 'SilentlyContinue'; " +
		"if ($PSStyle) { $PSStyle.OutputRendering = 'PlainText' }; "
	powerShellTail = "\n\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }\n"
)

func (j Job) writeScript() (string, error) {
	pattern, text := "skill-*.sh", j.Script
	if j.PowerShell {
		pattern, text = "skill-*.ps1", powerShellHead+j.Script+powerShellTail
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}

// exitStatus is as a shell gives it: 128 and the signal's number for a process that was killed.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

type boundedBuffer struct {
	data  []byte
	limit int
	cut   bool // something was dropped at the limit
	begun bool // there has been more than whitespace
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	kept := p
	if !b.begun { // blank lines at the start would crowd out the text after them
		blank := len(p) - len(bytes.TrimLeft(p, " \t\r\n"))
		if end := bytes.LastIndexByte(p[:blank], '\n'); end >= 0 {
			b.data = b.data[:0]
			kept = p[end+1:]
		}
		b.begun = blank < len(p)
	}
	room := b.limit - len(b.data)
	b.data = append(b.data, kept[:min(len(kept), room)]...)
	b.cut = b.begun && (b.cut || len(kept) > room)
	return len(p), nil
}
