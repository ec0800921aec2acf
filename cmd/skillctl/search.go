package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
)

func (c *call) searchCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:               "search QUERY...",
		Short:             "Find skills by their full text",
		Example:           "  skillctl search fill in a PDF form --limit 3",
		Args:              operands(1, unlimited),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.search(cmd.Context(), strings.Join(args, " "), limit)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 10, "the most `results` to print")
	return cmd
}

func (c *call) search(ctx context.Context, query string, limit int) error {
	if limit < 1 || strings.TrimSpace(query) == "" {
		return usageError("give a query, and a --limit above 0")
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	found, err := skills.NewSession(catalog, c.shared.TextOptions()).Search(ctx, query, limit)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(listingReply(found))
	case found.Text == "":
		c.warn("No skill matches.")
	}
	return c.print(found.Text)
}
