package hosted_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills/hosted"
	"github.com/skills/skills/hosted/storetest"
)

func TestDirStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) hosted.Store {
		return hosted.StoreOf(ok(hosted.OpenWorkspace(t.Context(), t.TempDir()))(t))
	})
}

func TestDeletingFreesTheDisk(t *testing.T) {
	ctx := t.Context()
	w, dir := newWorkspace(t)
	skill := create(t, w, "report", "First.")
	ok(w.AddVersion(ctx, skill.ID, bundle(t, "report", "Second.")))(t)
	ok(w.DeleteVersion(ctx, skill.ID, hosted.Latest))(t)
	same(t, "files", tree(t, filepath.Join(dir, "skills", skill.ID)), []string{"skill.json", skill.LatestVersionID + ".zip"})
	check(t, w.Delete(ctx, skill.ID))
	same(t, "files", tree(t, dir), []string{".lock", "skills/", "workspace.json"})
}

func TestBadArguments(t *testing.T) {
	ctx := t.Context()
	w, _ := newWorkspace(t)
	_, err := w.Create(ctx, &hosted.Bundle{}, nil)
	wantError(t, err, hosted.ErrInvalid, "empty")
	for _, title := range []string{"two\nlines", "a\x00", "\xff", strings.Repeat("é", 256)} {
		_, err = w.Create(ctx, bundle(t, "a", "A."), &hosted.CreateOptions{Title: title})
		wantError(t, err, hosted.ErrInvalid, "one line", "255")
	}
	for _, opts := range []hosted.ListOptions{{Limit: -1}, {Limit: 1001}, {Page: "nonsense"},
		{Page: create(t, w, "a", "A.").LatestVersionID}} {
		_, err := w.Skills(ctx, &opts)
		wantError(t, err, hosted.ErrInvalid)
	}
}

func TestOpeningSweepsWhatACrashLeft(t *testing.T) {
	w, dir := newWorkspace(t)
	whole, damaged := "skills/"+create(t, w, "a", "A.").ID, "skills/"+create(t, w, "b", "B.").ID
	orphan := "/skver_" + strings.Repeat("f", 24) + ".zip"
	writeTree(t, dir, files(whole+"/notes.txt", "mine", damaged+"/skill.json", "{", damaged+orphan, "may be wanted"))
	want := tree(t, dir)
	writeTree(t, dir, files(whole+orphan, "half", whole+"/.draft-1", "half", ".staging/skill.json", "{}"))
	ok(hosted.OpenWorkspace(t.Context(), dir))(t)
	same(t, "files", tree(t, dir), want)
}

func TestOpeningAnExistingWorkspaceChangesNothing(t *testing.T) {
	w, dir := newWorkspace(t)
	skill := create(t, w, "a", "A.")
	writeTree(t, dir, files(".staging/skill.json", "{}", "other/notes.txt", "mine"))
	before := tree(t, dir)
	same(t, "skill", ok(ok(hosted.OpenExistingWorkspace(dir))(t).Skill(t.Context(), skill.ID))(t), skill)
	for _, mistyped := range []string{"other", "absent"} {
		_, err := hosted.OpenExistingWorkspace(filepath.Join(dir, mistyped))
		wantError(t, err, hosted.ErrNotFound, mistyped)
	}
	same(t, "files", tree(t, dir), before)
}

// The sample was written by the first release. Never write it again: it stands
// for the workspaces that users have.
func TestOpensFormat1(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/workspace-v1")))
	w := ok(hosted.OpenWorkspace(ctx, dir))(t)
	skill := ok(w.Skills(ctx, nil))(t).Items[0]
	same(t, "name and title", []string{skill.Name, skill.Title}, []string{"greet", "Greetings"})
	var descriptions []string
	for _, v := range ok(w.Versions(ctx, skill.ID, nil))(t).Items {
		same(t, "description in the zip", ok(hosted.ReadZip(ok(w.Archive(ctx, v))(t)))(t).Description(), v.Description)
		descriptions = append(descriptions, v.Description)
	}
	same(t, "descriptions", descriptions, []string{"Greets by name.", "Greets."})
	added := ok(w.AddVersion(ctx, skill.ID, bundle(t, "greet", "Third.")))(t)
	same(t, "latest", ok(w.Version(ctx, skill.ID, hosted.Latest))(t), added)
}

func TestRefusesOtherDirectories(t *testing.T) {
	for name, tt := range map[string]struct {
		files []hosted.File
		kind  error
		cause string
	}{
		"newer":   {files("workspace.json", `{"format": 2}`), hosted.ErrNewerFormat, "format 2"},
		"damaged": {files("workspace.json", `{"for`), hosted.ErrCorrupt, "workspace.json"},
		"foreign": {files("skills/a/SKILL.md", demo, ".staging/mine", "x"), hosted.ErrInvalid, "not a workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeTree(t, dir, tt.files)
			before := tree(t, dir)
			_, err := hosted.OpenWorkspace(t.Context(), dir)
			wantError(t, err, tt.kind, tt.cause)
			if _, err := hosted.OpenExistingWorkspace(dir); err == nil {
				t.Error("OpenExistingWorkspace opened it")
			}
			same(t, "files", tree(t, dir), before)
		})
	}
	t.Run("converted while open", func(t *testing.T) {
		w, dir := newWorkspace(t)
		writeTree(t, dir, files("workspace.json", `{"format": 2}`))
		_, err := w.Create(t.Context(), bundle(t, "a", "A."), nil)
		wantError(t, err, hosted.ErrNewerFormat)
	})
}

func TestDamageIsReported(t *testing.T) {
	ctx := t.Context()
	w, dir := newWorkspace(t)
	skill := create(t, w, "a", "A.")
	version := ok(w.Version(ctx, skill.ID, hosted.Latest))(t)
	dir = filepath.Join(dir, "skills", skill.ID)

	check(t, os.Remove(filepath.Join(dir, version.ID+".zip")))
	_, err := w.Archive(ctx, version)
	wantError(t, err, hosted.ErrCorrupt, "missing")

	writeTree(t, dir, files("skill.json", "{}"))
	_, err = w.Skill(ctx, skill.ID)
	wantError(t, err, hosted.ErrCorrupt, "skill.json")
	check(t, w.Delete(ctx, skill.ID))
}

func TestDamageStopsNeitherAListNorACopy(t *testing.T) {
	ctx := t.Context()
	w, dir := newWorkspace(t)
	good, changed := create(t, w, "good", "D."), create(t, w, "changed", "D.")
	cut, lost := create(t, w, "cut", "D."), create(t, w, "lost", "D.")
	writeTree(t, filepath.Join(dir, "skills"), files(cut.ID+"/skill.json", `{"id`, changed.ID+"/"+changed.LatestVersionID+".zip", "x"))
	check(t, os.Remove(filepath.Join(dir, "skills", lost.ID, "skill.json")))

	page := ok(w.Skills(ctx, &hosted.ListOptions{Limit: 2}))(t)
	same(t, "skills", page.Items, []hosted.Skill{changed, good})
	wantError(t, errors.Join(page.Damaged...), hosted.ErrCorrupt, cut.ID, lost.ID)

	target, _ := newWorkspace(t)
	added, err := target.CopyFrom(ctx, w)
	wantError(t, err, hosted.ErrCorrupt, cut.ID, lost.ID, changed.ID)
	same(t, "versions added", added, 1)
	same(t, "copied skills", ok(target.Skills(ctx, nil))(t).Items, []hosted.Skill{good})
	ok(w.Create(ctx, bundle(t, "new", "D."), &hosted.CreateOptions{UniqueTitle: true}))(t)
}
