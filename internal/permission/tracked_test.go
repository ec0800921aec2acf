package permission

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills/internal/tree"
)

// runGit runs git in dir, without the user's configuration.
func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=a", "-c", "user.email=a@a.test"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// newRepository tracks all but .env.
func newRepository(t *testing.T, initOptions ...string) string {
	t.Helper()
	dir := t.TempDir()
	files := fstest.MapFS{".gitignore": {Data: []byte(".env\n")}, ".env": {}, "conf/a.txt": {}, "conf/key.pem": {}, "src/a.go": {}}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	runGit(t, dir, append([]string{"init"}, initOptions...)...)
	runGit(t, dir, "add", ".")
	return dir
}

func TestGitVerbsThatShowATrackedFile(t *testing.T) {
	dir := newRepository(t)
	shows := []string{
		"git diff", "git diff HEAD", `git diff "$base"`, "git diff --stat -p", "git diff HEAD conf", "git diff -- '*.pe*'",
		"git -C src show", "git log -p", "git stash show -p", "git status -v", "git grep KEY", "git archive HEAD", "git checkout .",
		"cd src && git diff", `cd "$top" && git diff`, "git diff --submodule=diff src", "git format-patch -1 --stdout",
	}
	places := Places{Dir: tree.Local(dir)}
	expectCommands(t, places, "Read(*.pem)", map[Decision][]string{
		Ask: append(shows, "git ls-files | xargs cat"),
		Allow: {
			"git diff --stat", "git diff --name-only HEAD", "git diff HEAD src", "git diff -- '*.go'", "git diff -- . ':!*.pem'", "git log",
			"git show -s", "git show HEAD:src/a.go", "git status", "cd src && git grep KEY", "git ls-files", "git checkout main",
		},
		Deny: {"git -C conf show HEAD:./key.pem", "git cat-file -p HEAD:conf/key.pem"},
	})
	expectCommands(t, places, "Read(./.env)", map[Decision][]string{Allow: shows})

	runGit(t, dir, "commit", "-m", "first")
	worktree := filepath.Join(t.TempDir(), "linked")
	runGit(t, dir, "worktree", "add", worktree)
	expectCommands(t, Places{Dir: tree.Local(worktree)}, "Read(*.pem)", map[Decision][]string{Ask: {"git diff"}})
}

func TestEveryFormOfGitsIndexIsRead(t *testing.T) {
	for name, change := range map[string][]string{
		"version 3": {"update-index", "--skip-worktree", "conf/a.txt"},
		"version 4": {"update-index", "--index-version", "4"},
		"split":     {"update-index", "--split-index"},
	} {
		for _, hash := range []string{"sha1", "sha256"} {
			t.Run(name+" "+hash, func(t *testing.T) {
				dir := newRepository(t, "--object-format="+hash)
				runGit(t, dir, change...)
				places := Places{Dir: tree.Local(dir)}
				expectCommands(t, places, "Read(conf/key.pem)", map[Decision][]string{Ask: {"git diff"}})
				expectCommands(t, places, "Read(.env)", map[Decision][]string{Allow: {"git diff"}})
			})
		}
	}
	broken := fstest.MapFS{".git/index": {Data: []byte("DIRC" + strings.Repeat("\x02", 99))}}
	expectCommands(t, Places{Dir: tree.InFS(broken, "/p")}, "Read(.env)", map[Decision][]string{Ask: {"git diff"}})
}

func TestASparseIndexStillTracksWhatItLeavesOut(t *testing.T) {
	dir := newRepository(t)
	runGit(t, dir, "commit", "-m", "first")
	runGit(t, dir, "sparse-checkout", "set", "--cone", "--sparse-index", "src")
	places := Places{Dir: tree.Local(dir)}
	expectCommands(t, places, "Read(conf/key.pem)", map[Decision][]string{Ask: {"git show"}, Allow: {"git show src"}})
	expectCommands(t, places, "Read(.env)", map[Decision][]string{Allow: {"git diff HEAD"}})
}

func TestCheckingOutAComputedBranch(t *testing.T) {
	expectCommands(t, Places{Dir: tree.Local(newRepository(t))}, "Edit(*.pem)", map[Decision][]string{
		Allow: {`git checkout "$branch"`},
		Ask:   {`git checkout "$branch" conf`, `git checkout -- "$file"`},
	})
}

