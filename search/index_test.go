package search

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skills/skills"
)

func skillText(description, body string) []byte {
	return []byte("---\ndescription: " + description + "\n---\n" + body)
}

func parse(t *testing.T, name, description, body string) *skills.Skill {
	t.Helper()
	skill, err := skills.Parse(name, skillText(description, body), nil)
	if err != nil {
		t.Fatal(err)
	}
	return skill
}

func load(tb testing.TB, source skills.Source) *skills.Catalog {
	tb.Helper()
	loader := skills.Loader{Sources: []skills.Source{source}}
	catalog, err := loader.Load(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return catalog
}

func wantFound(t *testing.T, index *Index, list []*skills.Skill, query string, want ...string) {
	t.Helper()
	found, err := index.Search(t.Context(), skills.SearchRequest{Query: query, Skills: list})
	if err != nil {
		t.Errorf("search for %q: %v", query, err)
	}
	var got []string
	for _, skill := range found {
		got = append(got, skill.Name())
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("search for %q (-want +got):\n%s", query, diff)
	}
}

// hookFS calls onOpen, once it is set, before it opens a skill's file.
type hookFS struct {
	files  fstest.MapFS
	onOpen func() error
}

func (h *hookFS) Open(name string) (fs.File, error) {
	if h.onOpen != nil && strings.HasSuffix(name, "SKILL.md") {
		if err := h.onOpen(); err != nil {
			return nil, err
		}
	}
	return h.files.Open(name)
}

func twoSkills() *hookFS {
	return &hookFS{files: fstest.MapFS{
		"bake/SKILL.md": {Data: skillText("Bread.", "flour")},
		"brew/SKILL.md": {Data: skillText("Beer.", "hops")},
	}}
}

func TestSearchRanks(t *testing.T) {
	list := []*skills.Skill{
		parse(t, "notes", "Keep minutes.", "An invoice, an invoice, an invoice."),
		parse(t, "billing", "Send an invoice.\nwhen_to_use: A payment is overdue.", "Be polite."),
		parse(t, "deploy-check", "Deploy, then check the deploy.", "deploy deploy"),
		parse(t, "web:deploy", "Deploy the site.", "deploy"),
		parse(t, "deploy", "Put it live.", ""),
		parse(t, "twin-b", "Same.", "zebra"),
		parse(t, "twin-a", "Same.", "zebra"),
		parse(t, "42", "The answer.", ""),
		parse(t, "migrate", "数据库迁移", "先备份数据，再执行脚本。"),
		parse(t, "plot", "数据可视化", "グラフを作成します。"),
	}
	var index Index
	wantFound(t, &index, list, "polite", "billing")
	wantFound(t, &index, list, "overdue payments", "billing")
	wantFound(t, &index, list, "overdue invoices", "billing", "notes")
	wantFound(t, &index, list, "deploying", "deploy-check", "web:deploy", "deploy")
	wantFound(t, &index, list, " /Deploy ", "deploy", "web:deploy", "deploy-check")
	wantFound(t, &index, list, "zebra", "twin-b", "twin-a")
	wantFound(t, &index, list, "42", "42")
	wantFound(t, &index, list, "如何迁移我的数据库", "migrate", "plot")
	wantFound(t, &index, list, "グラフがほしい", "plot")
	wantFound(t, &index, list, "description") // keys are not text
	wantFound(t, &index, list, "")
	wantFound(t, &index, nil, "polite")

	for limit, want := range map[int]int{-1: 3, 1: 1, 2: 2, 9: 3} {
		found, err := index.Search(t.Context(), skills.SearchRequest{Query: "deploy", Limit: limit, Skills: list})
		if err != nil || len(found) != want {
			t.Errorf("limit %d gives %d skills and error %v, want %d", limit, len(found), err, want)
		}
	}
}

func TestOtherRequestsHaveNoEffect(t *testing.T) {
	pair := []*skills.Skill{parse(t, "one", "First.", "apple"), parse(t, "two", "Second.", "pear")}
	var index Index
	// A third skill makes apples common, but only in the request that has it.
	wantFound(t, &index, append(pair[:2:2], parse(t, "three", "Third.", "apple")), "apple pear", "two", "one", "three")
	wantFound(t, &index, pair, "apple pear", "one", "two")
}

func TestSourcesWithEqualIDsAndTimesStayApart(t *testing.T) {
	tenant := func(word string) []*skills.Skill {
		file := &fstest.MapFile{Data: skillText(word, word), ModTime: time.Unix(1e9, 0)}
		return load(t, skills.Source{FS: fstest.MapFS{"fruit/SKILL.md": file}}).Skills()
	}
	first, second := tenant("plum"), tenant("pear")
	var index Index
	wantFound(t, &index, first, "plum", "fruit")
	wantFound(t, &index, second, "plum")
	wantFound(t, &index, second, "pear", "fruit")
}

func TestEditedSkill(t *testing.T) {
	source := twoSkills()
	old := load(t, skills.Source{FS: source})
	var early, late Index
	wantFound(t, &early, old.Skills(), "flour", "bake")

	source.files["bake/SKILL.md"] = &fstest.MapFile{Data: skillText("Bread.", "yeast")}
	wantFound(t, &late, old.Skills(), "bread", "bake")
	wantFound(t, &late, old.Skills(), "yeast")

	refreshed, err := old.Refresh(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wantFound(t, &early, refreshed.Skills(), "yeast", "bake")
	wantFound(t, &early, refreshed.Skills(), "flour")
	wantFound(t, &early, old.Skills(), "flour", "bake")
}

func TestFailedReadIsTriedAgain(t *testing.T) {
	source := twoSkills()
	list := load(t, skills.Source{FS: source}).Skills()
	var index Index
	source.onOpen = func() error { return errors.New("offline") }
	wantFound(t, &index, list, "bread hops", "bake")
	source.onOpen = nil
	wantFound(t, &index, list, "hops", "brew")
}

func TestSearchesShareOneRead(t *testing.T) {
	source := twoSkills()
	var catalogs []*skills.Catalog
	for range 8 {
		catalogs = append(catalogs, load(t, skills.Source{FS: source}))
	}
	var opens atomic.Int32
	source.onOpen = func() error { opens.Add(1); runtime.Gosched(); return nil }
	for _, skill := range catalogs[0].Skills() {
		if _, err := skill.Body(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	want := opens.Swap(0)

	var index Index
	var searches sync.WaitGroup
	for _, catalog := range catalogs {
		searches.Go(func() { wantFound(t, &index, catalog.Skills(), "hops", "brew") })
	}
	searches.Wait()
	if got := opens.Load(); got != want {
		t.Errorf("8 searches opened files %d times, want %d", got, want)
	}
}

func TestCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := twoSkills()
		list := load(t, skills.Source{FS: source}).Skills()
		release := make(chan struct{})
		source.onOpen = func() error { <-release; return nil }

		var index Index
		start := func() (cancel func(), result <-chan error) {
			ctx, cancel := context.WithCancel(t.Context())
			done := make(chan error, 1)
			go func() {
				_, err := index.Search(ctx, skills.SearchRequest{Query: "hops", Skills: list})
				done <- err
			}()
			synctest.Wait()
			return cancel, done
		}
		cancelReader, reader := start()
		cancelWaiter, waiter := start()

		cancelWaiter()
		if err := <-waiter; !errors.Is(err, context.Canceled) {
			t.Errorf("the search that waited for another's read returned %v", err)
		}
		cancelReader()
		close(release)
		if err := <-reader; !errors.Is(err, context.Canceled) {
			t.Errorf("the search that was reading returned %v", err)
		}
		wantFound(t, &index, list, "flour hops", "bake", "brew")
	})
}

func TestOneMistakeIsForgiven(t *testing.T) {
	list := []*skills.Skill{
		parse(t, "deploy-check", "Deploy, then check the deploy.", "deploy deploy"),
		parse(t, "deploy", "Put it live.", ""),
		parse(t, "pods", "Inspect Kubernetes.", "Read the migrations. Use sha256sum."),
		parse(t, "spring", "Spring and spring beans.", "The pull request."),
		parse(t, "text", "Text.", "A string. A request to pull. Перевод, résumé."),
	}
	var index Index
	for _, query := range []string{"kubrnetes", "kubernnetes", "kubernetas", "kuberentes", "ubernetes", "Kubernetesx", "migartion",
		"migratoins"} {
		wantFound(t, &index, list, query, "pods")
	}
	wantFound(t, &index, list, "перевот", "text")
	wantFound(t, &index, list, "résmué", "text")
	wantFound(t, &index, list, "deplyo", "deploy", "deploy-check") // a name still comes first
	wantFound(t, &index, list, "pull reqeust", "spring", "text")   // and a phrase still counts
	wantFound(t, &index, list, "string", "text")                   // a word that a skill has is no mistake
	wantFound(t, &index, list, "sqring", "spring")                 // the likelier of two
	wantFound(t, &index, list[4:], "spring", "text")               // only the request's skills have a say
	for _, query := range []string{"kubrnetas", "pofs", "sha257sum"} {
		wantFound(t, &index, list, query)
	}
}

func TestConfidentSearch(t *testing.T) {
	list, _ := ownSkills(t)
	list = append(list, parse(t, "chatty", "Use this when you want to know what they would like.", "The capital of France."))
	var guests string
	for i := range 40 {
		guests += fmt.Sprint(" guest", i)
	}
	var index Index
	for message, want := range map[string]string{
		"merge these PDFs":                   "pdf",
		"split PDF files into Excel charts":  "pdf", // spreadsheets fits far less
		"deploy my blog":                     "deploy",
		"/code review":                       "code-review",
		"aply the databse migratoins":        "migrations",
		"what is the capital of France?":     "", // only a body has it
		"I want to know what you would like": "", // fillers
		"my team won":                        "", // one word of a description
		"the zoo will release two owls, a fox and some badgers near our village": "", // a name in passing
		"split the tables: " + guests:                                            "", // lost in a long text
		"":                                                                       "",
	} {
		found, err := index.Search(t.Context(), skills.SearchRequest{Query: message, Skills: list, Confident: true})
		var names []string
		for _, skill := range found {
			names = append(names, skill.Name())
		}
		if got := strings.Join(names, " "); got != want || err != nil {
			t.Errorf("%q finds %q with error %v, want %q", message, got, err, want)
		}
	}
}
