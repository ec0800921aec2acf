// Package gittest makes git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env shields git from the configuration of whoever runs the tests.
func Env(t testing.TB) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
}

// A Repo is a repository in a test's temporary folder.
type Repo struct {
	Dir string
	Env []string
	t   testing.TB
}

// New makes a repository whose default branch is trunk. Outside CI, it skips the test if git is missing.
func New(t testing.TB, name string) Repo {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	r := Repo{Dir: t.TempDir(), Env: Env(t), t: t}
	r.Git("init", "--initial-branch=trunk", name)
	r.Dir = filepath.Join(r.Dir, name)
	return r
}

// Git runs a command in the repository and returns its output.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write writes files, given as pairs of path and content. One that ends in .sh is executable.
func (r Repo) Write(pairs ...string) {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := filepath.Join(r.Dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			r.t.Fatal(err)
		}
		mode := os.FileMode(0o644)
		if strings.HasSuffix(name, ".sh") {
			mode = 0o755
		}
		if err := os.WriteFile(name, []byte(pairs[i+1]), mode); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Commit writes files as [Repo.Write] does, commits all changes and returns the commit's hash.
func (r Repo) Commit(pairs ...string) string {
	r.t.Helper()
	r.Write(pairs...)
	r.Git("add", ".")
	r.Git("commit", "-m", "Change")
	return r.Git("rev-parse", "HEAD")
}

// URL returns the repository's file:// URL.
func (r Repo) URL() string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/") }
