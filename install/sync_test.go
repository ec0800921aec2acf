package install

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/git/gittest"
)

func TestSyncRestoresThePinnedBytesOrFails(t *testing.T) {
	r, p := upstream(t), newProject(t)
	p.add(r.URL())
	r.Commit("skills/docs/pdf/SKILL.md", "Changed upstream.")
	other := p.clone()
	other.differs(Difference{"lint", StateMissing}, Difference{"pdf", StateMissing})
	other.sync()
	equal(t, p.files(), other.files())

	tampered := p.clone()
	tampered.write(lockName, strings.Replace(p.files()[lockName], p.pins()["pdf"].Digest, digestOfBytes(nil), 1))
	tampered.refuses(ErrMismatch, "pdf cannot be restored", tampered.Sync)

	must(t, os.RemoveAll(r.Dir))
	equal(t, 0, len(other.sync().Changes)) // it has no need of the source
	gone := p.clone()
	gone.refuses(nil, r.URL(), gone.Sync)
}

func TestSyncRefusesAFolderSourceThatChanged(t *testing.T) {
	dir, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "One."), newProject(t)
	p.add(dir)
	writeFiles(t, dir, "a/SKILL.md", "Two.")
	other := p.clone()
	other.refuses(ErrMismatch, "a cannot be restored", other.Sync)
}

func TestSyncFollowsALockThatSomeoneElseChanged(t *testing.T) {
	r, p := upstream(t), newProject(t)
	p.add(r.URL())
	colleague := p.clone()
	colleague.sync()
	r.Commit("skills/docs/pdf/SKILL.md", "Two.")
	p.add(r.URL(), "pdf")
	_, err := p.Remove(t.Context(), "lint")
	must(t, err)

	colleague.write(lockName, p.files()[lockName])
	colleague.differs(Difference{"pdf", StateOutdated}, Difference{"lint", StateUnpinned})
	colleague.sync()
	equal(t, p.files(), colleague.files())

	// A skill that its user has taken out of the lock and edited is theirs.
	colleague.write(lockName, string(pins{}.encode()), "skills/pdf/SKILL.md", "Mine.")
	colleague.Force = true
	equal(t, 0, len(colleague.sync().Changes))
}

func TestCachesAndLostExecuteBitsDifferButAreNoEdits(t *testing.T) {
	p := newProject(t)
	p.add(upstream(t).URL())
	want := p.files()
	p.write("skills/lint/__pycache__/a.pyc", "\x00", "skills/lint/.DS_Store", "")
	must(t, os.Chmod(p.path("skills/pdf/run.sh"), 0o644))
	p.differs(Difference{"lint", StateOutdated}, Difference{"pdf", StateOutdated})
	p.sync()
	equal(t, want, p.files())
}

func TestTheLockSurvivesGitsLineEndings(t *testing.T) {
	team, p := gittest.New(t, "team"), newProject(t)
	p.Project, p.Dir = team.Dir, filepath.Join(team.Dir, ".claude")
	p.add(writeFiles(t, t.TempDir(), "a/SKILL.md", "One.\nTwo.\n", "a/dos.txt", "x\r\ny\r\n", "a/binary", "\x00\r\n"))
	team.Git("config", "core.autocrlf", "input")
	team.Commit()
	equal(t, false, strings.Contains(team.Git("ls-files"), stateDir))
	for setting, want := range map[string]string{"true": "One.\r\nTwo.\r\n", "false": "One.\nTwo.\n"} {
		dir := t.TempDir()
		team.Git("clone", "-c", "core.autocrlf="+setting, team.Dir, dir)
		clone := project{&Installer{Project: dir, Dir: filepath.Join(dir, ".claude")}, t}
		equal(t, want, clone.files()["skills/a/SKILL.md"])
		clone.differs()
		clone.write("skills/a/binary", "\x00\n")
		clone.differs(Difference{"a", StateEdited})
	}
}

