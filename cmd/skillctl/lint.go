package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

type lintOptions struct {
	strict bool
	filter inspect.LintFilter
	failOn string
	format string
}

func (c *call) lintCommand() *cobra.Command {
	var opts lintOptions
	cmd := &cobra.Command{
		Use:     "lint [PATH...]",
		Short:   "Check skills, commands, plugins and settings; by default, the project's own",
		Example: "  skillctl lint . --fail-on warning --exclude testdata --format github",
		Args:    operands(0, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.lint(cmd.Context(), args, opts)
		},
	}
	cmd.Flags().BoolVar(&opts.strict, "strict", false, "also check the open Agent Skills format, and the rules for an upload")
	cmd.Flags().Func("ignore", "a `code` not to report (repeatable, or separated by commas)", func(value string) error {
		opts.filter.Ignore = append(opts.filter.Ignore, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		return nil
	})
	cmd.Flags().Func("exclude", "a `pattern` of files or folders to leave out, as in .gitignore (repeatable)", func(value string) error {
		opts.filter.Exclude = append(opts.filter.Exclude, filepath.ToSlash(value))
		return nil
	})
	choiceFlag(cmd, &opts.failOn, "fail-on", "the least `severity` that gives status 1", "error", "warning")
	choiceFlag(cmd, &opts.format, "format", "the `form` of the output", "text", "json", "sarif", "github")
	return cmd
}

func (c *call) lint(ctx context.Context, paths []string, opts lintOptions) error {
	if opts.format != "text" {
		c.json = opts.format == "json"
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	checks := &inspect.LintOptions{Catalog: catalog, Strict: opts.strict, Filter: &opts.filter}
	result, err := inspect.Lint(ctx, slices.Concat(paths, c.shared.Repositories()), checks)
	if err != nil {
		return err
	}
	if opts.format == "sarif" || opts.format == "github" {
		startAtRepository(result.Diagnostics)
	} else if len(paths) == 0 { // editors open files by their relative paths
		makeRelative(result.Diagnostics)
	}
	switch opts.format {
	case "sarif":
		err = c.printJSON(sarifLog(result.Diagnostics))
	case "github":
		err = c.print(githubAnnotations(result.Diagnostics))
	default:
		err = c.printVerdict(result, true, result.Diagnostics...)
	}
	if !c.json {
		_, _ = fmt.Fprintf(c.stderr, "Files checked: %d. Errors: %d. Warnings: %d.\n", result.Files, result.Errors, result.Warnings)
	}
	failures := result.Errors
	if opts.failOn == "warning" {
		failures += result.Warnings
	}
	if err == nil && failures > 0 {
		return errFindings
	}
	return err
}

// makeRelative shortens the paths that lie below the working directory.
func makeRelative(diagnostics []skills.Diagnostic) {
	cwd, err := os.Getwd()
	if err != nil {
		return
	}
	for i, d := range diagnostics {
		if rel, err := filepath.Rel(cwd, d.Path); err == nil && filepath.IsLocal(rel) {
			diagnostics[i].Path = rel
		}
	}
}
