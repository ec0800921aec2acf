package skills_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/skills/skills"
)

func ExampleCatalog_With() {
	ctx := context.Background()
	organisation := skills.Source{Name: "org", Scope: skills.ScopeManaged, FS: fstest.MapFS{
		"deploy/SKILL.md": {Data: []byte("Deploys a service.")},
		"review/SKILL.md": {Data: []byte("Reviews a change.")},
	}}
	shared, err := (&skills.Loader{Sources: []skills.Source{organisation}}).Load(ctx)
	if err != nil {
		panic(err)
	}

	own := skills.Source{Name: "acme", FS: fstest.MapFS{"invoice/SKILL.md": {Data: []byte("Writes an invoice.")}}}
	tenant, err := shared.With(ctx, skills.Settings{Overrides: map[string]skills.Override{"review": skills.OverrideOff}}, own)
	if err != nil {
		panic(err)
	}
	fmt.Println(skills.Lister{}.List(tenant).Text)
	// Output:
	// - deploy: Deploys a service.
	// - invoice: Writes an invoice.
}

func TestTenantOpensNoSharedFile(t *testing.T) {
	var calls atomic.Int64
	org := mapFS(files{".claude/skills/deploy/SKILL.md": "shared", ".claude/commands/c.md": "command", ".claude/settings.json": `{"permissions": {"deny": ["Skill(barred)"]}}`})
	m := newMachine(t, files{"managed/managed-settings.json": `{"skillOverrides": {"banned": "off"}}`})
	m.ProjectFS = watchedFS{files: org, visit: func(context.Context, string) error { calls.Add(1); return nil }}
	shared := m.load()
	calls.Store(0)

	own := mapFS(files{"deploy/SKILL.md": "mine", "c/SKILL.md": "beats a command", "banned/SKILL.md": "x", "barred/SKILL.md": "x"})
	tenant := must(shared.With(t.Context(), skills.Settings{Overrides: map[string]skills.Override{"banned": "on"}}, skills.Source{Name: "own", FS: own}))(t)
	s := skills.NewSession(tenant, nil)
	equal(t, s.Listing().Text, "- deploy: shared\n- c: beats a command")
	own["new/SKILL.md"] = &fstest.MapFile{Data: []byte("new")}
	equal(t, must(s.Refresh(t.Context()))(t).Added, []string{"new"})
	equal(t, calls.Load(), 0)
	a, b := shared.Skills()[0], s.Catalog().Skills()[0]
	equal(t, []string{b.ID(), b.Revision()}, []string{a.ID(), a.Revision()})
	equal(t, listed(shared), "- deploy: shared\n- c: command")

	for _, name := range []string{"later", "latest"} {
		org[".claude/skills/"+name+"/SKILL.md"] = &fstest.MapFile{Data: []byte(name)}
		shared = must(shared.Refresh(t.Context()))(t)
		calls.Store(0)
		equal(t, must(s.Refresh(t.Context()))(t).Added, []string{name})
		equal(t, calls.Load(), 0)
	}
	equal(t, listed(must(s.Catalog().Loader().Load(t.Context()))(t)), s.Listing().Text)

	_, err := tenant.With(t.Context(), skills.Settings{}, skills.Source{Name: "own", FS: own})
	refused(t, err, skills.ErrRequest, "Name")
	_, err = shared.With(t.Context(), skills.Settings{EnabledPlugins: map[string]bool{"a@b": false}})
	refused(t, err, skills.ErrRequest, "EnabledPlugins")
}

const privateAddress = "db.internal:5432"

// flakyFS fails for the names that start with the text in down, unless that is nil.
func flakyFS(content files, down *atomic.Pointer[string]) fs.FS {
	return watchedFS{files: mapFS(content), visit: func(_ context.Context, name string) error {
		if prefix := down.Load(); prefix != nil && strings.HasPrefix(name, *prefix) {
			return errors.New("no route to " + privateAddress)
		}
		return nil
	}}
}

func TestManagedSourceThatIsDownFailsTheLoad(t *testing.T) {
	var down atomic.Pointer[string]
	org := skills.Source{Name: "org", Scope: skills.ScopeManaged, Folder: "skills", FS: flakyFS(files{"skills/deploy/SKILL.md": "ours"}, &down)}
	for _, prefix := range []string{"", "skills"} {
		down.Store(&prefix)
		_, err := (&skills.Loader{Sources: []skills.Source{org}}).Load(t.Context())
		refused(t, err, skills.ErrUnreadable, "org")
		contains(t, errors.Unwrap(err).Error(), privateAddress)
	}
	_, err := (&skills.Loader{Sources: []skills.Source{{Scope: skills.ScopeManaged, Dir: t.TempDir() + "/unmounted"}}}).Load(t.Context())
	refused(t, err, skills.ErrUnreadable)
}

