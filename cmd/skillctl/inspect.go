package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func inspectCommands() []command {
	return []command{
		{"explain", "NAME", "say which file a name means, and why it does not show up", runExplain},
		{"doctor", "", "check the listing against its budget, and every skill for mistakes", runDoctor},
		{"lint", "[PATH...]", "check skills, commands and plugin manifests; by default, the project's own", runLint},
		{"audit", "SOURCE", "say what each skill in a folder, repository or site can do, without running it", runAudit},
		{"override", "NAME STATE", "set a skill to on, name-only, user-invocable-only or off", runOverride},
	}
}

// printVerdict prints a result of package inspect, and ends with status 1 unless ok.
func (c *call) printVerdict(result fmt.Stringer, ok bool) error {
	var err error
	if c.json {
		err = c.printJSON(result)
	} else {
		err = c.print(result.String())
	}
	if err == nil && !ok {
		return errFindings
	}
	return err
}

func runExplain(ctx context.Context, c *call) error {
	operands, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	explanation, err := inspect.Explain(ctx, catalog, c.shared.Lister(), operands[0])
	if errors.Is(err, skills.ErrRequest) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	return c.printVerdict(explanation, explanation.Skill != nil)
}

// fullReport prints all of a report as text. Its JSON is that of the report.
type fullReport struct{ *inspect.Report }

func (r fullReport) String() string { return r.Full() }

func runDoctor(ctx context.Context, c *call) error {
	all := c.flags.Bool("all", false, "print every finding, not a summary")
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	report, err := inspect.Doctor(ctx, catalog, c.shared.Lister())
	if err != nil {
		return err
	}
	if *all {
		return c.printVerdict(fullReport{report}, report.OK)
	}
	return c.printVerdict(report, report.OK)
}

// choice adds a flag that takes one of some words, the first by default.
func (c *call) choice(name, usage string, words ...string) *string {
	chosen := words[0]
	c.flags.Func(name, usage+": "+strings.Join(words, ", ")+" (default "+chosen+")", func(value string) error {
		if chosen = value; !slices.Contains(words, value) {
			return errors.New("it must be one of " + strings.Join(words, ", "))
		}
		return nil
	})
	return &chosen
}

func runLint(ctx context.Context, c *call) error {
	var filter inspect.LintFilter
	opts := inspect.LintOptions{Filter: &filter}
	c.flags.BoolVar(&opts.Strict, "strict", false, "also check the open Agent Skills format, and the rules for an upload")
	c.flags.Func("ignore", "a `code` not to report (repeatable, or separated by commas)", func(value string) error {
		filter.Ignore = append(filter.Ignore, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		return nil
	})
	c.flags.Func("exclude", "a `pattern` of files or folders to leave out, as in .gitignore (repeatable)", func(value string) error {
		filter.Exclude = append(filter.Exclude, filepath.ToSlash(value))
		return nil
	})
	failOn := c.choice("fail-on", "the least `severity` that gives status 1", "error", "warning")
	format := c.choice("format", "the `form` of the output", "text", "json", "sarif", "github")
	paths, err := c.parse(0, unlimited)
	if err != nil {
		return err
	}
	c.json = *format == "json" || c.json && *format == "text"
	if opts.Catalog, err = c.shared.Load(ctx); err != nil {
		return err
	}
	result, err := inspect.Lint(ctx, slices.Concat(paths, c.shared.Repositories()), &opts)
	if err != nil {
		return err
	}
	// Editors and CI annotate files by their relative paths.
	if cwd, err := os.Getwd(); err == nil && (len(paths) == 0 || *format == "sarif" || *format == "github") {
		for i, d := range result.Diagnostics {
			if rel, err := filepath.Rel(cwd, d.Path); err == nil && filepath.IsLocal(rel) {
				result.Diagnostics[i].Path = rel
			}
		}
	}
	switch *format {
	case "sarif":
		err = c.printJSON(sarifLog(result.Diagnostics))
	case "github":
		err = c.print(githubAnnotations(result.Diagnostics))
	default:
		err = c.printVerdict(result, true)
	}
	if !c.json {
		_, _ = fmt.Fprintf(c.stderr, "Files checked: %d. Errors: %d. Warnings: %d.\n", result.Files, result.Errors, result.Warnings)
	}
	if err == nil && (result.Errors > 0 || *failOn == "warning" && result.Warnings > 0) {
		return errFindings
	}
	return err
}

func runAudit(ctx context.Context, c *call) error {
	operands, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	source, err := c.openSource(ctx, operands[0])
	if err != nil {
		return err
	}
	defer source.Close()
	result, err := inspect.Audit(ctx, source.FS, source.Name)
	if err != nil {
		return err
	}
	return c.printVerdict(result, !result.High())
}

func runOverride(ctx context.Context, c *call) error {
	operands, err := c.parse(2, 2)
	if err != nil {
		return err
	}
	state := skills.Override(strings.ToLower(operands[1]))
	if state == "user-only" { // as a menu shows it
		state = skills.OverrideUserOnly
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	result, err := inspect.SetOverride(ctx, catalog, operands[0], state)
	if errors.Is(err, skills.ErrRequest) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	return c.printVerdict(result, result.Effective)
}
