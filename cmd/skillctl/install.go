package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
)

func (c *call) installCommands() []*cobra.Command {
	return []*cobra.Command{
		c.addCommand(), c.installedCommand(), c.updateCommand(), c.removeCommand(), c.syncCommand(), c.publishCommand(), c.newCommand(),
	}
}

func (c *call) addCommand() *cobra.Command {
	var opts installOptions
	var list bool
	var as string
	cmd := &cobra.Command{
		Use:   "add SOURCE [NAME...]",
		Short: "Audit skills and plugins from a folder, repository or site, install them and pin them",
		Example: "  skillctl add https://example.com/skills.git --list\n" +
			"  skillctl add https://example.com/skills.git#v2 pdf --as acme-pdf",
		Args: operands(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, names := args[0], args[1:]
			renames := cmd.Flags().Changed("as")
			switch {
			case list && (len(names) > 0 || renames):
				return usageError("--list takes only a source")
			case list:
				return c.listSource(cmd.Context(), source)
			case renames && len(names) > 1:
				return usageError("--as takes one name")
			}
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			if renames {
				return run.report(run.AddAs(cmd.Context(), source, strings.Join(names, ""), as))
			}
			return run.report(run.Add(cmd.Context(), source, names...))
		},
	}
	opts.register(cmd)
	cmd.Flags().BoolVar(&list, "list", false, "install nothing, and show what the source offers")
	cmd.Flags().StringVar(&as, "as", "", "install one skill or plugin under another `name`")
	return cmd
}

func (c *call) updateCommand() *cobra.Command {
	var opts installOptions
	var check bool
	cmd := &cobra.Command{
		Use:               "update [NAME...]",
		Short:             "Move pins to what their sources hold now, and show what changes",
		Example:           "  skillctl update pdf\n  skillctl update --check",
		Args:              operands(0, unlimited),
		ValidArgsFunction: c.completeInstalled,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			if check {
				return run.checkUpdate(cmd.Context(), args)
			}
			return run.report(run.Update(cmd.Context(), args...))
		},
	}
	opts.register(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and exit with status 1 if a skill's files would change")
	return cmd
}

func (c *call) removeCommand() *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:               "remove NAME...",
		Short:             "Delete installed skills and their pins",
		Example:           "  skillctl remove pdf --global",
		Args:              operands(1, unlimited),
		ValidArgsFunction: c.completeInstalled,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return run.report(run.Remove(cmd.Context(), args...))
		},
	}
	opts.register(cmd)
	return cmd
}

func (c *call) fetcher() install.Fetcher {
	if cli.IsTerminal(c.stderr) {
		return install.Fetcher{Progress: c.stderr}
	}
	return install.Fetcher{}
}

// openSource fetches a SOURCE operand, and says what it lacks.
func (c *call) openSource(ctx context.Context, operand string) (*install.Source, error) {
	source, err := c.fetcher().Open(ctx, operand)
	if err == nil {
		cli.PrintNotes(c.stderr, source.Notes)
	}
	return source, err
}

const globalUsage = "work in the personal folder, not in the project"

func (c *call) installerFor(ctx context.Context, global bool) (*install.Installer, error) {
	loader, err := c.shared.Loader(ctx)
	switch {
	case err != nil:
		return nil, err
	case global:
		return install.ForUser(loader), nil
	}
	return install.ForProject(loader), nil
}

// installOptions are the flags of every command that changes installed skills.
type installOptions struct{ global, force, yes bool }

func (opts *installOptions) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&opts.global, "global", false, globalUsage)
	cmd.Flags().BoolVar(&opts.force, "force", false, "replace or delete a folder that was edited, or that was not installed from here")
	cmd.Flags().BoolVarP(&opts.yes, "yes", "y", false, "do not ask; only add and update would")
}
