//go:build unix

package mcpskills_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git/gittest"
)

func serveRepository(t *testing.T, r gittest.Repo) *served {
	return serve(t, nil, skills.Loader{Sources: []skills.Source{{Name: "repo", Dir: r.Dir}}}, skills.SessionOptions{})
}

func TestWhatASubmoduleIgnoresIsNotServed(t *testing.T) {
	library := gittest.New(t, "library")
	library.Commit(".gitignore", "token.json\n", "lib.py", "Public.")
	r := gittest.New(t, "skills")
	r.Commit("tea/SKILL.md", "Brew.")
	r.Git("-c", "protocol.file.allow=always", "submodule", "add", library.URL(), "tea/lib")
	r.Write("tea/lib/token.json", "SECRET")
	must(t, os.Symlink("lib/token.json", filepath.Join(r.Dir, "tea", "link.json")))

	for _, path := range []string{os.Getenv("PATH"), ""} { // with git and without
		t.Setenv("PATH", path)
		s := serveRepository(t, r)
		equal(t, []string{"skill://tea/SKILL.md", "skill://tea/lib/.gitignore", "skill://tea/lib/lib.py"}, s.listed())
		for _, name := range []string{"lib/token.json", "link.json"} {
			_, err := s.read("skill://tea/" + name)
			isInvalidParams(t, err)
			text, _ := s.call("SkillFile", map[string]string{"skill": "tea", "path": name})
			lacks(t, text, "SECRET")
		}
	}
}

func TestAPageAsksGitOnce(t *testing.T) {
	const count = 20
	r := gittest.New(t, "skills")
	for i := range count {
		r.Write(fmt.Sprint("s", i, "/SKILL.md"), "Body.", fmt.Sprint("s", i, "/notes.md"), "Notes.")
	}
	s := serveRepository(t, r)

	git, err := exec.LookPath("git")
	must(t, err)
	bin := t.TempDir()
	counter := fmt.Sprintf("#!/bin/sh\necho run >>\"$0.log\"\nexec '%s' \"$@\"\n", git)
	must(t, os.WriteFile(filepath.Join(bin, "git"), []byte(counter), 0o755))
	t.Setenv("PATH", bin)
	equal(t, 2*count, len(s.listed()))
	log, err := os.ReadFile(filepath.Join(bin, "git.log"))
	must(t, err)
	equal(t, 1, strings.Count(string(log), "run"))
}
