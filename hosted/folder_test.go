package hosted_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/hosted"
)

func TestPackDir(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "none"))
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	content := files("SKILL.md", skillText("s", "D."), ".gitignore", "/out/\n", "out/a", "", "a.log", "", "tracked.log", "",
		".env", "", ".env.example", "", "lib/.env.local", "", "lib/__pycache__/a.pyc", "", "lib/a.py", "")
	inRepo := func(ignore string, add ...string) func(*testing.T) string {
		return func(t *testing.T) string {
			r := newRepo(t, "app")
			writeTree(t, filepath.Join(r.Dir, "skills", "s"), content)
			r.Write(".gitignore", ignore)
			r.Git(append([]string{"add", "--force", ".gitignore"}, add...)...)
			return filepath.Join(r.Dir, "skills", "s")
		}
	}
	alone := func(t *testing.T) string {
		dir := t.TempDir()
		writeTree(t, dir, content)
		return dir
	}
	for name, tt := range map[string]struct {
		dir  func(*testing.T) string
		want []string
	}{
		"in a repository":      {inRepo("*.log\n", "skills/s/tracked.log"), []string{".env", "a.log", "lib/.env.local", "lib/__pycache__/", "node_modules/", "out/"}},
		"in an ignored folder": {inRepo("*.log\nskills/\n"), []string{".env", "lib/.env.local", "lib/__pycache__/", "node_modules/", "out/"}},
		"in no repository":     {alone, []string{".env", "lib/.env.local", "lib/__pycache__/", "node_modules/", "out/"}},
		"in a repository that git refuses": { // as it does one that another user owns
			func(t *testing.T) string {
				dir := inRepo("*.log\n")(t)
				writeTree(t, filepath.Join(dir, "..", "..", ".git"), files("config", "[core]\nrepositoryformatversion = 99\n"))
				return dir
			},
			[]string{".env", "a.log", "lib/.env.local", "lib/__pycache__/", "node_modules/", "out/", "tracked.log"},
		},
		"without git": {
			func(t *testing.T) string { t.Setenv("PATH", ""); return alone(t) },
			[]string{".env", "lib/.env.local", "lib/__pycache__/", "node_modules/", "out/"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := tt.dir(t)
			same(t, "files that ReadDir takes", len(ok(hosted.ReadDir(dir))(t).Files()), len(content))
			writeTree(t, dir, files("node_modules/a/index.js", ""))
			symlink(t, "a/index.js", filepath.Join(dir, "node_modules", "link")) // refused unless left out
			b, leftOut, err := hosted.PackDir(t.Context(), dir)
			check(t, err)
			same(t, "left out", leftOut, tt.want)
			same(t, "files", len(b.Files()), len(content)+1-len(tt.want))
		})
	}
}

func TestPackDirRefusesAnUnfinishedMerge(t *testing.T) {
	dir := t.TempDir()
	writeTree(t, dir, files("SKILL.md", skillText("s", "D."), "run.sh", "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic\n"))
	if _, _, err := hosted.PackDir(t.Context(), dir); !errors.Is(err, hosted.ErrInvalid) || !strings.Contains(err.Error(), "run.sh:2") {
		t.Errorf("got %v", err)
	}
}
