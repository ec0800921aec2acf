package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
)

// Ignored returns the files and folders in dir that git ignores, relative to dir and with slashes.
//
// If dir is in no repository, or its repository ignores the file named main and so has no opinion
// on what belongs there, the .gitignore files within dir decide. Without git, nothing is ignored.
func Ignored(ctx context.Context, dir, main string) ([]string, error) {
	g := newRunner(Remote{}, dir, Options{})
	_, err := g.run(ctx, "check-ignore", "--quiet", "--", main)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	const notIgnored = 1
	if exit := new(exec.ExitError); !errors.As(err, &exit) || exit.ExitCode() != notIgnored {
		empty, err := os.MkdirTemp("", "git")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty)
		g.env = append(g.env, "GIT_DIR="+empty, "GIT_WORK_TREE=.")
		if _, err := g.run(ctx, "init", "--quiet", "--template="); err != nil {
			return nil, err
		}
	}
	var ignored []string
	names := &splitter{ends: "\x00", record: func(name []byte) { ignored = append(ignored, strings.TrimSuffix(string(name), "/")) }}
	err = g.exec(ctx, dir, names, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return ignored, err
}