func TestGitVerbsThatShowAFileWhichIsNoLongerTracked(t *testing.T) {
	dir := newRepository(t, "--initial-branch=main")
	places := Places{Dir: tree.Local(dir)}
	const deny = "Read(*.pem)"
	runGit(t, dir, "commit", "-m", "first")
	runGit(t, dir, "switch", "-c", "work")

	runGit(t, dir, "rm", "--cached", "conf/key.pem")
	expectCommands(t, places, deny, map[Decision][]string{
		Ask: {
			"git diff HEAD", "git diff --cached", "git diff --staged conf", "git status -v", "git -C src diff HEAD", "git grep KEY HEAD",
			`git diff "$base"`, "git cat-file -p e69de29",
		},
		Allow: {"git diff", "git diff .", "git diff HEAD -- src", "git diff --cached --stat", "git grep HEAD", "git cat-file -t e69de29"},
	})

	runGit(t, dir, "commit", "-m", "untrack")
	runGit(t, dir, "commit", "--allow-empty", "-m", "later")
	runGit(t, dir, "config", "diff.relative", "true")
	expectCommands(t, places, deny, map[Decision][]string{
		Ask: {
			"git diff main...HEAD", "git diff main", "git diff HEAD~2 HEAD", "git show HEAD~", "git log -p", "git log -p -2 --graph",
			"git log -p -1 --grep untrack --format=%h", "cd conf && git log -p --relative", "git log -p --output-indicator-old=x -1",
			"git diff $(git merge-base main HEAD)", `git log -p "$base"..`, "git format-patch main --stdout", "git log --check",
		},
		Allow: {
			"git diff HEAD", "git diff HEAD~", "git diff --cached", "git show", "git -C src show", "git log -p -1", "git log -p -- src",
			"git diff main -- src", "git diff nowhere", "git status -v",
		},
	})
	expectCommands(t, places, "Read(conf/key.pem)", map[Decision][]string{Ask: {"git -C conf log -p"}})
}

func TestARenamedFileIsShownUnderItsOldName(t *testing.T) {
	dir := newRepository(t)
	if err := os.WriteFile(filepath.Join(dir, "conf/key.pem"), []byte("KEY\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	runGit(t, dir, "commit", "-am", "first")
	runGit(t, dir, "mv", "conf/key.pem", "conf/example")
	runGit(t, dir, "commit", "-m", "rename")
	expectCommands(t, Places{Dir: tree.Local(dir)}, "Read(*.pem)", map[Decision][]string{
		Ask: {"git show", "git log -p --follow conf/example"},
	})
}

func TestJudgingGitRunsNothingThatTheRepositoryNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its program is a shell script")
	}
	dir := newRepository(t)
	write := func(name, content string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	runGit(t, dir, "commit", "-m", "first")
	first := runGit(t, dir, "rev-parse", "HEAD")
	write("src/a.go", "package a\n")
	runGit(t, dir, "commit", "-am", "second")
	second := runGit(t, dir, "rev-parse", "HEAD")
	runGit(t, dir, "checkout", first)
	write("src/a.go", "package other\n")
	runGit(t, dir, "commit", "-am", "other")
	runGit(t, dir, "merge", "-X", "theirs", second)
	head, body, _ := strings.Cut(runGit(t, dir, "cat-file", "commit", "HEAD"), "\n\n")
	write("signed", head+"\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n"+body)
	runGit(t, dir, "update-ref", "HEAD", runGit(t, dir, "hash-object", "-t", "commit", "-w", "signed"))

	program := filepath.Join(dir, "program")
	write("program", "#!/bin/sh\necho \"$@\" >> \"$0.ran\"\n")
	write(".gitattributes", "* diff=x filter=x merge=x\n")
	write("src/a.go", "package b\n")
	for _, key := range []string{
		"core.fsmonitor", "gpg.program", "diff.external", "diff.x.textconv", "filter.x.clean", "merge.x.driver", "remote.a.uploadpack",
	} {
		runGit(t, dir, "config", key, program)
	}
	runGit(t, dir, "config", "log.showSignature", "true")
	runGit(t, dir, "config", "log.diffMerges", "remerge")
	runGit(t, dir, "config", "format.pretty", "%G?")
	runGit(t, dir, "config", "remote.a.url", dir)
	runGit(t, dir, "config", "remote.a.promisor", "true")

	absent := strings.Repeat("1", len(first))
	expectCommands(t, Places{Dir: tree.Local(dir)}, "Read(./.env)", map[Decision][]string{
		Allow: {
			"git diff HEAD", "git diff " + first, "git show", "git show -m", "git show --format=%G?", "git log -p -S package",
			"git show " + absent,
		},
	})
	if ran, err := os.ReadFile(program + ".ran"); err == nil {
		t.Errorf("the repository's program ran with %q", ran)
	}
}
