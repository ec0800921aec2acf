// Command skillctl lists, renders, explains and serves agent skills. Run it without arguments for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/cli"
)

func main() {
	ctx, stop := cli.Context()
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// A call is one run of skillctl: its streams, and the flags that every command takes.
type call struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
	shared         cli.Flags
}

// run returns the exit status: 1 for a failure or a finding, and 2 for bad usage.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &call{stdin: stdin, stdout: stdout, stderr: stderr, shared: cli.Flags{Notes: stderr}}
	root := c.rootCommand()
	if slices.Contains(args, cobra.ShellCompRequestCmd) {
		unquoteFlags(root)
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	return c.finish(root.ExecuteContextC(ctx))
}

func (c *call) rootCommand() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use: "skillctl",
		Long: "skillctl lists, renders, checks, installs and serves agent skills.\n" +
			"Its exit status is 1 for a failure or a finding, and 2 for bad usage.",
		Example:       "  skillctl list\n  skillctl add acme/skills pdf",
		Args:          noSuchCommand,
		SilenceErrors: true, // finish reports them
		SilenceUsage:  true,
		RunE: func(*cobra.Command, []string) error {
			if version {
				return c.version()
			}
			return usageError("a command is missing")
		},
		SuggestionsMinimumDistance: 2,
	}
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError(err.Error()) })
	root.Flags().BoolVar(&version, "version", false, "print skillctl's version")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print JSON")
	shared := flag.NewFlagSet("", flag.ContinueOnError)
	c.shared.Register(shared)
	root.PersistentFlags().AddGoFlagSet(shared)

	addGroup(root, "Use skills:", c.listCommand(), c.renderCommand(), c.searchCommand(), c.sessionCommand())
	addGroup(root, "Check skills:",
		c.explainCommand(), c.doctorCommand(), c.lintCommand(), c.auditCommand(), c.overrideCommand())
	addGroup(root, "Install and publish skills:", c.installCommands()...)
	addGroup(root, "Host skills for agents:", c.packCommand(), c.serveCommand(), c.mountCommand())
	root.AddCommand(c.versionCommand(), c.completionCommand())
	return root
}

// addGroup adds commands that the help shows under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// noSuchCommand refuses a word that cobra did not find among the commands.
func noSuchCommand(root *cobra.Command, words []string) error {
	if len(words) == 0 {
		return nil
	}
	message := fmt.Sprintf("there is no command %q", words[0])
	if similar := root.SuggestionsFor(words[0]); len(similar) > 0 {
		message += "; did you mean " + strings.Join(similar, " or ") + "?"
	}
	return usageError(message)
}

// finish reports how a command ended, and returns the exit status.
func (c *call) finish(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, errFindings) {
		return 1
	}
	c.warn(cmd.CommandPath() + ": " + cli.Harmless(err.Error()))

	var misuse usageError
	if errors.As(err, &misuse) {
		c.warnAboutUsage(cmd)
		return 2
	}
	if c.json {
		_ = c.printJSON(errorReply(err))
	}
	if errors.Is(err, skills.ErrUntrusted) {
		c.warn("To trust the project, pass --trust.")
	}
	return 1
}

func (c *call) warnAboutUsage(cmd *cobra.Command) {
	if cmd.HasSubCommands() {
		c.warn("\n" + strings.TrimSpace(cmd.UsageString()))
		return
	}
	c.warn("Usage: " + cmd.UseLine())
	c.warn("Run " + cmd.CommandPath() + " --help for its flags.")
}
