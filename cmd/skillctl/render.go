package main

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/shell"
)

func (c *call) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "render NAME [ARGS...]",
		Short:             "Print the message for a skill that the user invokes",
		Example:           "  skillctl render --trust review-pr 456",
		Args:              operands(1, unlimited),
		ValidArgsFunction: c.completeSkill,
		RunE: func(cmd *cobra.Command, args []string) error {
			words, err := takeSharedFlags(cmd, args[1:])
			if err != nil {
				return err
			}
			return c.render(cmd.Context(), args[0], words)
		},
	}
	cmd.Flags().SetInterspersed(false) // a word after NAME, such as --fix, may be the skill's
	return cmd
}

// takeSharedFlags sets the shared flags that stand among the words after the skill's name, and returns the
// rest, which are the skill's. So is everything after "--".
func takeSharedFlags(cmd *cobra.Command, words []string) ([]string, error) {
	if cmd.ArgsLenAtDash() == 0 {
		return words, nil
	}
	var shared, rest []string
	for len(words) > 0 {
		if words[0] == "--" {
			rest = append(rest, words[1:]...)
			break
		}
		n := flagLength(cmd.InheritedFlags(), words)
		if n == 0 {
			rest = append(rest, words[0])
			words = words[1:]
			continue
		}
		shared = append(shared, words[:n]...)
		words = words[n:]
	}
	if err := cmd.Flags().Parse(shared); err != nil {
		return nil, usageError(err.Error())
	}
	return rest, nil
}

// flagLength returns how many of the first words are one of the flags and its value: 0, 1 or 2.
func flagLength(flags *pflag.FlagSet, words []string) int {
	spelling, isLong := strings.CutPrefix(words[0], "--")
	name, _, hasValue := strings.Cut(spelling, "=")
	flag := flags.Lookup(name)
	switch {
	case !isLong || flag == nil:
		return 0
	case hasValue || flag.NoOptDefVal != "":
		return 1
	}
	return min(2, len(words))
}

func (c *call) render(ctx context.Context, name string, words []string) error {
	catalog, err := c.shared.Load(ctx)
	if err != nil {
		return err
	}
	skill, err := catalog.Lookup(name)
	if err != nil {
		return err
	}
	options, err := c.shared.SessionOptions(ctx)
	if err != nil {
		return err
	}
	renderer := options.Renderer
	if renderer.SessionID == "" {
		renderer.SessionID = rand.Text()
	}
	// One word is all that was typed. Several get back the quotes that the user's shell removed.
	typed := shell.JoinWords(words)
	if len(words) == 1 {
		typed = words[0]
	}
	inv, err := renderer.Render(ctx, skill, skills.Request{Args: typed, Caller: skills.CallerUser})
	diagnostics := skill.Diagnostics()
	if err == nil {
		diagnostics = slices.Compact(append(inv.Diagnostics, diagnostics...))
	}
	for _, diagnostic := range diagnostics {
		c.warnAbout(diagnostic)
	}
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(inv)
	}
	return c.print(inv.Message)
}
