package skills_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skills/skills"
)

// files maps paths to text. A path that starts with "@" is a skill of the project, and a text
// that starts with "->" is a link.
type files map[string]string

// A machine is a scratch folder with a home, a managed directory and a trusted project.
type machine struct {
	*skills.Loader
	t    *testing.T
	root string
}

func newMachine(t *testing.T, content files) *machine {
	t.Helper()
	root := must(filepath.EvalSymlinks(t.TempDir()))(t)
	m := &machine{t: t, root: root}
	m.Loader = &skills.Loader{Dir: m.path("project"), HomeDir: m.path("home"), ManagedDir: m.path("managed"), Trust: func(string) bool { return true }}
	m.write(files{"project/.git/HEAD": ""})
	m.write(content)
	return m
}

func (m *machine) path(name string) string {
	if skill, ok := strings.CutPrefix(name, "@"); ok {
		name = "project/.claude/skills/" + skill + "/SKILL.md"
	}
	return filepath.Join(m.root, name)
}

func (m *machine) write(content files) {
	m.t.Helper()
	for name, text := range content {
		check(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
		if target, ok := strings.CutPrefix(text, "->"); !ok {
			check(m.t, os.WriteFile(m.path(name), []byte(text), 0o755))
		} else if err := os.Symlink(strings.ReplaceAll(target, "{root}", m.root), m.path(name)); err != nil {
			m.t.Skipf("no links here: %v", err)
		}
	}
}

func (m *machine) load() *skills.Catalog {
	m.t.Helper()
	return must(m.Load(m.t.Context()))(m.t)
}

func (m *machine) session(opts *skills.SessionOptions) *skills.Session {
	m.t.Helper()
	return skills.NewSession(m.load(), opts)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.400q lacks %q", text, part)
		}
	}
}

func refused(t *testing.T, err error, code skills.ErrorCode, parts ...string) {
	t.Helper()
	var refusal *skills.Error
	if !errors.Is(err, code) || !errors.As(err, &refusal) {
		t.Fatalf("got %.300v, want an error with the code %s", err, code)
	}
	contains(t, err.Error(), parts...)
}

// front returns a skill file with these entries.
func front(entries, body string) string { return "---\n" + entries + "\n---\n" + body }

func codes(diagnostics []skills.Diagnostic) []string {
	var list []string
	for _, d := range diagnostics {
		list = append(list, d.Code)
	}
	return list
}

func listed(c *skills.Catalog) string { return skills.Lister{}.List(c).Text }

func mapFS(content files) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range content {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "->"); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: os.ModeSymlink}
		}
	}
	return fsys
}

func loadSources(t *testing.T, sources ...skills.Source) *skills.Catalog {
	t.Helper()
	return must((&skills.Loader{Sources: sources}).Load(t.Context()))(t)
}

func trusted(t *testing.T, text string) *skills.Skill {
	t.Helper()
	return must(skills.Parse("t", []byte(text), &skills.ParseOptions{Trusted: true}))(t)
}

func asUser(args string) skills.Request { return skills.Request{Args: args, Caller: skills.CallerUser} }

// echoRunner gives each command as its own output.
func echoRunner() skills.Runner {
	return skills.RunnerFunc(func(_ context.Context, c skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: "<" + c.Script + ">"}, nil
	})
}

// localShell has a scratch home, and skips the test if program is missing.
func localShell(t *testing.T, program string) skills.LocalShell {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	return skills.LocalShell{Env: append(os.Environ(), "HOME="+t.TempDir())}
}
