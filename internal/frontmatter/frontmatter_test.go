package frontmatter

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var seeds = []string{
	"m:\n  a: 1\n  # note\n  b:\n    c: [x]\n    d:\n    - y\n    - k: v\n      l:\n  e:\n    - z\n", "m:\n- a: 1\n  b:\n  - c\n- d\n", "d: one\n  two\n  three\n",
	"name: a\ndescription: Brews tea, then pours it.\n",
	"a: \"say \\\"hi\\\"\"\nb: 'it''s'\nc:\nd: ~\ne: 1.10\n",
	"a: |\n  one\n  two\nb: >-\n  one \n  two\n\nc: |-\n   deep\n  shallow\n",
	"tools: [Read, \"Bash(a, b)\", x y]\nempty: []\nlist:\n  - a\n  - 'b'\nflush:\n- c\n",
	"metadata:\n  a: 1\n  b: [x]\n  c:\n",
	"a: &x one\nb: *x\nc: [a] [b]\n",
	"a: \"one\nb: two\"\n",
	"a: b #c\nd: #e\n# f\ng: h#i\n",
	"a:b\nc : d\n\"e f\": g\n? h\n: i\n",
	"a: &a [*a]\n",
	"a: é\u00a0\u2028b\nc: \x00\n...\nd: e\n",
	"  a: b\r\n  c:\r\n\t- d\r\n",
}

// checkShortcut compares each entry that the shortcut accepts with what yaml.v3 makes of it.
func checkShortcut(t *testing.T, front string) (taken, all int) {
	front = normalize(front)
	for rest := front; rest != ""; all++ {
		simple, _ := cutEntry(rest)
		full := simple
		rest = rest[len(simple.source):]
		if !simple.readSimple() {
			continue
		}
		taken++
		if reader := (yamlReader{nodeBudget: 2 * len(front)}); !reader.readEntry(&full) {
			t.Fatalf("the shortcut accepts %q, which yaml.v3 rejects", simple.source)
		}
		if diff := cmp.Diff(full, simple, cmpopts.IgnoreUnexported(Entry{}), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%q (-yaml.v3 +shortcut):\n%s", simple.source, diff)
		}
	}
	return taken, all
}

// A fuzzer seldom finds indents that nest, so these are put together from whole lines.
func TestShortcutOnNestedLines(t *testing.T) {
	lines := []string{"k:", "k:", "k: v", "k: [v]", "k: 'v'", "- v", "- k:", "- k: v", "-", "-  k: v", "- - v", "- [v]", "- ", "text", "text ", "# c", "", "k: |", "k: ~", "---"}
	random := rand.New(rand.NewPCG(1, 2))
	taken := 0
	for range 30_000 {
		front := []string{"m:\n", "m:\n", "m: text\n"}[random.IntN(3)]
		for range 1 + random.IntN(6) {
			front += strings.Repeat(" ", []int{0, 1, 2, 2, 2, 3, 4, 4, 6}[random.IntN(9)]) + lines[random.IntN(2+random.IntN(len(lines)-1))] + "\n"
		}
		if entry, _ := cutEntry(front); entry.source == front {
			some, _ := checkShortcut(t, front)
			taken += some
		}
	}
	if taken < 1000 {
		t.Errorf("only %d were compared", taken)
	}
}

func FuzzShortcut(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, front string) { checkShortcut(t, front) })
}

