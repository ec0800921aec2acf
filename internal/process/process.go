// Package process runs a script in bash or PowerShell, and leaves no process behind.
package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A Job is a script with what it runs in.
type Job struct {
	Script     string
	PowerShell bool
	Dir        string
	Env        []string // nil for that of this process
	MaxOutput  int      // in bytes; the rest is read and dropped
}

// Run returns the job's merged output and its exit status.
func (j Job) Run(ctx context.Context) (output string, status int, err error) {
	program, err := j.shell()
	if err != nil {
		return "", 0, err
	}
	args := []string{"-c", j.Script}
	if j.PowerShell || len(j.Script) > maxArgument {
		file, err := j.writeScript()
		if err != nil {
			return "", 0, err
		}
		defer os.Remove(file)
		if args = []string{file}; j.PowerShell {
			args = []string{"-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", file}
		}
	}
	merged := &boundedBuffer{limit: j.MaxOutput}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.Dir, j.Env, merged, merged
	cmd.WaitDelay = 250 * time.Millisecond // for a background process that keeps the pipe open
	err = runAsGroup(cmd)
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return string(merged.data), 0, ctx.Err()
	case errors.As(err, &exit):
		return string(merged.data), exitStatus(exit.ProcessState), nil
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	}
	return string(merged.data), 0, err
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

func (j Job) shell() (string, error) {
	name, find := "bash", FindBash
	if j.PowerShell {
		name, find = "pwsh", findPowerShell
	}
	if program := find(j.Env); program != "" {
		return program, nil
	}
	return "", fmt.Errorf("%s is not on the PATH: %w", name, exec.ErrNotFound)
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
	begun bool // there has been more than whitespace
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	kept := p
	if !b.begun { // blank lines at the start would crowd out the text after them
		blank := len(p) - len(bytes.TrimLeft(p, " \t\r\n"))
		if end := bytes.LastIndexByte(p[:blank], '\n'); end >= 0 {
			b.data, kept = b.data[:0], p[end+1:]
		}
		b.begun = blank < len(p)
	}
	b.data = append(b.data, kept[:min(len(kept), b.limit-len(b.data))]...)
	return len(p), nil
}
