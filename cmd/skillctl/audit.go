package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skills/skills/inspect"
)

func (c *call) auditCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "audit SOURCE",
		Short:   "Say what each skill in a folder, repository or site can do, without running it",
		Example: "  skillctl audit ./vendor/skills",
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.audit(cmd.Context(), args[0])
		},
	}
}

func (c *call) audit(ctx context.Context, operand string) error {
	source, err := c.openSource(ctx, operand)
	if err != nil {
		return err
	}
	defer source.Close()
	result, err := inspect.Audit(ctx, source.FS, source.Name)
	if err != nil {
		return err
	}
	return c.printVerdict(result, !result.High())
}
