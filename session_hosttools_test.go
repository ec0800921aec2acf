package skills_test

import (
	"context"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func TestASubjectUnderAnotherKeyIsRefused(t *testing.T) {
	s := skills.NewSession(nil, nil)
	for _, call := range []string{
		`Read {"path": ".env"}`, `Read {}`, `Read `, `Read {"file_path": null}`, `Write {"filename": "a", "content": ""}`,
		`Bash {"cmd": "rm x"}`, `WebFetch {"link": "https://a.test"}`, `Grep {"pattern": "KEY", "file_path": ".env"}`,
		`Glob {"pattern": "*", "dir": "secrets"}`, `Grep {"paths": [".env"]}`, `LSP {"file_path": ".env"}`, `Agent {"agent": "a"}`,
		`Write {"file_path": "a", "content": "x", "Content": "y"}`,
	} {
		tool, input, _ := strings.Cut(call, " ")
		if _, err := s.ToolUse(tool, []byte(input)); err == nil {
			t.Errorf("%s gives no error", call)
		}
	}
	for _, input := range []string{`{"pattern": "x", "include": "*.go"}`, `{"pattern": "x", "path": null}`, ""} {
		equal(t, must(s.ToolUse("Grep", []byte(input)))(t), skills.ToolUse{Tool: "Grep"})
	}
}

func severalSubjects() map[string]skills.HostTool {
	return map[string]skills.HostTool{
		"move": {Tool: "Edit", Fields: map[string]string{"from": "file_path", "to": "file_path"}},
		"run":  {Tool: "Bash", Fields: map[string]string{"steps[]": "command"}},
		"save": {Tool: "Write", Field: "path", Fields: map[string]string{"text": "content"}},
	}
}

func TestDecideJudgesEveryUseOfACall(t *testing.T) {
	s := newMachine(t, files{
		"@t": front("allowed-tools: Bash(make *)", "x"),
		"home/.claude/settings.json": `{"permissions":
			{"allow": ["Bash(go test *)", "Edit(src/**)"], "ask": ["Bash(git push)"], "deny": ["Edit(locked)", "WebFetch", "save"]}}`,
	}).session(&skills.SessionOptions{HostTools: severalSubjects()})
	must(s.Slash(t.Context(), "/t"))(t)
	for call, want := range map[string]skills.Decision{
		`move {"from": "src/a", "to": "src/b"}`:    "allow",
		`move {"from": "src/a", "to": "b"}`:        "none",
		`move {"from": "src/a", "to": "locked"}`:   "deny",
		`move {"FROM": "locked", "to": "src/a"}`:   "deny",
		`run {"steps": ["make && go test ./..."]}`: "allow",
		`run {"steps": ["make", "git push", "x"]}`: "ask",
	} {
		tool, input, _ := strings.Cut(call, " ")
		uses := must(s.ToolUses(tool, []byte(input)))(t)
		equal(t, []any{call, s.Decide(t.Context(), uses...).Decision}, []any{call, want})
	}
	_, err := s.ToolUse("move", []byte(`{"from": "a", "to": "locked"}`))
	refused(t, err, skills.ErrRequest, "ToolUses")
	equal(t, s.Permit(t.Context(), skills.ToolUse{Tool: "Bash", Input: "go test"}).Decision, skills.DecisionNone)
	equal(t, []bool{s.Removes("WebFetch"), s.Removes("save"), s.Removes("move")}, []bool{true, true, false})
}

func TestCheckNamesWhatRulesWouldNotSee(t *testing.T) {
	const (
		command = `{"properties": {"command": {"type": "string"}, "timeout": {"type": ["integer", "null"]}, "mode": {"enum": ["a"]}}}`
		list    = `{"properties": {"command": {"type": "array"}}}`
		path    = `{"properties": {"path": {"type": "string"}}}`
	)
	for _, c := range []struct {
		name   string
		tool   skills.HostTool
		schema string
		want   string
	}{
		{"Bash", skills.HostTool{}, command, ""},
		{"mcp__db__query", skills.HostTool{}, path, ""},
		{"weather", skills.HostTool{Tool: skills.ToolOther}, path, ""},
		{"sh", skills.HostTool{Tool: "Bash", Fields: map[string]string{"command[]": "command"}}, list, ""},
		{"bash", skills.HostTool{}, command, `map it to "Bash"`},
		{"sh", skills.HostTool{Tool: "Shell"}, command, "ToolOther"},
		{"sh", skills.HostTool{Tool: "Bash"}, list, `"command[]"`},
		{"sh", skills.HostTool{Tool: "Bash"}, "", "schema"},
		{"view", skills.HostTool{Tool: "Read"}, path, `its field "path"`},
		{"view", skills.HostTool{Tool: "Read", Fields: map[string]string{"path": ""}}, path, `no field "file_path"`},
		{"view", skills.HostTool{Tool: "Read", Fields: map[string]string{"path": "file"}}, path, `"file" is not a field of Read`},
		{"weather", skills.HostTool{Tool: skills.ToolOther, Field: "path"}, path, "no Fields"},
	} {
		err := c.tool.Check(c.name, []byte(c.schema))
		if c.want == "" {
			check(t, err)
		} else {
			refused(t, err, skills.ErrRequest, c.name, c.want)
		}
	}
}

func TestSearchKeepsUserOnlySkillsOut(t *testing.T) {
	catalog := newMachine(t, files{"@a-mine": front("disable-model-invocation: true", "mine"), "@b-open": "open"}).load()
	s := skills.NewSession(catalog, &skills.SessionOptions{
		Search: func(_ context.Context, request skills.SearchRequest) ([]*skills.Skill, error) {
			equal(t, len(request.Skills), 1)
			return catalog.Skills(), nil // the user's own comes first, and must not take the one place
		},
	})
	equal(t, must(s.Search(t.Context(), "any", 1))(t).Text, "- b-open: open")
}
