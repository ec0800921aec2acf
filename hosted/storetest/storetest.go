// Package storetest checks an implementation of [hosted.Store]. The stores in a
// directory and in PostgreSQL both pass it.
//
//	func TestStore(t *testing.T) {
//		storetest.Run(t, func(t *testing.T) hosted.Store { return newEmptyStore(t) })
//	}
package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skills/skills/hosted"
)

// Run runs each check as a subtest. Every call of open must return an empty store
// that shares nothing with the earlier ones.
func Run(t *testing.T, open func(*testing.T) hosted.Store) {
	for name, check := range map[string]func(suite){
		"versions":                  suite.versions,
		"ids and times are kept":    suite.keepsWhatItIsGiven,
		"unknown ids":               suite.unknownIDs,
		"unique titles":             suite.uniqueTitles,
		"pages survive writes":      suite.pages,
		"concurrent versions":       suite.concurrentVersions,
		"archives":                  suite.archives,
		"a cancelled write":         suite.cancelledWrite,
		"copies at once":            func(s suite) { s.racingCopies(hosted.NewWorkspace(open(s.T))) },
		"stores are apart and copy": func(s suite) { s.copiesTo(hosted.NewWorkspace(open(s.T))) },
	} {
		t.Run(name, func(t *testing.T) {
			store := open(t)
			check(suite{T: t, ctx: t.Context(), store: store, w: hosted.NewWorkspace(store)})
		})
	}
}

type suite struct {
	*testing.T
	ctx   context.Context
	store hosted.Store
	w     *hosted.Workspace
}

// must returns a call's value, or ends the test.
func must[T any](value T, err error) func(suite) T {
	return func(s suite) T {
		s.Helper()
		s.want(err, nil)
		return value
	}
}

// want checks an error's kind, and parts of its text.
func (s suite) want(err, kind error, parts ...string) {
	s.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		s.Fatalf("error = %v, want %v with %q", err, kind, parts)
	}
}

func (s suite) same(what string, got, want any) {
	s.Helper()
	// The zone shows in the API's JSON, but Time.Equal overlooks it.
	times := cmp.Transformer("RFC3339", func(t time.Time) string { return t.Format(time.RFC3339Nano) })
	if diff := cmp.Diff(want, got, times, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s suite) bundle(name, description string, more ...hosted.File) *hosted.Bundle {
	text := fmt.Appendf(nil, "---\nname: %s\ndescription: %q\n---\n", name, description)
	return must(hosted.NewBundle(append(more, hosted.File{Path: "SKILL.md", Data: text})))(s)
}

func (s suite) create(name string) hosted.Skill {
	return must(s.w.Create(s.ctx, s.bundle(name, "First."), nil))(s)
}

// race runs eight calls at once and returns how many succeeded. The others must be conflicts.
func (s suite) race(call func() error) (succeeded int) {
	s.Helper()
	errs := make([]error, 8)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { errs[i] = call() })
	}
	racers.Wait()
	for _, err := range errs {
		if err == nil {
			succeeded++
		} else {
			s.want(err, hosted.ErrConflict)
		}
	}
	return succeeded
}

