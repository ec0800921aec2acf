package skills_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func TestPermit(t *testing.T) {
	m := newMachine(t, files{
		"project/.claude/skills/t*/SKILL.md": front(`allowed-tools: Bash(gh *) Bash("${CLAUDE_SKILL_DIR}/s.sh" run) Read(src/**) Read(${CLAUDE_SKILL_DIR}/**)
  Edit(/docs/*.md) Read(~/notes/) mcp__db mcp__git__get_* WebFetch(domain:*.e.test) Skill(x *) Bash(test *) PowerShell(echo *) * mcp__*
disallowed-tools: mcp__db__drop Bash(rm *) Ask*`, ""),
		"project/src/out":               "->../../home",
		"project/src/dangling":          "->../../nowhere",
		"project/src/alias":             "->.env",
		"project/src/.env":              "",
		"home/x":                        "",
		"project/.claude/settings.json": `{"permissions": {"deny": ["Read(.env)", "Read(/etc/**)", "Bash(gh auth *)"], "ask": ["Edit(docs/main.md)"], "allow": ["Write"]}}`,
	})
	s := m.session(nil)
	must(s.Slash(t.Context(), "/t*"))(t)
	dir := m.path("project/.claude/skills")
	for want, uses := range map[skills.Decision][]string{
		skills.DecisionAllow: {
			"Read src/a/b.go", "Read " + m.path("project/src/new"), "Grep src/a", "Read ~/notes/a", "Read " + dir + "/t*/x", "Write docs/a.md",
			"mcp__db__query ", "mcp__git__get_log ", "WebFetch https://api.e.test/a", "Skill xy", "Bash '" + dir + "/t*/s.sh' run",
			"Bash gh a $(gh b) 2>&1 <<< x", "Bash for i in 1 2; do gh pr $i $((1+2)); done", "PowerShell echo 'a; b' 2>$null",
		},
		skills.DecisionNone: {
			"Read src/../secret", "Read lib/src/a", "Read src/out/x", "Read src/dangling", "Read ", "Read " + dir + "/t2/x", "Edit src/a", "Edit /docs/a.md",
			"Write x", "mcp__dbx__query ", "mcp__git__push ", "WebFetch https://a.e.test@evil.test/", "Bash " + dir + "/t2/s.sh run", "Bash ",
			"Bash gh < f", "Bash gh >&f", "Bash gh() { gh; }", "Bash gh $((x))", "Bash gh ${x@P}", "Bash gh ${PATH:=.}", "Bash for PATH in .; do gh; done",
			"Bash export A=1; gh", "Bash gh <(id)", "Bash gh <<E\n$(id)\nE", "Bash gh @($(id))", `Bash gh "${x:-'$(id)'}"`, "Bash ./gh", "Bash sudo gh",
			"Bash gh a\r\nid", "Bash gh a \\\r\nid", "Bash gh a\r#; id", "Read src/out/..", "Read src/" + strings.Repeat("a/", 20_000),
			"Bash gh {auth,x}", "Bash gh au${x}", "Bash gh aut[h]", "Bash gh a; test -v 'a[$(id)]'", "PowerShell echo a'b'#; id", "PowerShell echo x >f>$null",
		},
		skills.DecisionAsk: {"Grep src", "Edit docs/main.md", "Write ./docs/main.md"},
		skills.DecisionDeny: {
			"Read src/.env", "Read src/alias", "Read /elsewhere/.env", "Grep /etc/passwd", "mcp__db__drop ", "AskUser ",
			"Bash X=1 rm a", `Bash \rm a`, "Bash /bin/rm a", "Bash timeout 5 rm a", "Bash sh -c 'gh; rm a'", "Bash rm a; 'unclosed", "Bash gh `rm a`",
		},
	} {
		for _, use := range uses {
			tool, input, _ := strings.Cut(use, " ")
			if got := s.Permit(t.Context(), skills.ToolUse{Tool: tool, Input: input}).Decision; got != want {
				t.Errorf("%q: %s, want %s", use, got, want)
			}
		}
	}
	equal(t, s.Permit(t.Context(), skills.ToolUse{Tool: "Bash", Input: "rm a"}),
		skills.Permission{Decision: skills.DecisionDeny, Rule: skills.Rule{Tool: "Bash", Pattern: "rm *"}, Origin: "the disallowed-tools of t*"})
	equal(t, []bool{s.Turn().Removes("AskUser"), s.Turn().Removes("Bash")}, []bool{true, false})
}

