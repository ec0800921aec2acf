package skills_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/skills/skills"
)

// A touch works out its change from the names concerned alone. That must be the difference of the whole catalogs.
func TestTouchReportsTheDifferenceOfTheCatalogs(t *testing.T) {
	dirs := []string{"a", "b", "c", "d", "a b", "a-b", "a-b-2", "kit", "a/in"}
	names := []string{"t", "t", "u", "v", "a:t"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		body := func() string { return pick("plain", "plain", front("paths: "+pick(dirs...)+"/**", "waits")) }
		content := files{".git/HEAD": "", "store/SKILL.md": body(), ".claude/skills/" + pick(names...) + "x/SKILL.md": body()}
		content[".claude/skills/"+pick("t", "w", "b:u")+"/SKILL.md"] = body()
		for range 3 + random.IntN(10) {
			folder := pick(dirs[:4+random.IntN(6)]...) + "/.claude/skills/" + pick(names[:3+random.IntN(3)]...)
			content[folder+"/SKILL.md"] = pick(body(), body(), body(), body(), "->/p/store/SKILL.md")
		}
		loader := skills.Loader{
			Dir:       "/p",
			ProjectFS: mapFS(content),
			Settings:  skills.Settings{Overrides: map[string]skills.Override{pick("b:t", "u", "w"): "off"}},
			Sources:   []skills.Source{{Name: "kit", Scope: skills.ScopePlugin, FS: mapFS(files{"t/SKILL.md": body()})}},
		}
		s := skills.NewSession(must(loader.Load(t.Context()))(t), nil)
		for _, i := range random.Perm(len(dirs)) {
			before := s.Catalog()
			got := must(s.Touch(t.Context(), dirs[i]+"/file"))(t)
			got.Note = ""
			equal(t, got, difference(before, s.Catalog()))
			if t.Failed() {
				t.Fatalf("seed %d, touching %s in %v", seed, dirs[i], content)
			}
		}
		equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
	}
}

func difference(before, after *skills.Catalog) (change skills.Change) {
	present := func(c *skills.Catalog) (names []string, ids map[string]string) {
		ids = map[string]string{}
		for _, s := range c.Skills() {
			if s.ModelInvocable() {
				names, ids[s.Name()] = append(names, s.Name()), s.ID()
			}
		}
		return names, ids
	}
	oldNames, oldIDs := present(before)
	newNames, newIDs := present(after)
	for _, name := range newNames {
		if oldIDs[name] == "" {
			change.Added = append(change.Added, name)
		} else if oldIDs[name] != newIDs[name] {
			change.Changed = append(change.Changed, name)
		}
	}
	change.Removed = slices.DeleteFunc(oldNames, func(name string) bool { return newIDs[name] != "" })
	return change
}

func allocated(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// Bytes allocated stand for work here, because they do not depend on how busy the machine is.
func TestTouchesAndRefreshesAreLinear(t *testing.T) {
	if testing.Short() {
		t.Skip("it measures growth")
	}
	cost := func(n int) (touches, refresh float64) {
		content := files{}
		for i := range n {
			content[fmt.Sprintf("project/p%d/.claude/skills/%s/SKILL.md", i, []string{"deploy", fmt.Sprint("own", i)}[i%2])] = "text"
		}
		s := newMachine(t, content).session(nil)
		touches = allocated(func() {
			for i := range n {
				must(s.Touch(t.Context(), fmt.Sprintf("p%d/file", i)))(t)
			}
		})
		equal(t, len(s.Listing().Entries), n)
		return touches, allocated(func() { must(s.Refresh(t.Context()))(t) })
	}
	fewTouches, fewRefresh := cost(50)
	touches, refresh := cost(400)
	if touches > 12*fewTouches || refresh > 12*fewRefresh {
		t.Errorf("8 times the folders cost %.1f times as much to touch, and %.1f times to refresh", touches/fewTouches, refresh/fewRefresh)
	}
}

func TestTouchesOfOneCatalogStayApart(t *testing.T) {
	m := newMachine(t, files{
		"project/a/.claude/skills/t/SKILL.md": "a", "project/b/.claude/skills/t/SKILL.md": "b", "project/c/.claude/skills/t/SKILL.md": "c",
	})
	base := must(m.load().Touch(t.Context(), "a/x"))(t)
	withB, withC := must(base.Touch(t.Context(), "b/x"))(t), must(base.Touch(t.Context(), "c/x", "b/x"))(t)
	equal(t, [][]string{skillNames(withB), skillNames(withC), skillNames(base)}, [][]string{{"a:t", "b:t"}, {"a:t", "b:t", "c:t"}, {"t"}})
}
