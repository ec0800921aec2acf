package main

import (
	"context"

	"github.com/spf13/cobra"
)

func (c *call) newCommand() *cobra.Command {
	var global bool
	cmd := &cobra.Command{
		Use:               "new NAME",
		Short:             "Start a skill of your own",
		Example:           "  skillctl new release-notes",
		Args:              operands(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.create(cmd.Context(), args[0], global)
		},
	}
	cmd.Flags().BoolVar(&global, "global", false, globalUsage)
	return cmd
}

func (c *call) create(ctx context.Context, name string, global bool) error {
	installer, err := c.installerFor(ctx, global)
	if err != nil {
		return err
	}
	file, err := installer.Create(ctx, name)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(reply{"name": name, "path": file})
	}
	return c.print(file)
}
