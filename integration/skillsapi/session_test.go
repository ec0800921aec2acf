package skillsapi_test

import (
	"encoding/json"
	"maps"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/internal/git/gittest"
)

type object = map[string]any

func marshal(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return data
}

// with returns the JSON object of an SDK value with some keys replaced. The SDK's response types
// hold unions that marshal every variant at once, so those are built from the variants' own types.
func with(t *testing.T, value any, replaced object) (o object) {
	t.Helper()
	check(t, json.Unmarshal(marshal(t, value), &o))
	maps.Copy(o, replaced)
	return o
}

func TestMountsASessionOfTheAPI(t *testing.T) {
	ctx := t.Context()
	workspace, err := hosted.OpenWorkspace(ctx, t.TempDir())
	check(t, err)
	report, err := hosted.ReadZip(packed(t, "report", "Uploaded."))
	check(t, err)
	skill, err := workspace.Create(ctx, report, nil)
	check(t, err)
	xlsx, err := hosted.ReadZip(packed(t, "xlsx", "Pre-built."))
	check(t, err)
	app, lib := gittest.New(t, "app"), gittest.New(t, "lib")
	pinned := app.Commit(".claude/skills/deploy/SKILL.md", skillText("deploy", "Pinned."))
	app.Commit(".claude/skills/later/SKILL.md", skillText("later", "After the pin."))
	lib.Commit(".claude/skills/style/SKILL.md", skillText("style", "From the default branch."))

	toolset := func(read bool) []any {
		return []any{with(t, anthropic.BetaManagedAgentsAgentToolset20260401{}, object{
			"default_config": anthropic.BetaManagedAgentsAgentToolsetDefaultConfig{Enabled: true},
			"configs":        []any{anthropic.BetaManagedAgentsReadToolConfig{Enabled: read}},
		})}
	}
	agent := func(id, name string, read bool, skills ...any) object {
		return with(t, anthropic.BetaManagedAgentsSessionThreadAgent{ID: id, Name: name, Version: 3}, object{"tools": toolset(read), "skills": skills})
	}
	lead := agent("agent_1", "lead", true, anthropic.BetaManagedAgentsCustomSkill{SkillID: skill.ID, Version: skill.LatestVersionID})
	blind := agent("agent_2", "helper", false, anthropic.BetaManagedAgentsAnthropicSkill{SkillID: "xlsx", Version: "latest"})
	namesake := agent("agent_3", "helper", true)
	repository := func(url, path string, checkout any) object {
		resource := anthropic.BetaManagedAgentsGitHubRepositoryResource{ID: "sesrsc_1", URL: url, MountPath: path, CreatedAt: time.Now()}
		return with(t, resource, object{"checkout": checkout})
	}
	resources := []any{
		repository(app.URL(), "/workspace/app", anthropic.BetaManagedAgentsCommitCheckout{SHA: pinned}),
		repository(lib.URL(), "/workspace/lib", nil),
		anthropic.BetaManagedAgentsFileResource{ID: "sesrsc_2", FileID: "file_1"},
		anthropic.BetaManagedAgentsMemoryStoreResource{MemoryStoreID: "memstore_1"},
	}

	for kind, multiagent := range map[string]object{
		"coordinator": with(t, anthropic.BetaManagedAgentsSessionMultiagentCoordinator{}, object{
			"agents": []any{lead, blind, anthropic.BetaManagedAgentsAdvisor{Model: anthropic.ModelClaudeOpus5_6}, namesake},
		}),
		"subagents and workflows": with(t, anthropic.BetaManagedAgentsSessionMultiagent20261001{}, object{
			"subagents": with(t, anthropic.BetaManagedAgentsSessionMultiagentSubagentsEnabled{}, object{"predefined_agents": []any{blind}}),
			"workflows": with(t, anthropic.BetaManagedAgentsSessionMultiagentWorkflowsEnabled{}, object{"predefined_agents": []any{blind, namesake}}),
		}),
	} {
		var session anthropic.BetaManagedAgentsSession
		wire := with(t, session, object{"agent": with(t, lead, object{"multiagent": multiagent}), "resources": resources})
		check(t, json.Unmarshal(marshal(t, wire), &session))
		for form, data := range map[string][]byte{"RawJSON": []byte(session.RawJSON()), "json.Marshal": marshal(t, session)} {
			t.Run(kind+"/"+form, func(t *testing.T) {
				def, err := hosted.ParseDefinition(data)
				check(t, err)
				mounter := hosted.Mounter{Root: t.TempDir(), Workspace: workspace, Prebuilt: map[string]*hosted.Bundle{"xlsx": xlsx}, GitEnv: app.Env}
				mount, err := mounter.Mount(ctx, def)
				check(t, err)
				got := map[string][]string{}
				for _, agent := range mount.Agents {
					for _, entry := range agent.Announcement().Entries {
						got[agent.Name] = append(got[agent.Name], entry.Skill.Name())
					}
				}
				same(t, "skills", got, map[string][]string{
					"lead": {"report", "deploy", "style"}, "helper": {"xlsx"}, "helper (agent_3@3)": {"deploy", "style"},
				})
			})
		}
	}
}
