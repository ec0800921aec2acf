package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git/gittest"
	"github.com/skills/skills/internal/text"
)

func TestMain(m *testing.M) {
	// Git must not see the settings of whoever runs the tests, or leave this machine.
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.DevNull, "GIT_ALLOW_PROTOCOL": "file:http",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Helps with " + name + ".\n---\n" + body + "\n"
}

// upstream returns a repository with the skills pdf and lint.
func upstream(t *testing.T) gittest.Repo {
	r := gittest.New(t, "upstream")
	r.Commit("skills/docs/pdf/SKILL.md", skillText("pdf", "One."), "skills/docs/pdf/run.sh", "echo pdf\n",
		"skills/lint/SKILL.md", skillText("lint", "One."))
	return r
}

// A project is an installer that agrees to everything, in a folder of its own.
type project struct {
	*Installer
	t *testing.T
}

func newProject(t *testing.T) project {
	in := ForProject(&skills.Loader{Dir: t.TempDir()})
	in.Confirm = func(context.Context, *Plan) error { return nil }
	return project{in, t}
}

// newTeam returns a project that is a git repository.
func newTeam(t *testing.T) (gittest.Repo, project) {
	team, p := gittest.New(t, "team"), newProject(t)
	p.Project = team.Dir
	p.Dir = filepath.Join(team.Dir, ".claude")
	return team, p
}

func (p project) remove(name string) *Plan {
	p.t.Helper()
	plan, err := p.Remove(p.t.Context(), name)
	must(p.t, err)
	return plan
}

func (p project) add(source string, names ...string) *Plan {
	p.t.Helper()
	plan, err := p.Add(p.t.Context(), source, names...)
	must(p.t, err)
	return plan
}

func (p project) sync() *Plan {
	p.t.Helper()
	plan, err := p.Sync(p.t.Context())
	must(p.t, err)
	return plan
}

func (p project) pins() pins {
	p.t.Helper()
	locked, err := p.readLock(p.t.Context())
	must(p.t, err)
	return locked
}

// write takes pairs of a path in .claude and its content.
func (p project) write(pairs ...string) { writeFiles(p.t, p.Dir, pairs...) }

// files returns all that is in .claude but this machine's state.
func (p project) files() map[string]string {
	all := readFiles(p.t, p.Dir)
	for name := range all {
		if strings.HasPrefix(name, stateDir) {
			delete(all, name)
		}
	}
	return all
}

// clone returns another project with only the lock of this one.
func (p project) clone() project {
	other := newProject(p.t)
	other.write(lockName, p.files()[lockName])
	return other
}

// refuses checks that a call fails with kind, says why, and changes nothing.
func (p project) refuses(kind error, says string, call func(context.Context) (*Plan, error)) {
	p.t.Helper()
	before := p.files()
	if _, err := call(p.t.Context()); err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), says) {
		p.t.Errorf("got the error %v, want %v with %q", err, kind, says)
	}
	equal(p.t, before, p.files())
}

func (p project) adding(source string, names ...string) func(context.Context) (*Plan, error) {
	return func(ctx context.Context) (*Plan, error) { return p.Add(ctx, source, names...) }
}

func (p project) updating(ctx context.Context) (*Plan, error) { return p.Update(ctx) }

func (p project) removing(name string) func(context.Context) (*Plan, error) {
	return func(ctx context.Context) (*Plan, error) { return p.Remove(ctx, name) }
}

// differs takes the name and the state of each folder that Check should report.
func (p project) differs(want ...string) []Difference {
	p.t.Helper()
	differences, err := p.Check(p.t.Context())
	must(p.t, err)
	var got []string
	for _, d := range differences {
		got = append(got, d.Name+" "+string(d.State))
	}
	equal(p.t, want, got)
	return differences
}

func (p project) update() *Plan {
	p.t.Helper()
	plan, err := p.Update(p.t.Context())
	must(p.t, err)
	return plan
}

func digestOf(content string) string { return "sha256:" + text.Digest(content) }

// onGitHub makes git fetch https://github.com/owner/repo from r.
func onGitHub(t *testing.T, r gittest.Repo) {
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "url."+r.URL()+".insteadOf")
	t.Setenv("GIT_CONFIG_VALUE_0", "https://github.com/owner/repo")
}

// link takes pairs of a path in dir and where it leads.
func link(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := filepath.Join(dir, pairs[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.Symlink(pairs[i+1], name))
	}
}

func (p project) catalog() *skills.Catalog {
	p.t.Helper()
	catalog, err := (&skills.Loader{Dir: p.Project, Trust: func(string) bool { return true }}).Load(p.t.Context())
	must(p.t, err)
	return catalog
}

func namesIn(catalog *skills.Catalog) (names []string) {
	for _, skill := range catalog.Skills() {
		names = append(names, skill.Name())
	}
	return names
}

func writeFiles(t *testing.T, dir string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		name := filepath.Join(dir, pairs[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(pairs[i+1]), 0o644))
	}
	return dir
}

// readFiles marks an executable file with a * after its name.
func readFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if info.Mode()&0o100 != 0 {
			name += "*"
		}
		all[name] = string(data)
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func contains(t *testing.T, whole string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(whole, part) {
			t.Errorf("%q is not in:\n%s", part, whole)
		}
	}
}
