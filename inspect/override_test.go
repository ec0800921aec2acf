package inspect_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

const (
	deployOff     = `{"skillOverrides": {"deploy": "off"}}`
	localSettings = "repo/.claude/settings.local.json"
)

func TestSetOverride(t *testing.T) {
	const personal = "home/.claude/settings.json"
	for name, c := range map[string]struct {
		files       files
		setUp       func(*machine)
		name        string
		set, result skills.Override
		reasons     []string
	}{
		"off":             {files: files{deploy: plain}, name: "deploy", set: "off", result: "off"},
		"on again":        {files: files{deploy: plain, localSettings: deployOff}, name: "/deploy", set: "on", result: "on"},
		"by its alias":    {files: files{deploy: skillText("name: ship")}, name: "ship", set: "name-only", result: "name-only"},
		"not loaded yet":  {files: files{"repo/web/.claude/skills/deploy/SKILL.md": plain}, name: "deploy", set: "off", result: "off"},
		"trusted loosens": {files: files{deploy: plain, personal: deployOff}, setUp: (*machine).trust, name: "deploy", set: "on", result: "on"},
		"untrusted":       {files: files{deploy: plain, personal: deployOff}, name: "deploy", set: "on", result: "off", reasons: []string{"untrusted " + personal + ":0"}},
		"managed": {files: files{deploy: plain, "managed/managed-settings.json": deployOff}, setUp: (*machine).trust,
			name: "deploy", set: "on", result: "off", reasons: []string{"override managed/managed-settings.json:0"}},
		"host": {files: files{deploy: plain}, setUp: func(m *machine) { m.loader.Settings.Overrides = map[string]skills.Override{"deploy": "on"} },
			name: "deploy", set: "off", result: "on", reasons: []string{"override the host's settings:0"}},
		"frontmatter": {files: files{deploy: skillText("disable-model-invocation: true")},
			name: "deploy", set: "on", result: "on", reasons: []string{"frontmatter " + deploy + ":2"}},
		"frontmatter agrees": {files: files{deploy: skillText("disable-model-invocation: true")}, name: "deploy", set: "user-invocable-only", result: "user-invocable-only"},
		"leaves nobody": {files: files{deploy: skillText("user-invocable: false")},
			name: "deploy", set: "user-invocable-only", result: "user-invocable-only", reasons: []string{"frontmatter " + deploy + ":2"}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, c.files)
			if c.setUp != nil {
				c.setUp(m)
			}
			result, err := inspect.SetOverride(t.Context(), m.load(), c.name, c.set)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.reasons, m.causes(result.Reasons)); diff != "" || result.State != c.result || result.Effective != (c.reasons == nil) {
				t.Errorf("got %+v (-want +got):\n%s", *result, diff)
			}
			written, err := os.ReadFile(m.path(localSettings))
			if err != nil || m.short(result.Path) != localSettings {
				t.Fatalf("wrote to %s: %v", result.Path, err)
			}
			wantText(t, string(written), fmt.Sprintf(`"deploy": %q`, c.set))
		})
	}
}

func TestSetOverrideWritesNothingInVain(t *testing.T) {
	m := newMachine(t, files{deploy: plain, "plug/skills/x/SKILL.md": plain})
	m.loader.PluginDirs = []string{m.path("plug")}
	if _, err := inspect.SetOverride(t.Context(), m.load(), "deplyo", "off"); !errors.Is(err, skills.ErrUnknown) {
		t.Errorf("a misspelt name gives %v", err)
	}
	if _, err := inspect.SetOverride(t.Context(), m.load(), "plug:x", "never"); !errors.Is(err, skills.ErrRequest) {
		t.Errorf("a bad state gives %v", err)
	}
	result, err := inspect.SetOverride(t.Context(), m.load(), "plug:x", "off")
	if err != nil || result.Effective {
		t.Fatalf("a plugin's skill gives %v and %v", result, err)
	}
	wantText(t, result.String(), "plug:x is on, not off", "Nothing was written", "Skill(plug:x)")
	if _, err := os.Stat(m.path(localSettings)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the settings file: %v", err)
	}
}

func TestStatusesLocksWhatSetOverrideCannotChange(t *testing.T) {
	contents := files{
		"plug/skills/x/SKILL.md":              plain,
		"repo/.claude/skills/manual/SKILL.md": skillText("description: x", "disable-model-invocation: true"),
		"managed/managed-settings.json":       `{"skillOverrides": {"fixed": "name-only"}}`,
		"home/.claude/settings.json":          `{"skillOverrides": {"banned": "off", "brief": "name-only"}}`,
		localSettings:                         deployOff,
	}
	for _, name := range []string{"deploy", "fixed", "banned", "brief", "free"} {
		contents["repo/.claude/skills/"+name+"/SKILL.md"] = plain
	}
	m := newMachine(t, contents)
	m.loader.PluginDirs = []string{m.path("plug")}
	var got []string
	for _, row := range inspect.Statuses(m.load(), skills.Lister{}) {
		got = append(got, fmt.Sprint(row.Name, " ", row.Scope, " ", row.State, " ", row.Cost, " locked=", row.Locked, " limited=", row.Limit != ""))
		changed := false
		for _, state := range []skills.Override{skills.OverrideOn, skills.OverrideOff} {
			result, err := inspect.SetOverride(t.Context(), m.load(), row.Name, state)
			if err != nil {
				t.Fatal(err)
			}
			changed = changed || result.State != row.State
		}
		if changed == row.Locked {
			t.Errorf("%s: locked is %v, and changed is too", row.Name, changed)
		}
	}
	want := []string{
		"banned project off 0 locked=true limited=true",
		"brief project name-only 7 locked=false limited=true",
		"deploy project off 0 locked=false limited=false",
		"fixed project name-only 7 locked=true limited=true",
		"free project on 16 locked=false limited=false",
		"manual project on 0 locked=false limited=true",
		"plug:x plugin on 18 locked=true limited=true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
