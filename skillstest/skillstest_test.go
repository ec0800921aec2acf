package skillstest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skills/skills"
	"github.com/skills/skills/skillstest"
)

// The tests run their own binary as an author's. This variable says whether the author has an -update.
const authorVariable = "SKILLSTEST_AUTHOR"

var ownUpdate = func() *bool {
	if os.Getenv(authorVariable) == "own flag" {
		return flag.Bool("update", false, "the author's own")
	}
	return nil
}()

func project() map[string]string {
	return map[string]string{
		".claude/skills/triage/SKILL.md": "---\ndescription: Triages an issue\nallowed-tools: Bash(gh issue view *)\nmodel: opus\n---\n" +
			"In ${CLAUDE_SESSION_ID}, triage $0 by @${CLAUDE_SKILL_DIR}/labels.md and @logo.png\n\n!`gh issue view $0`\n",
		".claude/skills/triage/labels.md": "bug\nidea\n",
		"logo.png":                        "\x89PNG\r\n\x1a\n\x00",
		".claude/skills/deploy/SKILL.md": "---\ndescription: Deploys\ndisable-model-invocation: true\ndisallowed-tools: Edit\n" +
			"hooks:\n  Stop:\n    - hooks: [{type: command, command: make check}]\n---\nDeploy ${CLAUDE_PROJECT_DIR}.\n",
		".claude/skills/audit/SKILL.md":     "---\ndescription: Audits\ncontext: fork\nagent: auditor\n---\nAudit.\n",
		".claude/skills/style/SKILL.md":     "---\ndescription: Styles\npaths: \"*.css\"\n---\nUse the grid.\n",
		".claude/skills/rules/SKILL.md":     "---\ndescription: States the rules\n---\nBe exact.\n",
		".claude/agents/auditor.md":         "---\nname: auditor\ndescription: Audits\ntools: Read\nskills: [rules]\n---\nYou audit.\n",
		"kit/.claude-plugin/plugin.json":    `{"name": "kit"}`,
		"kit/skills/release-notes/SKILL.md": "---\ndescription: Writes notes\n---\nSee ${CLAUDE_PLUGIN_ROOT}.\n",
	}
}

func triage() skillstest.Case {
	return skillstest.Case{Skill: "triage", Args: `"a b"`, Commands: map[string]string{"gh issue view $0": "The kettle leaks."}}
}

func cases() []skillstest.Case {
	return []skillstest.Case{
		triage(), {Skill: "deploy", Caller: skills.CallerUser}, {Skill: "deploy", Name: "deploy as model", Refused: skills.ErrHidden},
		{Skill: "audit"}, {Skill: "style", Touched: []string{"a.css"}}, {Skill: "kit:release-notes"},
	}
}

func write(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProject(t *testing.T) {
	skillstest.Golden(t, write(t, project()), cases()...)
	if ownUpdate != nil {
		t.Log("the author's flag is", *ownUpdate)
	}
}

// A recorder takes the place of TestProject, and keeps its failures.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Name() string                      { return "TestProject" }
func (r *recorder) Error(args ...any)                 { r.failures = append(r.failures, fmt.Sprint(args...)) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }
func (r *recorder) Fatal(args ...any)                 { r.Error(args...); runtime.Goexit() }

func failures(t *testing.T, dir string, cases ...skillstest.Case) string {
	if update := flag.Lookup("update"); update != nil {
		t.Skip("it would rewrite the files of TestProject")
	}
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		skillstest.Golden(r, dir, cases...)
	}()
	<-done
	return strings.Join(r.failures, "\n")
}

func TestAnotherMachineGetsTheSameFiles(t *testing.T) {
	const deny = `{"permissions": {"deny": ["Skill"]}}`
	home := write(t, map[string]string{".claude/settings.json": deny, ".claude/skills/triage/SKILL.md": "Personal."})
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
	files := project()
	files[".claude/settings.local.json"] = deny
	files["web/.claude/settings.local.json"] = "{"
	goldens, _ := filepath.Glob("testdata/TestProject/*.golden")
	for _, name := range goldens {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = "\uFEFF" + strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	for name, text := range files {
		if name != "logo.png" {
			files[name] = strings.ReplaceAll(text, "\n", "\r\n")
		}
	}
	t.Chdir(write(t, files))
	if got := failures(t, ".", cases()...); got != "" {
		t.Error(got)
	}
}

func TestWhatFails(t *testing.T) {
	with := func(change func(*skillstest.Case)) []skillstest.Case {
		c := triage()
		change(&c)
		return []skillstest.Case{c}
	}
	for want, test := range map[string]struct {
		file, text string
		cases      []skillstest.Case
	}{
		"The kettle sings":                   {cases: with(func(c *skillstest.Case) { c.Commands["gh issue view $0"] = "The kettle sings." })},
		`no output for ["gh issue view $0"]`: {cases: with(func(c *skillstest.Case) { c.Commands = nil })},
		`did not run ["date"]`:               {cases: with(func(c *skillstest.Case) { c.Commands["date"] = "" })},
		"was not refused as hidden":          {cases: with(func(c *skillstest.Case) { c.Refused = skills.ErrHidden })},
		"___new.golden yet":                  {cases: with(func(c *skillstest.Case) { c.Name = "../new" })},
		"did you mean":                       {cases: with(func(c *skillstest.Case) { c.Skill, c.Refused = "triag", skills.ErrHidden })},
		"give this one a Name":               {cases: []skillstest.Case{triage(), triage()}},
		"allowed-tool":                       {file: ".claude/skills/typo/SKILL.md", text: "---\ndescription: Has a typo\nallowed-tool: Read\n---\nText."},
		"Skill(triage)":                      {".claude/settings.json", `{"permissions": {"deny": ["Skill(triage)"]}}`, []skillstest.Case{triage()}},
		"Read(./logo.png)":                   {".claude/settings.json", `{"permissions": {"deny": ["Read(./logo.png)"]}}`, []skillstest.Case{triage()}},
	} {
		files := project()
		if test.file != "" {
			files[test.file] = test.text
		}
		if got := failures(t, write(t, files), test.cases...); !strings.Contains(got, want) {
			t.Errorf("want a failure with %q, got %q", want, got)
		}
	}
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		if failures(t, dir) == "" {
			t.Errorf("%s has no skill, and passes", dir)
		}
	}
}

func TestOneSkill(t *testing.T) {
	dir := write(t, map[string]string{"lone/SKILL.md": "---\ndescription: Stands alone\n---\nAlone.\n"})
	skillstest.Golden(t, filepath.Join(dir, "lone"), skillstest.Case{Skill: "lone"})
}

func TestUpdate(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, author := range []string{"no flag", "own flag"} {
		dir := t.TempDir()
		for _, step := range []struct {
			flag   string
			passes bool
		}{{"-test.v", false}, {"-update=false", false}, {"-update", true}, {"-test.v", true}} {
			cmd := exec.CommandContext(t.Context(), self, "-test.run=^TestProject$", "-test.v", step.flag)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), authorVariable+"="+author, "GORACE=atexit_sleep_ms=0")
			output, err := cmd.CombinedOutput()
			ownIsSet := strings.Contains(string(output), "the author's flag is true")
			if (err == nil) != step.passes || !strings.Contains(string(output), "=== RUN") || ownIsSet != (author == "own flag" && step.flag == "-update") {
				t.Errorf("%s, %s: %v\n%s", author, step.flag, err, output)
			}
		}
	}
}
