package readonly

import (
	"slices"
	"strings"
)

// Commits are those from which a git command shows files. They may hold one that the index no
// longer lists, as after git rm --cached. With neither field set, it shows only the index's files.
type Commits struct {
	Revisions []string // it may show any file of these. Paths may follow them
	Log       []string // it shows what changes in the commits that this git log or git show chooses
}

// gitPrintOptions would keep git from printing plain names, and a format can run a program.
const gitPrintOptions = "-s --check --format --name-only --no-patch --pretty --relative"

// gitCommits finds them for a command whose arguments have been parsed.
func (c *call) gitCommits(command string, args []string) Commits {
	revisions := c.operands[:len(c.operands)-len(c.afterDashes)]
	switch {
	case !has("diff grep log show status", command) || !hasHarmlessOptions(command, args):
		return Commits{Log: []string{"log", "--all", "--reflog"}}
	case command == "status":
		return Commits{Revisions: []string{"HEAD"}}
	case command == "grep" && !c.gave("ef") && len(revisions) > 0:
		return revisionsOrRecent(revisions[1:]) // the first is its pattern
	case command == "diff" && c.gave("--cached --staged"):
		return revisionsOrRecent(slices.Concat([]string{"HEAD"}, revisions))
	case command == "diff", command == "grep":
		return revisionsOrRecent(revisions)
	case slices.ContainsFunc(args, isComputed):
		return recentCommits()
	}
	chooses := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		return has(gitPrintOptions, option)
	})
	return Commits{Log: slices.Concat([]string{command}, chooses)}
}

// hasHarmlessOptions looks only at what follows the verb, so it holds for git -C web show too.
func hasHarmlessOptions(command string, args []string) bool {
	var c call
	known, _ := gitOptions(command)
	c.parse(known, args)
	c.checkGitWords(command, args)
	return c.err == nil
}

func revisionsOrRecent(revisions []string) Commits {
	if slices.ContainsFunc(revisions, isComputed) {
		return recentCommits()
	}
	return Commits{Revisions: revisions}
}

// recentCommits stands for a computed revision, which is mostly the start of the current branch.
// All of history would stop every review in a repository that held a secret years ago.
func recentCommits() Commits {
	return Commits{Revisions: []string{"HEAD"}, Log: []string{"log", "--max-count=100"}}
}

func isComputed(word string) bool { return strings.Contains(word, Unknown) }
