package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
	"github.com/skills/skills/sandbox"
)

func TestACommandGetsOnlyTheVariablesThatAreNamed(t *testing.T) {
	m := newMachine(t, files{"project/.claude/settings.json": `{"env": {"OF_SETTINGS": "a"}}`})
	t.Setenv("HOST_TOKEN", secret)
	session := m.session(sandbox.Options{Env: []string{"OF_HOST=b"}})
	prints(t, session, `echo "$OF_SETTINGS $OF_HOST $CLAUDECODE [$HOST_TOKEN]"`, "a b 1 []")
	fails(t, session, "cat /proc/*/environ /proc/*/cmdline | grep -a 'HOST_TOKEN[=]'")
}

func TestAVariableIsNeverAnOptionOfBubblewrap(t *testing.T) {
	m := newMachine(t, nil)
	runner := newRunner(t, sandbox.Options{})
	adding := skills.RunnerFunc(func(ctx context.Context, command skills.Command) (skills.CommandResult, error) {
		command.Process.Env = append(command.Process.Env, "B=x\x00--bind\x00"+m.root+"\x00/tmp/in")
		return runner.Run(ctx, command)
	})
	output, err := sessionOn(t, m.loader(), adding).RunShell(t.Context(), "cat /tmp/in/home/.ssh/id")
	if err == nil || strings.Contains(output, secret) {
		t.Errorf("got %q and %v", output, err)
	}
}

func TestTheNetworkIsOffUntilTheHostOpensIt(t *testing.T) {
	m := newMachine(t, nil)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	connect := "exec 3<>/dev/tcp/" + strings.Replace(listener.Addr().String(), ":", "/", 1) + " && echo connected"

	_, err = m.session(sandbox.Options{}).RunShell(t.Context(), connect)
	for _, part := range []string{"in the sandbox", "--sandbox-network", "--sandbox-write"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
	prints(t, m.session(sandbox.Options{Network: true}), connect, "connected")
}

func TestASocketInTheProjectIsHidden(t *testing.T) {
	m := newMachine(t, nil)
	session := m.session(sandbox.Options{})
	t.Chdir(m.path("project")) // a socket's path must be short
	listener, err := net.Listen("unix", "server.sock")
	check(t, err)
	defer listener.Close()
	fails(t, session, "test -S server.sock")
}

func TestASkillsCommandsAndScriptsRunInside(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/settings.json":         rules("deny", "Read(./.env)"),
		"home/.claude/skills/s":              "->{root}/dotfiles/s",
		"home/.claude/skills/other/SKILL.md": secret,
		"dotfiles/s/SKILL.md":                "!`sh ${CLAUDE_SKILL_DIR}/show.sh`",
		"dotfiles/s/show.sh":                 `cat "$(dirname "$0")/own.txt" notes.txt .env ~/.claude/skills/other/SKILL.md 2>/dev/null; true`,
		"dotfiles/s/own.txt":                 "own ",
		"project/.env":                       secret,
	})
	session := m.session(sandbox.Options{})
	show := "sh ~/.claude/skills/s/show.sh"
	fails(t, session, show) // the skill is not in use yet

	inv, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	output := callScript(t, session, "show.sh")
	if want := "own notes"; inv.Content != want || output != want {
		t.Errorf("the command gave %q and the script %q, want %q", inv.Content, output, want)
	}
	prints(t, session, show, "own notes")
}

func TestAScriptOfADatabaseRunsInside(t *testing.T) {
	stored := files{
		"SKILL.md":       "Run it.",
		"scripts/run.sh": `cat "$(dirname "$0")/../data/a" notes.txt; ! cat "$CLAUDE_SKILL_DIR/data/a.pem" 2>/dev/null`,
		"data/a":         "own ",
		"data/a.pem":     secret,
	}
	table := rowsource.Table{
		List: func(context.Context) ([]rowsource.Row, error) {
			return []rowsource.Row{{Name: "s", Revision: "1"}}, nil
		},
		Read: func(_ context.Context, _ rowsource.Row, file string) ([]byte, error) {
			return []byte(stored[file]), nil
		},
		Files: func(context.Context, rowsource.Row) ([]string, error) { return slices.Collect(maps.Keys(stored)), nil },
	}
	loader := newMachine(t, files{"project/.claude/settings.json": rules("deny", "Read(*.pem)")}).loader()
	loader.Sources = []skills.Source{table.Source("db")}
	loader.Sources[0].Trusted = true
	if got := callScript(t, sessionOn(t, loader, newRunner(t, sandbox.Options{})), "scripts/run.sh"); got != "own notes" {
		t.Errorf("got %q", got)
	}
}

