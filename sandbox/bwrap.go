package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/confine"
	"github.com/skills/skills/internal/expand"
	"github.com/skills/skills/internal/hook"
	"github.com/skills/skills/internal/process"
)

// run starts bubblewrap, which reads its options from one pipe and reports on another.
func (r *Runner) run(ctx context.Context, command skills.Command, mounts []confine.Mount) (skills.CommandResult, error) {
	p := cmp.Or(command.Process, &skills.Process{})
	env := p.Environ(r.env)
	if slices.ContainsFunc(env, func(entry string) bool { return strings.Contains(entry, "\x00") }) {
		// It would end one option of bubblewrap and begin another.
		return skills.CommandResult{}, errors.New("a variable holds a zero byte")
	}
	optionsIn, optionsOut, err := os.Pipe()
	if err != nil {
		return skills.CommandResult{}, err
	}
	defer optionsIn.Close()
	defer optionsOut.Close()
	statusIn, statusOut, err := os.Pipe()
	if err != nil {
		return skills.CommandResult{}, err
	}
	defer statusIn.Close()

	job := process.Job{
		Script:         command.Script,
		PowerShell:     command.Shell == skills.ShellPowerShell,
		Args:           p.Args,
		Env:            env,
		Stdin:          p.Stdin,
		SeparateStderr: p.SeparateStderr,
		Detach:         true, // there is nothing to look for afterwards, since all that is inside ends with bubblewrap
		MaxOutput:      expand.MaxOutputSize,
	}
	if p.SeparateStderr {
		job.MaxOutput = hook.MaxOutputSize
	}
	var program string
	job.Wrap = func(cmd *exec.Cmd, scriptFile string) {
		program = cmd.Path
		options := r.options(mounts, scriptFile, cmp.Or(command.Dir, "/"), env)
		go func() { // they may be more than a pipe holds
			_, _ = io.WriteString(optionsOut, strings.Join(options, "\x00")+"\x00")
			_ = optionsOut.Close()
		}()
		// The variables go by pipe: other users can read a command line, and LD_PRELOAD in the environment
		// would act on bubblewrap itself.
		cmd.Args = append([]string{r.bwrap, "--args", "3", "--json-status-fd", "4", "--"}, cmd.Args...)
		cmd.Path = r.bwrap
		cmd.Env = []string{}
		cmd.ExtraFiles = []*os.File{optionsIn, statusOut}
	}
	runtime.LockOSThread() // for --die-with-parent, the parent is the thread
	ended, err := job.Run(ctx)
	runtime.UnlockOSThread()
	_ = statusOut.Close()

	result := skills.CommandResult{Output: ended.Output, Stderr: ended.Stderr, ExitCode: ended.ExitCode}
	if err != nil {
		return result, err
	}
	// Without a status the command never started, and the exit code is bubblewrap's own.
	if status, _ := io.ReadAll(statusIn); bytes.Contains(status, []byte(`"exit-code"`)) {
		return result, nil
	}
	if _, err := os.Stat(program); err != nil && filepath.IsAbs(program) {
		return skills.CommandResult{}, err // as without a sandbox
	}
	note := "The sandbox could not start " + program + ". A program outside the system's folders and PATH needs Options.Read."
	return skills.CommandResult{Note: note}, errors.New(strings.TrimSpace(ended.Output + ended.Stderr))
}

func (r *Runner) options(mounts []confine.Mount, scriptFile, dir string, env []string) []string {
	options := []string{
		"--unshare-all",
		"--unshare-user", "--cap-drop", "ALL", // or root could unmount what hides a file
		"--new-session", "--die-with-parent",
		"--proc", "/proc",
		"--dev", "/dev",
		"--tmpfs", "/tmp",
		"--chdir", dir,
	}
	if r.network {
		options = append(options, "--share-net")
	}
	if scriptFile != "" {
		options = append(options, "--ro-bind", scriptFile, scriptFile)
	}
	options = append(options, mountOptions(mounts)...)
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); key != "" {
			options = append(options, "--setenv", key, value)
		}
	}
	return options
}

func mountOptions(mounts []confine.Mount) []string {
	var options []string
	last := []string{"--remount-ro", "/"} // once the mounts inside have their folders
	for _, m := range mounts {
		switch {
		case m.Kind == confine.Readable:
			options = append(options, "--ro-bind", m.Path, m.Path)
		case m.Kind == confine.Writable:
			options = append(options, "--bind", m.Path, m.Path)
		case m.Kind == confine.Link:
			options = append(options, "--symlink", m.Target, m.Path)
		case m.Kind == confine.Empty:
			options = append(options, "--tmpfs", m.Path)
			last = append(last, "--remount-ro", m.Path)
		case m.Kind == confine.Unlisted:
			options = append(options, "--perms", "0111", "--tmpfs", m.Path)
			last = append(last, "--remount-ro", m.Path)
		case m.IsDir:
			options = append(options, "--perms", "0000", "--tmpfs", m.Path, "--remount-ro", m.Path)
		default: // a device cannot be opened on such a mount, so the file does not pass for an empty one
			options = append(options, "--ro-bind", "/dev/null", m.Path)
		}
	}
	return append(options, last...)
}
