package skills_test

import (
	"os"
	"testing"

	"github.com/skills/skills"
)

func TestHostSettingsStandBelowManagedOnes(t *testing.T) {
	m := newMachine(t, files{
		"@a": "a", "@b": "b",
		"project/.claude/settings.local.json": `{"skillOverrides": {"a": "off"}, "permissions": {"deny": ["Read"]}}`,
		"managed/managed-settings.json":       `{"skillOverrides": {"b": "off"}, "skillListingBudgetFraction": 0.009, "skillListingMaxDescChars": 10.0}`,
	})
	m.Settings = skills.Settings{Overrides: map[string]skills.Override{"a": "on", "b": "on"}, ListingBudgetFraction: 0.5, Deny: []skills.Rule{{Tool: "Edit"}}}
	c := m.load()
	equal(t, listed(c), "- a: a")
	equal(t, skills.Lister{}.List(c).Budget, 7200)
	equal(t, c.Settings().MaxDescriptionChars, 10)
	equal(t, c.Settings().Deny, []skills.Rule{{Tool: "Read"}, {Tool: "Edit"}})
	hidden := must(c.Lookup("b"))(t)
	equal(t, hidden.Restrictions(), []skills.Restriction{{
		Cause: skills.CauseOverride, Model: true, User: true, Path: m.path("managed/managed-settings.json"), Line: 1, Message: `skillOverrides sets it to "off"`,
	}})
	_, err := skills.Renderer{}.Render(t.Context(), hidden, asUser(""))
	refused(t, err, skills.ErrHidden, "managed-settings.json:1")
}

func TestUnreadableManagedSettingsFailTheLoad(t *testing.T) {
	for name, text := range map[string]string{"managed-settings.json": "{", "managed-settings.d/a.json": "->nowhere", "managed-settings.json/x": "", "managed-settings.d": "->nowhere"} {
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

	for _, broken := range []string{`{"a": 1,}`, "{\"caf\xe9\": 1}"} {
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
