package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func decodeAs[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatalf("%v in %.200s", err, data)
	}
	return value
}

// scratchRoot returns a folder with home, managed and project in it, and points the environment there.
func scratchRoot(t *testing.T) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	for _, dir := range []string{"home", "managed", "project/.git"} {
		if err == nil {
			err = os.MkdirAll(filepath.Join(root, dir), 0o755)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR", "SLASH_COMMAND_TOOL_CHAR_BUDGET", "CLAUDE_CODE_DISABLE_POLICY_SKILLS", "CLAUDE_CODE_USE_POWERSHELL_TOOL",
	} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("USERPROFILE", filepath.Join(root, "home"))
	t.Setenv("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS", "1")
	return root
}

// projectWith returns a function that runs skillctl in a new project with these skills.
func projectWith(t *testing.T, files map[string]string) func(stdin string, args ...string) (status int, stdout, stderr string) {
	root := scratchRoot(t)
	for name, text := range files {
		dir := filepath.Join(root, "project", ".claude", "skills", name)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return func(stdin string, args ...string) (int, string, string) {
		var stdout, stderr strings.Builder
		args = append([]string{"--dir", filepath.Join(root, "project"), "--managed-dir", filepath.Join(root, "managed")}, args...)
		status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
		return status, stdout.String(), stderr.String()
	}
}

func TestCommandLine(t *testing.T) {
	skillctl := projectWith(t, map[string]string{
		"echo": "---\ndescription: Use when: asked to repeat\n---\n[$0][$1]",
		"run":  "---\ndescription: Runs a program\n---\n!`echo hi`",
	})
	for _, c := range []struct {
		args           []string
		status         int
		stdout, stderr string
	}{
		{[]string{"list"}, 0, "- echo: Use when: asked to repeat\n- run: Runs a program\n", "SKILL.md:2: repaired:"},
		{[]string{"list", "--context-tokens", "1"}, 0, "- echo\n- run\n", ""},
		{[]string{"list", "--context-tokens=1", "--no-budget", "--xml"}, 0, "<name>run</name><description>Runs a program", ""},
		{[]string{"list", "--json"}, 0, `"budget":8000`, ""},
		{[]string{"render", "echo", "a b"}, 0, "[a][b]\n", ""},
		{[]string{"render", "/echo", "a b", `C:\x y\`}, 0, `[a b][C:\x y\]`, ""},
		{[]string{"render", "echo", "--fix", "-v", "--json"}, 0, `"content":"[--fix][-v]"`, ""},
		{[]string{"render", "echo", "--", "--json", "--trust"}, 0, "[--json][--trust]\n", ""},
		{[]string{"render", "--", "echo", "--json", "--"}, 0, "[--json][--]\n", ""},
		{[]string{"render", "echo", "--help", "--effort", "low", "--session-id=x", "-y"}, 0, "[--help][-y]\n", ""},
		{[]string{"render", "run", "--trust"}, 0, "hi", ""},
		{[]string{"render", "ecoh"}, 1, "", `did you mean "echo"`},
		{[]string{"render", "--json", "ecoh"}, 1, `"code":"unknown"`, ""},
		{[]string{"render", "run"}, 1, "", "pass --trust"},
		{[]string{"search", "program"}, 0, "- run: Runs a program\n", ""},
		{[]string{"list", "--dir", "no-such-folder"}, 1, "", "no-such-folder"},
		{[]string{"pack", "--json", t.TempDir()}, 1, `"code":"invalid"`, "SKILL.md"},
		{[]string{"render"}, 2, "", "Usage: skillctl render"},
		{[]string{"render", "echo", "--effort"}, 2, "", "needs an argument"},
		{[]string{"list", "extra"}, 2, "", `"extra"`},
		{[]string{"list", "--effort", "huge"}, 2, "", "low, medium"},
		{[]string{"lsit"}, 2, "", `no command "lsit"; did you mean`},
		{[]string{"list", "--xlm"}, 2, "", "--xlm"},
		{[]string{"completion", "csh"}, 2, "", "bash, zsh"},
		{[]string{"--version"}, 0, "skillctl (devel)", ""},
		{[]string{"--version", "--json"}, 0, `{"version":`, ""},
		{[]string{"help"}, 0, "Use skills:", ""},
		{[]string{"help", "sync"}, 0, "--check", ""},
		{[]string{"-h"}, 0, "Use skills:", ""},
		{nil, 2, "", "Usage"},
		{[]string{"render", "--help"}, 0, "-plugin-dir", ""},
	} {
		status, stdout, stderr := skillctl("", c.args...)
		if status != c.status || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) {
			t.Errorf("skillctl %q: status %d, stdout %q, stderr %q; want %d, %q, %q",
				c.args, status, stdout, stderr, c.status, c.stdout, c.stderr)
		}
	}
}

func TestOpenLayout(t *testing.T) {
	skillctl := projectWith(t, map[string]string{"docs/pdf": "Fills in forms."})
	_, without, _ := skillctl("", "list")
	_, with, _ := skillctl("", "list", "--open-layout")
	if without != "" || with != "- pdf: Fills in forms.\n" {
		t.Errorf("the listing is %q, and %q with --open-layout", without, with)
	}
}

func TestSessionGoesOnAfterBadLines(t *testing.T) {
	skillctl := projectWith(t, map[string]string{"a": "text"})
	lines := []string{"\uFEFF" + `{"op":"list"}` + "\r", "", "nonsense", "[]", `{"op":"model"}`, `{"op":"model","skill":1}`,
		strings.Repeat("x", maxRequestSize+1), `{"op":"resume"}`, `{"op":"model","skill":"a"}`}
	_, stdout, _ := skillctl(strings.Join(lines, "\n"), "session")
	var codes []string
	for line := range strings.Lines(stdout) {
		codes = append(codes, decodeAs[struct{ Error struct{ Code string } }](t, []byte(line)).Error.Code)
	}
	if diff := cmp.Diff([]string{"", "request", "request", "request", "request", "limit", "request", ""}, codes); diff != "" {
		t.Error(diff)
	}
}

func TestSessionGivesAHookTheFieldsOfItsEvent(t *testing.T) {
	const hook = `[{command: "cat >&2; exit 2"}]`
	const skill = "---\nhooks: {Stop: " + hook + ", PreCompact: " + hook + ", SessionEnd: " + hook + "}\n---\nx"
	skillctl := projectWith(t, map[string]string{"a": skill})
	for fields, want := range map[string]string{
		`"event":"Stop","lastMessage":"Done.","stopHookActive":true`: `"last_assistant_message":"Done.","stop_hook_active":true`,
		`"event":"Stop","agent":"vet","agentId":"7"`:                 `"agent_id":"7","agent_type":"vet"`,
		`"event":"PreCompact","trigger":"manual"`:                    `"trigger":"manual"`,
		`"event":"SessionEnd","reason":"clear"`:                      `"reason":"clear"`,
	} {
		_, stdout, _ := skillctl(`{"op":"user","input":"/a"}`+"\n"+`{"op":"hook",`+fields+"}", "session", "--trust")
		if !strings.Contains(strings.ReplaceAll(stdout, `\"`, `"`), want) {
			t.Errorf("for %s, the hook did not get %s:\n%s", fields, want, stdout)
		}
	}
}

func TestSessionResumesInAnotherRun(t *testing.T) {
	skillctl := projectWith(t, map[string]string{"a": "text"})
	const invoke = `{"op":"model","skill":"a"}` + "\n"
	_, first, _ := skillctl(invoke+`{"op":"save"}`, "session")
	saved := strings.Split(first, "\n")[1]
	_, second, _ := skillctl(`{"op":"resume",`+saved[1:]+"\n"+invoke, "session")
	if !strings.Contains(first, `"repeat":false`) || !strings.Contains(second, `"repeat":true`) {
		t.Errorf("first run:\n%s\nsecond run:\n%s", first, second)
	}
}
