package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills/internal/cli"
)

func (c *call) publishCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "publish SOURCE [NAME...] --out DIR",
		Short:   "Write a well-known index and its archives",
		Example: "  skillctl publish . --out public",
		Args:    operands(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.publish(cmd.Context(), args[0], args[1:], out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `directory` that the site is served from")
	return cmd
}

func (c *call) publish(ctx context.Context, operand string, names []string, out string) error {
	if out == "" {
		return usageError("--out is missing")
	}
	source, err := c.openSource(ctx, operand)
	if err != nil {
		return err
	}
	defer source.Close()
	published, err := source.Publish(ctx, out, names...)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(published)
	}
	cli.PrintNotes(c.stderr, published.Notes)
	return c.print(fmt.Sprintf("%s lists %s", published.Index, strings.Join(published.Skills, ", ")))
}
