package skills_test

import (
	"testing"

	"github.com/skills/skills"
)

func TestTheOpenLayout(t *testing.T) {
	m := newMachine(t, files{
		"@both":                                "claude",
		"@group/grouped":                       "grouped",
		"project/.agents/skills/both/SKILL.md": "agents",
		"project/.agents/skills/a/b/c/deep/SKILL.md":     "deep",
		"project/.agents/skills/a/b/c/d/too/SKILL.md":    "too deep",
		"project/.agents/skills/a/notes.md":              "shared",
		"project/.agents/skills/a/loop":                  "->..",
		"project/.agents/skills/outer/SKILL.md":          "outer",
		"project/.agents/skills/outer/inner/SKILL.md":    "inner",
		"project/.agents/skills/node_modules/x/SKILL.md": "junk",
		"project/.agents/commands/command.md":            "command",
		"project/.agents/agents/vet.md":                  agentFile("vet", ""),
		"project/web/.agents/skills/ui/nested/SKILL.md":  "nested",
		"home/.agents/skills/mine/SKILL.md":              "mine",
	})
	equal(t, listed(m.load()), "- both: claude")

	m.OpenLayout = true
	s := m.session(nil)
	equal(t, s.Listing().Text, "- mine: mine\n- both: claude\n- grouped: grouped\n- deep: deep\n- outer: outer")
	equal(t, codes(s.Catalog().Diagnostics()), []string{"misplaced", "misplaced", "duplicate"})
	equal(t, offeredAgents(t, s), nil)
	equal(t, must(s.Touch(t.Context(), "web/a.go"))(t).Added, []string{"nested"})
}

func TestTheOpenLayoutKeepsTheBoundsOfTrust(t *testing.T) {
	m := newMachine(t, files{
		"project/.agents/skills/out":                            "->{root}/elsewhere",
		"project/.agents/skills/kit/.claude-plugin/plugin.json": "{}",
		"project/.agents/skills/kit/skills/a/SKILL.md":          "a",
		"elsewhere/b/SKILL.md":                                  "b",
		"home/.claude/skills/t/SKILL.md":                        front("allowed-tools: Write", "t"),
	})
	m.OpenLayout = true
	m.Trust = nil
	s := m.session(nil)
	equal(t, s.Listing().Text, "- t: t")
	must(s.Invoke(t.Context(), "t", ""))(t)
	equal(t, permitted(t, s, "Write", "a").Decision, skills.DecisionAllow)
	equal(t, permitted(t, s, "Write", ".agents/skills/new/SKILL.md").Decision, skills.DecisionNone)
}

func TestAPolicyBesideASkill(t *testing.T) {
	const policy = "project/.claude/skills/t/agents/openai.yaml"
	m := newMachine(t, files{"@t": "Body", policy: "policy:\n  allow_implicit_invocation: false\n"})
	equal(t, listed(m.load()), "- t: Body")
	m.OpenLayout = true
	c := m.load()
	_, err := skills.NewSession(c, nil).Invoke(t.Context(), "t", "")
	refused(t, err, skills.ErrHidden, "openai.yaml")

	for _, test := range []struct {
		text         string
		model, doubt bool
	}{
		{text: "interface:\n  display_name: T\npolicy:\n  allow_implicit_invocation: true\n", model: true},
		{text: "\uFEFFpolicy:\r\n  allow_implicit_invocation: \"False\" # careful\r\n"},
		{text: "policy:\n  # allow_implicit_invocation: false\n", model: true},
		{text: "---\nbroken: [a] b: c\npolicy: {allow_implicit_invocation: no}\n"},
		{text: "policy:\n  allow_implicit_invocation: never\n", doubt: true},
		{text: "", model: true},
		{text: "policy:\nallow_implicit_invocation: false\n", doubt: true},
	} {
		m.write(files{policy: test.text})
		c = must(c.Refresh(t.Context()))(t)
		skill := must(c.Lookup("t"))(t)
		got := []any{test.text, skill.ModelInvocable(), skill.UserInvocable(), len(c.Diagnostics()) > 0}
		equal(t, got, []any{test.text, test.model, true, test.doubt})
	}
}
