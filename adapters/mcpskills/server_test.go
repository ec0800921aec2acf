package mcpskills_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/search"
)

const userOnly = "disable-model-invocation: true\n"

func TestNoAnswerIsARepeat(t *testing.T) {
	s := serve(t, files{"tea/SKILL.md": skillText("tea", "", "Brew $ARGUMENTS.")}, skills.Loader{}, skills.SessionOptions{})
	contains(t, s.tools(), "- tea: About tea.")
	for range 2 {
		text, _ := s.call("Skill", map[string]string{"skill": "tea", "args": "mint"})
		contains(t, text, "Brew mint.")
	}
}

func TestNoRouteOffersTheModelAHiddenSkill(t *testing.T) {
	s := serve(t, files{
		"tea/SKILL.md":         skillText("tea", "", "Brew."),
		"tea/inner/SKILL.md":   skillText("inner", userOnly, "SECRET"),
		"tea/inner/notes.md":   "SECRET",
		"deploy/SKILL.md":      skillText("deploy", userOnly, "SECRET"),
		"deploy/notes.md":      "SECRET",
		"overridden/SKILL.md":  skillText("overridden", "", "SECRET"),
		"denied/SKILL.md":      skillText("denied", "", "SECRET"),
		"misplaced/SKILL.md":   "# Title\n---\n" + userOnly + "---\nSECRET",
		"questioned/SKILL.md":  skillText("questioned", "", "SECRET"),
		"background/SKILL.md":  skillText("background", "user-invocable: false\n", "Facts."),
		"conditional/SKILL.md": skillText("conditional", "paths: '*.go'\n", "Go."),
	}, skills.Loader{Settings: skills.Settings{
		Overrides: map[string]skills.Override{"overridden": skills.OverrideUserOnly},
		Deny:      []skills.Rule{{Tool: "Skill", Pattern: "denied"}}, Ask: []skills.Rule{{Tool: "Skill", Pattern: "questioned"}},
	}}, skills.SessionOptions{Search: new(search.Index).Search})

	// The user's own invocation must open nothing to the model.
	text, err := s.prompt("deploy", nil)
	must(t, err)
	contains(t, text, "SECRET")
	equal(t, []string{"conditional", "denied", "deploy", "misplaced", "overridden", "questioned", "tea"}, s.prompts())

	equal(t, []string{"skill://background/SKILL.md", "skill://conditional/SKILL.md", "skill://tea/SKILL.md"}, s.listed())
	found, _ := s.call("SkillSearch", map[string]string{"query": "secret about"})
	lacks(t, s.tools()+found, "deploy", "overridden", "denied", "misplaced")
	for _, name := range []string{"deploy", "overridden", "denied", "misplaced", "questioned"} {
		_, err := s.ask("skills/get", params{URI: "skill://" + name + "/SKILL.md"})
		isInvalidParams(t, err)
		_, err = s.read("skill://" + name + "/SKILL.md")
		isInvalidParams(t, err)
		for _, tool := range []string{"Skill", "SkillFile"} {
			text, failed := s.call(tool, map[string]string{"skill": name, "path": "SKILL.md"})
			equal(t, true, failed)
			lacks(t, text, "SECRET")
		}
		contains(t, s.reported(), name+": it is not offered to the model")
	}
	for _, name := range []string{"inner/SKILL.md", "inner/notes.md", "../deploy/notes.md", "%2e%2e/deploy/notes.md"} {
		_, err := s.read("skill://tea/" + name)
		isInvalidParams(t, err)
		text, _ := s.call("SkillFile", map[string]string{"skill": "tea", "path": name})
		lacks(t, text, "SECRET")
	}
}

