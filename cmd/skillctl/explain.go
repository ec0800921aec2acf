package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skills/skills/inspect"
)

func (c *call) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "explain NAME",
		Short:             "Say which skill, agent or plugin a name means, and why it does not show up",
		Example:           "  skillctl explain deploy",
		Args:              operands(1, 1),
		ValidArgsFunction: c.completeSkill,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.explain(cmd.Context(), args[0])
		},
	}
}

func (c *call) explain(ctx context.Context, name string) error {
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	explanation, err := inspect.Explain(ctx, catalog, c.shared.Lister(), name)
	if err != nil {
		return requestAsUsage(err)
	}
	return c.printVerdict(explanation, explanation.Found(), explanation.Diagnostics...)
}
