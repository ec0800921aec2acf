// Command skillctl lists, renders, explains and serves agent skills. Run it without arguments for its commands.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/cli"
)

func main() {
	ctx, stop := cli.Context()
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// A command is a word after skillctl.
type command struct {
	name, operands, summary string
	run                     func(ctx context.Context, c *call) error
}

func commands() []command {
	return slices.Concat([]command{
		{"list", "", "print the listing as the model sees it", runList},
		{"render", "NAME [ARGS...]", "print the message for a skill that the user invokes", runRender},
		{"session", "", "run a session over JSON lines", runSession},
		{"search", "QUERY...", "find skills by their full text", runSearch},
	}, inspectCommands(), installCommands(), hostedCommands())
}

// A call is one run of a command. The command adds its own flags, then calls parse.
type call struct {
	flags          *flag.FlagSet
	args           []string
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
	shared         cli.Flags
}

// A usageError ends the program with status 2.
type usageError string

func (e usageError) Error() string { return string(e) }

// errFindings ends the program with status 1, when the output has said why.
var errFindings = errors.New("findings")

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &call{flags: flag.NewFlagSet("skillctl", flag.ContinueOnError), stdin: stdin, stdout: stdout, stderr: stderr}
	c.flags.SetOutput(io.Discard)
	c.flags.BoolVar(&c.json, "json", false, "print JSON")
	c.shared.Notes = stderr
	c.shared.Register(c.flags)
	err := c.flags.Parse(args) // shared flags may precede the command
	name := c.flags.Arg(0)
	i := slices.IndexFunc(commands(), func(cmd command) bool { return cmd.name == name })
	switch {
	case errors.Is(err, flag.ErrHelp) || err == nil && name == "help":
		printCommands(stdout)
		return 0
	case err != nil:
		_, _ = fmt.Fprintf(stderr, "skillctl: %v\n\n", err)
	case i >= 0:
		c.args = c.flags.Args()[1:]
		return c.finish(commands()[i], commands()[i].run(ctx, c))
	case name != "":
		_, _ = fmt.Fprintf(stderr, "skillctl: there is no command %q\n\n", name)
	}
	printCommands(stderr)
	return 2
}

func printCommands(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprint(table, "Usage: skillctl COMMAND [flags]\n\n")
	for _, cmd := range commands() {
		_, _ = fmt.Fprintf(table, "  %s %s\t%s\n", cmd.name, cmd.operands, cmd.summary)
	}
	_, _ = fmt.Fprint(table, "\nRun skillctl COMMAND --help for its flags. The exit status is 1 for a failure or a finding, and 2 for bad usage.\n")
	_ = table.Flush()
}

// finish reports how a command ended, and returns the exit status.
func (c *call) finish(cmd command, err error) int {
	usage := strings.TrimSpace("Usage: skillctl " + cmd.name + " [flags] " + cmd.operands)
	var misuse usageError
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		_, _ = fmt.Fprintf(c.stdout, "%s\n\n%s\n\n", usage, cmd.summary)
		c.flags.SetOutput(c.stdout)
		c.flags.PrintDefaults()
		return 0
	case errors.As(err, &misuse):
		_, _ = fmt.Fprintf(c.stderr, "skillctl %s: %v\n%s\n", cmd.name, err, usage)
		return 2
	case errors.Is(err, errFindings):
		return 1
	case c.json:
		_ = c.printJSON(errorReply(err))
	}
	_, _ = fmt.Fprintf(c.stderr, "skillctl %s: %s\n", cmd.name, cli.Harmless(err.Error()))
	if errors.Is(err, skills.ErrUntrusted) {
		_, _ = fmt.Fprintln(c.stderr, "To trust the project, pass --trust.")
	}
	return 1
}

// unlimited, as the most operands that parse takes, is any number.
const unlimited = -1

// parse reads the flags, which may also follow operands, and returns the operands. "--" ends the flags.
func (c *call) parse(least, most int) ([]string, error) {
	var operands []string
	for args := c.args; len(args) > 0; {
		if err := c.parseFlags(args); err != nil {
			return nil, err
		}
		rest := c.flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			operands = append(operands, rest...)
			break
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	switch {
	case len(operands) < least:
		return nil, usageError("an argument is missing")
	case most != unlimited && len(operands) > most:
		return nil, usageError(fmt.Sprintf("%q is one argument too many", operands[most]))
	}
	return operands, nil
}

func (c *call) parseFlags(args []string) error {
	err := c.flags.Parse(args)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		return usageError(err.Error())
	}
	return err
}

// printJSON prints one line.
func (c *call) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// print writes text to stdout, ending in a newline unless it is empty.
func (c *call) print(text string) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(c.stdout, text)
	return err
}