func TestAHiddenCommandIsNotAFileOfTheSkillAroundIt(t *testing.T) {
	dir := write(t, t.TempDir(), files{"SKILL.md": skillText("kit", "", "Kit."), "commands/wipe.md": "---\n" + userOnly + "---\nSECRET"})
	source := skills.Source{Name: "kit", Dir: dir, Skills: []string{"."}, Commands: []string{"commands"}}
	s := serve(t, nil, skills.Loader{Sources: []skills.Source{source}}, skills.SessionOptions{})
	equal(t, 1, len(s.listed()))
	contains(t, s.reported(), "commands/wipe.md is not served")
}

func TestAPromptsArgumentsAreOnlyArguments(t *testing.T) {
	s := serve(t, files{
		"echo/SKILL.md":   skillText("echo", "", "Got $ARGUMENTS."),
		"deploy/SKILL.md": skillText("deploy", "", "DEPLOYED"),
		"move/SKILL.md":   skillText("move", "arguments: [from, to]\n", "<$from> <$to> <$2>"),
	}, skills.Loader{}, skills.SessionOptions{})
	for _, c := range []struct {
		name string
		args map[string]string
		want string
	}{
		{"echo", map[string]string{"args": "/deploy prod"}, "Got /deploy prod."},
		{"move", map[string]string{"from": "it's here", "to": "/deploy", "args": "now"}, "<it's here> </deploy> <now>"},
		{"move", map[string]string{"to": "b"}, "<> <b>"},
		{"move", map[string]string{"from": "", "to": "", "args": "a b"}, "<a> <b>"},
	} {
		text, err := s.prompt(c.name, c.args)
		must(t, err)
		contains(t, text, c.want)
		lacks(t, text, "DEPLOYED")
	}
	_, err := s.prompt("move", map[string]string{"form": "a"})
	isInvalidParams(t, err)
}

func TestPrivateFilesStayOnTheServer(t *testing.T) {
	private := []string{".env", "sub/.env.local", ".git/config", "node_modules/x/y.js", "ignored.json", "denied.txt"}
	all := files{"tea/SKILL.md": skillText("tea", "", "Brew."), "tea/.gitignore": "ignored.json\n", "tea/a b#.md": "Public.",
		"tea/.env.example": ""}
	for _, name := range private {
		all["tea/"+name] = "SECRET"
	}
	memory := fstest.MapFS{
		"mint/SKILL.md": {Data: []byte(skillText("mint", "", "Pick."))},
		"mint/.env":     {Data: []byte("SECRET")},
		"mint/link.md":  {Data: []byte(".env"), Mode: os.ModeSymlink},
	}
	s := serve(t, all, skills.Loader{
		Sources:  []skills.Source{{Name: "memory", FS: memory}},
		Settings: skills.Settings{Deny: []skills.Rule{{Tool: "Read", Pattern: "//**/denied.txt"}}},
	}, skills.SessionOptions{})
	for link, target := range map[string]string{"link.md": ".env", "link2.md": "denied.txt", "link3.md": ".git/config"} {
		if os.Symlink(target, filepath.Join(s.dir, "tea", link)) == nil { // Windows may not allow it
			private = append(private, link)
		}
	}
	equal(t, []string{"skill://mint/SKILL.md", "skill://tea/SKILL.md", "skill://tea/.env.example", "skill://tea/.gitignore",
		"skill://tea/a%20b%23.md"}, s.listed())
	text, _ := s.call("SkillFile", map[string]string{"skill": "tea"})
	equal(t, "SKILL.md\n.env.example\n.gitignore\na b#.md", text)
	for _, name := range private {
		_, err := s.read("skill://tea/" + name)
		isInvalidParams(t, err)
		for _, path := range []string{name, "./" + name, filepath.Join(s.dir, "tea", name)} {
			text, failed := s.call("SkillFile", map[string]string{"skill": "tea", "path": path})
			equal(t, true, failed)
			lacks(t, text, "SECRET")
		}
	}
	text, _ = s.call("SkillFile", map[string]string{"skill": "tea", "path": filepath.Join(s.dir, "tea", "a b#.md")})
	equal(t, "Public.", text)
	contains(t, s.reported(), "tea: .env is not served", "tea: ignored.json is not served: git ignores it", "mint: .env is not served")
}

