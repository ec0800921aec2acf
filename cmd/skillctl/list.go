package main

import (
	"context"
	"io/fs"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/discover"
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
	diagnostics := catalog.Diagnostics()
	passedOver := passedOver(ctx, catalog)
	if c.json {
		reply := listingReply(listing)
		reply["diagnostics"] = orEmpty(append(diagnostics, passedOver...))
		return c.printJSON(reply)
	}
	diagnostics = slices.DeleteFunc(diagnostics, func(d skills.Diagnostic) bool {
		return d.Severity == skills.SeverityInfo && !isUntrustedPlugin(d)
	})
	for _, diagnostic := range append(diagnostics, passedOver...) {
		c.warnAbout(diagnostic)
	}
	return c.print(listing.Text)
}

// isUntrustedPlugin reports the note on a plugin that does not load for lack of trust.
func isUntrustedPlugin(d skills.Diagnostic) bool { return d.Untrusted && d.Code == diag.CodeSkipped }

// passedOver has a note for each folder of the open layout whose skills are not all listed from elsewhere, as they are through links.
func passedOver(ctx context.Context, catalog *skills.Catalog) []skills.Diagnostic {
	isMissed := func(entry fs.DirEntry) bool {
		if entry.Type().IsRegular() {
			return false
		}
		_, err := catalog.Lookup(entry.Name())
		return err != nil
	}
	var notes []skills.Diagnostic
	for _, dir := range discover.Of(catalog).PassedOver(ctx) {
		if entries, _ := dir.ReadDir(ctx); slices.ContainsFunc(entries, isMissed) {
			const fix = "add --open-layout to read it"
			notes = append(notes, skills.Diagnostic{
				Path:     dir.String(),
				Severity: skills.SeverityInfo,
				Code:     diag.CodeSkipped,
				Message:  "this folder is passed over: " + fix,
				Fix:      fix,
			})
		}
	}
	return notes
}
