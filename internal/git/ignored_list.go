package git

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Ignored returns the files and folders in dir that git ignores, relative to dir and with slashes.
//
// If dir is in no repository, or its repository ignores the file named main and so has no opinion
// on what belongs there, the .gitignore files within dir decide. Without git, nothing is ignored.
func Ignored(ctx context.Context, dir, main string) ([]string, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, nil
	}
	g := newRunner(Remote{}, dir, Options{})
	if g.keeps(ctx, main) {
		return g.ignored(ctx)
	}
	// Git also refuses a repository that another user owns, as is common in a container. An empty
	// repository in its place reads its .gitignore files, and none of its settings.
	empty, err := os.MkdirTemp("", "git")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(empty)
	if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template=", "--", empty); err != nil {
		return nil, err
	}
	g.env = append(g.env, "GIT_DIR="+empty, "GIT_WORK_TREE="+workTree(dir))
	if !g.keeps(ctx, main) {
		g.env[len(g.env)-1] = "GIT_WORK_TREE=."
	}
	return g.ignored(ctx)
}

// keeps reports whether git has a repository to ask, and that does not ignore a file.
func (g runner) keeps(ctx context.Context, name string) bool {
	const notIgnored = 1
	_, err := g.run(ctx, "check-ignore", "--quiet", "--", name)
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == notIgnored
}

// workTree returns the nearest folder that has a .git, as a path from dir, or "." if none has.
func workTree(dir string) string {
	dir, _ = filepath.Abs(dir)
	dir, _ = filepath.EvalSymlinks(dir)
	for up := "."; dir != filepath.Dir(dir); dir, up = filepath.Dir(dir), filepath.Join(up, "..") {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return up
		}
	}
	return "."
}

func (g runner) ignored(ctx context.Context) ([]string, error) {
	var ignored []string
	names := &splitter{ends: "\x00", record: func(name []byte) { ignored = append(ignored, strings.TrimSuffix(string(name), "/")) }}
	err := g.exec(ctx, g.dir, names, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return ignored, err
}