func TestAConformingFileIsServedAsItIs(t *testing.T) {
	for _, original := range []string{
		skillText("tea", "# a comment\nversion: 1.10\nmetadata:\n  tags: [a, b]\nallowed-tools:\n- Read\n", "Brew."),
		strings.ReplaceAll(skillText("tea", "", "Brew."), "\n", "\r\n"),
		"---\nname: tea\ndescription: >\n  Two\n  lines.\n---\nBrew.",
	} {
		s := serve(t, files{"tea/SKILL.md": original}, skills.Loader{}, skills.SessionOptions{})
		text, err := s.read("skill://tea/SKILL.md")
		must(t, err)
		equal(t, original, text)
		equal(t, "", s.reported())
	}
}

func TestARewrittenFileKeepsItsMeaning(t *testing.T) {
	s := serve(t, files{"My Tea/SKILL.md": "---\nname: Other\ndescription: Use when: thirsty\nargument-hint: [kind] [cups]\n" +
		"Disallowed_Tools: Bash(rm *), Write\nuser-invocable: no\ncontext: fork\nowner: me\n---\nBrew $0.\n"}, skills.Loader{},
		skills.SessionOptions{})
	text, err := s.read("skill://my-tea/SKILL.md")
	must(t, err)
	equal(t, `---
argument-hint: "[kind] [cups]"
context: "fork"
description: "Use when: thirsty"
disallowed-tools: ["Bash(rm *)","Write"]
name: "my-tea"
"owner": "me"
user-invocable: false
---
Brew $0.
`, text)
	contains(t, s.reported(), "My Tea: the extension does not allow its name", "My Tea: the extension gets its frontmatter rewritten")
}

func TestEverySkillGetsAPlaceOfItsOwn(t *testing.T) {
	memory := fstest.MapFS{}
	for _, name := range []string{"A_b", "a-b", "git", "git:commit", "kit:lint", "KIT:lint", "茶"} {
		memory[name+"/SKILL.md"] = &fstest.MapFile{Data: []byte("Body of " + name)}
	}
	s := serve(t, nil, skills.Loader{Sources: []skills.Source{{Name: "memory", FS: memory}}}, skills.SessionOptions{})
	equal(t, len(memory), len(s.listed()))
	for root, name := range map[string]string{"a-b": "a-b", "git": "git", "git-commit": "git:commit", "kit/lint": "kit:lint"} {
		text, err := s.read("skill://" + root + "/SKILL.md")
		must(t, err)
		contains(t, text, "---\nBody of "+name)
	}
}

func TestTheListComesInPagesAndLeavesOutWhatIsTooLarge(t *testing.T) {
	skipIfShort(t)
	memory := fstest.MapFS{"big/SKILL.md": {Data: []byte("Big.")}, "heavy/SKILL.md": {Data: []byte("Heavy.")},
		"heavy/data": {Data: make([]byte, 16<<20)}}
	for i := range 512 {
		memory[fmt.Sprint("big/", i)] = &fstest.MapFile{}
	}
	for i := range 250 {
		memory[fmt.Sprint("s", i, "/SKILL.md")] = &fstest.MapFile{Data: []byte("Small.")}
	}
	s := serve(t, nil, skills.Loader{Sources: []skills.Source{{Name: "memory", FS: memory}}}, skills.SessionOptions{})
	first, err := s.ask("skills/list", params{})
	must(t, err)
	second, err := s.ask("skills/list", params{Cursor: first.NextCursor})
	must(t, err)
	equal(t, []any{198, 52, ""}, []any{len(first.Skills), len(second.Skills), second.NextCursor})
	contains(t, s.reported(), "big: it is left out of the extension: it is over the limit", "heavy: it is left out")
	_, err = s.ask("skills/list", params{Cursor: "other"})
	isInvalidParams(t, err)
}