// TestShortcutOnCorpus needs SKILLS_CORPUS, a folder of real skills.
func TestShortcutOnCorpus(t *testing.T) {
	corpus := os.Getenv("SKILLS_CORPUS")
	if corpus == "" {
		t.Skip("SKILLS_CORPUS is not set")
	}
	taken, all := 0, 0
	err := filepath.WalkDir(corpus, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		data, err := os.ReadFile(path)
		if document := Split(data); document.Form == Closed {
			some, of := checkShortcut(t, string(document.Front))
			taken, all = taken+some, all+of
		}
		return err
	})
	t.Logf("the shortcut read %d of %d entries", taken, all)
	if err != nil || taken == 0 {
		t.Fatalf("nothing compared: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range seeds {
		f.Add("---\n" + seed + "---\nBody")
	}
	f.Fuzz(func(t *testing.T, file string) {
		document := Split([]byte(file))
		if !strings.HasSuffix(file, string(document.Body)) {
			t.Fatalf("the body %q is not the end of the file", document.Body)
		}
		entries, err := Read(nil, string(document.Front), nil)
		if err != nil && !errors.Is(err, ErrTooLarge) {
			t.Fatal(err)
		}
		isA := func(key, _ string) bool { return key == "a" }
		others := func(e Entry) bool { return e.Key != "a" }
		some, _ := Read(nil, string(document.Front), isA)
		if diff := cmp.Diff(slices.DeleteFunc(slices.Clone(entries), others), slices.DeleteFunc(some, others), cmpopts.IgnoreUnexported(Entry{}), cmpopts.EquateEmpty()); diff != "" && err == nil {
			t.Fatalf("leaving entries out changes another:\n%s", diff)
		}
		for _, entry := range entries {
			if _, err := json.Marshal(entry.Value()); err != nil {
				t.Fatalf("%q: %v", entry.source, err)
			}
			for _, item := range entry.Split(" ", "()") {
				if item == "" {
					t.Fatalf("%q has an empty item", entry.source)
				}
			}
		}
	})
}

func TestRead(t *testing.T) {
	for front, want := range map[string]map[string]any{
		"a: &x one\nb: *x\nc: [a] [b]\n":            {"a": "one", "b": "one", "c": "[a] [b]"},
		"a: \"one\nb: two\"\nc: 3\n":                {"a": "one b: two", "c": json.Number("3")},
		"a: \"one\ntwo\"\nb: x: y\n":                {"a": "one two", "b": "x: y"},
		"a:b\nc：d\n":                                {"a": "b", "c": "d"},
		"a: see\nhttps://e.test\nb: c\n":            {"a": "see\nhttps://e.test", "b": "c"},
		"  a: b\n  c: d: e\n":                       {"a": "b", "c": "d: e"},
		"{\"a\": 1.10,\n \"b\": [true, .inf]}\n":    {"a": json.Number("1.10"), "b": []any{true, ".inf"}},
		"a: !important text\n":                      {"a": "!important text"},
		"a: |\n\tone\n\ttwo\n# note\nb: 2024-01-01": {"a": "one\ntwo\n", "b": "2024-01-01"},
		"m:\n\tk: v\n":                              {"m": map[string]any{"k": "v"}},
		"a: &a {k: 1, l: x}\nb: {<<: *a, k: ~}\n": {
			"a": map[string]any{"k": json.Number("1"), "l": "x"}, "b": map[string]any{"k": nil, "l": "x"},
		},
	} {
		entries, err := Read(nil, front, nil)
		got := map[string]any{}
		for _, entry := range entries {
			got[entry.Key] = entry.Value()
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v (-want +got):\n%s", front, err, diff)
		}
	}
}

func TestSplitList(t *testing.T) {
	for value, want := range map[string][]string{
		`Read, Bash(git diff *) Write`:             {"Read", "Bash(git diff *)", "Write"},
		`[Bash(a, b), Read]`:                       {"Bash(a, b)", "Read"},
		`["Bash(a *)", "Read"`:                     {"Bash(a *)", "Read"},
		`"Read", "Write"`:                          {"Read", "Write"},
		`"Read, Write"`:                            {"Read", "Write"},
		"\n  - Bash(git: *)\n  - Read # to look\n": {"Bash(git: *)", "Read"},
		"\n\t- Read\n\t- Edit\n":                   {"Read", "Edit"},
		`[a-z]*.[ch], b`:                           {"[a-z]*.[ch]", "b"},
		`[*.[ch]`:                                  {"*.[ch]"},
		`Bash(echo (a b)) Read`:                    {"Bash(echo (a b))", "Read"},
	} {
		entries, err := Read(nil, "k: "+value, nil)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, entries[0].Split(" ", "()")); diff != "" {
			t.Errorf("%q (-want +got):\n%s", value, diff)
		}
	}
}
