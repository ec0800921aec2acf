package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (c *call) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion SHELL",
		Short:     "Print a script that completes commands, flags and skills in bash, zsh, fish or powershell",
		Example:   "  source <(skillctl completion bash)\n  skillctl completion fish | source",
		Args:      operands(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(c.stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(c.stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(c.stdout, true)
			case "powershell":
				return cmd.Root().GenPowerShellCompletionWithDesc(c.stdout)
			}
			return usageError(fmt.Sprintf("%q is not one of %s", args[0], strings.Join(cmd.ValidArgs, ", ")))
		},
	}
}

// completeSkill completes the first operand with the name of a skill that loads here.
func (c *call) completeSkill(cmd *cobra.Command, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(given) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return c.completeSkills(cmd, given, typed)
}

// completeSkills completes any operand with the name of a skill that loads here.
func (c *call) completeSkills(cmd *cobra.Command, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	catalog, err := c.shared.Load(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []string
	for _, skill := range catalog.Skills() {
		// The other commands are also for a skill that is hidden.
		if skill.UserInvocable() || cmd.Name() != "render" {
			names = append(names, skill.Name())
		}
	}
	return completeNames(names, given, typed)
}

// unquoteFlags takes out of the flags' descriptions the backticks that mark a value's name. Help does so itself, but
// completion would show them.
func unquoteFlags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { _, flag.Usage = pflag.UnquoteUsage(flag) })
	for _, sub := range cmd.Commands() {
		unquoteFlags(sub)
	}
}

// completeNames offers the names that start with what was typed and are not among the operands yet.
func completeNames(names, given []string, typed string) ([]string, cobra.ShellCompDirective) {
	// Other people choose the names of skills, so only those that mean nothing to a shell are offered.
	plainName := regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.:/-]*$`)
	var offered []string
	for _, name := range names {
		if strings.HasPrefix(name, typed) && plainName.MatchString(name) && !slices.Contains(given, name) {
			offered = append(offered, name)
		}
	}
	slices.Sort(offered)
	return slices.Compact(offered), cobra.ShellCompDirectiveNoFileComp
}
