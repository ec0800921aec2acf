package skills_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skills/skills"
)

func forksInto(agent string) string { return front("context: fork\nagent: "+agent, "Task") }

func TestAForkHasOnlyItsAgentsTools(t *testing.T) {
	m := newMachine(t, files{
		"@t": front("context: fork\nagent: vet\nallowed-tools: Write Bash\neffort: low", "Task"), "@inner": forksInto("wide"), "@run": "!`touch x`",
		"project/.claude/agents/a.md": front("name: vet\ntools: Read, Skill, Bash(git *), mcp__docs, Agent(a, b)\nmodel: haiku\neffort: max", "Prompt"),
		"project/.claude/agents/b.md": front("name: wide\ntools: [Read, Write]", "Prompt"),
	})
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}, HostTools: map[string]skills.HostTool{"read_file": {Tool: "Read"}, "write_file": {Tool: "Write"}}}
	s := m.session(options)
	child := s.Fork(must(s.Invoke(t.Context(), "t", ""))(t))
	child.BeginTurn()
	resumed := must(skills.ResumeSession(t.Context(), m.load(), must(child.Save())(t), options))(t)
	for _, child := range []*skills.Session{child, resumed} {
		turn := child.Turn()
		equal(t, []any{turn.Model, turn.Effort}, []any{"haiku", skills.EffortLow})
		for tool, lacks := range map[string]bool{"Read": false, "SkillFile": false, "SkillSearch": false, "Agent": false, "read_file": false, "mcp__docs__get": false, "Grep": true, "Write": true, "write_file": true, "mcp__other__get": true} {
			equal(t, []any{tool, turn.Removes(tool), permitted(t, child, tool, "a").Decision == skills.DecisionDeny}, []any{tool, lacks, lacks})
		}
		equal(t, []skills.Decision{permitted(t, child, "Bash", "git status").Decision, permitted(t, child, "Bash", "git status; rm x").Decision}, []skills.Decision{"allow", "deny"})
		_, err := child.InvokeAsUser(t.Context(), "run", "")
		refused(t, err, skills.ErrDenied, "the tools of the agent of t")
	}
	equal(t, permitted(t, s, "Grep", "a").Decision, skills.DecisionNone)

	grandchild := child.Fork(must(child.Invoke(t.Context(), "inner", ""))(t))
	equal(t, []any{permitted(t, grandchild, "Write", "a").Decision, grandchild.Turn().Removes("Write"), grandchild.Turn().Removes("Read")}, []any{skills.DecisionDeny, true, false})
	equal(t, grandchild.Prompt(), "") // it has no Skill tool
	_, err := grandchild.Invoke(t.Context(), "run", "")
	refused(t, err, skills.ErrDenied, "the model cannot invoke it")
}

func TestWhichAgentAForkGets(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/skills/t/SKILL.md": forksInto("vet"), "home/.claude/agents/vet.md": front("name: vet\ntools: All tools", "personal"), "home/.claude/agents/docs/vet.md": "notes", "home/.claude/agents/loop": "->.",
		"project/.claude/agents/x/y.md": "\uFEFF---\r\nname: vet\r\ntools: []\r\n---\r\nproject",
	})
	definition := func() *skills.AgentDefinition {
		return must(m.session(nil).Invoke(t.Context(), "t", ""))(t).Fork.Definition
	}
	equal(t, []any{definition().Prompt, definition().Tools != nil}, []any{"project", true})
	m.Trust = nil
	equal(t, []any{definition().Prompt, definition().Tools == nil, definition().Path}, []any{"personal", true, m.path("home/.claude/agents/vet.md")})
	m.write(files{"managed/.claude/agents/vet.md": front("name: vet", "managed")})
	equal(t, definition().Prompt, "managed")

	m.write(files{"managed/.claude/agents/vet.md": strings.Repeat("x", 5*mib)})
	_, err := m.session(nil).Invoke(t.Context(), "t", "")
	refused(t, err, skills.ErrLimit, "vet.md")
}

func TestAgentsThatPreloadEachOther(t *testing.T) {
	m := newMachine(t, files{
		"@a": forksInto("one"), "@b": forksInto("two"), "@fails": "!`touch x`", "@manual": front("disable-model-invocation: true", "x"),
		"@rules":                        front("disallowed-tools: Write\nallowed-tools: Bash\nmodel: opus\n"+hookEntry("Stop", "", blocks), "Rules"),
		"project/.claude/agents/one.md": front("name: one\nskills: a, b, b, rules, fails, manual, missing\ntools: Read Write Bash", "One"),
		"project/.claude/agents/two.md": front("name: two\nskills: [a]", "Two"),
	})
	s := hookedSession(m, skills.SessionOptions{})
	inv := must(s.InvokeAsUser(t.Context(), "a", ""))(t)
	own := s.Fork(nil)
	preloaded, diagnostics, err := own.Preload(t.Context(), "b", "rules", "fails", "manual", "missing")
	check(t, err)
	equal(t, []int{len(inv.Diagnostics), len(diagnostics)}, []int{4, 3})
	for child, list := range map[*skills.Session][]*skills.Invocation{s.Fork(inv): inv.Fork.Definition.Preloaded, own: preloaded} {
		equal(t, []any{len(list), list[0].Name, list[0].Fork, list[1].Content}, []any{2, "b", (*skills.Fork)(nil), "Rules"})
		child.BeginTurn()
		equal(t, []any{permitted(t, child, "Write", "a").Decision, permitted(t, child, "Bash", "make").Decision, child.Turn().Model}, []any{skills.DecisionDeny, skills.DecisionNone, ""})
		equal(t, decisionOn(t, child, skills.HookEvent{Name: "Stop"}), skills.DecisionDeny)
		equal(t, len(child.Compact()), 2)
	}
	equal(t, decisionOn(t, s, skills.HookEvent{Name: "Stop"}), skills.DecisionNone)
}

