package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/shell"
)

func runRender(ctx context.Context, c *call) error {
	c.args = flagsFirst(c.flags, c.args)
	operands, err := c.parse(1, unlimited)
	if err != nil {
		return err
	}
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	skill, err := catalog.Lookup(operands[0])
	if err != nil {
		return err
	}
	renderer := c.shared.SessionOptions().Renderer
	if renderer.SessionID == "" {
		renderer.SessionID = rand.Text()
	}
	// One operand is all that was typed. Several get back the quotes that the user's shell removed.
	typed := shell.JoinWords(operands[1:])
	if len(operands) == 2 {
		typed = operands[1]
	}
	inv, err := renderer.Render(ctx, skill, skills.Request{Args: typed, Caller: skills.CallerUser})
	diagnostics := skill.Diagnostics()
	if err == nil {
		diagnostics = slices.Compact(append(inv.Diagnostics, diagnostics...))
	}
	for _, diagnostic := range diagnostics {
		_, _ = fmt.Fprintln(c.stderr, diagnostic)
	}
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(inv)
	}
	return c.print(inv.Message)
}

// flagsFirst moves skillctl's own flags ahead of the operands, so that the skill gets any other
// word with a dash, such as --fix. After "--" it gets them all.
func flagsFirst(flags *flag.FlagSet, args []string) []string {
	var own, operands []string
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		known := flags.Lookup(name)
		switch {
		case args[i] == "--":
			operands = append(operands, args[i+1:]...)
			i = len(args)
		case !strings.HasPrefix(args[i], "-") || known == nil && len(operands) > 0:
			operands = append(operands, args[i])
		case known == nil || hasValue || isSwitch(known):
			own = append(own, args[i])
		case i+1 == len(args):
			return args[i:] // it lacks its value, which parsing reports
		default:
			own = append(own, args[i], args[i+1])
			i++
		}
	}
	return append(append(own, "--"), operands...)
}

func isSwitch(f *flag.Flag) bool {
	value, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && value.IsBoolFlag()
}
