//go:build unix

package mcpskills_test

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/servertest"
	"github.com/skills/skills/sandbox"
)

func TestAScriptRunsUnderItsSkillsRestrictions(t *testing.T) {
	const grant = "allowed-tools: Bash(sh *) Bash(bash *)\n"
	const guard = "hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: 'echo guarded >&2; exit 2'}]\n"
	all := files{
		"free/SKILL.md":      skillText("free", grant, "!`sh -c 'exit 1'`"), // it would fail if it ran again
		"free/.venv/run.sh":  "echo RAN",
		"guarded/SKILL.md":   skillText("guarded", grant+guard, "Go."),
		"limited/SKILL.md":   skillText("limited", grant+"disallowed-tools: Bash(* *run.sh)\n", "Go."),
		"user-only/SKILL.md": skillText("user-only", grant+userOnly, "Go."),
	}
	for _, name := range []string{"free", "guarded", "limited", "user-only"} {
		all[name+"/run.sh"] = "echo RAN"
	}
	s := serve(t, all, skills.Loader{}, skills.SessionOptions{ScriptTool: true, Renderer: skills.Renderer{Runner: skills.LocalShell{}}})
	for _, c := range []struct{ skill, path, want string }{
		{"free", "run.sh", "RAN"},
		{"free", ".venv/run.sh", "is not served"},
		{"guarded", "run.sh", "a hook blocked"},
		{"limited", "run.sh", "is denied by"},
		{"user-only", "run.sh", "disable-model-invocation"},
	} {
		text, failed := s.call("SkillScript", map[string]string{"skill": c.skill, "path": c.path})
		contains(t, text, c.want)
		equal(t, c.want != "RAN", failed)
	}
}

func TestTheCommandsSandbox(t *testing.T) {
	_, err := sandbox.New(t.Context(), sandbox.Options{})
	if errors.Is(err, sandbox.ErrUnavailable) && (os.Getenv("CI") == "" || runtime.GOOS != "linux") {
		t.Skip(err)
	}
	program := servertest.Build(t, "adapters/mcpskills/cmd/skills-mcp")
	project := write(t, t.TempDir(), files{
		".env":                         "SECRET",
		".claude/settings.json":        `{"permissions": {"deny": ["Read(./.env)"]}}`,
		".claude/skills/show/SKILL.md": skillText("show", "allowed-tools: Bash(sh *) Bash(bash *)\n", "!`sh ${CLAUDE_SKILL_DIR}/s.sh`"),
		".claude/skills/show/s.sh":     "cat .env; echo RAN",
	})
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", os.Getenv("HOME"))
	shared := []string{"--dir", project, "--trust", "--managed-dir", t.TempDir()}
	start := func(flags ...string) *served {
		transport := &mcp.CommandTransport{Command: exec.Command(program, slices.Concat(shared, flags)...)}
		session, err := newClient().Connect(t.Context(), transport, nil)
		must(t, err)
		t.Cleanup(func() { _ = session.Close() })
		return &served{t: t, session: session}
	}

	open := start()
	text, _ := open.call("Skill", map[string]string{"skill": "show"})
	contains(t, text, "SECRET")
	lacks(t, open.tools()+start("--sandbox", "--text-only").tools(), "SkillScript")

	confined := start("--sandbox")
	for tool, input := range map[string]map[string]string{"Skill": {"skill": "show"}, "SkillScript": {"skill": "show", "path": "s.sh"}} {
		text, _ := confined.call(tool, input)
		contains(t, text, "RAN")
		lacks(t, text, "SECRET")
	}

	t.Setenv("PATH", t.TempDir())
	output, err := exec.Command(program, append(shared, "--sandbox")...).CombinedOutput()
	equal(t, true, err != nil)
	contains(t, string(output), "bubblewrap")
}
