package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func inspectCommands() []command {
	return []command{
		{"explain", "NAME", "say which file a name means, and why it does not show up", runExplain},
		{"doctor", "", "check the listing against its budget, and every skill for mistakes", runDoctor},
		{"lint", "[PATH...]", "check skill and command files; by default, the project's own", runLint},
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
	catalog, err := c.shared.load(ctx)
	if err != nil {
		return err
	}
	explanation, err := inspect.Explain(ctx, catalog, c.shared.lister(), operands[0])
	if errors.Is(err, skills.ErrRequest) {
		return usageError(err.Error())
	} else if err != nil {
		return err
	}
	return c.printVerdict(explanation, explanation.Skill != nil)
}

func runDoctor(ctx context.Context, c *call) error {
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	catalog, err := c.shared.load(ctx)
	if err != nil {
		return err
	}
	report, err := inspect.Doctor(ctx, catalog, c.shared.lister())
	if err != nil {
		return err
	}
	return c.printVerdict(report, report.OK)
}

func runLint(ctx context.Context, c *call) error {
	strict := c.flags.Bool("strict", false, "also check the open Agent Skills format")
	paths, err := c.parse(0, unlimited)
	if err != nil {
		return err
	}
	catalog, err := c.shared.load(ctx)
	if err != nil {
		return err
	}
	result, err := inspect.Lint(ctx, paths, &inspect.LintOptions{Strict: *strict, Catalog: catalog})
	if err != nil {
		return err
	}
	if cwd, err := os.Getwd(); err == nil && len(paths) == 0 {
		// Editors and CI annotate files by their relative paths.
		for i, d := range result.Diagnostics {
			if rel, err := filepath.Rel(cwd, d.Path); err == nil && filepath.IsLocal(rel) {
				result.Diagnostics[i].Path = rel
			}
		}
	}
	err = c.printVerdict(result, result.Errors == 0)
	if !c.json {
		_, _ = fmt.Fprintf(c.stderr, "Files checked: %d. Errors: %d. Warnings: %d.\n", result.Files, result.Errors, result.Warnings)
	}
	return err
}

func runAudit(ctx context.Context, c *call) error {
	operands, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	result, err := inspect.Audit(ctx, os.DirFS(operands[0]), filepath.Base(operands[0]))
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
	catalog, err := c.shared.load(ctx)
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
