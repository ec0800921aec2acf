package agent

import (
	"cmp"
	"context"
	"flag"

	"github.com/skills/skills"
	"github.com/skills/skills/sandbox"
)

// configure applies the command line.
func (a *agent) configure(ctx context.Context, provider Provider, args []string) error {
	flags := flag.NewFlagSet("harness", flag.ContinueOnError)
	flags.StringVar(&a.dir, "dir", ".", "the project's directory")
	flags.StringVar(&a.stateFile, "state", "", "a file that keeps the conversation from one run to the next")
	trust := flags.Bool("trust", false, "let the project's skills and hooks run commands and grant tools")
	confine := flags.Bool("sandbox", false, "run all commands and hooks in the sandbox")
	managedDir := flags.String("managed-dir", "", "the managed directory, in place of the system's")
	baseURL := flags.String("base-url", "", "the address of the API, in place of the provider's")
	model := flags.String("model", "", "the model, unless a skill chooses another")
	var plugins []string
	flags.Func("plugin-dir", "a plugin's folder, which is trusted; may be repeated", func(dir string) error {
		plugins = append(plugins, dir)
		return nil
	})
	err := flags.Parse(args)
	if err != nil {
		return err
	}

	a.newChat = func() Chat { return provider(*baseURL, *model) }
	if a.loader, err = skills.NewLoader(a.dir); err != nil {
		return err
	}
	a.loader.PluginDirs = plugins
	a.loader.Trust = func(string) bool { return *trust }
	a.loader.ManagedDir = cmp.Or(*managedDir, a.loader.ManagedDir)
	a.runner = skills.LocalShell{}
	if *confine {
		a.runner, err = sandbox.New(ctx, sandbox.Options{})
	}
	return err
}
