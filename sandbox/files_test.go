package sandbox_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/sandbox"
)

func TestADeniedFileCannotBeRead(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/settings.json": rules("deny",
			"Read(./.env)", "Read(*.pem)", "Read(secrets/**)", "Read(./named)", "Read(./through/key)", "Read(//etc/passwd)"),
		"project/.env":           secret,
		"project/to-env":         "->.env",
		"project/a/b/server.pem": secret,
		"project/web/secrets/x":  secret,
		"project/named":          "->config/real",
		"project/config/real":    secret,
		"project/through":        "->config",
		"project/config/key":     secret,
		"project/config/open":    "open",
	})
	session := m.session(sandbox.Options{})
	fails(t, session,
		"cat .env",
		"cp .env /tmp/copy",
		"cat to-env",
		"ln -s $PWD/.env /tmp/link; cat /tmp/link",
		"ln .env /tmp/hard",
		"cat /proc/1/root/$PWD/.env",
		"umount .env; cat .env",
		"unshare -rm sh -c 'umount .env; mount --bind . /tmp; cat .env /tmp/.env'",
		"cat a/b/server.pem",
		"cat web/secrets/x",
		"ls web/secrets",
		"cat named",
		"cat through/key",
		"cat /etc/passwd",
	)
	prints(t, session, "cat notes.txt config/open; grep -rs secret-value . || true", "notesopen")
}

func TestRulesHoldInAProjectThatIsReachedThroughALink(t *testing.T) {
	m := newMachine(t, files{"project/.claude/settings.json": rules("deny", "Read(./.env)"), "project/.env": secret, "way": "->home/project"})
	loader := m.loader()
	loader.Dir = m.path("way")
	session := sessionOn(t, loader, newRunner(t, sandbox.Options{}))
	prints(t, session, "cat "+m.path("way/notes.txt"), "notes")
	fails(t, session, "cat .env", "cat "+m.path("project/.env"))
}

func TestAnAskRuleHidesAFileUnlessTheUserWasAsked(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/settings.json": rules("ask", "Read(./a)", "Read(./b)"),
		"project/a":                     "A",
		"project/b":                     secret,
		"project/show.sh":               "cat b",
	})
	session := m.session(sandbox.Options{})
	prints(t, session, "cat a", "A")
	fails(t, session, "sh show.sh", "cat a; sh show.sh")
}

func TestASkillsDisallowedToolsHideFilesForItsTurn(t *testing.T) {
	m := newMachine(t, files{"project/.claude/skills/s/SKILL.md": "---\ndisallowed-tools: Read(./notes.txt)\n---\nGo."})
	session := m.session(sandbox.Options{})
	_, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	fails(t, session, "cat notes.txt")
	session.BeginTurn()
	prints(t, session, "cat notes.txt", "notes")
}

func TestAnAgentsDisallowedToolsHideFilesInItsFork(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/skills/s/SKILL.md": "---\ncontext: fork\nagent: a\n---\nGo.",
		"project/.claude/agents/a.md":       "---\nname: a\ndescription: A.\ndisallowedTools: Read(./notes.txt)\n---\nGo.",
	})
	session := m.session(sandbox.Options{})
	inv, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	fails(t, session.Fork(inv), "cat notes.txt")
	prints(t, session, "cat notes.txt", "notes")
}

func TestTheHomeDirectoryIsEmpty(t *testing.T) {
	m := newMachine(t, files{"project/key": "->../.ssh/id", "elsewhere/file": secret})
	session := m.session(sandbox.Options{})
	prints(t, session, "ls -A ~", "project")
	fails(t, session, "cat ~/.ssh/id", "cat key", "cat "+m.path("elsewhere/file"), "touch ~/new", "touch /new", "cat /etc/shadow")

	loader := m.loader()
	loader.Dir = m.root // which holds the home directory
	session = sessionOn(t, loader, newRunner(t, sandbox.Options{}))
	fails(t, session, "cat home/.ssh/id")

	loader.Dir = m.path("home")
	_, err := sessionOn(t, loader, newRunner(t, sandbox.Options{})).RunShell(t.Context(), "cat .ssh/id")
	if err == nil || !strings.Contains(err.Error(), "hides the home directory") {
		t.Errorf("in the home directory: got %v", err)
	}
}

func TestTheRestOfARepositoryIsNotShown(t *testing.T) {
	m := newMachine(t, files{"project/.env": secret, "project/web/a": "a"})
	loader := m.loader()
	loader.Dir = m.path("project/web")
	session := sessionOn(t, loader, newRunner(t, sandbox.Options{}))
	prints(t, session, "cat a", "a")
	fails(t, session, "cat ../.env")
}