func TestDisallowedToolsReachOtherSkills(t *testing.T) {
	s := newMachine(t, files{
		"@guard": front("allowed-tools: Bash\ndisallowed-tools: Bash Skill(text)", "!`own`"), "@run": front("allowed-tools: Bash", "!`x`"), "@text": "",
	}).session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}})
	for range 2 {
		equal(t, must(s.Invoke(t.Context(), "guard", ""))(t).Content, "<own>")
	}
	for _, name := range []string{"run", "text"} {
		_, err := s.Invoke(t.Context(), name, "")
		refused(t, err, skills.ErrDenied, "disallowed-tools of guard")
	}
}

func TestTools(t *testing.T) {
	const dir = "project/.claude/skills/t/"
	m := newMachine(t, files{
		"@t": "Do $0", "@mine": front("disable-model-invocation: true\ndisallowed-tools: Read", "mine"), "project/.claude/commands/c.md": "c", "home/secret": "secret",
		dir + "ref/a.md": "reference", dir + "long": strings.Repeat("é", 50_001), dir + "png": "\x89PNG\x00", dir + ".env": "key",
		dir + "in": "->{root}/" + dir + "ref/a.md", dir + "out": "->{root}/home/secret", dir + "up": "->..",
		"home/.claude/settings.json": `{"permissions": {"deny": ["Read(.env)"]}}`,
	})
	everything := func(context.Context, skills.SearchRequest) ([]*skills.Skill, error) { return m.load().Skills(), nil }
	options := &skills.SessionOptions{FileTool: true, Search: everything, Lister: skills.Lister{Budget: 1}}
	s := m.session(options)
	contains(t, s.Prompt(), "call the SkillSearch tool")
	equal(t, s.Tools(), skills.NewSession(loadSources(t), options).Tools())
	for _, tool := range s.Tools() {
		equal(t, json.Valid(tool.InputSchema), true)
	}
	call := func(tool, input string) skills.ToolResult {
		result, ok := s.CallTool(t.Context(), tool, []byte(input))
		equal(t, ok, true)
		return result
	}
	absolute := string(must(json.Marshal(m.path(dir + "ref/a.md")))(t))
	for input, want := range map[string]string{
		`{"skill":"t"}`: ".env\nSKILL.md\nin\nlong\npng\nref/a.md", `{"skill":"t","path":"ref\\a.md"}`: "reference", `{"skill":"t","path":"in"}`: "reference",
		`{"skill":"t","path":` + absolute + `}`: "reference", `{"skill":"t","path":"long","offset":100000}`: "é",
		`{"skill":"t","path":"long"}`: strings.Repeat("é", 50_000) + "\n\n[There is more: call again with offset 100000.]",
	} {
		equal(t, call(skills.ToolSkillFile, input).Content, want)
	}
	for input, code := range map[string]skills.ErrorCode{
		`{"skill":"t","path":"out"}`: skills.ErrDenied, `{"skill":"t","path":"../mine/SKILL.md"}`: skills.ErrDenied, `{"skill":"t","path":"up/mine/SKILL.md"}`: skills.ErrDenied,
		`{"skill":"t","path":"/etc/hosts"}`: skills.ErrDenied, `{"skill":"t","path":".env"}`: skills.ErrDenied, `{"skill":"t","path":"png"}`: skills.ErrUnreadable,
		`{"skill":"t","path":"ref"}`: skills.ErrUnreadable, `{"skill":"t","path":"no"}`: skills.ErrUnknown, `{"skill":"c"}`: skills.ErrUnknown,
		`{"skill":"mine","path":"SKILL.md"}`: skills.ErrHidden, `{"skill":"t","offset":-1}`: skills.ErrRequest,
	} {
		refused(t, call(skills.ToolSkillFile, input).Err, code)
	}
	must(s.Slash(t.Context(), "/mine"))(t)
	equal(t, call(skills.ToolSkillFile, `{"skill":"mine"}`).Content, "SKILL.md")
	equal(t, call(skills.ToolSkillFile, `{"skill":"t","path":"in"}`).Content, "reference")
	refused(t, call(skills.ToolSkillFile, `{"skill":"t","path":".env"}`).Err, skills.ErrDenied, "Read(.env)")

	equal(t, call(skills.ToolSkill, `{"skill":"t","args":"it"}`).Invocation.Content, "Do it")
	for input, want := range map[string]string{
		`{"skill":"t","arguments":"it"}`: "Correct the input", "{}": "Correct the input", `{"skill":"mine"}`: "Do not call it again",
		`{"skill":"T"}`: `did you mean "t"`, `{"skill":"mina"}`: "\"mina\"\n\nUse a name exactly as it is listed",
	} {
		contains(t, call(skills.ToolSkill, input).Content, want)
	}
	equal(t, call(skills.ToolSkillSearch, `{"query":"x"}`).Content, "- t: Do $0\n- c: c")
	if _, ok := m.session(nil).CallTool(t.Context(), skills.ToolSkillFile, []byte(`{"skill":"t"}`)); ok {
		t.Error("a tool that was not offered answers")
	}
}