func TestEditsReachTheClientAndSpareTheHostsOwn(t *testing.T) {
	s := serve(t, files{"tea/SKILL.md": skillText("tea", "", "Brew."), "gone/SKILL.md": "Gone."}, skills.Loader{},
		skills.SessionOptions{HostCommands: []string{"own"}})
	s.server.AddPrompt(&mcp.Prompt{Name: "own"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "The host's."}}}}, nil
	})
	write(t, s.dir, files{"tea/SKILL.md": skillText("tea", userOnly, "Brew."), "own/SKILL.md": "The skill's.", "new/SKILL.md": "New."})
	must(t, os.RemoveAll(filepath.Join(s.dir, "gone")))
	equal(t, []string{"new", "own", "tea"}, s.prompts())
	lacks(t, s.tools(), "- tea", "- gone")
	equal(t, []string{"skill://new/SKILL.md", "skill://own/SKILL.md"}, s.listed())
	text, err := s.prompt("own", nil)
	must(t, err)
	equal(t, "The host's.", text)
}

func TestWhatCannotBeEnforcedIsSaid(t *testing.T) {
	s := serve(t, files{
		"audit/SKILL.md": skillText("audit", "context: fork\ndisallowed-tools: Write\nallowed-tools: Bash(make *)\n",
			"State: !`make state` See @${CLAUDE_SKILL_DIR}/a.png"),
		"audit/a.png": "\x89PNG\r\n\x1a\n\x00",
	}, skills.Loader{}, skills.SessionOptions{Renderer: runner("clean", nil)})
	result, err := s.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "Skill", Arguments: map[string]string{"skill": "audit"}})
	must(t, err)
	contains(t, result.Content[0].(*mcp.TextContent).Text, "a task for a subagent", "State: clean", "do not use these tools: Write")
	equal(t, "image/png", result.Content[len(result.Content)-1].(*mcp.ImageContent).MIMEType)
	contains(t, s.reported(), "audit: its hooks and disallowed-tools are not enforced")
}

func TestWhatAPluginHasBesideSkillsIsSaid(t *testing.T) {
	plugin := write(t, t.TempDir(), files{
		".claude-plugin/plugin.json": `{"name": "kit"}`,
		"hooks/hooks.json":           `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}}`,
		".mcp.json":                  `{"db": {"command": "db", "env": {"TOKEN": "SECRET"}}}`,
		"agents/reader.md":           "---\nname: reader\ndescription: Reads.\ntools: Read\nmaxTurns: 3\n---\nOnly read.",
		"skills/survey/SKILL.md":     skillText("survey", "context: fork\nagent: kit:reader\n", "Survey."),
	})
	s := serve(t, nil, skills.Loader{PluginDirs: []string{plugin}}, skills.SessionOptions{})
	text, _ := s.call("Skill", map[string]string{"skill": "kit:survey"})
	contains(t, text, "Only read.", "Use only these tools for it: Read", "at most 3 turns")
	contains(t, s.reported(), "kit: its hooks are not run", "kit:reader: the agent is not offered",
		"plugin:kit:db: the MCP server is not started", "of its agent kit:reader are not enforced")
	lacks(t, s.reported(), "SECRET")
}

func TestARunnersErrorGoesToTheHostAlone(t *testing.T) {
	s := serve(t, files{"build/SKILL.md": skillText("build", "allowed-tools: Bash(make)\n", "!`make`")},
		skills.Loader{}, skills.SessionOptions{Renderer: runner("", errors.New("password hunter2"))})
	text, failed := s.call("Skill", map[string]string{"skill": "build"})
	_, err := s.prompt("build", nil)
	equal(t, true, failed && err != nil)
	lacks(t, fmt.Sprint(text, err), "hunter2")
	equal(t, 2, strings.Count(s.reported(), "hunter2"))
}
