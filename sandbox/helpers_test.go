package sandbox_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/sandbox"
)

const secret = "the-secret-value"

// files maps paths to text. A text that starts with "->" is a link.
type files map[string]string

// A machine is a scratch folder with a home directory that holds a trusted project.
type machine struct {
	t    testing.TB
	root string
}

func newMachine(t testing.TB, content files) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	m := &machine{t: t, root: root}
	t.Setenv("HOME", m.path("home"))
	m.write(files{"project/.git/HEAD": "", "project/notes.txt": "notes", "home/.ssh/id": secret})
	m.write(content)
	return m
}

func (m *machine) path(name string) string {
	if strings.HasPrefix(name, "project") {
		name = "home/" + name
	}
	return filepath.Join(m.root, name)
}

func (m *machine) write(content files) {
	m.t.Helper()
	for name, text := range content {
		check(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
		text = strings.ReplaceAll(text, "{root}", m.root)
		if target, ok := strings.CutPrefix(text, "->"); ok {
			check(m.t, os.Symlink(target, m.path(name)))
		} else {
			check(m.t, os.WriteFile(m.path(name), []byte(text), 0o755))
		}
	}
}

// commit makes a repository of all that a folder holds, and then runs a script there.
func (m *machine) commit(folder, then string) {
	m.t.Helper()
	const script = "rm -rf .git && git init -q && git add . && git -c user.name=T -c user.email=t@example.com commit -qm first && "
	cmd := exec.Command("sh", "-c", script+then)
	cmd.Dir = m.path(folder)
	if output, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%v: %s", err, output)
	}
}

// read returns "" for a file that does not exist.
func (m *machine) read(name string) string {
	data, _ := os.ReadFile(m.path(name))
	return string(data)
}

func (m *machine) loader() *skills.Loader {
	return &skills.Loader{
		Dir:        m.path("project"),
		HomeDir:    m.path("home"),
		ManagedDir: m.path("managed"),
		Trust:      func(string) bool { return true },
	}
}

func (m *machine) session(opts sandbox.Options) *skills.Session {
	m.t.Helper()
	return sessionOn(m.t, m.loader(), newRunner(m.t, opts))
}

func sessionOn(t testing.TB, loader *skills.Loader, runner skills.Runner) *skills.Session {
	t.Helper()
	catalog, err := loader.Load(t.Context())
	check(t, err)
	approve := func(context.Context, skills.Approval) (bool, error) { return true, nil }
	renderer := skills.Renderer{Runner: runner, Approve: approve}
	return skills.NewSession(catalog, &skills.SessionOptions{Renderer: renderer, ScriptTool: true})
}

// newRunner skips the test on a machine without a working bubblewrap, but never in CI.
func newRunner(t testing.TB, opts sandbox.Options) *sandbox.Runner {
	t.Helper()
	runner, err := sandbox.New(t.Context(), opts)
	if errors.Is(err, sandbox.ErrUnavailable) && (os.Getenv("CI") == "" || runtime.GOOS != "linux") {
		t.Skip(err)
	}
	check(t, err)
	return runner
}

func rules(list string, rules ...string) string {
	return `{"permissions": {"` + list + `": ["` + strings.Join(rules, `", "`) + `"]}}`
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func prints(t *testing.T, session *skills.Session, script, want string) {
	t.Helper()
	if got, err := session.RunShell(t.Context(), script); err != nil || got != want {
		t.Errorf("%s: got %q and %v, want %q", script, got, err, want)
	}
}

// callScript returns what the model is told of a script of the skill s.
func callScript(t *testing.T, session *skills.Session, path string) string {
	result, _ := session.CallTool(t.Context(), skills.ToolSkillScript, []byte(`{"skill": "s", "path": "`+path+`"}`))
	return result.Content
}

// fails checks that each script runs and fails, and that none prints the secret.
func fails(t *testing.T, session *skills.Session, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		output, err := session.RunShell(t.Context(), script)
		var failure *skills.Error
		if !errors.As(err, &failure) || failure.ExitCode == 0 || strings.Contains(output, secret) {
			t.Errorf("%s: got %q and %v, want it to run and fail", script, output, err)
		}
	}
}
