package rowsource_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/skills/skills"
	"github.com/skills/skills/rowsource"
)

// A database logs its queries.
type database struct {
	rows               []rowsource.Row
	files              map[string]string // by row/file
	listDown, readDown error

	mu      sync.Mutex
	queries []string
}

func (db *database) log(query string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.queries = append(db.queries, query)
}

func (db *database) takeQueries() []string {
	queries := slices.Sorted(slices.Values(db.queries))
	db.queries = nil
	return queries
}

func (db *database) source() skills.Source {
	return rowsource.Table{
		List: func(context.Context) ([]rowsource.Row, error) {
			db.log("list")
			return db.rows, db.listDown
		},
		Read: func(_ context.Context, row rowsource.Row, file string) ([]byte, error) {
			db.log("read " + row.Name + "/" + file)
			if content, ok := db.files[row.Name+"/"+file]; ok {
				return []byte(content), db.readDown
			}
			return nil, fs.ErrNotExist
		},
		Files: func(_ context.Context, row rowsource.Row) (files []string, _ error) {
			db.log("files " + row.Name)
			for name := range maps.Keys(db.files) {
				if file, ok := strings.CutPrefix(name, row.Name+"/"); ok {
					files = append(files, file)
				}
			}
			return files, nil
		},
	}.Source("db")
}

func (db *database) session(t *testing.T) *skills.Session {
	t.Helper()
	return skills.NewSession(must((&skills.Loader{Sources: []skills.Source{db.source()}}).Load(t.Context()))(t), nil)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	const head = "---\ndescription: lazy\n---\n"
	db := &database{
		rows:  []rowsource.Row{{Name: "a", Revision: "1"}, {Name: "b", Revision: "1"}, {Name: "c", Revision: "1", Head: []byte(head)}},
		files: map[string]string{"a/SKILL.md": "a", "a/docs/x.md": "x", "a/docs/deep/y.md": "y", "b/SKILL.md": "b", "c/SKILL.md": head + "body"},
	}
	s := db.session(t)
	equal(t, s.Listing().Text, "- a: a\n- b: b\n- c: lazy")
	equal(t, db.takeQueries(), []string{"list", "read a/SKILL.md", "read b/SKILL.md"})
	equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
	equal(t, db.takeQueries(), []string{"list"})

	a, oldB := s.Catalog().Skills()[0], s.Catalog().Skills()[1]
	equal(t, must(a.Files(t.Context()))(t), []string{"SKILL.md", "docs/deep/y.md", "docs/x.md"})
	equal(t, string(must(a.ReadFile(t.Context(), "docs/x.md"))(t)), "x")
	_, err := a.ReadFile(t.Context(), "docs/none.md")
	equal(t, errors.Is(err, skills.ErrUnknown), true)
	equal(t, must(s.Invoke(t.Context(), "c", ""))(t).Content, "body")
	equal(t, slices.DeleteFunc(db.takeQueries(), func(q string) bool { return q == "files c" }), []string{"files a", "read a/docs/x.md", "read c/SKILL.md"})

	db.rows, db.files["b/SKILL.md"] = []rowsource.Row{{Name: "b", Revision: "2"}, {Name: "c", Revision: "2", Head: []byte(head)}}, "new"
	change := must(s.Refresh(t.Context()))(t)
	equal(t, [][]string{change.Changed, change.Removed}, [][]string{{"b", "c"}, {"a"}})
	equal(t, db.takeQueries(), []string{"list", "read b/SKILL.md"})
	_, err = oldB.ReadFile(t.Context(), "SKILL.md")
	equal(t, errors.Is(err, skills.ErrChanged), true)
}

func TestWhatWasListedIsWhatRuns(t *testing.T) {
	long := "---\ndescription: d\n---\n" + strings.Repeat("Some text.\n", 1000)
	db := &database{rows: []rowsource.Row{{Name: "a", Revision: "1"}}, files: map[string]string{"a/SKILL.md": long}}
	s := db.session(t)
	for _, db.files["a/SKILL.md"] = range []string{long + "more", ""} {
		if _, err := s.Invoke(t.Context(), "a", ""); !errors.Is(err, skills.ErrChanged) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOutage(t *testing.T) {
	for _, down := range []error{errors.New("dial db.internal"), fmt.Errorf("db.internal: %w", io.EOF)} {
		db := &database{rows: []rowsource.Row{{Name: "a", Revision: "1"}}, files: map[string]string{"a/SKILL.md": "a"}}
		s := db.session(t)
		db.rows[0].Revision, db.readDown = "2", down
		equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})
		_, err := s.Invoke(t.Context(), "a", "")
		var refusal *skills.Error
		if !errors.As(err, &refusal) || strings.Contains(refusal.Message, "db.internal") || !errors.Is(err, down) {
			t.Errorf("got %v", err)
		}
		db.listDown = fmt.Errorf("no socket: %w", fs.ErrNotExist)
		equal(t, must(s.Refresh(t.Context()))(t), skills.Change{})

		managed := db.source()
		managed.Scope = skills.ScopeManaged
		_, err = (&skills.Loader{Sources: []skills.Source{managed}}).Load(t.Context())
		equal(t, errors.Is(err, skills.ErrUnreadable), true)
	}
}

func TestBadRowCostsNoOther(t *testing.T) {
	db := &database{
		rows:  []rowsource.Row{{Name: "ok"}, {Name: ""}, {Name: ".."}, {Name: "a/b"}, {Name: "twice"}, {Name: "twice"}, {Name: "no-file"}},
		files: map[string]string{"ok/SKILL.md": "ok", "twice/SKILL.md": "t"},
	}
	s := db.session(t)
	equal(t, s.Listing().Text, "- ok: ok")
	equal(t, len(s.Catalog().Diagnostics()), 5)
}
