package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
)

func (c *call) syncCommand() *cobra.Command {
	var opts installOptions
	var check bool
	cmd := &cobra.Command{
		Use:               "sync",
		Short:             "Restore exactly what the lock pins; with --check, only compare",
		Example:           "  skillctl sync --check",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			run, err := c.installation(cmd.Context(), opts)
			if err != nil {
				return err
			}
			if check {
				return run.check(cmd.Context())
			}
			return run.report(run.Sync(cmd.Context()))
		},
	}
	opts.register(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and exit with status 1 if a folder differs from the lock")
	return cmd
}

func (run *installation) check(ctx context.Context) error {
	found, err := run.Check(ctx)
	if err != nil {
		return err
	}
	result := comparison{OK: len(found) == 0, Differences: orEmpty(found)}
	return run.printVerdict(result, result.OK)
}

type comparison struct {
	OK          bool                 `json:"ok"`
	Differences []install.Difference `json:"differences"`
}

func (c comparison) String() string {
	if c.OK {
		return "The installed skills are as the lock pins them."
	}
	var b strings.Builder
	for _, difference := range c.Differences {
		fmt.Fprintln(&b, cli.Harmless(difference.String()))
	}
	return b.String() + "Run skillctl sync to restore what the lock pins. It keeps edits unless you pass --force."
}
