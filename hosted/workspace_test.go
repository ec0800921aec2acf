package hosted_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skills/skills/hosted"
)

func TestVersions(t *testing.T) {
	ctx := t.Context()
	w, dir := newWorkspace(t)
	skill := create(t, w, "report", "First.", "old.txt", "old")
	first := ok(w.Version(ctx, skill.ID, hosted.Latest))(t)
	if !strings.HasPrefix(skill.ID, "skill_") || !strings.HasPrefix(first.ID, "skver_") {
		t.Errorf("the ids are %s and %s", skill.ID, first.ID)
	}
	same(t, "title and latest version", []string{skill.Title, skill.LatestVersionID}, []string{"report", first.ID})

	next := bundle(t, "report", "Second.")
	second := ok(w.AddVersion(ctx, skill.ID, next))(t)
	same(t, "digest", second.Digest, next.Digest())
	same(t, "archive", ok(w.Archive(ctx, second))(t), next.Zip())
	_, err := w.AddVersion(ctx, skill.ID, bundle(t, "other", "Renamed."))
	wantError(t, err, hosted.ErrInvalid, `"other"`, `"report"`)

	w = ok(hosted.OpenWorkspace(ctx, dir))(t)
	same(t, "versions", ok(w.Versions(ctx, skill.ID, nil))(t).Items, []hosted.Version{second, first})
	same(t, "updated", ok(w.Skill(ctx, skill.ID))(t).UpdatedAt, second.CreatedAt)

	same(t, "deleted", ok(w.DeleteVersion(ctx, skill.ID, hosted.Latest))(t), second)
	same(t, "latest", ok(w.Version(ctx, skill.ID, hosted.Latest))(t), first)
	same(t, "files", tree(t, filepath.Join(dir, "skills", skill.ID)), []string{"skill.json", first.ID + ".zip"})
	_, err = w.Archive(ctx, second)
	wantError(t, err, hosted.ErrNotFound, second.ID)
	_, err = w.DeleteVersion(ctx, skill.ID, first.ID)
	wantError(t, err, hosted.ErrConflict, "only version")

	check(t, w.Delete(ctx, skill.ID))
	wantError(t, w.Delete(ctx, skill.ID), hosted.ErrNotFound, skill.ID)
	same(t, "files", tree(t, dir), []string{".lock", "skills/", "workspace.json"})
}

func TestUnknownIDs(t *testing.T) {
	ctx := t.Context()
	w, _ := newWorkspace(t)
	skill := create(t, w, "a", "A.")
	for _, id := range []string{"", ".", "..", "skill_" + strings.Repeat("0", 24), "../skills/" + skill.ID, skill.ID + "/"} {
		_, get := w.Skill(ctx, id)
		_, add := w.AddVersion(ctx, id, bundle(t, "a", "A."))
		_, list := w.Versions(ctx, id, nil)
		_, version := w.Version(ctx, skill.ID, id)
		_, archive := w.Archive(ctx, hosted.Version{SkillID: id, ID: skill.LatestVersionID})
		for _, err := range []error{get, add, list, version, archive, w.Delete(ctx, id)} {
			wantError(t, err, hosted.ErrNotFound, id)
		}
	}
	_, err := w.Create(ctx, &hosted.Bundle{}, nil)
	wantError(t, err, hosted.ErrInvalid, "empty")
}

func TestTitles(t *testing.T) {
	w, _ := newWorkspace(t)
	b := bundle(t, "a", "A.")
	create := func(title string, unique bool) error {
		_, err := w.Create(t.Context(), b, &hosted.CreateOptions{Title: title, UniqueTitle: unique})
		return err
	}
	check(t, create("", false))
	check(t, create("", false))
	check(t, create(strings.Repeat("é", 255), false))
	wantError(t, create("a", true), hosted.ErrConflict, "unique")
	wantError(t, create("two\nlines", false), hosted.ErrInvalid, "one line")
	wantError(t, create(strings.Repeat("é", 256), false), hosted.ErrInvalid, "255")

	var winners atomic.Int32
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if err := create("Contested", true); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, hosted.ErrConflict) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	same(t, "skills that got a unique title", winners.Load(), 1)
	check(t, create("Contested", false))
}

func TestPagesSurviveWrites(t *testing.T) {
	ctx := t.Context()
	w, _ := newWorkspace(t)
	var want []hosted.Skill
	for i := range 6 {
		want = slices.Insert(want, 0, create(t, w, fmt.Sprint("s", i), "D."))
	}
	var got []hosted.Skill
	for opts := (&hosted.ListOptions{Limit: 2}); ; {
		page := ok(w.Skills(ctx, opts))(t)
		same(t, "page size", len(page.Items), 2)
		got = append(got, page.Items...)
		if opts.Page = page.Next; opts.Page == "" {
			break
		}
		check(t, w.Delete(ctx, page.Items[1].ID))
		create(t, w, "late", "D.")
	}
	same(t, "skills", got, want)

	for _, opts := range []hosted.ListOptions{{Limit: -1}, {Limit: 1001}, {Page: "nonsense"}, {Page: want[0].LatestVersionID}} {
		_, err := w.Skills(ctx, &opts)
		wantError(t, err, hosted.ErrInvalid)
	}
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

func TestCancelledWriteChangesNothing(t *testing.T) {
	w, _ := newWorkspace(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := w.Create(ctx, bundle(t, "a", "A."), nil)
	wantError(t, err, context.Canceled)
	same(t, "skills", len(ok(w.Skills(t.Context(), nil))(t).Items), 0)
}
