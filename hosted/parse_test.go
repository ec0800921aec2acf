package hosted_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skills/skills/hosted"
)

const sessionYAML = `title: Ignored
agents:
  - &base
    name: analyst
    model: some-model
    skills:
      - {type: anthropic, skill_id: xlsx, version: 20251013}
      - type: custom
        skill_id: skill_1
  - <<: *base
    name: wrïter 😀
    tools: []
resources:
  - type: github_repository
    url: https://example.com/org/app
    authorization_token: s3cret
    checkout: {type: commit, sha: 0123e45}
  - type: file
    file_id: file_1
  - url: file:///srv/lib.git
    mount_path: /lib
    checkout: 1.10
`

const sessionJSON = `{
	"agents": [
		{"name": "analyst", "system": "\n\tYou read sheets.\n", "skills": [{"type": "anthropic", "skill_id": "xlsx", "version": 20251013}, {"type": "custom", "skill_id": "skill_1", "version": null}]},
		{"name": "wr\u00efter \ud83d\ude00", "tools": [], "skills": [{"type": "anthropic", "skill_id": "xlsx", "version": "20251013"}, {"type": "custom", "skill_id": "skill_1"}]}
	],
	"resources": [
		{"type": "github_repository", "url": "https:\/\/example.com/org/app", "authorization_token": "s3cret", "checkout": {"type": "commit", "sha": "0123e45"}},
		{"type": "github_repository", "url": "file:///srv/lib.git", "mount_path": "/lib", "checkout": {"type": "branch", "name": "1.10"}}
	]
}`

func TestParseDefinition(t *testing.T) {
	attached := []hosted.Attachment{
		{Type: hosted.Anthropic, SkillID: "xlsx", Version: "20251013"},
		{Type: hosted.Custom, SkillID: "skill_1"},
	}
	want := &hosted.Definition{
		Agents: []hosted.Agent{{Name: "analyst", Skills: attached}, {Name: "wrïter 😀", Skills: attached, ReadDisabled: true}},
		Repositories: []hosted.Repository{
			{URL: "https://example.com/org/app", Token: "s3cret", Commit: "0123e45"},
			{URL: "file:///srv/lib.git", MountPath: "/lib", Branch: "1.10"},
		},
	}
	for format, text := range map[string]string{"YAML": sessionYAML, "JSON": sessionJSON, "with marks": "---\n" + sessionYAML + "---\n"} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		for encoding, data := range map[string]string{
			"plain":  text,
			"BOM":    "\ufeff" + windows,
			"UTF-16": ok(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows))(t),
		} {
			t.Run(format+"/"+encoding, func(t *testing.T) {
				same(t, "definition", ok(hosted.ParseDefinition([]byte(data)))(t), want)
			})
		}
	}
}

func TestReadTool(t *testing.T) {
	for tools, disabled := range map[string]bool{
		`null`:                             false,
		`[]`:                               true,
		`[{type: mcp_toolset}]`:            true,
		`[{type: agent_toolset_20260401}]`: false,
		`[{type: agent_toolset_20260401, configs: [{name: read, enabled: false}]}]`:                                  true,
		`[{type: agent_toolset_20260401, configs: [{name: bash, enabled: false}]}]`:                                  false,
		`[{type: agent_toolset_20260401, default_config: {enabled: false}}]`:                                         true,
		`[{type: agent_toolset_20260401, default_config: {enabled: false}, configs: [{name: read}]}]`:                true,
		`[{type: agent_toolset_20260401, default_config: {enabled: false}, configs: [{name: read, enabled: true}]}]`: false,
	} {
		same(t, tools, ok(hosted.ParseAgent([]byte("name: a\ntools: "+tools)))(t).ReadDisabled, disabled)
	}
}

