package inspect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/skills/skills"
)

// files are contents by path, with slashes.
type files map[string]string

func skillText(frontmatter ...string) string {
	return "---\n" + strings.Join(frontmatter, "\n") + "\n---\nDo it.\n"
}

const plain = "---\ndescription: Does it.\n---\nDo it.\n"

// A machine is a scratch folder that holds home, managed and the repository repo.
type machine struct {
	t      *testing.T
	root   string
	loader *skills.Loader
}

func newMachine(t *testing.T, contents files) *machine {
	t.Helper()
	m := &machine{t: t, root: t.TempDir()}
	m.write(files{"repo/.git/HEAD": ""})
	m.write(contents)
	m.loader = &skills.Loader{Dir: m.path("repo"), HomeDir: m.path("home"), ManagedDir: m.path("managed")}
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) write(contents files) {
	m.t.Helper()
	for name, text := range contents {
		if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755); err != nil {
			m.t.Fatal(err)
		}
		if err := os.WriteFile(m.path(name), []byte(strings.ReplaceAll(text, "$ROOT", filepath.ToSlash(m.root))), 0o644); err != nil {
			m.t.Fatal(err)
		}
	}
}

func (m *machine) link(name, target string) {
	m.t.Helper()
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o755); err != nil {
		m.t.Fatal(err)
	}
	if err := os.Symlink(m.path(target), m.path(name)); err != nil {
		m.t.Skip("no symbolic links here:", err)
	}
}

func (m *machine) trust() { m.loader.Trust = func(string) bool { return true } }

func (m *machine) load() *skills.Catalog {
	m.t.Helper()
	catalog, err := m.loader.Load(m.t.Context())
	if err != nil {
		m.t.Fatal(err)
	}
	return catalog
}

// short takes the scratch folder out of a text.
func (m *machine) short(text string) string {
	if m.root == "" {
		return text
	}
	return filepath.ToSlash(strings.ReplaceAll(text, m.root+string(filepath.Separator), ""))
}

// positions gives each diagnostic as "path:line code".
func (m *machine) positions(diagnostics []skills.Diagnostic) []string {
	var all []string
	for _, d := range diagnostics {
		all = append(all, fmt.Sprintf("%s:%d %s", m.short(d.Path), d.Line, d.Code))
	}
	return all
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func wantNoControls(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }) {
		t.Errorf("control characters in %q", text)
	}
}

// crowd is n skills whose descriptions cost about 200 characters each.
func crowd(n int) files {
	contents := files{}
	for i := range n {
		contents[fmt.Sprintf("repo/.claude/skills/s%03d/SKILL.md", i)] = skillText("description: " + strings.Repeat("word ", 39) + "end")
	}
	return contents
}
