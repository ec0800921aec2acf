package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/confine"
)

// ErrUnavailable is the code of the error of [New] on a machine where bubblewrap is missing or does not work.
const ErrUnavailable = skills.ErrUnavailable

func unavailable(why string) error {
	return &skills.Error{Code: ErrUnavailable, Message: "the sandbox is not available: " + why}
}

// Options open the sandbox further. The zero value opens nothing.
type Options struct {
	// Network gives commands this machine's network, and so its services on loopback too.
	Network bool
	// Read are further folders that commands may read, such as that of a program outside the system's.
	Read []string
	// Write are folders that commands may change. Prefer a folder for output to the whole project: only a
	// file that exists can be kept read-only, so in a writable project a script can create a protected one
	// that is not there yet, such as .mcp.json.
	Write []string
	// Env are further variables, as KEY=value. None of this process's own is passed on but PATH.
	Env []string
}

// A Runner is a [skills.Runner] that runs each command in a sandbox of its own. [New] makes one.
// It is safe for concurrent use.
type Runner struct {
	bwrap   string
	network bool
	env     []string
	host    *confine.Host
}

// New returns a Runner, once it has seen a command run in it.
func New(ctx context.Context, opts Options) (*Runner, error) {
	if runtime.GOOS != "linux" {
		return nil, unavailable("it needs Linux, so use a container, or a Runner of your own")
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, unavailable("bwrap is not on the PATH: install the package bubblewrap")
	}
	host, err := newHost(opts)
	if err != nil {
		return nil, err
	}
	runner := &Runner{
		bwrap:   bwrap,
		network: opts.Network,
		env:     slices.Concat(baseEnv(host.Home), opts.Env),
		host:    host,
	}
	if err := runner.try(ctx); err != nil {
		return nil, err
	}
	return runner, nil
}

func newHost(opts Options) (*confine.Host, error) {
	read, err := existingFolders(opts.Read)
	if err != nil {
		return nil, err
	}
	write, err := existingFolders(opts.Write)
	if err != nil {
		return nil, err
	}
	home := homeDir()
	system := systemFolders()
	if opts.Network {
		system = append(system, "/etc/resolv.conf") // it is often a link into /run
	}
	return &confine.Host{
		Home:     home,
		System:   system,
		Programs: programsOn(os.Getenv("PATH"), home),
		Read:     read,
		Write:    write,
		Hide:     privateFiles("/etc"),
	}, nil
}

func existingFolders(names []string) ([]string, error) {
	var folders []string
	for _, name := range names {
		folder, err := filepath.Abs(name)
		if err == nil {
			_, err = os.Stat(folder)
		}
		if err != nil {
			return nil, fmt.Errorf("a folder for the sandbox must exist: %w", err)
		}
		if name == "" || folder == "/" {
			return nil, fmt.Errorf("%q cannot be opened to the sandbox: name the folders that commands need", name)
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

// try runs an empty command, without the host's folders, which may be large.
func (r *Runner) try(ctx context.Context) error {
	mounts, err := new(confine.Scope).Mounts(ctx, &confine.Host{System: r.host.System, Programs: r.host.Programs})
	if err == nil {
		_, err = r.run(ctx, skills.Command{Script: ":"}, mounts)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return unavailable(err.Error() + ". It needs user namespaces: on Ubuntu 24.04 and later, give bwrap an AppArmor profile " +
		"that allows them, and in a container, allow them in its seccomp profile")
}

// Run runs a command that a [skills.Renderer] or a [skills.Session] hands to it. It refuses any other, whose
// rules it would not know. A Runner that wraps this one must pass on ctx, or a context derived from it.
func (r *Runner) Run(ctx context.Context, command skills.Command) (skills.CommandResult, error) {
	scope := confine.From(ctx)
	if r == nil || r.bwrap == "" {
		return skills.CommandResult{}, unavailable("make the Runner with sandbox.New")
	}
	if scope == nil {
		return skills.CommandResult{}, errors.New("the sandbox does not know this command's rules: run it with Session.RunShell")
	}
	mounts, err := scope.Mounts(ctx, r.host)
	if err != nil {
		return skills.CommandResult{}, err
	}
	command.Dir = cmp.Or(command.Dir, "/tmp")
	result, err := r.run(ctx, command, mounts)
	if result.ExitCode != 0 {
		result.Note = r.note()
	}
	return result, err
}

// note tells the user of a failed command what the sandbox may have had to do with it.
func (r *Runner) note() string {
	sentences := []string{
		"It ran in the sandbox, which hides the home directory, denied files, and git's history if it tracks one.",
		"Files are read-only there: Options.Write or --sandbox-write DIR opens a folder.",
	}
	if !r.network {
		sentences = append(sentences, "The network is off: Options.Network or --sandbox-network opens it.")
	}
	return strings.Join(sentences, " ")
}
