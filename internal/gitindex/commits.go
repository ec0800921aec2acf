package gitindex

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/skills/skills/internal/process"
)

// Removed returns the files that some revisions hold and the index does not, from the top of the
// working tree that holds dir. A word that is no revision ends the list of them, as a path does for git.
func Removed(ctx context.Context, dir string, revisions []string) ([]string, error) {
	commits, err := ask(ctx, dir, slices.Concat([]string{"rev-parse", "--revs-only"}, revisions))
	if err != nil {
		return nil, err
	}
	var names []string
	for commit := range strings.FieldsSeq(commits) {
		commit = strings.TrimPrefix(commit, "^") // the start of a range
		removed, err := ask(ctx, dir, []string{"diff-index", "--cached", "--name-only", "--diff-filter=D", "-z", commit, "--"})
		if err != nil {
			return nil, err
		}
		names = append(names, strings.Split(removed, "\x00")...)
	}
	return distinct(names), nil
}

// Changed returns the files that change in the commits which a git log or git show chooses, under
// their old names too. command is its verb and arguments, without any that say how to print.
func Changed(ctx context.Context, dir string, command []string) ([]string, error) {
	names := []string{"--name-status", "-z", "--format=", "--no-relative", "--no-show-signature", "--no-textconv"}
	changed, err := ask(ctx, dir, slices.Concat(command[:1], names, command[1:]))
	// Between the names stand letters such as M, which are as harmless as a file of that name.
	return distinct(strings.Split(changed, "\x00")), err
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// ask returns what git prints. Where git fails or is missing, so would the command that is being
// judged, and that is no error.
//
// A repository's configuration can name programs. These commands never read the working tree, so
// they run no filter, and the rest is turned off here.
func ask(ctx context.Context, dir string, args []string) (string, error) {
	safe := []string{"-c", "core.fsmonitor=", "-c", "log.diffMerges=separate"}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(safe, args)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_ALLOW_PROTOCOL=none") // a partial clone would fetch
	var output bytes.Buffer
	cmd.Stdout = &output
	err := process.Run(cmd)
	var failed *exec.ExitError
	if errors.As(err, &failed) || errors.Is(err, exec.ErrNotFound) {
		err = ctx.Err()
	}
	return output.String(), err
}