func TestDefinitionFaults(t *testing.T) {
	const agent, resource = "agents:\n- name: a\n  ", "agents: [{name: a}]\nresources:\n- url: u\n  "
	for text, want := range map[string]string{
		"":                         "agents must list at least one",
		"- a":                      "line 1: the definition must be a mapping",
		"agents: [":                "not valid YAML or JSON",
		"a: 1\n---\nb: 2":          "second document",
		`{"agents": [{}]}`:         "agents[0].name is missing",
		agent + "name: b":          "already defined",
		agent + "<<: {}\n  [b]: c": "line 4: agents[0] has a key that is not text",
		agent + "<<: s3cret":       "can merge in only mappings",
		agent + "skills: pdf":      "line 3: agents[0].skills must be a list",
		agent + "\u00a0skills: []": "write skills",
		agent + "skills:\n\t- a":   "line 4 is indented with a tab",
		agent + "system: |\n    ```\n    \tcode\n  skills: [":          "did not find expected",
		"{\n\t\"agents\": [\n":                                         "did not find expected",
		"Here it is:\n```yaml\nagents: []\n```":                        "line 2 is a Markdown code fence",
		"```json\r\n{\"agents\": []}\r\n```":                           "line 1 is a Markdown code fence",
		"agents:\n- name: a\n\u00a0\u00a0skills: []":                   "line 3 has a no-break",
		"agents:\n-\u00a0name: a":                                      "line 2 has a no-break",
		"agents:\n- name:\u00a0a":                                      "line 2 has a no-break",
		"agents: [{name: a, skills:\u2003x}]":                          "line 1 has a no-break",
		"agents:\n- {name: a}\u00a0":                                   "line 2 has a no-break",
		"{\"agents\": [{\"name\":\u00a0\"a\"}]}":                       "line 1 has a no-break",
		agent + "system: |\n    a\n   \u00a0b":                         "line 5 has a no-break",
		"agents:\n- name: caf\xe9":                                     "line 2 is not UTF-8",
		"// Mine\n{\n\"agents\": []}":                                  "line 1 is a comment",
		"agent: agent_011":                                             "whole agent",
		"agent: [{name: a}]":                                           "write agents",
		"agent: {type: agent, id: agent_011}":                          "only refers to an agent",
		"agent: {name: a, multiagent: {agents: [agent_011]}}":          "agent.multiagent.agents[0] only refers",
		"agent: {name: a}\nagents: [{name: b}]":                        "choose one",
		resource + "checkout: {name: main}":                            "must be branch or commit",
		agent + "Skill: []":                                            "write skills",
		`{"agents": [{"name": "a", "skills": [], "skills": []}]}`:      "agents[0] has a key that is already defined",
		`{"agents": [{"name": "a"}], "\u0061gents": []}`:               "the definition has a key that is already defined",
		agent + "skills: [{type: mine, skill_id: x}]":                  "skills[0].type must be custom or anthropic",
		agent + "skills: [{type: custom}]":                             "skill_id is missing",
		agent + "skills: [{type: custom, skill_id: x, release: v}]":    "unknown key",
		agent + "skills: [{type: custom, skill_id: x, trusted: true}]": "unknown key",
		resource + "dir: /etc":                                         "line 4: resources[0] has an unknown key",
		resource + "type: gitlab":                                      "must be github_repository",
		resource + "checkout: {type: tag}":                             "must be branch or commit",
		resource + "checkout: {type: branch, sha: abcd}":               "unknown key",
		resource + "authorization_token: [s3cret]":                     "must be text",
		resource + "? authorization_token:s3cret":                      "unknown key",
		"agents: [{name: a}]\nresources: s3cret":                       "must be a list",
	} {
		_, err := hosted.ParseDefinition([]byte(text))
		wantError(t, err, hosted.ErrInvalid, want)
		if strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the error shows the token: %v", err)
		}
	}
}

func TestAliasesCannotExplode(t *testing.T) {
	if testing.Short() {
		t.Skip("it works at the size of a limit")
	}
	text := "x: &s {type: custom, skill_id: a}\ny: &a {name: a, skills: [" + strings.Repeat("*s,", 5000) + "]}\n" +
		"agents: [" + strings.Repeat("*a,", 5000) + "]"
	longKey := "x: &a {name: a, ? " + strings.Repeat("k", 1<<20) + ": v}\nagents: [" + strings.Repeat("*a,", 5000) + "]"
	for _, text := range []string{text, longKey, "&self {<<: [*self, *self]}"} {
		_, err := hosted.ParseDefinition([]byte(text))
		wantError(t, err, hosted.ErrLimit, "1,000,000")
	}
}

func TestMergedKeysYieldToOwnAndEarlierOnes(t *testing.T) {
	const bases = "x: &inner {name: inner}\ny: &outer {<<: *inner}\nz: &other {name: other}\n"
	for text, want := range map[string]string{
		"<<: *other\nname: own": "own",
		"<<: [*outer, *other]":  "inner",
		"<<: [*other, *outer]":  "other",
	} {
		if agent, err := hosted.ParseAgent([]byte(bases + text)); err != nil || agent.Name != want {
			t.Errorf("%q has the name %q, %v; want %q", text, agent.Name, err, want)
		}
	}
}

func TestDefinitionIsSafeToLog(t *testing.T) {
	def := ok(hosted.ParseDefinition([]byte(sessionYAML)))(t)
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v", def, def, def)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("mount", "definition", def)
	if strings.Contains(out.String(), "s3cret") || strings.Count(out.String(), "[redacted]") != 4 {
		t.Errorf("the log is:\n%s", &out)
	}
}

func FuzzParseDefinition(f *testing.F) {
	f.Add([]byte(`{"agents": [{"name": "a", "skills": [{"type": "custom", "skill_id": "s"}]}], "resources": [{"url": "u", "checkout": "main"}]}`))
	f.Add([]byte("x: &x {type: agent_toolset, configs: [{name: read, enabled: no}]}\nagents:\n- name: a\n  tools: [{<<: *x}]\n---\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		def, err := hosted.ParseDefinition(data)
		if err == nil && len(def.Agents) == 0 || err != nil && !errors.Is(err, hosted.ErrInvalid) && !errors.Is(err, hosted.ErrLimit) {
			t.Fatalf("got %+v, %v", def, err)
		}
	})
}