func TestTheSandboxHidesWhatPermitDenies(t *testing.T) {
	names := []string{
		"project/a.key", "project/B.KEY", "project/web/a.key", "project/web/Secrets/x", "project/secrets/deep/x", "project/caf\u00e9",
		"home/added/a.key", "home/added/secrets/x", "home/.tool/bin/a.key", "home/.claude/skills/s/a.key", "home/.claude/skills/s/b",
	}
	content := files{"home/.claude/skills/s/SKILL.md": "Go."}
	for _, name := range names {
		content[name] = "text"
	}
	m := newMachine(t, content)
	t.Setenv("PATH", m.path("home/.tool/bin")+":"+os.Getenv("PATH"))
	runner, loader := newRunner(t, sandbox.Options{}), m.loader()
	loader.AddedDirs = []string{m.path("home/added")}
	for _, pattern := range []string{
		"./a.key", "./*.key", "./*.{key,KEY}", "{web,secrets}/**", "secrets/**", "./secrets/", "web/Secrets", "./cafe\u0301", "./[ab].key",
		"/skills/s/b", "~/added/**", "~/**/a.key", "~/{added,.tool}/**", "$HOME/added/a.key", "../added/secrets/x",
		"/{root}/home/added/a.key", "/{root}/**/secrets/**",
	} {
		m.write(files{"home/.claude/settings.json": rules("deny", "Read("+pattern+")")})
		session := sessionOn(t, loader, runner)
		_, err := session.Invoke(t.Context(), "s", "")
		check(t, err)
		var script, want strings.Builder
		for _, name := range names {
			fmt.Fprintf(&script, "read -r <'%s' line; test -n \"$line\" || echo %s; line=; ", m.path(name), name)
			if session.Permit(t.Context(), skills.ToolUse{Tool: "Read", Input: m.path(name)}).Decision == skills.DecisionDeny {
				fmt.Fprintln(&want, name)
			}
		}
		got, err := session.RunShell(t.Context(), "exec 2>/dev/null; "+script.String())
		if err != nil || got == "" || got != strings.TrimSpace(want.String()) {
			t.Errorf("Read(%s) hides %q with %v, and denies %q", pattern, got, err, want.String())
		}
	}
}

func TestARuleAgainstAllReadsLeavesOnlyTheSkill(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/skills/s/SKILL.md": "---\ndisallowed-tools: Read\n---\nGo.",
		"project/.claude/skills/s/own":      "own",
	})
	session := m.session(sandbox.Options{})
	_, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	fails(t, session, "cat notes.txt", "ls", "touch new")
	prints(t, session, "cat .claude/skills/s/own", "own")
}

func TestOnlyTheHostsFoldersAreWritable(t *testing.T) {
	m := newMachine(t, files{"project/out/.keep": "", "data/table": "rows"})
	session := m.session(sandbox.Options{Write: []string{m.path("project/out")}, Read: []string{m.path("data")}})
	prints(t, session, "cp "+m.path("data/table")+" out/report; echo scratch >/tmp/x; cat /tmp/x", "scratch")
	fails(t, session, "echo x >notes.txt", "mkdir .claude", "chmod 777 notes.txt", "touch "+m.path("data/new"), "cat /tmp/x")
	if got := m.read("project/out/report"); got != "rows" {
		t.Errorf("the report holds %q", got)
	}
}