func (s suite) versions() {
	ctx, w := s.ctx, s.w
	skill := s.create("report")
	s.same("skill", must(w.Skill(ctx, skill.ID))(s), skill)
	first := must(w.Version(ctx, skill.ID, hosted.Latest))(s)
	s.same("title and latest version", []string{skill.Title, skill.LatestVersionID}, []string{"report", first.ID})

	const awkward = "NUL \x00, 'quotes', \\x41 and 😀."
	second := must(w.AddVersion(ctx, skill.ID, s.bundle("report", awkward)))(s)
	s.same("description", second.Description, awkward)
	_, err := w.AddVersion(ctx, skill.ID, s.bundle("other", "Renamed."))
	s.want(err, hosted.ErrInvalid, `"other"`, `"report"`)
	s.same("versions", must(w.Versions(ctx, skill.ID, nil))(s), hosted.Page[hosted.Version]{Items: []hosted.Version{second, first}})
	skill.LatestVersionID, skill.UpdatedAt = second.ID, second.CreatedAt
	s.same("skills", must(w.Skills(ctx, nil))(s), hosted.Page[hosted.Skill]{Items: []hosted.Skill{skill}})

	s.same("deleted", must(w.DeleteVersion(ctx, skill.ID, hosted.Latest))(s), second)
	s.same("latest", must(w.Version(ctx, skill.ID, hosted.Latest))(s), first)
	if now := must(w.Skill(ctx, skill.ID))(s); now.LatestVersionID != first.ID || !now.UpdatedAt.After(second.CreatedAt) {
		s.Errorf("after deleting %v, the skill is %v", second, now)
	}
	_, err = w.Archive(ctx, second)
	s.want(err, hosted.ErrNotFound, second.ID)
	_, err = w.DeleteVersion(ctx, skill.ID, second.ID)
	s.want(err, hosted.ErrNotFound, second.ID)
	_, err = w.DeleteVersion(ctx, skill.ID, first.ID)
	s.want(err, hosted.ErrConflict, "only version")

	s.want(w.Delete(ctx, skill.ID), nil)
	s.want(w.Delete(ctx, skill.ID), hosted.ErrNotFound, skill.ID)
	s.want(s.store.AddVersion(ctx, second, []byte("zip")), hosted.ErrNotFound)
	_, err = w.Archive(ctx, first)
	s.want(err, hosted.ErrNotFound, skill.ID)
}

// keepsWhatItIsGiven writes as a machine would whose clock runs years ahead.
func (s suite) keepsWhatItIsGiven() {
	ahead := time.Date(2100, 1, 2, 3, 4, 5, 678901000, time.UTC)
	id := func(prefix string, t time.Time) string {
		return fmt.Sprintf("%s_%014x0123456789", prefix, t.UnixMicro())
	}
	version := func(t time.Time) hosted.Version {
		return hosted.Version{
			ID:          id("skver", t),
			SkillID:     id("skill", ahead),
			Name:        "a",
			Description: "D.",
			Digest:      strings.Repeat("0", 64),
			CreatedAt:   t,
		}
	}
	older, newer := version(ahead), version(ahead.Add(time.Hour))
	skill := hosted.Skill{
		ID:              newer.SkillID,
		Name:            "a",
		Title:           "Tïtle",
		LatestVersionID: newer.ID,
		CreatedAt:       ahead,
		UpdatedAt:       ahead.Add(2 * time.Hour),
	}
	s.want(s.store.CreateSkill(s.ctx, skill, newer, []byte("zip"), false), nil)
	s.want(s.store.AddVersion(s.ctx, older, []byte("zip")), nil)
	s.want(s.store.CreateSkill(s.ctx, skill, newer, []byte("other"), false), hosted.ErrConflict)
	s.want(s.store.AddVersion(s.ctx, older, []byte("other")), hosted.ErrConflict)
	s.same("skill", must(s.w.Skill(s.ctx, skill.ID))(s), skill)
	_, err := s.w.Archive(s.ctx, older)
	s.want(err, hosted.ErrCorrupt, "digest")
	_, err = s.w.OpenArchive(s.ctx, older)
	s.want(err, hosted.ErrCorrupt, "digest")

	added := must(s.w.AddVersion(s.ctx, skill.ID, s.bundle("a", "Added now.")))(s)
	s.same("versions", must(s.w.Versions(s.ctx, skill.ID, nil))(s).Items, []hosted.Version{added, newer, older})
	must(s.w.DeleteVersion(s.ctx, skill.ID, older.ID))(s)
	s.same("updated", must(s.w.Skill(s.ctx, skill.ID))(s).UpdatedAt, added.CreatedAt.Add(time.Microsecond))
}

