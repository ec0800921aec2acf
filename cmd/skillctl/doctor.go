package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skills/skills/inspect"
)

func (c *call) doctorCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "doctor",
		Short:             "Check the listing against its budget, and every skill for mistakes",
		Example:           "  skillctl doctor --all",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.doctor(cmd.Context(), all)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "print every finding, not a summary")
	return cmd
}

func (c *call) doctor(ctx context.Context, all bool) error {
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	report, err := inspect.Doctor(ctx, catalog, c.shared.Lister())
	if err != nil {
		return err
	}
	if all {
		return c.printVerdict(fullReport{report}, report.OK, report.Diagnostics...)
	}
	return c.printVerdict(report, report.OK, report.Diagnostics...)
}

// fullReport prints all of a report as text. Its JSON is that of the report.
type fullReport struct{ *inspect.Report }

func (r fullReport) String() string { return r.Full() }