// The sample is what version 1 wrote. Never edit it.
func TestTheSampleLockOpensAndRestores(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1/skills.lock")
	must(t, err)
	locked, err := parseLock(sample)
	must(t, err)
	equal(t, []string{"changelog", "kit", "pdf", "review"}, locked.names())
	equal(t, string(sample), string(locked.encode()))

	delete(locked, "pdf") // these two come from servers
	delete(locked, "review")
	p := newProject(t)
	p.write(lockName, string(locked.encode()))
	must(t, os.CopyFS(filepath.Join(p.Project, "vendor"), os.DirFS("testdata/v1/vendor")))
	p.sync()
	equal(t, []string{"changelog", "kit:release"}, namesIn(p.catalog()))
}

func TestABadLockIsRefusedAndKept(t *testing.T) {
	r, p := upstream(t), newProject(t)
	p.add(r.URL())
	good := p.files()[lockName]
	for _, c := range []struct{ old, new, says string }{
		{`"pdf":`, `"../pdf":`, "plain folder"},
		{`"pdf":`, `"..":`, "plain folder"},
		{`"pdf":`, `"/tmp/pdf":`, "plain folder"},
		{`"pdf":`, `"a\\b":`, "plain folder"},
		{`"pdf":`, `"C:pdf":`, "plain folder"},
		{`"pdf":`, `".installing":`, "plain folder"},
		{`"pdf":`, `"":`, "plain folder"},
		{`"pdf":`, `"LINT":`, "only in case"},
		{`"pdf":`, `"a": null, "pdf":`, "no source"},
		{`"skills/lint"`, `"../outside"`, "stay inside"},
		{`"skills/lint"`, `"/etc"`, "stay inside"},
		{p.pins()["pdf"].Commit, "trunk", "full hash"},
		{`"sha256:`, `"md5:`, "its digest"},
		{`"git"`, `"npm"`, "its kind"},
		{`"git"`, `"git", "comment": "mine"`, "comment"},
		{`"version": 1`, `"version": 2`, "use a newer one"},
		{`"version": 1,`, ``, "version"},
		{`  "skills"`, "<<<<<<< HEAD\n", "merge conflict"},
		{good[len(good)/2:], "", "line"},
	} {
		p.write(lockName, strings.Replace(good, c.old, c.new, 1))
		p.Force = true
		p.refuses(ErrInvalid, c.says, p.Sync)
		p.refuses(ErrInvalid, c.says, p.adding(r.URL()))
		p.refuses(ErrInvalid, c.says, p.removing("lint"))
	}
	p.write(lockName, "\ufeff"+strings.ReplaceAll(good, "\n", "\r\n"))
	p.differs()
}

func TestAPathInTheLockCannotFollowALinkOutOfItsSource(t *testing.T) {
	outside := writeFiles(t, t.TempDir(), "a/SKILL.md", "Private.")
	source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "Private."), newProject(t)
	p.add(source)
	must(t, os.RemoveAll(filepath.Join(source, "a")))
	must(t, os.Symlink(filepath.Join(outside, "a"), filepath.Join(source, "a")))
	other := p.clone()
	other.refuses(nil, "", other.Sync)
}

func TestALinkCannotLeadOutOfTheProject(t *testing.T) {
	source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "A."), newProject(t)
	p.add(source)
	for _, link := range []string{skillsDir, stateDir} {
		outside, other := t.TempDir(), p.clone()
		must(t, os.Symlink(outside, other.path(link)))
		other.refuses(ErrInvalid, "leads out of the project", other.Sync)
		equal(t, 0, len(readFiles(t, outside)))
	}
	other := newProject(t)
	must(t, os.Symlink(t.TempDir(), other.Dir))
	other.refuses(ErrInvalid, "leads out of the project", other.adding(source))

	inside := p.clone()
	shared := writeFiles(t, filepath.Join(inside.Project, ".agents/skills"), "README.md", "")
	must(t, os.Symlink(shared, inside.path(skillsDir)))
	inside.sync()
	equal(t, "A.", readFiles(t, shared)["a/SKILL.md"])
}

func TestWithoutALockNothingPassesForChecked(t *testing.T) {
	p := newProject(t)
	p.refuses(ErrNotFound, "there is no lock", p.Sync)
	p.refuses(ErrNotFound, "there is no lock", func(ctx context.Context) (*Plan, error) {
		_, err := p.Check(ctx)
		return nil, err
	})
}
