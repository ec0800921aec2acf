package inspect_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func machineWithKit(t *testing.T) *machine {
	m := newMachine(t, files{
		"kit/.claude-plugin/plugin.json": `{"name": "kit", "lspServers": {}}`,
		"kit/hooks/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"},
			{"type": "http", "url": "https://a.invalid", "headers": {"Key": "made-up"}}]}],
			"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard\u001b"}]}]}}`,
		"kit/agents/vet.md":  "---\ndescription: Vets\nmaxTurns: many\n---\nVet.",
		"kit/.mcp.json":      `{"db": {"command": "db", "env": {"KEY": "made-up"}}}`,
		"kit/workflows/a.js": "",

		"managed/managed-settings.json": `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}}`,
	})
	m.loader.PluginDirs = []string{m.path("kit")}
	return m
}

func TestDoctorShowsWhatAPluginBrings(t *testing.T) {
	m := machineWithKit(t)
	report := doctor(t, m.load(), skills.Lister{})
	text := m.short(report.Full())
	wantText(t, text, "kit: 0 skills, 3 hooks, 1 agent, 1 server", "hook: PreToolUse (Bash) runs guard", "agents: kit:vet",
		"hands the prompt hook of Stop to the host", "plugin:kit:db is left to the host", "plugin kit: workflows, lspServers",
		"PreToolUse runs exit 2 (managed/managed-settings.json)", "maxTurns", "1 error, 0 warnings")
	wantNoControls(t, text)
	if data, err := json.Marshal(report); err != nil || strings.Contains(string(data)+text, "made-up") {
		t.Errorf("got %s and %v", data, err)
	}

	m.loader.PluginDirs = nil
	m.loader.Sources = []skills.Source{{Name: "kit", Dir: m.path("kit"), Plugin: true}}
	wantText(t, doctor(t, m.load(), skills.Lister{}).Full(), "kit: 0 skills, 0 hooks, 0 agents, 0 servers",
		"its hooks do not run", "not trusted, so these parts are not used: agents, mcpServers")
}

func TestExplainAPluginOrItsParts(t *testing.T) {
	m := machineWithKit(t)
	m.write(files{"kit/skills/go/SKILL.md": plain, "kit/.claude-plugin/plugin.json": `{"name": "kit", "hooks": "./gone.json"}`})
	for name, wants := range map[string]string{
		"kit":     "The plugin kit is at kit, with 1 skill",
		"kit:go":  "The user can type /kit:go",
		"kit:vet": "The agent kit:vet is at kit/agents/vet.md",
	} {
		e, err := inspect.Explain(t.Context(), m.load(), skills.Lister{}, name)
		if err != nil || !e.Found() || len(e.Others) > 0 {
			t.Fatalf("%s: got %v and %v", name, e, err)
		}
		wantText(t, m.short(e.String()), wants, "servers: plugin:kit:db", "Stop has a hook of the type prompt", "workflows", "maxTurns")
	}
	if e, err := inspect.Explain(t.Context(), m.load(), skills.Lister{}, "kit:none"); err != nil || e.Found() {
		t.Errorf("got %v and %v", e, err)
	}
}

func TestDoctorInTheOpenLayout(t *testing.T) {
	m := newMachine(t, files{
		"repo/.agents/skills/ops/deploy/SKILL.md":           plain,
		"repo/.agents/skills/ops/deploy/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false",
		"repo/web/.agents/skills/ui/inner/SKILL.md":         plain,
	})
	m.loader.OpenLayout = true
	report := doctor(t, m.load(), skills.Lister{})
	wantText(t, report.String(), "set policy.allow_implicit_invocation to true", "inner: it is not loaded yet", "No problems found.")
}

func TestExplainASkillInACategory(t *testing.T) {
	m := newMachine(t, files{"repo/.agents/skills/a/b/c/d/deep/SKILL.md": plain})
	for open, want := range map[bool]string{false: "--open-layout", true: "move its folder to repo/.agents/skills/a/b/c/deep"} {
		m.loader.OpenLayout = open
		e, err := inspect.Explain(t.Context(), m.load(), skills.Lister{}, "deep")
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, m.short(e.String()), want)
	}
}
