// Package cli holds what the project's commands share: the flags that say where skills are, and the signals that stop them.
package cli

import (
	"context"
	"errors"
	"flag"
	"io"
	"path/filepath"
	"strconv"

	"github.com/skills/skills"
	"github.com/skills/skills/bundled"
	"github.com/skills/skills/install"
	"github.com/skills/skills/sandbox"
	"github.com/skills/skills/search"
)

// Flags say where skills are, how they are shown and where their commands run.
type Flags struct {
	// Notes, if not nil, is told what --from has passed over.
	Notes io.Writer

	dir, managedDir, sessionID     string
	pluginDirs, addedDirs, folders []string
	repositories                   []string
	trust, openLayout              bool
	contextTokens                  int
	effort                         skills.Effort

	sandbox        bool
	sandboxOptions sandbox.Options
}

// Register adds the flags to a set.
func (f *Flags) Register(flags *flag.FlagSet) {
	// Paths are taken from where skillctl runs, whatever --dir says.
	appendPath := func(list *[]string) func(string) error {
		return func(value string) error {
			path, err := filepath.Abs(value)
			*list = append(*list, path)
			return err
		}
	}
	flags.StringVar(&f.dir, "dir", ".", "the working `directory`")
	flags.Func("managed-dir", "the `directory` of managed skills and settings, in place of the system's", f.setManagedDir)
	flags.Func("plugin-dir", "a plugin's `directory` (repeatable)", appendPath(&f.pluginDirs))
	flags.Func("add-dir", "a further `directory` whose skills load (repeatable)", appendPath(&f.addedDirs))
	flags.Func("from", "a repository's `directory`: load all the skills and plugins in it (repeatable)", appendPath(&f.repositories))
	flags.Func("folder", "the `name` of the folders that hold skills, in place of .claude (repeatable)", func(value string) error {
		f.folders = append(f.folders, value)
		return nil
	})
	flags.BoolVar(&f.openLayout, "open-layout", false, "also read .agents/skills and category folders")
	flags.BoolVar(&f.trust, "trust", false, "let the project, added directories and --from run commands and grant tools")
	flags.Func("context-tokens", "the size of the model's context in `tokens` (default 200000)", f.setContextTokens)
	flags.StringVar(&f.sessionID, "session-id", "", "the `id` for ${CLAUDE_SESSION_ID} (default a new one)")
	flags.Func("effort", "the `level` for ${CLAUDE_EFFORT}: low, medium, high, xhigh or max", f.setEffort)
	flags.BoolVar(&f.sandbox, "sandbox", false, "run commands and hooks in a sandbox, which needs Linux and bubblewrap")
	flags.BoolVar(&f.sandboxOptions.Network, "sandbox-network", false, "use the sandbox, and give it the network")
	flags.Func("sandbox-write", "use the sandbox, and let it change a `directory` (repeatable)", appendPath(&f.sandboxOptions.Write))
}

func (f *Flags) setManagedDir(value string) (err error) {
	f.managedDir, err = filepath.Abs(value)
	return err
}

func (f *Flags) setContextTokens(value string) error {
	tokens, err := strconv.Atoi(value)
	if err != nil || tokens < 1 {
		return errors.New("it must be a whole number above 0")
	}
	f.contextTokens = tokens
	return nil
}

func (f *Flags) setEffort(value string) error {
	switch effort := skills.Effort(value); effort {
	case skills.EffortLow, skills.EffortMedium, skills.EffortHigh, skills.EffortXHigh, skills.EffortMax:
		f.effort = effort
		return nil
	}
	return errors.New("it must be low, medium, high, xhigh or max")
}

// Loader returns a loader for the skills that the flags name, and the bundled ones.
func (f *Flags) Loader(ctx context.Context) (*skills.Loader, error) {
	loader, err := skills.NewLoader(f.dir)
	if err != nil {
		return nil, err
	}
	if f.managedDir != "" {
		loader.ManagedDir = f.managedDir
	}
	loader.PluginDirs = f.pluginDirs
	loader.AddedDirs = f.addedDirs
	loader.Folders = f.folders
	loader.OpenLayout = f.openLayout
	loader.Sources = append(loader.Sources, bundled.Source())
	loader.Trust = func(string) bool { return f.trust }
	for _, dir := range f.repositories {
		notes, err := install.LoadFrom(ctx, loader, dir, f.trust)
		if f.Notes != nil {
			PrintNotes(f.Notes, notes)
		}
		if err != nil {
			return nil, err
		}
	}
	return loader, nil
}

// Load loads the skills that the flags name.
func (f *Flags) Load(ctx context.Context) (*skills.Catalog, error) {
	loader, err := f.Loader(ctx)
	if err != nil {
		return nil, err
	}
	return loader.Load(ctx)
}

// Repositories returns the directories given with --from.
func (f *Flags) Repositories() []string { return f.repositories }

// Lister returns a lister for the context size given.
func (f *Flags) Lister() skills.Lister { return skills.Lister{ContextTokens: f.contextTokens} }

// Sandboxed reports whether a flag asks for the sandbox.
func (f *Flags) Sandboxed() bool {
	return f.sandbox || f.sandboxOptions.Network || len(f.sandboxOptions.Write) > 0
}

// TextOptions returns the options of a session that runs no command.
func (f *Flags) TextOptions() *skills.SessionOptions {
	return &skills.SessionOptions{
		Lister:   f.Lister(),
		Renderer: skills.Renderer{SessionID: f.sessionID, Effort: f.effort},
		Search:   new(search.Index).Search,
	}
}

// SessionOptions returns the options of a session that runs commands on this machine. It fails if they are to
// run in the sandbox and that does not work.
func (f *Flags) SessionOptions(ctx context.Context) (*skills.SessionOptions, error) {
	options := f.TextOptions()
	if !f.Sandboxed() {
		options.Renderer.Runner = skills.LocalShell{}
		return options, nil
	}
	runner, err := sandbox.New(ctx, f.sandboxOptions)
	if err != nil {
		return nil, err
	}
	options.Renderer.Runner = runner
	return options, nil
}
