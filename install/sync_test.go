package install

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/internal/text"
)

func TestSyncRestoresThePinnedBytesOrFails(t *testing.T) {
	r, p := upstream(t), newProject(t)
	p.add(r.URL())
	r.Commit("skills/docs/pdf/SKILL.md", "Changed upstream.")
	other := p.clone()
	other.differs("lint missing", "pdf missing")
	other.sync()
	equal(t, p.files(), other.files())

	tampered := p.clone()
	tampered.write(lockName, strings.Replace(p.files()[lockName], p.pins()["pdf"].Digest, digestOf(""), 1))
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
	colleague.differs("pdf outdated", "lint unpinned")
	colleague.sync()
	equal(t, p.files(), colleague.files())

	// A skill that its user has taken out of the lock and edited is theirs.
	colleague.write(lockName, string(pins{}.encode()), "skills/pdf/SKILL.md", "Mine.")
	colleague.Force = true
	equal(t, 0, len(colleague.sync().Changes))
}

func TestCheckNamesEachFileThatDiffers(t *testing.T) {
	p := newProject(t)
	p.add(upstream(t).URL())
	must(t, os.RemoveAll(p.path(stateDir))) // as in a fresh clone
	p.write("skills/lint/__pycache__/a.pyc", "\x00", "skills/lint/.pytest_cache/v/ids", "[]", "skills/lint/.DS_Store", "")
	p.differs()

	must(t, os.Chmod(p.path("skills/pdf/run.sh"), 0o644))
	equal(t, []FileChange{{Path: "run.sh", Action: ActionUpdate}}, p.differs("pdf outdated")[0].Files)
	p.sync()
	p.differs()

	must(t, os.Remove(p.path("skills/pdf/run.sh")))
	p.write("skills/pdf/SKILL.md", "Mine.", "skills/pdf/__pycache__/planted.py", "")
	link(t, p.path("skills/pdf"), "link", "SKILL.md")
	want := "pdf: it has been edited since it was installed\n" +
		"    changed: SKILL.md\n    added: __pycache__/planted.py\n    added: link\n    missing: run.sh"
	equal(t, want, p.differs("pdf edited")[0].String())
}

func TestAMendedLineEndingReachesATeammate(t *testing.T) {
	r, p := upstream(t), newProject(t)
	r.Commit("skills/docs/pdf/run.sh", "echo pdf\r\n")
	p.add(r.URL())
	synced, pulled := p.clone(), p.clone()
	synced.sync()
	pulled.sync()
	must(t, os.RemoveAll(pulled.path(stateDir))) // it has its files from git, and no receipts

	r.Commit("skills/docs/pdf/run.sh", "echo pdf\n")
	contains(t, p.update().String(), "update run.sh (only its line endings or encoding)")
	synced.write(lockName, p.files()[lockName])
	equal(t, []FileChange{{Path: "run.sh", Action: ActionUpdate}}, synced.differs("pdf outdated")[0].Files)
	synced.sync()
	equal(t, p.files(), synced.files())

	pulled.write(lockName, p.files()[lockName])
	pulled.differs() // git may have converted the file
	pulled.Force = true
	pulled.sync()
	equal(t, p.files(), pulled.files())
	must(t, os.RemoveAll(r.Dir))
	equal(t, 0, len(pulled.sync().Changes))
}

func TestTheLockSurvivesGitsLineEndings(t *testing.T) {
	team, p := newTeam(t)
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
		clone.differs("a edited")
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

// The sample is what version 2 wrote. Never edit it.
func TestTheSecondSampleLockOpensAndRestores(t *testing.T) {
	sample, err := os.ReadFile("testdata/v2/skills.lock")
	must(t, err)
	locked, err := parseLock(sample)
	must(t, err)
	equal(t, string(sample), string(locked.encode()))

	p := newProject(t)
	p.write(lockName, string(sample))
	writeFiles(t, filepath.Join(p.Project, "vendor"), secondSampleSource...)
	p.sync()
	p.Force = true
	p.differs()
	equal(t, []string{"notes", "tools:release"}, namesIn(p.catalog()))
}

// These files are not in testdata, where git might convert their line endings.
var secondSampleSource = []string{
	".claude-plugin/marketplace.json", `{"plugins": [{"name": "tools", "source": "./kit", "hooks": {"Stop": []}}]}`,
	"kit/.claude-plugin/plugin.json", `{"name": "tools", "hooks": {"SessionEnd": []}}`,
	"kit/skills/release/SKILL.md", "Tag a release.\n",
	"kit/skills/triage/SKILL.md", "---\nmetadata:\n  internal: true\n---\nSort the reports.\n",
	"notes/SKILL.md", "Write the notes.\n",
	"notes/print.bat", "echo notes\r\n",
}

func TestAPinOfVersion1CountsCachesAndIgnoredFiles(t *testing.T) {
	p := newProject(t)
	writeFiles(t, filepath.Join(p.Project, "vendor"), "a/.env", "1", "a/SKILL.md", "2", "a/__pycache__/a.pyc", "3")
	lines := text.Digest("1") + "  .env\n" + text.Digest("2") + "  SKILL.md\n" + text.Digest("3") + "  __pycache__/a.pyc\n"
	old := &pin{location: location{Kind: kindFolder, Source: "./vendor"}, Path: "a", Digest: digestOf(lines)}
	p.write(lockName, string(pins{"a": old}.encode()))
	p.sync()
	equal(t, readFiles(t, filepath.Join(p.Project, "vendor")), readFiles(t, p.path(skillsDir)))
	p.differs()
	contains(t, p.files()[lockName], `"version": 1`)
	contains(t, p.update().String(), "remove .env")
	contains(t, p.files()[lockName], `"version": 2`)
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
		{`"version": 2`, `"version": 3`, "use a newer one"},
		{`"version": 2,`, ``, "version"},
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
	for _, name := range []string{skillsDir, stateDir} {
		for _, below := range []string{".", "not/yet"} {
			outside, other := t.TempDir(), p.clone()
			link(t, other.Dir, name, filepath.Join(outside, below))
			other.refuses(ErrInvalid, "leads out of the project", other.Sync)
			equal(t, 0, len(readFiles(t, outside)))
			equal(t, false, exists(filepath.Join(outside, "not")))
		}
	}
	other := newProject(t)
	must(t, os.Symlink(t.TempDir(), other.Dir))
	other.refuses(ErrInvalid, "leads out of the project", other.adding(source))

	inside := p.clone()
	link(t, inside.Dir, skillsDir, "../.agents/skills") // which is not there yet
	inside.sync()
	equal(t, "A.", readFiles(t, inside.Project)[".agents/skills/a/SKILL.md"])
}

func TestWithoutALockNothingPassesForChecked(t *testing.T) {
	p := newProject(t)
	p.refuses(ErrNotFound, "there is no lock", p.Sync)
	p.refuses(ErrNotFound, "there is no lock", func(ctx context.Context) (*Plan, error) {
		_, err := p.Check(ctx)
		return nil, err
	})
}