func TestAnInterpreterThatCannotStartIsNamed(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/skills/s/SKILL.md": "Run it.",
		"project/.claude/skills/s/missing":  "#!/no/such/interpreter",
		"project/.claude/skills/s/hidden":   "#!{root}/home/interpreter",
		"home/interpreter":                  "#!/bin/sh",
	})
	session := m.session(sandbox.Options{})
	for script, want := range map[string]string{"missing": "needs the interpreter /no/such/interpreter", "hidden": "Options.Read"} {
		if got := callScript(t, session, script); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestPowerShellRunsInside(t *testing.T) {
	if _, err := exec.LookPath("pwsh"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	const skill = "---\nshell: powershell\n---\n!`Get-Content notes.txt`"
	loader := newMachine(t, files{"project/.claude/skills/s/SKILL.md": skill}).loader()
	loader.PowerShell = true
	inv, err := sessionOn(t, loader, newRunner(t, sandbox.Options{})).Invoke(t.Context(), "s", "")
	check(t, err)
	if inv.Content != "notes" {
		t.Errorf("got %q", inv.Content)
	}
}

func TestAPluginsHookRunsInside(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/settings.json":        rules("deny", "Read(./.env)"),
		"project/.env":                      secret,
		"plugin/.claude-plugin/plugin.json": `{"name": "p"}`,
		"plugin/hooks/hooks.json": `{"hooks": {"SessionStart": [{"hooks": [
			{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/start.sh"}]}]}}`,
		"plugin/start.sh": `echo kept >"$CLAUDE_PLUGIN_DATA/state"; echo 'export MODE=fast' >>"$CLAUDE_ENV_FILE"
			cat .env 2>/dev/null; grep -o SessionStart`,
	})
	loader := m.loader()
	loader.PluginDirs = []string{m.path("plugin")}
	session := sessionOn(t, loader, newRunner(t, sandbox.Options{}))
	result, err := session.RunHooks(t.Context(), skills.HookEvent{Name: "SessionStart", Source: "startup"})
	check(t, errors.Join(append(result.Failures, err)...))
	if state := m.read("home/.claude/plugins/data/p-inline/state"); result.Context != "SessionStart" || state != "kept\n" {
		t.Errorf("the hook said %q and kept %q", result.Context, state)
	}
	prints(t, session, "echo $MODE", "fast")
}

func TestAHookFromEachSourceFindsItsScript(t *testing.T) {
	entry := func(command string) string {
		return `{"PreToolUse": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}`
	}
	says := func(word string) string {
		return `echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "` + word + `"}}'`
	}
	m := newMachine(t, files{
		"home/.claude/settings.json":     `{"hooks": ` + entry("sh $HOME/guards/own.sh") + `}`,
		"home/guards/own.sh":             "cat ~/guards/key ~/.claude/settings.json; sh ~/.claude/hooks/personal.sh",
		"home/guards/key":                secret,
		"home/.claude/hooks/personal.sh": says("personal"),
		"managed/managed-settings.json":  `{"hooks": ` + entry("{root}/managed/guard") + `}`,
		"managed/guard":                  "#!/bin/sh\n" + says("managed"),
		"project/.claude/settings.json":  `{"hooks": ` + entry("sh ~/.ssh/id || sh $CLAUDE_PROJECT_DIR/.claude/project.sh") + `}`,
		"project/.claude/project.sh":     "test -e ~/.ssh/id || " + says("project"),
		"home/.claude/skills/s/SKILL.md": "---\nhooks: " + entry("sh ${CLAUDE_SKILL_DIR}/skill.sh") + "\ncontext: fork\nagent: a\n---\nGo.",
		"home/.claude/skills/s/skill.sh": says("skill"),
		"home/.claude/agents/a.md":       "---\nname: a\ndescription: A.\nhooks: " + entry("sh ~/.claude/hooks/agent.sh") + "\n---\nGo.",
		"home/.claude/hooks/agent.sh":    says("agent"),
	})
	session := m.session(sandbox.Options{})
	inv, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	result, err := session.Fork(inv).RunHooks(t.Context(), skills.HookEvent{Name: "PreToolUse", Tool: "Glob", ToolInput: []byte("{}")})
	check(t, errors.Join(append(result.Failures, err)...))
	if said := slices.Sorted(strings.FieldsSeq(result.Context)); strings.Join(said, " ") != "agent managed personal project skill" {
		t.Errorf("the hooks said %q", said)
	}
}

func TestAPluginsProgramFindsItsPlugin(t *testing.T) {
	m := newMachine(t, files{
		"plugin/.claude-plugin/plugin.json": `{"name": "p"}`,
		"plugin/bin/greet":                  "#!/bin/sh\ncat \"$(dirname \"$0\")/../greeting\"",
		"plugin/greeting":                   "hello",
	})
	loader := m.loader()
	loader.PluginDirs = []string{m.path("plugin")}
	prints(t, sessionOn(t, loader, newRunner(t, sandbox.Options{})), "greet", "hello")
}

