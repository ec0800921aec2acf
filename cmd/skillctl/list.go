package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/skills/skills"
)

func runList(ctx context.Context, c *call) error {
	xml := c.flags.Bool("xml", false, "list as <available_skills>, with locations")
	unbounded := c.flags.Bool("no-budget", false, "keep every description")
	fit := c.flags.Bool("fit", false, "leave skills out rather than pass the budget")
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	// Nearly all that a load allocates stays alive, so collecting a small heap only costs time.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	lister := c.shared.Lister()
	lister.Fit = *fit
	if *xml {
		lister.Format = skills.FormatXML
	}
	if *unbounded {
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
			_, _ = fmt.Fprintln(c.stderr, diagnostic)
		}
	}
	return c.print(listing.Text)
}

func runSearch(ctx context.Context, c *call) error {
	limit := c.flags.Int("limit", 10, "the most results to print")
	words, err := c.parse(1, unlimited)
	if err != nil {
		return err
	}
	query := strings.Join(words, " ")
	if *limit < 1 || strings.TrimSpace(query) == "" {
		return usageError("give a query, and a --limit above 0")
	}
	session, err := c.shared.Session(ctx)
	if err != nil {
		return err
	}
	found, err := session.Search(ctx, query, *limit)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(listingReply(found))
	case found.Text == "":
		_, _ = fmt.Fprintln(c.stderr, "No skill matches.")
	}
	return c.print(found.Text)
}
