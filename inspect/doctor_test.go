package inspect_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
	"github.com/skills/skills/inspect"
)

func TestDoctorNamesEachMistakeAndItsFix(t *testing.T) {
	m := newMachine(t, crowd(100))
	m.write(files{
		"repo/.claude/skills/SKILL.md":             skillText("name: notes", "description: x"),
		"repo/.claude/skills/team/deploy/SKILL.md": plain,
		"repo/.claude/skills/triage/SKILL.md":      skillText("descriptin: x"),
		"repo/.claude/skills/hidden/SKILL.md":      plain,
		"repo/.claude/settings.local.json":         `{"skillOverrides": {"hidden": "off"}}`,
		"home/.claude/skills/s000/SKILL.md":        plain,
		"repo/.agents/skills/lost/SKILL.md":        plain,
		"repo/web/.claude/skills/inner/SKILL.md":   skillText("description: x", "effort: huge"),
	})
	report := doctor(t, m.load(), skills.Lister{})
	want := []string{
		"repo/.claude/skills/SKILL.md:0 misplaced", "repo/.claude/skills/team/deploy/SKILL.md:0 misplaced",
		"repo/.claude/skills/triage/SKILL.md:2 misspelt-key", "repo/web/.claude/skills/inner/SKILL.md:3 bad-value",
		"repo/.agents/skills/lost/SKILL.md:0 misplaced",
	}
	if diff := cmp.Diff(want, m.positions(report.Diagnostics)); diff != "" || report.OK {
		t.Errorf("OK is %v (-want +got):\n%s", report.OK, diff)
	}
	want = []string{"shadowed repo/.claude/skills/s000/SKILL.md:0", "override repo/.claude/settings.local.json:1", "not-loaded repo/web/.claude/skills/inner/SKILL.md:0"}
	if diff := cmp.Diff(want, m.causes(report.Reasons)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantText(t, m.short(report.String()), "move the file to repo/.claude/skills/notes/SKILL.md", "move its folder to repo/.claude/skills/deploy",
		"write description", "shadowed by the personal skill", `set the skill to "on"`, "s099", "4 errors, 1 warning")
}

func TestDoctorLeavesAloneWhatIsMeant(t *testing.T) {
	m := newMachine(t, files{
		deploy: plain, "repo/.claude/skills/deploy/template/SKILL.md": plain, "repo/.claude/skills/README.md": bare,
		"repo/.claude/skills/_shared/style.md": bare, "repo/.agents/skills/deploy/SKILL.md": plain, "repo/testdata/cases/a/SKILL.md": plain,
		"repo/.claude/commands/tool/SKILL.md": plain, "repo/.claude/commands/tool/notes.md": plain, "repo/.claude/commands/tool/refs/more.md": plain,
		"home/.claude/agents/helper.md": "---\nname: helper\n---\n", "repo/node_modules/x/.claude/skills/y/SKILL.md": plain,
		"repo/plug/.claude-plugin/plugin.json": "{}", "repo/plug/skills/p/SKILL.md": plain, "repo/skills/linked/SKILL.md": plain,
	})
	m.link("repo/.claude/skills/renamed", "repo/skills/linked")
	report := doctor(t, m.load(), skills.Lister{})
	if !report.OK || len(report.Diagnostics)+len(report.Reasons) > 0 || report.Fit != nil {
		t.Errorf("got:\n%s", report)
	}
	if data, err := json.Marshal(report); err != nil || strings.Count(string(data), "null") != 1 {
		t.Errorf("only fit may be null, got %s and %v", data, err)
	}
}

func TestTheProposedChangeMakesTheListingFit(t *testing.T) {
	const fraction, variable, low = "skillListingBudgetFraction", "SLASH_COMMAND_TOOL_CHAR_BUDGET", `{"skillListingBudgetFraction": 0.005}`
	for name, c := range map[string]struct {
		files         files
		lister        skills.Lister
		setUp         func(*machine)
		setting, path string
	}{
		"untrusted":                 {files: files{"repo/.claude/settings.json": low}, setting: fraction, path: "home/.claude/settings.json"},
		"trusted":                   {files: files{"repo/.claude/settings.json": low}, setUp: (*machine).trust, setting: fraction, path: "repo/.claude/settings.local.json"},
		"another context, in XML":   {lister: skills.Lister{ContextTokens: 33_333, CharsPerToken: 3.3, Format: skills.FormatXML}, setting: fraction, path: "home/.claude/settings.json"},
		"variable set":              {setUp: func(m *machine) { m.loader.Settings.ListingBudget = 500 }, setting: variable},
		"managed":                   {files: files{"managed/managed-settings.d/a.json": `{"skillListingBudgetFraction": 0.01}`}, setting: variable},
		"host's fraction":           {setUp: func(m *machine) { m.loader.Settings.ListingBudgetFraction = 0.01 }, setting: variable},
		"no home":                   {setUp: func(m *machine) { m.loader.HomeDir = "" }, setting: variable},
		"more than the context":     {lister: skills.Lister{ContextTokens: 1000}, setting: variable},
		"budget fixed by the host ": {lister: skills.Lister{Budget: 100}, setting: "Lister.Budget"},
		"only a subfolder trusted": {files: files{"repo/web/.claude/settings.json": low}, setting: fraction, path: "repo/web/.claude/settings.json",
			setUp: func(m *machine) {
				m.loader.Dir = m.path("repo/web")
				m.loader.Trust = func(dir string) bool { return dir == m.loader.Dir }
			}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, crowd(50))
			m.write(c.files)
			if c.setUp != nil {
				c.setUp(m)
			}
			report := doctor(t, m.load(), c.lister)
			fit := report.Fit
			if fit == nil || fit.Setting != c.setting || m.short(fit.Path) != c.path || len(report.Dropped) == 0 || report.OK {
				t.Fatalf("fit is %+v with %d dropped, want %s in %q", fit, len(report.Dropped), c.setting, c.path)
			}
			wantText(t, report.String(), fmt.Sprint(fit.Value), fit.Path)
			switch fit.Setting {
			case fraction:
				m.write(files{c.path: fmt.Sprintf("{%q: %v}", fraction, fit.Value)})
			case variable:
				m.loader.Settings.ListingBudget = int(fit.Value)
			default:
				c.lister.Budget = int(fit.Value)
			}
			if after := doctor(t, m.load(), c.lister); !after.OK || len(after.Dropped) > 0 || after.Budget > after.Cost*11/10 {
				t.Errorf("after %s:\n%s", fit.Message, after)
			}
		})
	}
}

