package skills_test

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/skills/skills"
)

func TestHostSettingsStandBelowManagedOnes(t *testing.T) {
	m := newMachine(t, files{
		"@a": "a", "@b": "b",
		"project/.claude/settings.local.json": `{"skillOverrides": {"a": "off"}, "permissions": {"deny": ["Read"]}}`,
		"managed/managed-settings.json":       `{"skillOverrides": {"b": "off"}, "skillListingBudgetFraction": 0.009, "skillListingMaxDescChars": 10.0}`,
	})
	m.Settings = skills.Settings{
		Overrides: map[string]skills.Override{"a": "on", "b": "on"}, ListingBudgetFraction: 0.5, Deny: []skills.Rule{{Tool: "Edit"}},
	}
	c := m.load()
	equal(t, listed(c), "- a: a")
	equal(t, skills.Lister{}.List(c).Budget, 7200)
	equal(t, c.Settings().MaxDescriptionChars, 10)
	equal(t, c.Settings().Deny, []skills.Rule{{Tool: "Read"}, {Tool: "Edit"}})
	hidden := must(c.Lookup("b"))(t)
	equal(t, hidden.Restrictions(), []skills.Restriction{{
		Cause:   skills.CauseOverride,
		Model:   true,
		User:    true,
		Path:    m.path("managed/managed-settings.json"),
		Line:    1,
		Message: `skillOverrides sets it to "off"`,
	}})
	_, err := skills.Renderer{}.Render(t.Context(), hidden, asUser(""))
	refused(t, err, skills.ErrHidden, "managed-settings.json:1")
}

func TestUnreadableManagedSettingsFailTheLoad(t *testing.T) {
	for name, text := range map[string]string{
		"managed-settings.json":     "{",
		"managed-settings.d/a.json": "->nowhere",
		"managed-settings.json/x":   "",
		"managed-settings.d":        "->nowhere",
	} {
		m := newMachine(t, files{"managed/" + name: text})
		_, err := m.Load(t.Context())
		refused(t, err, skills.ErrUnreadable, "managed-settings")
	}
}

func TestUntrustedSettingsOnlyRestrict(t *testing.T) {
	m := newMachine(t, files{
		"home/.claude/settings.json": `{"skillOverrides": {"a": "user-invocable-only", "t": "off"}, "disableBundledSkills": true, "enabledPlugins": {"q@s": true}}`,
		"project/.claude/settings.json": `{"skillOverrides": {"a": "name-only", "b": "name-only", "web:t": "on"}, "disableBundledSkills": false,
			"skillListingBudgetFraction": 1, "enabledPlugins": {"p@s": true, "q@s": false}, "permissions": {"allow": ["Bash"], "ask": ["Edit"]}}`,
	})
	m.Trust = nil
	equal(t, m.load().Settings(), skills.Settings{
		Overrides:      map[string]skills.Override{"a": "user-invocable-only", "b": "name-only", "t": "off"},
		EnabledPlugins: map[string]bool{"q@s": false}, Ask: []skills.Rule{{Tool: "Edit"}},
		ListingBudgetFraction: 0.01, MaxDescriptionChars: 1536, DisableBundledSkills: true,
	})
}

func TestDoctorOutlivesTheOtherBundledSkills(t *testing.T) {
	loader := skills.Loader{
		Settings: skills.Settings{DisableBundledSkills: true},
		Sources:  []skills.Source{{Scope: skills.ScopeBundled, FS: mapFS(files{"doctor/SKILL.md": "d", "debug/SKILL.md": "x"})}},
	}
	s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
	equal(t, []any{s.Prompt(), len(s.Menu()), must(s.Slash(t.Context(), "/doctor"))(t)[0].Content}, []any{"", 0, "d"})
	_, err := s.Slash(t.Context(), "/debug")
	refused(t, err, skills.ErrUnknown)
}

