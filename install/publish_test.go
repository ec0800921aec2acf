package install

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func publish(t *testing.T, source, out string, names ...string) (*Publication, error) {
	t.Helper()
	src, err := Fetcher{}.Open(t.Context(), source)
	must(t, err)
	defer src.Close()
	return src.Publish(t.Context(), out, names...)
}

func TestAPublishedSiteRestoresOlderPins(t *testing.T) {
	r, out, p := upstream(t), t.TempDir(), newProject(t)
	published, err := publish(t, r.URL(), out)
	must(t, err)
	equal(t, []string{"lint", "pdf"}, published.Skills)
	p.add(serve(t, http.FileServer(http.Dir(out))))
	equal(t, "echo pdf\n", p.files()["skills/pdf/run.sh*"])

	r.Commit("skills/lint/SKILL.md", skillText("lint", "Two."))
	_, err = publish(t, r.URL(), out)
	must(t, err)
	other := p.clone()
	other.sync()
	equal(t, p.files(), other.files())
	plan, err := other.Update(t.Context())
	must(t, err)
	equal(t, 1, len(plan.Changes))
	equal(t, skillText("lint", "Two."), other.files()["skills/lint/SKILL.md"])
}

func TestPublishingAgainGivesTheSameFiles(t *testing.T) {
	dir := writeFiles(t, t.TempDir(), "SKILL.md", skillText("solo", "A."))
	out := filepath.Join(dir, "public") // inside the skill
	_, err := publish(t, dir, out)
	must(t, err)
	first := readFiles(t, out)
	_, err = publish(t, dir, out)
	must(t, err)
	equal(t, first, readFiles(t, out))
}

func TestPublishLeavesOutLocalFiles(t *testing.T) {
	r, out, p := upstream(t), t.TempDir(), newProject(t)
	r.Write(".gitignore", "*.log", "skills/lint/.env", "KEY=1", "skills/lint/debug.log", "")
	published, err := publish(t, r.Dir, out, "lint")
	must(t, err)
	contains(t, strings.Join(published.Notes, "\n"), "skills/lint/.env", "skills/lint/debug.log")
	p.add(serve(t, http.FileServer(http.Dir(out))))
	equal(t, map[string]string{"SKILL.md": skillText("lint", "One.")}, readFiles(t, p.path("skills/lint")))
}

func TestPublishLeavesOutLocalSkillsUnlessTheyAreNamed(t *testing.T) {
	r := upstream(t)
	r.Write(".gitignore", "drafts/\nbuild/", "drafts/plan/SKILL.md", skillText("plan", "Secret."),
		".venv/lib/theirs/SKILL.md", skillText("theirs", "Theirs."), "build/lint/SKILL.md", skillText("lint", "One."))
	published, err := publish(t, r.Dir, t.TempDir())
	must(t, err)
	equal(t, []string{"lint", "pdf"}, published.Skills)
	contains(t, strings.Join(published.Notes, "\n"), "drafts/plan")
	published, err = publish(t, r.Dir, t.TempDir(), "plan")
	must(t, err)
	equal(t, []string{"plan"}, published.Skills)
}

func TestPublishNamesEverySkillThatAnIndexCannotHold(t *testing.T) {
	out := t.TempDir()
	dir := writeFiles(t, t.TempDir(), "Bad_Name/SKILL.md", "A.", "bare/SKILL.md", "A.", "empty/SKILL.md", "",
		"twin/SKILL.md", "1", "Other_Twin/SKILL.md", skillText("twin", "2"),
		"merged/SKILL.md", "A.", "merged/run.sh", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n",
		"kit/.claude-plugin/plugin.json", "{}", "kit/skills/needy/SKILL.md", "${CLAUDE_PLUGIN_ROOT}")
	_, err := publish(t, dir, out)
	if err == nil {
		t.Fatal("all was published")
	}
	contains(t, err.Error(), "Bad_Name/SKILL.md: rename it", "empty/SKILL.md: give it a description", "called twin too",
		"cannot hold its plugin", "run.sh:1: this is the marker of a merge conflict")
	equal(t, 0, len(readFiles(t, out)))
	published, err := publish(t, dir, out, "bare")
	must(t, err)
	contains(t, published.Notes[0], "other installers pass over")
}

// .ci/node installs the program.
func TestNPMsSkillsInstallsFromAPublishedSite(t *testing.T) {
	program, err := exec.LookPath("skills")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("npm's skills is not installed")
	}
	must(t, err)
	r, out, dir := upstream(t), t.TempDir(), t.TempDir()
	_, err = publish(t, r.URL(), out)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), program, "add", serve(t, http.FileServer(http.Dir(out))), "-s", "*", "-a", "claude-code", "-y")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1"}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// It skips what it cannot use without failing, so only the files tell.
	for name, want := range map[string]string{"lint/SKILL.md": skillText("lint", "One."), "pdf/SKILL.md": skillText("pdf", "One."), "pdf/run.sh": "echo pdf\n"} {
		got, err := os.ReadFile(filepath.Join(dir, ".claude/skills", name))
		must(t, err)
		equal(t, want, string(got))
	}
}