func TestDoctorSumsUpALargeCollection(t *testing.T) {
	contents := crowd(200)
	for name := range contents {
		contents[name] = skillText("description: "+strings.Repeat("word ", 40), "model: sonet") + "[a](a.md) [b](b.md)"
	}
	contents["repo/.claude/skills/zzz/SKILL.md"] = skillText("descriptin: x")
	report := doctor(t, newMachine(t, contents).load(), skills.Lister{})
	summary, full := report.String(), report.Full()
	if lines := strings.Count(summary, "\n"); lines > 80 {
		t.Errorf("the summary has %d lines", lines)
	}
	rest := summary
	for _, part := range []string{"zzz/SKILL.md:2: misspelt-key", "more dead-link in", "more misspelt-value in", `more of the cause "untrusted"`, "--all", "400 warnings"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, summary)
		}
	}
	if strings.Count(full, ": dead-link: ") != 400 || strings.Contains(full, "--all") || !strings.Contains(full, " s199\n") {
		t.Errorf("the full report leaves something out:\n%s", full[len(full)-3000:])
	}
	for i := range 100 {
		report.Diagnostics = append(report.Diagnostics, skills.Diagnostic{Severity: skills.SeverityInfo, Code: fmt.Sprint(i)})
	}
	if summary = report.String(); strings.Count(summary, "\n") != 80 || !strings.Contains(summary, "400 warnings") {
		t.Errorf("with more kinds than lines:\n%s", summary)
	}
}

