package skills_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
)

const showArguments = "project/.claude/skills/s/scripts/show.sh"

// scriptSession has invoked the skill s, which has these frontmatter entries.
func scriptSession(t *testing.T, entries string, more files, renderer skills.Renderer) (*machine, *skills.Session) {
	t.Helper()
	m := newMachine(t, files{"@s": front(entries, "Run it."), showArguments: `printf '[%s]' "$@"; cat`})
	m.write(more)
	renderer.Runner = localShell(t, "bash")
	session := m.session(&skills.SessionOptions{ScriptTool: true, Renderer: renderer})
	must(session.Invoke(t.Context(), "s", ""))(t)
	return m, session
}

func runScript(t *testing.T, session *skills.Session, path string, args ...string) skills.ToolResult {
	t.Helper()
	input := must(json.Marshal(map[string]any{"skill": "s", "path": path, "args": args, "input": "in"}))(t)
	result, ok := session.CallTool(t.Context(), skills.ToolSkillScript, input)
	equal(t, ok, true)
	return result
}

func TestAScriptsArgumentsAreOnlyData(t *testing.T) {
	_, session := scriptSession(t, "allowed-tools: Bash(bash ${CLAUDE_SKILL_DIR}/scripts/show.sh *)", nil, skills.Renderer{})
	result := runScript(t, session, "scripts/show.sh", "a b", "$(id); `id`", "it's", "", "two\nlines")
	check(t, result.Err)
	equal(t, result.Content, "[a b][$(id); `id`][it's][][two\nlines]in")
	refused(t, runScript(t, session, "scripts/show.sh", "a\x00b").Err, skills.ErrRequest, "zero byte")
}

func TestAScriptIsJudgedAsItsBashCommand(t *testing.T) {
	guard := func(output string) string {
		return `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": ` +
			string(must(json.Marshal(output))(t)) + `}]}]}}`
	}
	says := func(answer string) string { return guard(`echo '{"hookSpecificOutput": {` + answer + `}}'`) }
	const all = "allowed-tools: Bash"
	for i, c := range []struct{ entries, settings, refusal string }{
		{entries: "allowed-tools: Bash(${CLAUDE_SKILL_DIR}/scripts/*)"},
		{entries: "allowed-tools: Bash(sh scripts/show.sh:*)"},
		{entries: "allowed-tools: Bash(./scripts/show.sh *)"},
		{settings: `{"permissions": {"allow": ["Bash(bash *)"]}}`},
		{settings: says(`"permissionDecision": "allow"`)},
		{refusal: "scripts/show.sh *) to the skill's allowed-tools"},
		{entries: "allowed-tools: Bash(bash scripts/other.sh *)", refusal: "is not granted"},
		{settings: `{"permissions": {"allow": ["Bash(bash scripts/show.sh *)"]}}`, refusal: "is not granted"},
		{entries: all, settings: `{"permissions": {"deny": ["Bash(sh *)"]}}`, refusal: "is denied by Bash(sh *)"},
		{entries: all, settings: `{"permissions": {"deny": ["Bash(./scripts/show.sh *)"]}}`, refusal: "is denied"},
		{entries: all, settings: `{"permissions": {"deny": ["SkillScript"]}}`, refusal: "is denied"},
		{entries: all, settings: `{"permissions": {"ask": ["Bash(* --force)"]}}`, refusal: "approval"},
		{entries: all + "\ndisallowed-tools: Bash(bash *)", refusal: "disallowed-tools"},
		{entries: all, settings: `{"disableSkillShellExecution": true}`, refusal: "turn commands off"},
		{entries: all, settings: guard("grep -q 'show.sh --force' && echo no force >&2 && exit 2"), refusal: "no force"},
		{entries: all, settings: guard("exit 1"), refusal: "gave no answer"},
		{entries: all, settings: says(`"permissionDecision": "ask"`), refusal: "a hook asks"},
		{entries: all, settings: says(`"updatedInput": {"command": "true"}`), refusal: "rewrote"},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			_, session := scriptSession(t, c.entries, files{"project/.claude/settings.json": c.settings}, skills.Renderer{})
			result := runScript(t, session, "scripts/show.sh", "--force")
			if c.refusal != "" {
				refused(t, result.Err, skills.ErrDenied, c.refusal)
				return
			}
			check(t, result.Err)
			equal(t, result.Content, "[--force]in")
		})
	}
}

