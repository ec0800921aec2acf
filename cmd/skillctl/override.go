package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func (c *call) overrideCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "override NAME STATE",
		Short:             "Set a skill to on, name-only, user-invocable-only or off",
		Example:           "  skillctl override deploy name-only",
		Args:              operands(2, 2),
		ValidArgsFunction: c.completeOverride,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.override(cmd.Context(), args[0], skills.Override(strings.ToLower(args[1])))
		},
	}
}

func (c *call) completeOverride(cmd *cobra.Command, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(given) == 1 {
		return completeNames([]string{"on", "name-only", "user-invocable-only", "off"}, nil, typed)
	}
	return c.completeSkill(cmd, given, typed)
}

func (c *call) override(ctx context.Context, name string, state skills.Override) error {
	if state == "user-only" { // as a menu shows it
		state = skills.OverrideUserOnly
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	result, err := inspect.SetOverride(ctx, catalog, name, state)
	if err != nil {
		return requestAsUsage(err)
	}
	return c.printVerdict(result, result.Effective)
}
