package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/cli"
)

func installCommands() []command {
	return []command{
		{"add", "SOURCE [NAME...]", "audit skills from a folder, repository or site, install them and pin them", runAdd},
		{"update", "[NAME...]", "move pins to what their sources hold now, and show what changes", runUpdate},
		{"remove", "NAME...", "delete installed skills and their pins", runRemove},
		{"sync", "", "restore exactly what the lock pins; with --check, only compare", runSync},
		{"publish", "SOURCE [NAME...]", "write a well-known index and its archives to --out", runPublish},
		{"new", "NAME", "start a skill of your own", runNew},
		{"version", "", "print skillctl's version", runVersion},
	}
}

func (c *call) fetcher() install.Fetcher {
	if cli.IsTerminal(c.stderr) {
		return install.Fetcher{Progress: c.stderr}
	}
	return install.Fetcher{}
}

// openSource fetches a SOURCE operand, and says what it lacks.
func (c *call) openSource(ctx context.Context, operand string) (*install.Source, error) {
	source, err := c.fetcher().Open(ctx, operand)
	if err == nil {
		cli.PrintNotes(c.stderr, source.Notes)
	}
	return source, err
}

const globalUsage = "work in the personal folder, not in the project"

func (c *call) installerFor(ctx context.Context, global bool) (*install.Installer, error) {
	loader, err := c.shared.Loader(ctx)
	switch {
	case err != nil:
		return nil, err
	case global:
		return install.ForUser(loader), nil
	}
	return install.ForProject(loader), nil
}

// An installation is one run of a command that changes installed skills.
type installation struct {
	*call
	*install.Installer
	operands []string
	yes      bool
	shown    bool // the plan has been printed
}

func (c *call) installation(ctx context.Context, least, most int) (*installation, error) {
	run := &installation{call: c}
	global := c.flags.Bool("global", false, globalUsage)
	force := c.flags.Bool("force", false, "replace or delete a folder that was edited, or that was not installed from here")
	c.flags.BoolVar(&run.yes, "yes", false, "do not ask; only add and update would")
	var err error
	if run.operands, err = c.parse(least, most); err != nil {
		return nil, err
	}
	if run.Installer, err = c.installerFor(ctx, *global); err != nil {
		return nil, err
	}
	run.Force, run.Fetcher, run.Confirm = *force, c.fetcher(), run.confirm
	return run, nil
}

func (run *installation) confirm(ctx context.Context, plan *install.Plan) error {
	out := run.stdout
	if run.json {
		if out = run.stderr; run.yes {
			return nil
		}
	}
	run.shown = true
	if _, err := fmt.Fprint(out, cli.Harmless(plan.String())); err != nil || run.yes {
		return err
	}
	if !cli.IsTerminal(run.stdin) {
		return errors.New("nothing was changed, because there is no terminal to ask on: read the above, then pass --yes")
	}
	_, _ = fmt.Fprintf(run.stderr, "Make these changes in %s? [y/N] ", cli.Harmless(run.Dir))
	answer := make(chan string, 1)
	go func() { // a read cannot be cancelled, but it ends with the program
		line, _ := bufio.NewReader(run.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
	case word := <-answer:
		if word == "y" || word == "yes" {
			return nil
		}
	}
	return errors.New("nothing was changed")
}

func (run *installation) report(plan *install.Plan, err error) error {
	switch {
	case err != nil:
		return err
	case run.json:
		return run.printJSON(plan)
	case run.shown:
		return run.print("Done.")
	}
	return run.print(cli.Harmless(plan.String()))
}

func runAdd(ctx context.Context, c *call) error {
	run, err := c.installation(ctx, 1, unlimited)
	if err != nil {
		return err
	}
	return run.report(run.Add(ctx, run.operands[0], run.operands[1:]...))
}

func runUpdate(ctx context.Context, c *call) error {
	run, err := c.installation(ctx, 0, unlimited)
	if err != nil {
		return err
	}
	return run.report(run.Update(ctx, run.operands...))
}

func runRemove(ctx context.Context, c *call) error {
	run, err := c.installation(ctx, 1, unlimited)
	if err != nil {
		return err
	}
	return run.report(run.Remove(ctx, run.operands...))
}

func runSync(ctx context.Context, c *call) error {
	check := c.flags.Bool("check", false, "change nothing, and exit with status 1 if a folder differs from the lock")
	run, err := c.installation(ctx, 0, 0)
	if err != nil {
		return err
	}
	if !*check {
		return run.report(run.Sync(ctx))
	}
	found, err := run.Check(ctx)
	if err != nil {
		return err
	}
	return c.printVerdict(comparison{len(found) == 0, orEmpty(found)}, len(found) == 0)
}

type comparison struct {
	OK          bool                 `json:"ok"`
	Differences []install.Difference `json:"differences"`
}

func (c comparison) String() string {
	if c.OK {
		return "The installed skills are as the lock pins them."
	}
	var b strings.Builder
	for _, difference := range c.Differences {
		fmt.Fprintln(&b, difference)
	}
	return b.String() + "Run skillctl sync to restore what the lock pins. It keeps edits unless you pass --force."
}

func runPublish(ctx context.Context, c *call) error {
	out := c.flags.String("out", "", "the `directory` that the site is served from")
	operands, err := c.parse(1, unlimited)
	if err != nil {
		return err
	}
	if *out == "" {
		return usageError("--out is missing")
	}
	source, err := c.openSource(ctx, operands[0])
	if err != nil {
		return err
	}
	defer source.Close()
	published, err := source.Publish(ctx, *out, operands[1:]...)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(published)
	}
	cli.PrintNotes(c.stderr, published.Notes)
	return c.print(fmt.Sprintf("%s lists %s", published.Index, strings.Join(published.Skills, ", ")))
}

func runNew(ctx context.Context, c *call) error {
	global := c.flags.Bool("global", false, globalUsage)
	operands, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	installer, err := c.installerFor(ctx, *global)
	if err != nil {
		return err
	}
	file, err := installer.Create(ctx, operands[0])
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(reply{"name": operands[0], "path": file})
	}
	return c.print(file)
}

func runVersion(_ context.Context, c *call) error {
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	version := "(devel)" // as Go calls a build that it knows no version for
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	if c.json {
		return c.printJSON(reply{"version": version})
	}
	return c.print("skillctl " + version)
}
