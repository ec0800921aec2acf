package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/skills/skills/internal/folder"
	"github.com/skills/skills/internal/parallel"
	"github.com/skills/skills/internal/upload"
)

func stepTo(name, text string, before *pin) *step {
	files := []folder.File{folder.InMemory(upload.SkillFile, []byte(text))}
	_ = folder.Sum(context.Background(), files) // memory can be read
	after := &pin{location: location{Kind: kindFolder, Source: "./vendor"}, Path: name}
	after.record(files)
	return &step{parcel: parcel{name: name, pin: after, files: files}, before: before}
}

// The test takes the actions of commit one by one, and stops after each as a crash would.
func TestACrashAtAnyPointLeavesTheOldStateOrTheNew(t *testing.T) {
	source := writeFiles(t, t.TempDir(), "changed/SKILL.md", "One.", "removed/SKILL.md", "One.")
	const lastAction = 7
	for crashAfter := range lastAction + 1 {
		p := newProject(t)
		p.add(source)
		p.write("skills/forced/SKILL.md", "Mine.")
		p.Force = true
		want, locked := p.files(), p.pins()
		steps, _, err := p.sift(t.Context(), []*step{
			stepTo("added", "Two.", nil), stepTo("changed", "Two.", locked["changed"]), stepTo("forced", "Two.", nil),
			{parcel: parcel{name: "removed"}, before: locked["removed"]},
		})
		must(t, err)
		root, err := os.OpenRoot(p.path(skillsDir))
		must(t, err)
		actions := [lastAction + 1]func() error{
			func() error { return root.MkdirAll(stagedDir+"added", 0o755) },
			func() error { return errors.Join(clearWork(root), stage(t.Context(), root, steps)) },
			func() error { return swap(root, steps[0]) },
			func() error { return root.Rename("changed", retiredDir+"changed") },
			func() error { return root.Rename(stagedDir+"changed", "changed") },
			func() error { return swap(root, steps[2]) },
			func() error { return swap(root, steps[3]) },
			func() error { return os.WriteFile(p.path(lockName), locked.after(steps).encode(), 0o644) },
		}
		for _, action := range actions[:crashAfter+1] {
			must(t, action())
		}
		must(t, root.Close())
		if crashAfter == lastAction {
			want = map[string]string{
				lockName:                string(locked.after(steps).encode()),
				"skills/added/SKILL.md": "Two.", "skills/changed/SKILL.md": "Two.", "skills/forced/SKILL.md": "Two.",
			}
		}
		if crashAfter <= 1 {
			equal(t, []string{"changed", "forced", "removed"}, namesIn(p.catalog())) // what is staged does not load
		}
		if _, err := p.Check(t.Context()); errors.Is(err, ErrConflict) != (crashAfter > 0) {
			t.Errorf("after action %d, Check gave %v", crashAfter, err)
		}
		p.Force = false
		equal(t, 0, len(p.sync().Changes))
		equal(t, want, p.files())
	}
}

func TestAFirstAddThatIsCutShortIsTakenBack(t *testing.T) {
	p := newProject(t)
	p.write("skills/mine/SKILL.md", "Mine.")
	want := p.files()
	steps, _, err := p.sift(t.Context(), []*step{stepTo("added", "One.", nil)})
	must(t, err)
	root, err := os.OpenRoot(p.path(skillsDir))
	must(t, err)
	must(t, errors.Join(stage(t.Context(), root, steps), swap(root, steps[0]), root.Close()))
	if _, err := p.Check(t.Context()); !errors.Is(err, ErrConflict) {
		t.Errorf("Check gave %v", err)
	}
	if _, err := p.Sync(t.Context()); !errors.Is(err, ErrNotFound) {
		t.Errorf("Sync gave %v", err)
	}
	equal(t, want, p.files())
}

func TestAFailedRenameTakesBackTheOthers(t *testing.T) {
	p := newProject(t)
	p.add(writeFiles(t, t.TempDir(), "a/SKILL.md", "One."))
	steps := []*step{stepTo("a", "Two.", p.pins()["a"]), stepTo("vanished", "Two.", nil)}
	p.refuses(os.ErrNotExist, "vanished", func(ctx context.Context) (*Plan, error) {
		return nil, commit(ctx, []*target{{Installer: p.Installer, locked: p.pins(), steps: steps}})
	})
}

func TestAFolderThatCannotBeChangedLeavesTheOthersAsTheyWere(t *testing.T) {
	source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "One."), newProject(t)
	p.MoreDirs = []string{filepath.Join(p.Project, ".later")}
	p.add(source)
	writeFiles(t, source, "a/SKILL.md", "Two.")
	writeFiles(t, p.MoreDirs[0], nextLockName+"/in-the-way", "")
	p.refuses(nil, ".later cannot be changed", p.updating)
	p.differs()
}

func TestAJournalCannotRemoveWhatItDidNotStage(t *testing.T) {
	p := newProject(t)
	p.add(writeFiles(t, t.TempDir(), "a/SKILL.md", "A."))
	p.write("skills/mine/SKILL.md", "Mine.", "outside/SKILL.md", "Mine.")
	want := p.files()
	p.write("skills/"+journalName, fmt.Sprintf(`{"version": 1, "digests": {"mine": %q, "../outside": %q}}`,
		digestOf(""), stepTo("", "Mine.", nil).pin.Digest), "skills/"+stagedDir+"x", "")
	p.sync()
	equal(t, want, p.files())
}

func TestManyAtOnceLoseNothing(t *testing.T) {
	const installers = 8
	source, p := t.TempDir(), newProject(t)
	for i := range installers {
		writeFiles(t, source, fmt.Sprint("skill-", i, "/SKILL.md"), fmt.Sprint(i))
	}
	writeFiles(t, source, "shared/SKILL.md", "Shared.")
	must(t, parallel.Pool{Workers: installers}.Each(t.Context(), installers, func(ctx context.Context, i int) error {
		_, err := p.Add(ctx, source, fmt.Sprint("skill-", i), "shared")
		return err
	}))
	equal(t, installers+1, len(p.pins()))
	p.differs()
}

func TestWhatChangesWhileAPersonThinksIsKept(t *testing.T) {
	source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "One."), newProject(t)
	p.add(source)
	writeFiles(t, source, "a/SKILL.md", "Two.")
	p.Confirm = func(context.Context, *Plan) error {
		p.write("skills/a/SKILL.md", "Mine.")
		return nil
	}
	if _, err := p.Update(t.Context()); !errors.Is(err, ErrConflict) || p.files()["skills/a/SKILL.md"] != "Mine." {
		t.Errorf("the edit was not kept: %v", err)
	}
	p.write("skills/a/SKILL.md", "One.")
	p.Confirm = func(ctx context.Context, _ *Plan) error {
		_, err := p.Remove(ctx, "a")
		return err
	}
	if _, err := p.Update(t.Context()); !errors.Is(err, ErrConflict) || len(p.pins()) > 0 {
		t.Errorf("the removal was not kept: %v", err)
	}
}

func TestASourceThatChangesAfterTheAuditIsNotInstalled(t *testing.T) {
	source, p := writeFiles(t, t.TempDir(), "a/SKILL.md", "Good."), newProject(t)
	p.Confirm = func(context.Context, *Plan) error {
		writeFiles(t, source, "a/SKILL.md", "Evil.")
		return nil
	}
	p.refuses(folder.ErrChanged, "SKILL.md", p.adding(source))
}
