package install

import (
	"os/exec"
	"testing"

	"github.com/skills/skills/internal/git/gittest"
)

// mergeBranches commits what there is, makes a change on each of two branches, and leaves the lock with their conflict.
func mergeBranches(t *testing.T, team gittest.Repo, ours, theirs func()) {
	t.Helper()
	team.Commit()
	team.Git("checkout", "-B", "topic")
	theirs()
	team.Commit()
	team.Git("checkout", "trunk")
	ours()
	team.Commit()
	cmd := exec.Command("git", "-c", "user.name=T", "-c", "user.email=t@example.com", "merge", "topic")
	cmd.Dir = team.Dir
	output, _ := cmd.CombinedOutput()
	contains(t, string(output), "skills.lock", "CONFLICT")
}

func TestAMergeKeepsTheSkillsOfBothBranches(t *testing.T) {
	source := writeFiles(t, t.TempDir(), "base/SKILL.md", "0", "ours/SKILL.md", "1", "theirs/SKILL.md", "2", "theirs/more.md", "3")
	for _, style := range []string{"merge", "diff3"} {
		team, p := newTeam(t)
		team.Git("config", "merge.conflictStyle", style)
		p.add(source, "base")
		mergeBranches(t, team, func() { p.add(source, "ours") }, func() { p.add(source, "theirs") })
		if style == "diff3" {
			team.Git("add", ".") // then git no longer knows what the lock was before
		}
		p.refuses(ErrInvalid, "run sync, which keeps the skills of both sides", p.adding(source))
		contains(t, p.sync().String(), "now has the changes of both sides")
		equal(t, []string{"base", "ours", "theirs"}, p.pins().names())
		equal(t, []string{"base", "ours", "theirs"}, namesIn(p.catalog()))
		p.differs()

		updating := func(text string) func() {
			return func() { p.add(writeFiles(t, source, "base/SKILL.md", style+text), "base") }
		}
		mergeBranches(t, team, updating("ours"), updating("theirs"))
		p.refuses(ErrInvalid, "the two sides pin base differently", p.Sync)
	}
}

func TestAMergeDoesNotBringBackWhatOneBranchRemoved(t *testing.T) {
	source := writeFiles(t, t.TempDir(), "a/SKILL.md", "1", "b/SKILL.md", "2", "c/SKILL.md", "3")
	for _, weRemove := range []bool{true, false} {
		team, p := newTeam(t)
		p.add(source, "a", "b")
		ours, theirs := func() { p.add(source, "c") }, func() { p.remove("b") }
		if weRemove {
			ours, theirs = theirs, ours
		}
		mergeBranches(t, team, ours, theirs)
		p.sync()
		equal(t, []string{"a", "c"}, p.pins().names())
		equal(t, []string{"a", "c"}, namesIn(p.catalog()))
	}
}

func TestTwoUpdatesThatChangeNoFileAreMerged(t *testing.T) {
	r := upstream(t)
	team, p := newTeam(t)
	p.add(r.URL())
	updating := func(news string) func() {
		return func() {
			r.Commit("README.md", news)
			p.update()
		}
	}
	mergeBranches(t, team, updating("One."), updating("Two."))
	p.sync()
	p.differs()
}