func TestRefreshKeepsSkillsThroughAnOutage(t *testing.T) {
	var down atomic.Pointer[string]
	fsys := flakyFS(files{".git/HEAD": "", "skills/a/SKILL.md": "a", "commands/b.md": "b", "app/x": "",
		".claude/skills/c/SKILL.md": "c", ".claude/skills/off/SKILL.md": "x", "app/web/.claude/skills/d/SKILL.md": "d",
		".claude/settings.local.json": `{"skillOverrides": {"off": "off"}}`}, &down)
	for _, loader := range []skills.Loader{
		{Sources: []skills.Source{{FS: fsys, Folder: "skills", Commands: []string{"commands"}}}},
		{Sources: []skills.Source{{FS: fsys, Skills: []string{"skills/a"}, Scope: skills.ScopeManaged, Fixed: true}}},
		{Sources: []skills.Source{{FS: fsys, Plugin: true}}},
		{ProjectFS: fsys, ProjectFSPath: "/p", Dir: "/p/app"},
	} {
		down.Store(nil)
		s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
		must(s.Touch(t.Context(), "web/x"))(t)
		before := s.Listing().Text
		for _, prefix := range []string{"", "", "skills", "skills/a/", "commands", ".claude", "app/web", "nothing"} {
			down.Store(&prefix)
			equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
			if prefix == "" {
				contains(t, fmt.Sprint(s.Catalog().Diagnostics()), privateAddress)
			}
		}
		equal(t, []any{s.Listing().Text, before != "", len(s.Catalog().Diagnostics())}, []any{before, true, 0})
	}
}

func TestFileSystemErrorsStayWithTheHost(t *testing.T) {
	var down atomic.Pointer[string]
	broken, all := "broken/", ""
	down.Store(&broken)
	c := loadSources(t, skills.Source{FS: flakyFS(files{"broken/SKILL.md": "x", "ok/SKILL.md": "x", "ok/a.txt": "x"}, &down)})
	contains(t, fmt.Sprint(c.Diagnostics()), privateAddress)
	down.Store(&all)
	for _, skill := range c.Skills() {
		_, bodyErr := skill.Body(t.Context())
		_, filesErr := skill.Files(t.Context())
		_, readErr := skill.ReadFile(t.Context(), "a.txt")
		for _, err := range []error{bodyErr, filesErr, readErr} {
			var refusal *skills.Error
			if !errors.As(err, &refusal) || strings.Contains(refusal.Message+fmt.Sprint(skill.Restrictions()), privateAddress) {
				t.Fatalf("%s: %v", skill.Name(), err)
			}
			contains(t, refusal.Err.Error(), privateAddress)
		}
	}
}

func TestZeroCatalogIsEmpty(t *testing.T) {
	for _, c := range []*skills.Catalog{nil, {}} {
		_, err := c.Lookup("a")
		refused(t, err, skills.ErrUnknown)
		equal(t, len(c.Skills())+len(c.Shadowed())+len(c.Diagnostics())+len(c.Settings().Deny)+len(c.Loader().Sources), 0)
		equal(t, c.ByID("a") == nil, true)
		equal(t, listed(must(must(c.Refresh(t.Context()))(t).Touch(t.Context(), "x"))(t))+listed(must(c.Touch(t.Context(), "x"))(t)), "")
		equal(t, listed(must(c.With(t.Context(), skills.Settings{}, skills.Source{FS: mapFS(files{"a/SKILL.md": "a"})}))(t)), "- a: a")
	}
}

func TestOutageKeepsNoWithdrawnTrust(t *testing.T) {
	var down atomic.Pointer[string]
	trust, folder := true, ".claude/skills"
	loader := skills.Loader{Dir: "/p", ProjectFS: flakyFS(files{".claude/skills/t/SKILL.md": "t"}, &down), Trust: func(string) bool { return trust }}
	c := must(loader.Load(t.Context()))(t)
	down.Store(&folder)
	trust = false
	for _, skill := range must(c.Refresh(t.Context()))(t).Skills() {
		equal(t, skill.Trusted(), false)
	}
}

func TestOutageThatBeginsDuringARefresh(t *testing.T) {
	content := mapFS(files{
		".git/HEAD": "", ".claude/skills/lower/skill.md": "1", ".claude/commands/group/c.md": "2", "web/.claude/skills/nested/SKILL.md": "3",
		".claude/skills/p/.claude-plugin/plugin.json": `{"name": "kit"}`, ".claude/skills/p/skills/x/SKILL.md": "4",
	})
	var callsLeft atomic.Int64
	fsys := watchedFS{files: content, visit: func(context.Context, string) error {
		if callsLeft.Add(-1) < 0 {
			return errors.New("down")
		}
		return nil
	}}
	loader := skills.Loader{Dir: "/p", ProjectFS: fsys, Trust: func(string) bool { return true }}
	for calls := int64(0); callsLeft.Load() <= 0; calls++ {
		callsLeft.Store(1 << 20)
		s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
		must(s.Touch(t.Context(), "web/a"))(t)
		callsLeft.Store(calls)
		change := must(s.Refresh(t.Context()))(t)
		equal(t, []any{calls, change.Removed, change.Changed, change.Note}, []any{calls, []string(nil), []string(nil), ""})
	}
}