func TestSetOverride(t *testing.T) {
	const local = "project/.claude/settings.local.json"
	m := newMachine(t, files{"@a": "a", "project/sub/x": ""})
	m.Dir = m.path("project/sub")
	equal(t, must(m.SetOverride(t.Context(), "/a", skills.OverrideNameOnly))(t), m.path(local))
	equal(t, listed(m.load()), "- a")

	for _, broken := range []string{`{"a": 1`, "{\"caf\xe9\": 1}"} {
		m.write(files{local: broken})
		_, err := m.SetOverride(t.Context(), "a", skills.OverrideOff)
		refused(t, err, skills.ErrUnreadable, "left as it is")
		equal(t, string(must(os.ReadFile(m.path(local)))(t)), broken)
	}
	_, err := m.SetOverride(t.Context(), "a", "hidden")
	refused(t, err, skills.ErrRequest, "name-only")
}

func TestSetOverrideFollowsALinkOnlyWhenTrusted(t *testing.T) {
	m := newMachine(t, files{"home/shared.json": "{}", "project/.claude/settings.local.json": "->../../home/shared.json"})
	must(m.SetOverride(t.Context(), "a", skills.OverrideOff))(t)
	m.Trust = nil
	_, err := m.SetOverride(t.Context(), "b", skills.OverrideOff)
	refused(t, err, skills.ErrUnreadable, "link")
	equal(t, string(must(os.ReadFile(m.path("home/shared.json")))(t)), "{\n  \"skillOverrides\": {\n    \"a\": \"off\"\n  }\n}")
}

func TestConcurrentOverridesAreAllStored(t *testing.T) {
	m := newMachine(t, nil)
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			if _, err := m.SetOverride(t.Context(), fmt.Sprint("s\uFFFD", i), skills.OverrideOff); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	c := m.load()
	equal(t, len(c.Settings().Overrides), 16)
	equal(t, c.Diagnostics(), nil)
	equal(t, len(must(os.ReadDir(m.path("project/.claude")))(t)), 1)
}

func TestMistypedRestrictionsRestrict(t *testing.T) {
	rules := []skills.Rule{{Tool: "Bash", Pattern: "rm a, b"}, {Tool: "Edit"}}
	for text, want := range map[string]skills.Settings{
		`{"permissions": {"deny": "Edit"}}`:                                 {Deny: rules[1:]},
		`{"permissions": {"ask": ["Bash(rm a, b), Edit"]}}`:                 {Ask: rules},
		`{"permissions": {"deny": ["Bash(rm a, b) Edit"]}}`:                 {Deny: rules},
		`{"permissions": {"deny": [["Bash(rm a, b)"], "Edit"]}}`:            {Deny: rules},
		`{"permissions": {"deny": {"Edit": true, "Read": false}}}`:          {Deny: rules[1:]},
		`{"permissions": {"allow": "Edit"}}`:                                {},
		`{"disableSkillShellExecution": "true", "disableBundledSkills": 1}`: {DisableShellExecution: true, DisableBundledSkills: true},
		`{"disableSkillShellExecution": "always"}`:                          {DisableShellExecution: true},
		`{"disableSkillShellExecution": "false"}`:                           {},
		`{"enabledPlugins": {"a@m": "false", "b@m": "true"}}`:               {EnabledPlugins: map[string]bool{"a@m": false}},
		`{"skillOverrides": {"a": false, "b": ["name_only"], "c": true}}`: {
			Overrides: map[string]skills.Override{"a": "off", "b": "name-only"},
		},
		`{"permissions": [{"deny": ["Edit"], "allow": ["Bash"]}]}`:           {Deny: rules[1:]},
		`{"permissions": {"deny": "[\"Edit\"]"}}`:                            {Deny: rules[1:]},
		`{"deny": ["Edit"], "permissions.ask": ["Edit"], "allow": ["Bash"]}`: {Deny: rules[1:], Ask: rules[1:]},
		`{"skillOverrides": [{"a": {"state": "off"}}, {"b": "on"}]}`:         {Overrides: map[string]skills.Override{"a": "off"}},
		`{"strictPluginOnlyCustomization": [true]}`:                          {},
		`{"permission": {"deny": ["Edit"]}}`:                                 {},
		`{"disable_skill_shell_execution": true}`:                            {},
		`{"permissions": {"disableAllHooks": true}}`:                         {},
		"": {},
		"/* why */ {\"permissions\": {\"deny\": [\"Edit\",],},}": {Deny: rules[1:]},
	} {
		c := newMachine(t, files{"managed/managed-settings.json": text}).load()
		want.ListingBudgetFraction, want.MaxDescriptionChars = 0.01, 1536
		equal(t, c.Settings(), want)
		if len(c.Diagnostics()) == 0 {
			t.Errorf("%s is not reported", text)
		}
	}
	c := newMachine(t, files{"home/.claude/settings.json": `{"permissions": {"deny": ["Bash(case x in a) ls; esac)"]}}`}).load()
	equal(t, c.Settings().Deny, []skills.Rule{{Tool: "Bash", Pattern: "case x in a) ls; esac"}})
}