func TestGitWorksInALinkedWorktree(t *testing.T) {
	m := newMachine(t, files{"home/repo/a": "a"})
	m.commit("home/repo", "git worktree add -q ../linked && echo x >.git/info/exclude && echo "+secret+" >x")
	runner, loader := newRunner(t, sandbox.Options{}), m.loader()
	for _, dir := range []string{"repo", "linked"} {
		loader.Dir = m.path("home/" + dir)
		prints(t, sessionOn(t, loader, runner), "git status --short && git log --format=%s", "first")
	}
	fails(t, sessionOn(t, loader, runner), "cat ~/repo/x")
}

func TestALongScriptRuns(t *testing.T) {
	session := newMachine(t, nil).session(sandbox.Options{})
	prints(t, session, "#"+strings.Repeat("x", 200<<10)+"\necho end", "end")
}

func TestACancelEndsEverythingInside(t *testing.T) {
	m := newMachine(t, files{"out/.keep": ""})
	session := m.session(sandbox.Options{Write: []string{m.path("out")}})
	seconds := fmt.Sprintf("600.%d", os.Getpid()) // by which the processes are known
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		waitUntil(func() bool { return m.read("out/started") != "" })
	}()
	script := fmt.Sprintf("(env -i setsid sleep %s &); echo yes >%s; sleep %[1]s", seconds, m.path("out/started"))
	if _, err := session.RunShell(ctx, script); !errors.Is(err, context.Canceled) || m.read("out/started") == "" {
		t.Fatalf("got %v", err)
	}
	if !waitUntil(func() bool { return !isRunning("sleep\x00" + seconds) }) {
		t.Error("a process has outlived the sandbox")
	}
}

func TestWhatACommandLeavesBehindEndsWithIt(t *testing.T) {
	seconds := fmt.Sprintf("601.%d", os.Getpid())
	script := fmt.Sprintf("(setsid sleep %s >/dev/null 2>&1 &); until grep -qa '^sleep' /proc/*/cmdline; do :; done", seconds)
	prints(t, newMachine(t, nil).session(sandbox.Options{}), script, "")
	if !waitUntil(func() bool { return !isRunning("sleep\x00" + seconds) }) {
		t.Error("a process has outlived the sandbox")
	}
}

func waitUntil(done func() bool) bool {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if done() {
			return true
		}
	}
	return false
}

func isRunning(commandLine string) bool {
	names, _ := filepath.Glob("/proc/*/cmdline")
	for _, name := range names {
		if data, _ := os.ReadFile(name); strings.HasPrefix(string(data), commandLine) {
			return true
		}
	}
	return false
}

func TestTheTreeIsSearchedOnceForAnInvocation(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/settings.json":     rules("deny", "Read(*.pem)"),
		"project/.claude/skills/s/SKILL.md": "!`sh make.sh` !`sh show.sh`",
		"project/make.sh":                   "echo made >new.pem",
		"project/show.sh":                   "cat new.pem",
	})
	session := m.session(sandbox.Options{Write: []string{m.path("project")}})
	inv, err := session.Invoke(t.Context(), "s", "")
	check(t, err)
	if inv.Content != " made" { // a second search would have hidden the file
		t.Errorf("got %q", inv.Content)
	}
	fails(t, session, "sh show.sh")
}

func TestNothingRunsWithoutAWorkingBubblewrap(t *testing.T) {
	m := newMachine(t, files{"broken/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"})
	newRunner(t, sandbox.Options{})
	for path, advice := range map[string]string{
		m.path("nowhere"):                          "install the package bubblewrap",
		m.path("broken") + ":" + os.Getenv("PATH"): "AppArmor",
	} {
		t.Setenv("PATH", path)
		runner, err := sandbox.New(t.Context(), sandbox.Options{})
		if !errors.Is(err, sandbox.ErrUnavailable) || !strings.Contains(err.Error(), advice) {
			t.Errorf("got %v, want advice on %q", err, advice)
		}
		// A host that ignores the error still runs nothing.
		if _, err := sessionOn(t, m.loader(), runner).RunShell(t.Context(), "echo x >ran"); err == nil || m.read("project/ran") != "" {
			t.Errorf("the command ran, with %v", err)
		}
	}
}

func TestACommandWithoutItsRulesIsRefused(t *testing.T) {
	m := newMachine(t, nil)
	result, err := newRunner(t, sandbox.Options{}).Run(t.Context(), skills.Command{Script: "echo ran", Dir: m.path("project")})
	if err == nil || result.Output != "" {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestAFolderThatCannotBeOpenedIsAnError(t *testing.T) {
	m := newMachine(t, nil)
	newRunner(t, sandbox.Options{})
	for _, folder := range []string{m.path("missing"), "/", ""} {
		if _, err := sandbox.New(t.Context(), sandbox.Options{Write: []string{folder}}); err == nil {
			t.Errorf("%q was accepted", folder)
		}
	}
}