func TestAgentsUnderPolicyAndInPlugins(t *testing.T) {
	m := newMachine(t, files{
		"kit/skills/t/SKILL.md": forksInto("vet"), "project/.claude/agents/vet.md": front("name: vet", "Vet"),
		"kit/skills/u/SKILL.md": forksInto("kit:own"), "kit/agents/own.md": front("name: own\nskills: rules", "Own"), "kit/skills/rules/SKILL.md": "Rules",
	})
	m.PluginDirs = []string{m.path("kit")}
	for policy, want := range map[string][]string{`["skills"]`: nil, `["agents"]`: {"host-agent"}, "true": {"host-agent"}, `"true"`: {"host-agent"}, "false": nil} {
		m.write(files{"managed/managed-settings.json": `{"strictPluginOnlyCustomization": ` + policy + `}`})
		inv := must(m.session(nil).Invoke(t.Context(), "kit:t", ""))(t)
		equal(t, []any{policy, codes(inv.Diagnostics), inv.Fork.Definition == nil}, []any{policy, want, want != nil})
	}
	equal(t, must(m.session(nil).Invoke(t.Context(), "kit:u", ""))(t).Fork.Definition.Preloaded[0].Name, "kit:rules")
}

func TestAForkThatHasBeenThroughJSON(t *testing.T) {
	m := newMachine(t, files{
		"@t":                            front("context: fork\nagent: vet\nallowed-tools: Read\ndisallowed-tools: Bash\n"+hookEntry("Stop", "", blocks), "Task"),
		"project/.claude/agents/vet.md": front("name: vet\ntools: Read Bash", "Vet"),
	})
	s := hookedSession(m, skills.SessionOptions{})
	var decoded skills.Invocation
	check(t, json.Unmarshal(must(json.Marshal(must(s.Invoke(t.Context(), "t", ""))(t)))(t), &decoded))
	child := s.Fork(&decoded)
	equal(t, []any{decoded.Fork.Definition.Prompt, decisionOn(t, child, skills.HookEvent{Name: "Stop"})}, []any{"Vet", skills.DecisionDeny})
	for tool, want := range map[string]skills.Decision{"Bash": "deny", "Write": "deny", "Read": "none"} {
		equal(t, permitted(t, child, tool, "a").Decision, want)
	}
}

func TestAPreloadedSkillHeedsWhatItsAgentDisallows(t *testing.T) {
	m := newMachine(t, files{
		"@t": forksInto("vet"), "@runs": front("allowed-tools: Bash", "!`touch x`"), "@reads": "@.env @notes !`date`", "project/.env": "", "project/notes": "",
		"project/.claude/agents/vet.md": front("name: vet\ndisallowedTools: Skill, Bash(touch *), Read(./.env)\nskills: runs, reads", "Vet"),
	})
	inv := must(m.session(&skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner()}}).Invoke(t.Context(), "t", ""))(t)
	preloaded := inv.Fork.Definition.Preloaded
	equal(t, []any{len(preloaded), codes(inv.Diagnostics)}, []any{1, []string{"not-preloaded"}})
	equal(t, preloaded[0].Attachments, []skills.Attachment{{Path: m.path("project/notes")}})
}

func TestAnAgentsMisplacedToolsHold(t *testing.T) {
	for _, file := range []string{
		front("name: vet\ndescription: x\n  tools: Read", "P"), front("name: vet\n\tdisallowedTools: Write\ndescription: x", "P"),
		front("name: vet", "---\ntools: Read\n---\nP"), front("name: vet", "tools: Read\n\nP"),
	} {
		s := newMachine(t, files{"@t": forksInto("vet"), "project/.claude/agents/vet.md": file}).session(nil)
		inv := must(s.Invoke(t.Context(), "t", ""))(t)
		equal(t, []any{file, s.Fork(inv).Turn().Removes("Write"), codes(inv.Diagnostics)}, []any{file, true, []string{"bad-value"}})
	}
	for _, file := range []string{front("name: vet\ndescription: |\n  tools: Read", "P"), front("name: vet", "Write this:\n\n```\ntools: Read\n```")} {
		s := newMachine(t, files{"@t": forksInto("vet"), "project/.claude/agents/vet.md": file}).session(nil)
		equal(t, []any{file, s.Fork(must(s.Invoke(t.Context(), "t", ""))(t)).Turn().Removes("Write")}, []any{file, false})
	}
}
