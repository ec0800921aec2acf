package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
)

func (c *call) installCommands() []*cobra.Command {
	return []*cobra.Command{c.addCommand(), c.updateCommand(), c.removeCommand(), c.syncCommand(), c.publishCommand(), c.newCommand()}
}

func (c *call) addCommand() *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:     "add SOURCE [NAME...]",
		Short:   "Audit skills from a folder, repository or site, install them and pin them",
		Example: "  skillctl add https://example.com/skills.git#v2 pdf",
		Args:    operands(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return run.report(run.Add(cmd.Context(), args[0], args[1:]...))
		},
	}
	opts.register(cmd)
	return cmd
}

func (c *call) updateCommand() *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:               "update [NAME...]",
		Short:             "Move pins to what their sources hold now, and show what changes",
		Example:           "  skillctl update pdf",
		Args:              operands(0, unlimited),
		ValidArgsFunction: c.completeSkills,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			return run.report(run.Update(cmd.Context(), args...))
		},
	}
	opts.register(cmd)
	return cmd
}

func (c *call) removeCommand() *cobra.Command {
	var opts installOptions
	cmd := &cobra.Command{
		Use:               "remove NAME...",
		Short:             "Delete installed skills and their pins",
		Example:           "  skillctl remove pdf --global",
		Args:              operands(1, unlimited),
		ValidArgsFunction: c.completeSkills,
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

// An installation is one run of a command that changes installed skills.
type installation struct {
	*call
	*install.Installer
	yes   bool
	shown bool // the plan has been printed
}

func (c *call) installation(ctx context.Context, opts installOptions) (*installation, error) {
	installer, err := c.installerFor(ctx, opts.global)
	if err != nil {
		return nil, err
	}
	run := &installation{call: c, Installer: installer, yes: opts.yes}
	installer.Force = opts.force
	installer.Fetcher = c.fetcher()
	installer.Confirm = run.confirm
	return run, nil
}

func (run *installation) confirm(ctx context.Context, plan *install.Plan) error {
	if run.json && run.yes {
		return nil
	}
	out := run.stdout
	if run.json {
		out = run.stderr
	}
	run.shown = true
	if _, err := fmt.Fprint(out, colourFor(out, cli.Harmless(plan.String()))); err != nil || run.yes {
		return err
	}
	if !cli.IsTerminal(run.stdin) {
		return errors.New("nothing was changed, because there is no terminal to ask on: read the above, then pass --yes")
	}
	_, _ = fmt.Fprintf(run.stderr, "Make these changes in %s? [y/N] ", cli.Harmless(run.Dir))
	answer := make(chan string, 1)
	go func() { // a read cannot be cancelled, but it ends with the program
		line, _ := bufio.NewReader(run.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
	}
	return errors.New("nothing was changed")
}

func (run *installation) report(plan *install.Plan, err error) error {
	switch {
	case err != nil:
		return err
	case run.json:
		return run.printJSON(plan)
	case run.shown:
		return run.print("Done.")
	}
	return run.print(cli.Harmless(plan.String()))
}
