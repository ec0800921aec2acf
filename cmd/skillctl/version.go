package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (c *call) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print skillctl's version",
		Example:           "  skillctl version --json",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(*cobra.Command, []string) error { return c.version() },
	}
}

func (c *call) version() error {
	version := "(devel)" // as Go calls a build that it knows no version for
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	if c.json {
		return c.printJSON(reply{"version": version})
	}
	return c.print("skillctl " + version)
}
