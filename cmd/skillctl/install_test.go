package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/install"
	"github.com/skills/skills/internal/git/gittest"
)

// expecting returns a function that runs skillctl in a new project, and checks its status and part of its output.
func expecting(t *testing.T) func(status int, part string, args ...string) string {
	skillctl := projectWith(t, nil)
	return func(status int, part string, args ...string) string {
		t.Helper()
		got, stdout, stderr := skillctl("y\n", args...)
		if got != status || !strings.Contains(stdout+stderr, part) || strings.Contains(stdout+stderr, "\x1b") {
			t.Errorf("%q: want status %d and %q, got %d:\n%s%s", args, status, part, got, stdout, stderr)
		}
		return stdout
	}
}

func TestFromARepositoryToAPinnedSkill(t *testing.T) {
	expect, r := expecting(t), gittest.New(t, "upstream")
	r.Commit("skills/docs/pdf/SKILL.md", "Fills in forms. !`git status` \x1b[2J")
	expect(1, "pass --yes", "add", r.URL()) // a "y" that is piped in is no terminal
	expect(1, "there is no lock", "sync", "--check")
	expect(0, "command: git status", "add", r.URL(), "--yes")
	expect(0, "- pdf: Fills in forms.", "list")
	expect(0, `{"ok":true,"differences":[]}`, "sync", "--check", "--json")
	expect(0, "Nothing to change.", "update")

	r.Commit("skills/docs/pdf/SKILL.md", "!`git push`")
	expect(1, "gains pdf: command: git push", "update")
	expect(1, "+!`git push`", "update", "--check")
	refused := decodeAs[struct {
		install.Plan
		Error struct{ Message string }
	}](t, []byte(expect(1, "", "update", "--json")))
	if len(refused.Changes) != 1 || refused.Audit == nil || !strings.Contains(refused.Error.Message, "--yes") {
		t.Errorf("without --yes, got %+v", refused)
	}
	expect(0, `"action":"update"`, "update", "--yes", "--json")

	r.Commit("README.md", "")
	expect(0, `"ok":true`, "update", "--check", "--json")
	expect(0, "No file changes", "update")

	file := decodeAs[struct{ Entries []entry }](t, []byte(expect(0, "", "list", "--json"))).Entries[0].Path
	if err := os.WriteFile(file, []byte("Mine."), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(1, "pdf: it has been edited since it was installed\n    changed: SKILL.md", "sync", "--check")
	expect(0, "pdf   skill  edited  "+r.Git("rev-parse", "--short=12", "HEAD")+"  "+r.URL(), "installed")
	expect(0, "pdf\n", "__complete", "remove", "p")
	expect(1, `"code":"conflict"`, "remove", "pdf", "--json")
	expect(0, "restore pdf", "sync", "--force")
	expect(0, "remove pdf", "remove", "pdf")

	expect(0, "Done.", "add", r.URL(), "--global", "--yes")
	if _, err := os.Stat(filepath.Join(os.Getenv("HOME"), ".claude", "skills.lock")); err != nil {
		t.Error(err)
	}
	expect(2, "--out is missing", "publish", r.URL())
	expect(0, "index.json lists pdf", "publish", r.URL(), "--out", t.TempDir())
}

func TestListAsAndSeveralFolders(t *testing.T) {
	expect, r := expecting(t), gittest.New(t, "upstream")
	r.Commit("skills/pdf/SKILL.md", "---\ndescription: Fills in forms.\n---\n", "tests/fixtures/bad/SKILL.md", "Bad.",
		"kit/.claude-plugin/plugin.json", `{"name": "kit", "description": "A kit."}`, "kit/skills/greet/SKILL.md", "Hello.")
	expect(0, "kit        plugin  A kit.\nkit:greet  skill   \npdf        skill   Fills in forms.\n"+
		"bad        skill   (only if named: ./tests/fixtures/bad)", "add", r.URL(), "--list")
	expect(0, `{"installed":[]}`, "installed", "--json")
	expect(2, "--as takes one name", "add", r.URL(), "pdf", "kit", "--as", "forms")

	both := []string{"--folder", ".claude", "--folder", ".agents"}
	expect(0, "Done.", append(both, "add", r.URL(), "pdf", "--as", "forms", "-y")...)
	expect(0, "- forms: Fills in forms.", "list", "--folder", ".agents")
	expect(0, "- forms: Fills in forms.", "list")
	expect(0, "remove forms", append(both, "remove", "forms")...)
	expect(0, "Nothing is installed.", append(both, "installed")...)
}

func TestFrom(t *testing.T) {
	expect, r := expecting(t), gittest.New(t, "upstream")
	expect(1, "there is no skill in", "doctor", "--from", r.Dir)
	r.Write(".claude-plugin/marketplace.json", `{"plugins": [{"name": "kit", "source": "./kit"}, {"name": "far", "source": {"source": "github", "repo": "o/r"}}]}`,
		"kit/skills/greet/SKILL.md", "---\nallowed-tools: Bash(echo *)\n---\nSay !`echo hello`",
		"skills/docs/pdf/SKILL.md", "Fills in forms.", ".agents/skills/pdf/SKILL.md", "Fills in forms.", ".cursor/skills/pdf/SKILL.md", "Another.",
		"commands/go.md", "Goes.")
	listing := expect(0, `the plugin "far" lies elsewhere`, "list", "--from", r.Dir)
	if want := "- pdf: Fills in forms.\n- cursor-skills:pdf: Another. (from the added directory cursor-skills)\n- go: Goes.\n- kit:greet: Say !`echo hello`\n"; !strings.Contains(listing, want) {
		t.Errorf("got the listing\n%s\nwant\n%s", listing, want)
	}
	expect(0, "pdf", "search", "forms", "--from", r.Dir)
	expect(1, "pass --trust", "render", "--from", r.Dir, "kit:greet")
	expect(0, "Say hello", "render", "--from", r.Dir, "--trust", "kit:greet")
}

func TestAnErrorCannotControlTheTerminal(t *testing.T) {
	r := gittest.New(t, "upstream")
	r.Write("\x1b[2J/SKILL.md", "A.")
	expecting(t)(1, "there are [2J", "add", r.Dir, "absent")
}

func TestNewAndVersion(t *testing.T) {
	expect := expecting(t)
	for _, name := range []string{"release-notes", "2024", "true"} {
		file := strings.TrimSpace(expect(0, name, "new", name))
		expect(0, "Errors: 0. Warnings: 0.", "lint", "--strict", file)
		expect(1, "is there already", "new", name)
	}
	for _, name := range []string{"../up", "Two Words", "synced"} {
		expect(1, "cannot be used", "new", name)
	}
	expect(0, "skillctl (devel)", "version")
}
