package search

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skills/skills"
)

// churn searches drafts that are garbage at once, until they add up to some times minSpare.
func churn(t *testing.T, index *Index, times int, between func()) {
	t.Helper()
	// A description counts toward an entry's size, and this one is quick to index.
	const draftSize = 32 << 10
	for i := range times * minSpare / draftSize {
		word := fmt.Sprint("draft", i)
		wantFound(t, index, []*skills.Skill{parse(t, "edited", word+strings.Repeat(".", draftSize), "")}, word, "edited")
		if i%32 == 0 {
			runtime.GC()
			between()
		}
	}
}

func countOpens(source *hookFS) *atomic.Int32 {
	opens := new(atomic.Int32)
	source.onOpen = func() error { opens.Add(1); return nil }
	return opens
}

func TestIndexForgetsOnlyUnusedRevisions(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the index")
	}
	source := twoSkills()
	kept := load(t, skills.Source{FS: source}).Skills()
	var index Index
	wantFound(t, &index, kept, "hops", "brew")
	opens := countOpens(source)
	churn(t, &index, 3, func() {})
	wantFound(t, &index, kept, "hops", "brew")
	if opens.Load() != 0 {
		t.Error("a skill that was still in use was read again")
	}
	size := 0
	for key := range index.cache.entries {
		size += key.size()
	}
	if size > 2*minSpare {
		t.Errorf("the index holds %d bytes, want at most %d", size, 2*minSpare)
	}
}

func TestSharedSkillsOutlastTheCatalogsThatHaveThem(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills the index")
	}
	shared := twoSkills()
	var index Index
	opens, readings := countOpens(shared), 0
	churn(t, &index, 2, func() {
		list := load(t, skills.Source{FS: shared}).Skills()
		opens.Store(0)
		wantFound(t, &index, list, "hops", "brew")
		readings += min(int(opens.Load()), 1)
		runtime.GC()
	})
	if readings != 1 {
		t.Errorf("%d tenants read the shared skills, want only the first", readings)
	}
}

func TestASharedSkillUnderAnotherName(t *testing.T) {
	source := twoSkills()
	shared := skills.Source{Name: "acme", FS: source, KeepDuplicates: true}
	own := skills.Source{Name: "own", FS: fstest.MapFS{"brew/SKILL.md": {Data: skillText("Tea.", "leaves")}}}
	loader := skills.Loader{Sources: []skills.Source{own, shared}}
	clashing, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	plain := load(t, shared).Skills()
	var index Index
	wantFound(t, &index, clashing.Skills(), "acme", "acme:brew")
	opens := countOpens(source)
	wantFound(t, &index, plain, "hops", "brew")
	wantFound(t, &index, plain, "beer", "brew")
	wantFound(t, &index, plain, "acme leaves")
	if opens.Load() != 0 {
		t.Error("a shared file was opened again")
	}
}

func TestDerivedCatalogsShareAnIndexAndNothingElse(t *testing.T) {
	source := twoSkills()
	// A large, settled file has a revision made of its times rather than of its content.
	past := time.Unix(1e9, 0)
	padding := strings.Repeat(" padding", 4000)
	source.files["brew/SKILL.md"] = &fstest.MapFile{Data: skillText("Beer.", "hops"+padding), ModTime: past}
	shared := load(t, skills.Source{Name: "shared", FS: source})
	var index Index
	wantFound(t, &index, shared.Skills(), "hops", "brew")
	opens := countOpens(source)
	secret := func(tenant int) string { return fmt.Sprintf("secret%03d", tenant) }
	for i := range 20 {
		// The tenants' own files agree in name, description, size and time.
		own := fstest.MapFS{"notes/SKILL.md": {Data: skillText("Notes.", secret(i)+padding), ModTime: past}}
		tenant, err := shared.With(t.Context(), skills.Settings{}, skills.Source{Name: "own", FS: own})
		if err != nil {
			t.Fatal(err)
		}
		wantFound(t, &index, tenant.Skills(), "hops", "brew")
		wantFound(t, &index, tenant.Skills(), secret(i), "notes")
		wantFound(t, &index, tenant.Skills(), secret(i-1))
	}
	if got := opens.Load(); got != 0 {
		t.Errorf("the tenants opened shared files %d times", got)
	}
}
