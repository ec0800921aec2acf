package main

import (
	"context"
	"log"

	"github.com/skills/skills"
)

func Example() {
	fake := skills.RunnerFunc(func(_ context.Context, command skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: "the output of " + command.Script}, nil
	})
	if err := show(context.Background(), fake); err != nil {
		log.Fatal(err)
	}
	// Output:
	// What the model sees at each turn:
	//
	// - changelog: Write a changelog entry from the commits since the last tag.
	// - review-pr: Review a pull request for faults. - The user asks for a review, or whether a branch is ready to merge.
	//
	// What it gets for /review-pr 456 thorough:
	//
	// Review pull request 456 at depth "thorough", with the toolchain that is here:
	//
	// the output of go version
	//
	// Read the changes with `gh pr diff 456`, and report each fault with its file and line.
	//
	// Granted for this turn: [Bash(gh pr diff *)]
}