func TestDoctorDoesNotCallNothingHealthy(t *testing.T) {
	const published = "repo/plugins/p/skills/a/SKILL.md"
	for want, contents := range map[string]files{
		"no skill was found":             nil,
		"the project has 1 SKILL.md":     {published: plain},
		"no skill of this project loads": {published: plain, "home/.claude/skills/mine/SKILL.md": plain},
	} {
		report := doctor(t, newMachine(t, contents).load(), skills.Lister{})
		wantText(t, report.String(), want)
		if report.OK {
			t.Errorf("it is OK:\n%s", report)
		}
	}
}

func TestDoctorReadsTheFrontmatterOfAnEmbeddedSkill(t *testing.T) {
	source := skills.Source{FS: fsOf(files{"a/SKILL.md": skillText("description: x", "context: forked")})}
	catalog, err := (&skills.Loader{Sources: []skills.Source{source}}).Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, doctor(t, catalog, skills.Lister{}).String(), "a/SKILL.md:3: bad-value")
}

func TestDoctorSeesAFileThatHasChanged(t *testing.T) {
	m := newMachine(t, files{deploy: plain})
	catalog := m.load()
	m.write(files{deploy: plain + "More."})
	wantText(t, doctor(t, catalog, skills.Lister{}).String(), "has changed since it was loaded")
}

func TestTextFromFilesCannotDriveTheTerminal(t *testing.T) {
	name := "a\x1b[2J\u202e\nb"
	if runtime.GOOS == "windows" {
		name = "a\u202eb"
	}
	text := skillText(`description: "\e[31mred"`, `"descripti\e": x`, `paths: "\e[a"`) + "[a](\x1b.md)\n```md\nx !`\a`\n```\n"
	m := newMachine(t, files{
		"repo/.claude/skills/" + name + "/SKILL.md": text, "repo/skills/x" + name + "/SKILL.md": text, "repo/.claude/skills/y" + name + "/SKILL.md": plain,
	})
	result, err := inspect.Lint(t.Context(), []string{m.root}, &inspect.LintOptions{Strict: true})
	if err != nil {
		t.Fatal(err)
	}
	override, err := inspect.SetOverride(t.Context(), m.load(), name, skills.OverrideNameOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, printed := range []fmt.Stringer{result, override, doctor(t, m.load(), skills.Lister{Budget: 1}), m.explain(name), m.explain("x" + name)} {
		wantNoControls(t, printed.String())
	}
	if lines := strings.Count(result.String(), "\n"); lines != len(result.Diagnostics) {
		t.Errorf("%d lines for %d diagnostics", lines, len(result.Diagnostics))
	}
}

func doctor(t *testing.T, catalog *skills.Catalog, lister skills.Lister) *inspect.Report {
	t.Helper()
	report, err := inspect.Doctor(t.Context(), catalog, lister)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestDoctorPassesWhatLoadsAndFits(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		says  string
	}{
		"only personal skills": {files{"home/.claude/skills/a/SKILL.md": plain}, "No problems found"},
		"and test data":        {files{"home/.claude/skills/a/SKILL.md": plain, "repo/x/testdata/b/SKILL.md": plain}, "No problems found"},
		"lint's advice":        {files{"repo/.claude/skills/a/SKILL.md": body("Fix $1 with !´./gone.sh´")}, "missing-file"},
	} {
		report, err := inspect.Doctor(t.Context(), newMachine(t, c.files).load(), skills.Lister{})
		if err != nil || !report.OK || !strings.Contains(report.String(), c.says) {
			t.Errorf("%s: got %v and:\n%s", name, err, report)
		}
	}
}