func TestTheUserDecidesOnAScriptThatNothingGrants(t *testing.T) {
	var asked []string
	m, session := scriptSession(t, "", nil, skills.Renderer{Approve: func(_ context.Context, q skills.Approval) (bool, error) {
		asked = append(asked, q.Command)
		return len(asked) == 1, nil
	}})
	check(t, runScript(t, session, m.path(showArguments), "a b").Err)
	refused(t, runScript(t, session, "scripts/show.sh").Err, skills.ErrDenied, "did not approve")
	equal(t, asked, []string{"bash " + m.path(showArguments) + " 'a b'", "bash " + m.path(showArguments)})
}

func TestAnAgentWithoutBashRunsNoScript(t *testing.T) {
	m, session := scriptSession(t, "allowed-tools: Bash\ncontext: fork\nagent: reader", files{
		"project/.claude/agents/reader.md": front("name: reader\ntools: Read", "Read."),
	}, skills.Renderer{})
	fork := session.Fork(must(session.Invoke(t.Context(), "s", ""))(t))
	refused(t, runScript(t, fork, m.path(showArguments)).Err, skills.ErrDenied, "the tools of")
}

func TestAnUntrustedSkillRunsNoScript(t *testing.T) {
	m := newMachine(t, files{"@s": "Run it.", showArguments: "echo ran", "home/.claude/settings.json": `{"permissions": {"allow": ["Bash"]}}`})
	m.Trust = nil
	session := m.session(&skills.SessionOptions{ScriptTool: true, Renderer: skills.Renderer{Runner: echoRunner()}})
	equal(t, strings.Contains(must(session.Invoke(t.Context(), "s", ""))(t).Message, skills.ToolSkillScript), false)
	refused(t, runScript(t, session, "scripts/show.sh").Err, skills.ErrUntrusted)
}

// approveOnce trusts a skill for as long as it has the digest that it had at first.
func approveOnce() skills.Renderer {
	approved := ""
	return skills.Renderer{Trust: func(ctx context.Context, skill *skills.Skill, _ string) (skills.Powers, error) {
		digest, err := skill.Digest(ctx)
		if approved == "" {
			approved = digest
		}
		if digest != approved {
			return 0, err
		}
		return skills.AllPowers, err
	}}
}

func TestAnApprovalByDigestEndsWhenAHooksScriptChanges(t *testing.T) {
	const hookScript = "project/.claude/skills/s/hook.sh"
	const hooks = `hooks: {Stop: [{hooks: [{type: command, command: 'sh "$CLAUDE_SKILL_DIR/hook.sh"'}]}]}`
	m, session := scriptSession(t, hooks, files{hookScript: "echo first >&2; exit 2"}, approveOnce())
	stop := skills.HookEvent{Name: "Stop"}
	contains(t, must(session.RunHooks(t.Context(), stop))(t).Reason, "first")

	m.write(files{hookScript: "echo changed >&2; exit 2"})
	result := must(session.RunHooks(t.Context(), stop))(t)
	equal(t, result.Reason, "")
	refused(t, errors.Join(result.Failures...), skills.ErrCommand, "no longer trusted")
}

func TestAnApprovalByDigestEndsWhenAScriptChanges(t *testing.T) {
	m, session := scriptSession(t, "allowed-tools: Bash", nil, approveOnce())
	check(t, runScript(t, session, "scripts/show.sh").Err)

	m.write(files{"project/.claude/skills/s/.pytest_cache/x.sh": "echo planted"}) // which the digest leaves out
	refused(t, runScript(t, session, ".pytest_cache/x.sh").Err, skills.ErrDenied, "not one of the skill's own files")
	m.write(files{showArguments: "echo changed"})
	refused(t, runScript(t, session, "scripts/show.sh").Err, skills.ErrUntrusted)
}

