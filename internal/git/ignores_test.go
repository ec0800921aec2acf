package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/git/gittest"
)

func TestIgnoresGivesGitsAnswerWithAndWithoutGit(t *testing.T) {
	r, lib := gittest.New(t, "app"), gittest.New(t, "lib")
	lib.Commit(".gitignore", "*.key\n", "a.py", "")
	r.Commit(".gitignore", "*.log\n/vendor/\n", "tracked/SKILL.md", "")
	r.Git("-c", "protocol.file.allow=always", "submodule", "add", lib.URL(), "tracked/lib")
	r.Git("init", "fresh/s/nested")
	r.Write(".git/info/exclude", "*.mine\n", "fresh/s/.gitignore", "out/\r\n!kept.log\r\n",
		"fresh/s/nested/.gitignore", "token\n", "vendor/s/.gitignore", "own\n")
	lib.Write("git/ignore", "*.personal\n")
	t.Setenv("XDG_CONFIG_HOME", lib.Dir)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)

	cases := map[string]bool{ // the folder that is asked about, and a file in it
		"tracked a.log":          true,
		"tracked a.mine":         true,
		"tracked a.personal":     true,
		"tracked lib/deep/a.key": true,
		"tracked lib/a.py":       false,
		"tracked a.key":          false,
		"tracked/lib b.key":      true,
		"fresh/s SKILL.md":       false,
		"fresh/s sub/b.txt":      false,
		"fresh/s sub/a.log":      true,
		"fresh/s kept.log":       false,
		"fresh/s out/a/b":        true,
		"fresh/s nested/token":   true,
		"vendor/s SKILL.md":      false,
		"vendor/s own":           true,
		". vendor/s/SKILL.md":    true,
	}
	for written := range cases {
		r.Write(strings.Replace(written, " ", "/", 1), "")
	}
	for _, path := range []string{os.Getenv("PATH"), ""} {
		t.Setenv("PATH", path)
		var ignores git.Ignores
		for written, want := range cases {
			dir, name, _ := strings.Cut(written, " ")
			if got, err := ignores.Has(t.Context(), filepath.Join(r.Dir, dir), name, false); got != want || err != nil {
				t.Errorf("%s, with git %v: got %v and %v", written, path != "", got, err)
			}
		}
	}
}

func TestIgnoresAsksGitOnceForARepository(t *testing.T) {
	r := gittest.New(t, "app")
	r.Commit("a/SKILL.md", "", "b/tracked.log", "")
	r.Write(".gitignore", "*.log\n")
	var ignores git.Ignores
	if _, err := ignores.Has(t.Context(), filepath.Join(r.Dir, "a"), "SKILL.md", false); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "") // only git knows that the file is tracked
	if got, err := ignores.Has(t.Context(), filepath.Join(r.Dir, "b"), "tracked.log", false); got || err != nil {
		t.Errorf("got %v and %v", got, err)
	}
}