func (s suite) unknownIDs() {
	ctx, w := s.ctx, s.w
	skill, other := s.create("a"), s.create("b")
	unknown := []string{"", "..", "\x00", "\xff", "skill_" + strings.Repeat("0", 24), "../skills/" + skill.ID, other.LatestVersionID}
	for _, id := range unknown {
		_, get := w.Skill(ctx, id)
		_, add := w.AddVersion(ctx, id, s.bundle("a", "A."))
		_, list := w.Versions(ctx, id, nil)
		_, latest := w.Version(ctx, id, hosted.Latest)
		_, version := w.Version(ctx, skill.ID, id)
		_, ofSkill := w.DeleteVersion(ctx, id, hosted.Latest)
		_, ofVersion := w.DeleteVersion(ctx, skill.ID, id)
		_, archive := w.Archive(ctx, hosted.Version{SkillID: skill.ID, ID: id})
		for _, err := range []error{get, add, list, latest, version, ofSkill, ofVersion, archive, w.Delete(ctx, id)} {
			s.want(err, hosted.ErrNotFound, fmt.Sprintf("%q", id))
		}
	}
}

func (s suite) uniqueTitles() {
	b := s.bundle("a", "A.")
	create := func(title string, unique bool) error {
		_, err := s.w.Create(s.ctx, b, &hosted.CreateOptions{Title: title, UniqueTitle: unique})
		return err
	}
	holder := s.create("held")
	s.want(create("held", true), hosted.ErrConflict, "unique")
	s.want(create("Held", true), nil)
	s.want(create("héld", true), nil)
	s.want(s.w.Delete(s.ctx, holder.ID), nil)
	s.want(create("held", true), nil)
	s.want(create(strings.Repeat("😀", 255), true), nil)
	for _, title := range []string{"x", "y", "z"} {
		s.same("skills that got a unique title", s.race(func() error { return create(title, true) }), 1)
	}
	s.same("skills that got a shared title", s.race(func() error { return create("x", false) }), 8)
}

func (s suite) pages() {
	ctx, w := s.ctx, s.w
	var want, got []hosted.Skill
	for i := range 6 {
		want = append(want, s.create(fmt.Sprint("s", i)))
	}
	slices.SortFunc(want, func(a, b hosted.Skill) int { return strings.Compare(b.ID, a.ID) })
	for opts := (&hosted.ListOptions{Limit: 2}); ; {
		page := must(w.Skills(ctx, opts))(s)
		s.same("page size", len(page.Items), 2)
		got = append(got, page.Items...)
		if opts.Page = page.Next; opts.Page == "" {
			break
		}
		s.want(w.Delete(ctx, page.Items[1].ID), nil)
		s.create("late")
	}
	s.same("skills", got, want)

	skill := want[0]
	added := must(w.AddVersion(ctx, skill.ID, s.bundle(skill.Name, "Second.")))(s)
	first := must(w.Versions(ctx, skill.ID, &hosted.ListOptions{Limit: 1}))(s)
	s.same("first page", first, hosted.Page[hosted.Version]{Items: []hosted.Version{added}, Next: added.ID})
	rest := &hosted.ListOptions{Limit: 1, Page: first.Next}
	second := must(w.Versions(ctx, skill.ID, rest))(s)
	deleted := must(w.DeleteVersion(ctx, skill.ID, skill.LatestVersionID))(s)
	s.same("second page", second, hosted.Page[hosted.Version]{Items: []hosted.Version{deleted}})
	s.same("items on a page that was emptied", len(must(w.Versions(ctx, skill.ID, rest))(s).Items), 0)
}

func (s suite) concurrentVersions() {
	ctx, w := s.ctx, s.w
	skill, b := s.create("a"), s.bundle("a", "Next.")
	add := func() error { _, err := w.AddVersion(ctx, skill.ID, b); return err }
	remove := func() error { _, err := w.DeleteVersion(ctx, skill.ID, hosted.Latest); return err }
	s.same("versions added", s.race(add), 8)
	versions := must(w.Versions(ctx, skill.ID, nil))(s).Items
	s.same("versions", len(versions), 9)
	s.same("latest", must(w.Skill(ctx, skill.ID))(s).LatestVersionID, versions[0].ID)
	for _, v := range versions[:4] {
		must(w.DeleteVersion(ctx, skill.ID, v.ID))(s)
	}
	s.same("versions deleted of five", s.race(remove), 4)
	s.same("the one left", must(w.Version(ctx, skill.ID, hosted.Latest))(s).ID, skill.LatestVersionID)
}