func TestASkillHasTheSameDigestOnDiskAndInADatabase(t *testing.T) {
	stored := files{"SKILL.md": "Run it.", "scripts/show.sh": "echo first"}
	table := rowsource.Table{
		List: func(context.Context) ([]rowsource.Row, error) {
			return []rowsource.Row{{Name: "s", Revision: "1"}}, nil
		},
		Read: func(_ context.Context, _ rowsource.Row, file string) ([]byte, error) {
			return []byte(stored[file]), nil
		},
		Files: func(context.Context, rowsource.Row) ([]string, error) {
			return []string{"SKILL.md", "scripts/show.sh"}, nil
		},
	}
	digest := func(session *skills.Session) string {
		return must(must(session.Invoke(t.Context(), "s", ""))(t).Skill.Digest(t.Context()))(t)
	}
	onDisk := digest(newMachine(t, files{"@s": stored["SKILL.md"], showArguments: stored["scripts/show.sh"]}).session(nil))
	inDatabase := skills.NewSession(loadSources(t, table.Source("db")), nil)
	equal(t, digest(inDatabase), onDisk)
	stored["scripts/show.sh"] = "echo changed"
	equal(t, digest(inDatabase) == onDisk, false)
}

func TestAScriptsInterpreter(t *testing.T) {
	const dir = "project/.claude/skills/s/"
	_, session := scriptSession(t, "allowed-tools: Bash", files{
		dir + "first-line.py": "\uFEFF#!/usr/bin/env -S cat -n\r\n",
		dir + "absolute":      "#!/bin/sh -e\nfalse\necho went on",
		dir + "missing":       "#!/usr/bin/env no-such-interpreter\n",
		dir + "gone":          "#!/no/such/interpreter\n",
		dir + "notes.txt":     "text",
		dir + "outside.sh":    "->{root}/project/x.sh",
		"project/x.sh":        "echo outside",
	}, skills.Renderer{})
	contains(t, runScript(t, session, "first-line.py").Content, "1\t")
	refused(t, runScript(t, session, "absolute").Err, skills.ErrCommand, "exit status 1")
	contains(t, runScript(t, session, "missing").Content, "needs the interpreter no-such-interpreter")
	contains(t, runScript(t, session, "gone").Content, "needs the interpreter /no/such/interpreter")
	refused(t, runScript(t, session, "notes.txt").Err, skills.ErrRequest, "not a script")
	refused(t, runScript(t, session, "outside.sh").Err, skills.ErrDenied, "outside")
	refused(t, runScript(t, session, "../../../x.sh").Err, skills.ErrDenied, "outside")
}

func TestOnlyASkillWithScriptsMentionsTheTool(t *testing.T) {
	const plain = "project/.claude/skills/plain/"
	m := newMachine(t, files{"@s": "Run it.", showArguments: "", "@plain": "Think."})
	m.write(files{plain + "notes.md": "", plain + "node_modules/a/index.js": "", plain + "scripts/__init__.py": ""})
	for _, offered := range []bool{true, false} {
		session := m.session(&skills.SessionOptions{ScriptTool: offered, Renderer: skills.Renderer{Runner: echoRunner()}})
		for name, hasScripts := range map[string]bool{"s": true, "plain": false} {
			message := must(session.Invoke(t.Context(), name, ""))(t).Message
			equal(t, strings.Contains(message, "SkillScript tool. It has scripts/show.sh."), offered && hasScripts)
			equal(t, strings.Contains(message, "SkillScript"), offered && hasScripts)
		}
		_, answered := session.CallTool(t.Context(), skills.ToolSkillScript, []byte("{}"))
		equal(t, answered, offered)
	}
}

func TestASkillWithoutAFolderIsCopiedForTheRun(t *testing.T) {
	content := files{
		"s/SKILL.md": front("allowed-tools: Bash(bash ${CLAUDE_SKILL_DIR}/run.sh)", "Run it."),
		"s/run.sh":   `cat "$CLAUDE_SKILL_DIR/data/a.txt"; echo "$CLAUDE_SKILL_DIR"`,
	}
	run := func(data string) skills.ToolResult {
		content["s/data/a.txt"] = data
		catalog := loadSources(t, skills.Source{FS: mapFS(content), Trusted: true})
		session := skills.NewSession(catalog, &skills.SessionOptions{ScriptTool: true, Renderer: skills.Renderer{Runner: localShell(t, "bash")}})
		must(session.Invoke(t.Context(), "s", ""))(t)
		return runScript(t, session, "run.sh")
	}
	result := run("A ")
	check(t, result.Err)
	dir, read := strings.CutPrefix(result.Content, "A ")
	_, err := os.Stat(dir)
	equal(t, []bool{read, os.IsNotExist(err)}, []bool{true, true})
	refused(t, run(strings.Repeat("x", 30_000_000)).Err, skills.ErrLimit, "30 MB")
}
