package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skills/skills"
)

// A usageError ends the program with status 2.
type usageError string

func (e usageError) Error() string { return string(e) }

// requestAsUsage turns the library's complaint about an operand into bad usage.
func requestAsUsage(err error) error {
	if errors.Is(err, skills.ErrRequest) {
		return usageError(err.Error())
	}
	return err
}

// unlimited, as the most operands that a command takes, is any number.
const unlimited = -1

// operands checks how many operands a command was given.
func operands(least, most int) cobra.PositionalArgs {
	return func(_ *cobra.Command, given []string) error {
		switch {
		case len(given) < least:
			return usageError("an argument is missing")
		case most != unlimited && len(given) > most:
			return usageError(fmt.Sprintf("%q is one argument too many", given[most]))
		}
		return nil
	}
}

// choiceFlag adds a flag that takes one of some words, the first by default, and completes them.
func choiceFlag(cmd *cobra.Command, chosen *string, name, usage string, words ...string) {
	*chosen = words[0]
	listed := strings.Join(words, ", ")
	cmd.Flags().Func(name, fmt.Sprintf("%s: %s (default %s)", usage, listed, words[0]), func(value string) error {
		if !slices.Contains(words, value) {
			return errors.New("it must be one of " + listed)
		}
		*chosen = value
		return nil
	})
	// It fails only for a flag that does not exist or is completed already.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
