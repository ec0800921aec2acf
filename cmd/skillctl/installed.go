package main

import (
	"context"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
	"github.com/skills/skills/internal/text"
)

func (c *call) installedCommand() *cobra.Command {
	var global bool
	cmd := &cobra.Command{
		Use:               "installed",
		Short:             "Show each installed skill with its source, its pin and whether it is edited",
		Example:           "  skillctl installed --global",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := c.installed(cmd.Context(), global)
			if err != nil {
				return err
			}
			return c.printInstalled(all)
		},
	}
	cmd.Flags().BoolVar(&global, "global", false, globalUsage)
	return cmd
}

func (c *call) installed(ctx context.Context, global bool) ([]install.Installation, error) {
	installer, err := c.installerFor(ctx, global)
	if err != nil {
		return nil, err
	}
	return installer.Installed(ctx)
}

func (c *call) printInstalled(all []install.Installation) error {
	if c.json {
		return c.printJSON(reply{"installed": orEmpty(all)})
	}
	if len(all) == 0 {
		return c.print("Nothing is installed.")
	}
	rows := [][]string{{"NAME", "KIND", "STATE", "PIN", "SOURCE"}}
	for _, one := range all {
		name, source := one.Name, one.Source
		if one.Dir != "" {
			name += " in " + one.Dir
		}
		if one.Ref != "" {
			source += "#" + one.Ref
		}
		rows = append(rows, []string{name, kindWord(one.Plugin), string(one.State), one.Pin(), source})
	}
	return c.printTable(rows)
}

// completeInstalled completes any operand with a name from the lock.
func (c *call) completeInstalled(cmd *cobra.Command, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	global, _ := cmd.Flags().GetBool("global") // each of these commands has the flag
	all, err := c.installed(cmd.Context(), global)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []string
	for _, one := range all {
		names = append(names, one.Name)
	}
	return completeNames(names, given, typed)
}

// listSource is add --list.
func (c *call) listSource(ctx context.Context, operand string) error {
	source, err := c.openSource(ctx, operand)
	if err != nil {
		return err
	}
	defer source.Close()
	offered, err := source.List(ctx)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(reply{"offered": offered})
	}
	rows := [][]string{{"NAME", "KIND", "DESCRIPTION"}}
	for _, one := range offered {
		const maxDescription = 80
		description, _ := text.Ellipsize(text.OneLine(one.Description), maxDescription, "…")
		switch {
		case one.Path == "":
			description = "(in another repository) " + description
		case !one.Default:
			description = "(only if named: ./" + one.Path + ") " + description
		}
		rows = append(rows, []string{one.Name, kindWord(one.Plugin), description})
	}
	return c.printTable(rows)
}

func kindWord(isPlugin bool) string {
	if isPlugin {
		return "plugin"
	}
	return "skill"
}

// printTable aligns the columns of rows, whose cells may hold anyone's text.
func (c *call) printTable(rows [][]string) error {
	var table strings.Builder
	const gap = 2
	w := tabwriter.NewWriter(&table, 0, 0, gap, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.OneLine(cli.Harmless(cell))
		}
		_, _ = w.Write([]byte(strings.Join(row, "\t") + "\n")) // a Builder takes all
	}
	_ = w.Flush()
	return c.print(table.String())
}
