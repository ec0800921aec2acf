package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
)

type listOptions struct{ xml, noBudget, fit bool }

func (c *call) listCommand() *cobra.Command {
	var opts listOptions
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "Print the listing as the model sees it",
		Example:           "  skillctl list --context-tokens 32000 --fit",
		Args:              operands(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.list(cmd.Context(), opts)
		},
	}
	cmd.Flags().BoolVar(&opts.xml, "xml", false, "list as <available_skills>, with locations")
	cmd.Flags().BoolVar(&opts.noBudget, "no-budget", false, "keep every description")
	cmd.Flags().BoolVar(&opts.fit, "fit", false, "leave skills out rather than pass the budget")
	return cmd
}

func (c *call) list(ctx context.Context, opts listOptions) error {
	// Nearly all that a load allocates stays alive, so collecting a small heap only costs time.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	lister := c.shared.Lister()
	lister.Fit = opts.fit
	if opts.xml {
		lister.Format = skills.FormatXML
	}
	if opts.noBudget {
		lister.Budget = skills.NoBudget
	}
	listing := lister.List(catalog)
	if c.json {
		reply := listingReply(listing)
		reply["diagnostics"] = orEmpty(catalog.Diagnostics())
		return c.printJSON(reply)
	}
	for _, diagnostic := range catalog.Diagnostics() {
		if diagnostic.Severity != skills.SeverityInfo {
			c.warnAbout(diagnostic)
		}
	}
	return c.print(listing.Text)
}