func (s suite) archives() {
	ctx, w := s.ctx, s.w
	noise := make([]byte, 1_200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	b := s.bundle("a", "Large.", hosted.File{Path: "noise", Data: noise})
	v := must(w.AddVersion(ctx, s.create("a").ID, b))(s)
	s.same("the archive is the zip", slices.Equal(must(w.Archive(ctx, v))(s), b.Zip()), true)

	// More readers than a pool has connections.
	var r io.ReadSeekCloser
	for range 40 {
		r = must(s.store.OpenArchive(ctx, v.SkillID, v.ID))(s)
		defer r.Close()
		must(r.Read(make([]byte, 1)))(s)
	}
	must(w.AddVersion(ctx, v.SkillID, s.bundle("a", "Meanwhile.")))(s)
	must(r.Seek(0, io.SeekStart))(s)
	s.want(iotest.TestReader(struct{ io.ReadSeeker }{r}, b.Zip()), nil)
}

func (s suite) cancelledWrite() {
	ctx, cancel := context.WithCancel(s.ctx)
	cancel()
	_, err := s.w.Create(ctx, s.bundle("a", "A."), nil)
	s.want(err, context.Canceled)
	s.same("skills", len(must(s.w.Skills(s.ctx, nil))(s).Items), 0)
}

func (s suite) copiesTo(other *hosted.Workspace) {
	ctx, w := s.ctx, s.w
	skill := s.create("a")
	for range 2 {
		must(w.AddVersion(ctx, skill.ID, s.bundle("a", "Next.")))(s)
	}
	latest := must(w.DeleteVersion(ctx, skill.ID, hosted.Latest))(s)

	s.same("the other's skills", len(must(other.Skills(ctx, nil))(s).Items), 0)
	_, get := other.Skill(ctx, skill.ID)
	_, version := other.Version(ctx, skill.ID, skill.LatestVersionID)
	_, list := other.Versions(ctx, skill.ID, nil)
	_, archive := other.Archive(ctx, must(w.Version(ctx, skill.ID, hosted.Latest))(s))
	_, remove := other.DeleteVersion(ctx, skill.ID, hosted.Latest)
	for _, err := range []error{get, version, list, archive, remove, other.Delete(ctx, skill.ID)} {
		s.want(err, hosted.ErrNotFound)
	}
	own := must(other.Create(ctx, s.bundle("a", "Own."), &hosted.CreateOptions{UniqueTitle: true}))(s)
	s.want(other.Delete(ctx, own.ID), nil)

	for _, added := range []int{2, 0, 1} {
		if added == 1 {
			latest = must(w.AddVersion(ctx, skill.ID, s.bundle("a", "After the first copy.")))(s)
		}
		s.same("versions copied", must(other.CopyFrom(ctx, w))(s), added)
		s.same("copied skills", must(other.Skills(ctx, nil))(s), must(w.Skills(ctx, nil))(s))
		s.same("copied versions", must(other.Versions(ctx, skill.ID, nil))(s), must(w.Versions(ctx, skill.ID, nil))(s))
	}
	must(other.DeleteVersion(ctx, skill.ID, latest.ID))(s)
	s.same("the original's latest", must(w.Skill(ctx, skill.ID))(s).LatestVersionID, latest.ID)
	s.want(other.Delete(ctx, skill.ID), nil)
	must(w.Archive(ctx, latest))(s)
}

func (s suite) racingCopies(other *hosted.Workspace) {
	ctx, w := s.ctx, s.w
	for range 3 {
		must(w.AddVersion(ctx, s.create("a").ID, s.bundle("a", "Next.")))(s)
	}
	var total atomic.Int64
	s.same("copies that succeeded", s.race(func() error {
		added, err := other.CopyFrom(ctx, w)
		total.Add(int64(added))
		return err
	}), 8)
	s.same("versions copied", total.Load(), int64(6))
	s.same("copied skills", must(other.Skills(ctx, nil))(s), must(w.Skills(ctx, nil))(s))
}