func TestSettingsOutliveAnEditInProgress(t *testing.T) {
	for _, file := range []string{
		"home/.claude/settings.json", "project/.claude/settings.local.json", "managed/managed-settings.d/a.json",
	} {
		m := newMachine(t, files{"@a": "a", file: `{"skillOverrides": {"a": "off"}}`})
		c := m.load()
		for _, text := range []string{"", " \n", `{"skillOv`, "\x00\x00", "// nothing", ""} {
			m.write(files{file: text})
			c = must(c.Refresh(t.Context()))(t)
			equal(t, []any{listed(c), codes(c.Diagnostics())}, []any{"", []string{"bad-settings"}})
		}
		m.write(files{file: "{}"})
		equal(t, listed(must(c.Refresh(t.Context()))(t)), "- a: a")
	}
}

func TestManagedKeys(t *testing.T) {
	const all = "- a: a\n- pack:in: in"
	for managed, want := range map[string]string{
		`{}`: all,
		`{"blockedMarketplaces": [{"source": "github", "repo": "a/b"}]}`: all,
		`{"strictKnownMarketplaces": [{"source": "skills-dir"}]}`:        all,
		`{"strictPluginOnlyCustomization": ["hooks"]}`:                   all,
		`{"blockedMarketplaces": [{"source": "skills-dir"}]}`:            "- a: a",
		`{"blockedMarketplaces": {"source": "skills-dir"}}`:              "- a: a",
		`{"blockedMarketplaces": ["skills-dir"]}`:                        "- a: a",
		`{"strictKnownMarketplaces": []}`:                                "- a: a",
		`{"strictPluginOnlyCustomization": "skills"}`:                    "",
		`{"strictPluginOnlyCustomization": ["skills"]}`:                  "",
	} {
		m := newMachine(t, files{
			"@a": "a", "home/.claude/skills/pack/.claude-plugin/plugin.json": "{}", "home/.claude/skills/pack/skills/in/SKILL.md": "in",
			"home/.claude/settings.json": managed,
		})
		equal(t, listed(m.load()), all)
		m.write(files{
			"managed/managed-settings.json":     managed,
			"managed/managed-settings.d/z.json": `{"blockedMarketplaces": [], "strictPluginOnlyCustomization": ["mcp"]}`,
		})
		equal(t, listed(m.load()), want)
	}
	m := newMachine(t, files{
		"home/.claude/settings.json":    `{"permissions": {"allow": ["Bash"], "deny": ["Edit"]}}`,
		"managed/managed-settings.json": `{"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["Read"]}}`,
	})
	m.Settings.Allow = []skills.Rule{{Tool: "Write"}}
	in := m.load().Settings()
	equal(t, [][]skills.Rule{in.Allow, in.Deny}, [][]skills.Rule{{{Tool: "Read"}}, {{Tool: "Edit"}}})
}

func TestVariablesInTheSettingsEnv(t *testing.T) {
	m := newMachine(t, files{
		"managed/.claude/skills/m/SKILL.md": "m",
		"project/.claude/settings.json":     `{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": 50, "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1", "CLAUDE_CODE_DISABLE_POLICY_SKILLS": "1"}}`,
	})
	c := m.load()
	equal(t, []any{listed(c), c.Settings().ListingBudget, c.Settings().DisableBundledSkills}, []any{"", 50, true})
	m.Trust = nil
	c = m.load()
	equal(t, []any{listed(c), c.Settings().ListingBudget, c.Settings().DisableBundledSkills}, []any{"- m: m", 0, false})
}
