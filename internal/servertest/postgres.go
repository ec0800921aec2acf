// Package servertest starts real servers for tests: PostgreSQL, and the project's own commands.
package servertest

import (
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// notInstalled is an exit status of .ci/postgres.
const notInstalled = 3

// A Postgres is a server that .ci/postgres controls.
type Postgres struct {
	t   testing.TB
	dir string
}

// SharedPostgres returns the server whose folder $SKILLS_POSTGRES names, or else a new one.
func SharedPostgres(t testing.TB) Postgres {
	t.Helper()
	if dir := os.Getenv("SKILLS_POSTGRES"); dir != "" {
		return Postgres{t: t, dir: dir}
	}
	return NewPostgres(t)
}

// NewPostgres starts a server that the test may stop. Outside CI, it skips the test if PostgreSQL
// is not installed.
func NewPostgres(t testing.TB) Postgres {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the server is started by a shell script")
	}
	dir, err := os.MkdirTemp("", "pg") //nolint:usetesting // a socket's path must be short, and open to the server's user
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := Postgres{t: t, dir: dir}
	p.Start()
	t.Cleanup(p.Crash)
	return p
}

// Start starts the server again, and waits until it answers.
func (p Postgres) Start() { p.run("start") }

// Crash stops the server without letting it save anything.
func (p Postgres) Crash() { p.run("stop") }

// NewDatabase creates an empty database and returns its URL.
func (p Postgres) NewDatabase() string {
	name := "test_" + strings.ToLower(rand.Text())
	p.Psql("-c", "CREATE DATABASE "+name)
	return "postgres://postgres@/" + name + "?port=5432&host=" + url.QueryEscape(p.dir)
}

// Psql runs psql and returns its output.
func (p Postgres) Psql(args ...string) string { return p.run("psql", args...) }

func (p Postgres) run(verb string, args ...string) string {
	p.t.Helper()
	out, err := exec.Command(Path(p.t, ".ci/postgres"), append([]string{verb, p.dir}, args...)...).CombinedOutput()
	var exit *exec.ExitError
	if verb == "start" && errors.As(err, &exit) && exit.ExitCode() == notInstalled && os.Getenv("CI") == "" {
		p.t.Skip("PostgreSQL is not installed")
	}
	if err != nil {
		p.t.Fatalf(".ci/postgres %s: %v\n%s", verb, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Path returns where a file of the repository is, from a test in any of its modules.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".ci", "postgres")); err == nil {
			return filepath.Join(dir, name)
		}
	}
	t.Fatal("the test does not run in a checkout of the repository")
	return ""
}
