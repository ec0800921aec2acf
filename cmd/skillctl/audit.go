package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skills/skills/inspect"
	"github.com/skills/skills/internal/text"
)

// An auditPolicy says which findings fail an audit.
type auditPolicy struct {
	failOn      string
	acceptFile  string
	printAccept bool
}

func (c *call) auditCommand() *cobra.Command {
	var policy auditPolicy
	cmd := &cobra.Command{
		Use:   "audit SOURCE [NAME...]",
		Short: "Say what each skill and plugin in a folder, repository or site can do, without running it",
		Example: "  skillctl audit ./vendor/skills\n" +
			"  skillctl audit . --fail-on medium --print-accept > accepted.json\n" +
			"  skillctl audit . --fail-on medium --accept accepted.json",
		Args: operands(1, unlimited),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.audit(cmd.Context(), args[0], args[1:], policy)
		},
	}
	choiceFlag(cmd, &policy.failOn, "fail-on", "exit with status 1 on a finding of this `LEVEL` or above",
		string(inspect.RiskHigh), string(inspect.RiskMedium), string(inspect.RiskLow))
	cmd.Flags().StringVar(&policy.acceptFile, "accept", "", "do not count the findings in this `FILE` while their code is unchanged")
	cmd.Flags().BoolVar(&policy.printAccept, "print-accept", false, "print a file for --accept, with the findings that would fail")
	return cmd
}

func (c *call) audit(ctx context.Context, operand string, names []string, policy auditPolicy) error {
	source, err := c.openSource(ctx, operand)
	if err != nil {
		return err
	}
	defer source.Close()
	repository, dir := source.Repository()
	result, err := inspect.AuditFolder(ctx, repository, dir, source.Name, names...)
	if err != nil {
		return err
	}
	if policy.acceptFile != "" {
		unused, err := acceptFindings(result, policy.acceptFile)
		if err != nil {
			return err
		}
		if len(names) == 0 { // with names, the others' entries are not meant to match
			for _, entry := range unused {
				c.warn(text.OneLine(fmt.Sprintf("No longer accepted, since it has changed or gone: %s", entry)))
			}
		}
	}
	level := inspect.Risk(policy.failOn)
	if policy.printAccept {
		return c.print(string(result.AcceptFile(level)))
	}
	return c.printVerdict(result, !result.Reaches(level))
}

func acceptFindings(result *inspect.AuditResult, file string) (unused []inspect.Finding, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if unused, err = result.Accept(data); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return unused, nil
}
