package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
)

// An installation is one run of a command that changes installed skills.
type installation struct {
	*call
	*install.Installer
	yes      bool
	proposed *install.Plan // what the user was asked about, if anything
}

func (c *call) installation(ctx context.Context, opts installOptions) (*installation, error) {
	installer, err := c.installerFor(ctx, opts.global)
	if err != nil {
		return nil, err
	}
	run := &installation{call: c, Installer: installer, yes: opts.yes}
	installer.Force = opts.force
	installer.Fetcher = c.fetcher()
	installer.Confirm = run.confirm
	return run, nil
}

func showPlan(out io.Writer, plan *install.Plan) error {
	_, err := fmt.Fprint(out, colourFor(out, cli.Harmless(plan.String())))
	return err
}

func (run *installation) confirm(ctx context.Context, plan *install.Plan) error {
	run.proposed = plan
	var err error
	if !run.json {
		err = showPlan(run.stdout, plan)
	} else if !run.yes {
		err = showPlan(run.stderr, plan)
	}
	switch {
	case err != nil || run.yes:
		return err
	case !cli.IsTerminal(run.stdin):
		return errors.New("nothing was changed, because there is no terminal to ask on: read the above, then pass --yes")
	case !run.agrees(ctx):
		return errors.New("nothing was changed")
	}
	return nil
}

func (run *installation) agrees(ctx context.Context) bool {
	dirs := strings.Join(append([]string{run.Dir}, run.MoreDirs...), " and ")
	_, _ = fmt.Fprintf(run.stderr, "Make these changes in %s? [y/N] ", cli.Harmless(dirs))
	answer := make(chan string, 1)
	go func() { // a read cannot be cancelled, but it ends with the program
		line, _ := bufio.NewReader(run.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}

// report prints what a call did. done is nil if it did nothing. With --json, a plan is printed even if it was not agreed to.
func (run *installation) report(done *install.Plan, failure error) error {
	var err error
	switch plan := cmp.Or(done, run.proposed); {
	case run.json && plan != nil && failure != nil:
		return run.reportFailure(plan, failure)
	case done == nil:
	case run.json:
		err = run.printJSON(done)
	case run.proposed != nil:
		err = run.print("Done.")
	default:
		err = showPlan(run.stdout, done)
	}
	return cmp.Or(failure, err)
}

// reportFailure prints a plan and an error as one JSON object.
func (run *installation) reportFailure(plan *install.Plan, failure error) error {
	run.warn("skillctl: " + cli.Harmless(failure.Error()))
	err := run.printJSON(struct {
		*install.Plan
		Error any `json:"error"`
	}{Plan: plan, Error: errorReply(failure)["error"]})
	return cmp.Or(err, errFindings)
}

func (run *installation) checkUpdate(ctx context.Context, names []string) error {
	plan, err := run.PlanUpdate(ctx, names...)
	if err != nil {
		return run.report(plan, err)
	}
	result := pendingUpdate{OK: !plan.ChangesFiles(), Plan: plan}
	return run.printVerdict(result, result.OK)
}

type pendingUpdate struct {
	OK bool `json:"ok"`
	*install.Plan
}

func (p pendingUpdate) String() string {
	if p.OK {
		return cli.Harmless(p.Plan.String())
	}
	return cli.Harmless(p.Plan.String()) + "Run skillctl update to make these changes."
}