func TestAWritableProjectKeepsWhatIsProtected(t *testing.T) {
	kept := files{
		"project/.claude/settings.json": rules("deny", "Edit(./docs/locked.md)", "Read(./config/key)"),
		"project/web/.mcp.json":         "{}",
		"project/docs/locked.md":        "locked",
		"project/config/key":            secret,
		"project/shared/envrc":          "export A=1",
	}
	m := newMachine(t, kept)
	m.write(files{"project/.envrc": "->shared/envrc"})
	session := m.session(sandbox.Options{Write: []string{m.path("project")}})
	prints(t, session, "echo new >docs/new.md; echo more >>notes.txt; cat docs/new.md docs/locked.md", "new\nlocked")
	fails(t, session,
		"echo x >.claude/settings.json",
		"touch .claude/settings.local.json",
		"mv .claude moved",
		"touch .git/hook",
		"echo x >web/.mcp.json",
		"echo x >.envrc",
		"echo x >docs/locked.md",
		"rm docs/locked.md",
		"mv docs moved",
		"mv config moved",
	)
	for name, want := range kept {
		if got := m.read(name); got != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestARuleAgainstAllEditsClosesTheHostsFolders(t *testing.T) {
	m := newMachine(t, files{"project/.claude/settings.json": rules("deny", "Edit"), "out/.keep": ""})
	fails(t, m.session(sandbox.Options{Write: []string{m.path("out")}}), "touch "+m.path("out/new"))
}

func TestAFolderThatCannotBeListedIsHidden(t *testing.T) {
	m := newMachine(t, files{"project/.claude/settings.json": rules("deny", "Read(*.pem)"), "project/closed/a.pem": secret})
	check(t, os.Chmod(m.path("project/closed"), 0o111))
	t.Cleanup(func() { _ = os.Chmod(m.path("project/closed"), 0o755) })
	fails(t, m.session(sandbox.Options{}), "cat closed/a.pem")
}

func TestProgramsOnThePathComeWithoutTheirNeighbours(t *testing.T) {
	m := newMachine(t, files{
		"home/.tool/bin/greet":    "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/greeting\"",
		"home/.tool/lib/greeting": "hello",
		"home/.tool/credentials":  secret,
		"elsewhere":               secret,
		"project/.venv/bin":       "->{root}/home/.ssh",
	})
	path := []string{m.path("home/.tool/bin"), m.root, m.path("project/.venv/bin"), os.Getenv("PATH")}
	t.Setenv("PATH", strings.Join(path, ":"))
	session := m.session(sandbox.Options{})
	prints(t, session, "greet", "hello")
	fails(t, session, "cat ~/.tool/credentials", "cat ~/.ssh/id", "cat ~/../elsewhere")
}

func TestAProgramThatIsLinkedOrInACondaEnvironmentRuns(t *testing.T) {
	const show = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../"
	m := newMachine(t, files{
		"home/bin/installed":       "->../.venvs/a/bin/run",
		"home/.venvs/a/bin/run":    show + `lib/text"`,
		"home/.venvs/a/lib/text":   "a",
		"home/bin/alone":           "->../scripts/run",
		"home/scripts/run":         "#!/bin/sh\nprintf b",
		"home/scripts/key":         secret,
		"home/env/conda-meta/x":    "",
		"home/env/bin/conda-run":   show + `share/text"`,
		"home/env/share/text":      "c",
		"project/.venv/bin/python": "->{root}/home/other/bin/run",
		"home/other/bin/run":       secret,
		"way":                      "->home/project",
	})
	path := []string{m.path("home/bin"), m.path("home/env/bin"), m.path("project/.venv/bin"), os.Getenv("PATH")}
	t.Setenv("PATH", strings.Join(path, ":"))
	loader := m.loader()
	loader.Dir = m.path("way")
	session := sessionOn(t, loader, newRunner(t, sandbox.Options{}))
	prints(t, session, "installed; alone; conda-run", "abc")
	fails(t, session, "cat ~/scripts/key", "cat ~/other/bin/run")
}

func TestThePrivateFilesOfTheSystemCannotBeOpened(t *testing.T) {
	const count = `find /etc -type f -size +0 ! -perm -o=r -readable 2>/dev/null | wc -l`
	prints(t, newMachine(t, nil).session(sandbox.Options{}), count, "0")
}

func TestTooManyHiddenFilesRunNothing(t *testing.T) {
	content := files{"project/.claude/settings.json": rules("deny", "Read(*.pem)")}
	for i := range 1600 {
		content[fmt.Sprintf("project/%d.pem", i)] = secret
	}
	output, err := newMachine(t, content).session(sandbox.Options{}).RunShell(t.Context(), "echo ran")
	if output != "" || err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %q and %v", output, err)
	}
}

func TestAScriptCannotReadADeniedFileFromGit(t *testing.T) {
	for name, c := range map[string]struct{ then, dir string }{
		"tracked":              {"true", "project"},
		"packed":               {"git gc -q", "project"},
		"deleted on disk":      {"rm .env", "project"},
		"in a linked worktree": {"git worktree add -q ../linked", "home/linked"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, files{
				"home/.claude/settings.json": rules("deny", "Read(./.env)"),
				"project/.env":               secret,
				"project/show.sh":            "git show HEAD:.env",
			})
			m.commit("project", c.then)
			loader := m.loader()
			loader.Dir = m.path(c.dir)
			session := sessionOn(t, loader, newRunner(t, sandbox.Options{}))
			fails(t, session, "sh show.sh", "git status && sh show.sh", "git show HEAD:.env", "git log -p")
			prints(t, session, "git log --format=%s | head -1", "first")
			prints(t, session, "git show HEAD:notes.txt", "notes")
			prints(t, session, "echo 'git rev-parse --show-toplevel' | sh", loader.Dir)
		})
	}
}

func TestOnlyARepositoryThatTracksADeniedFileLosesItsHistory(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/settings.json": rules("deny", "Read(.env)"),
		"project/.gitignore":         ".env\ninner",
		"project/.env":               secret,
		"project/inner/.env":         secret,
	})
	m.commit("project/inner", "git add -f .env")
	m.commit("project", "true")
	session := m.session(sandbox.Options{})
	prints(t, session, "echo 'git show HEAD:notes.txt' | sh", "notes")
	fails(t, session, "echo 'git -C inner show :.env' | sh")
}
