package pathmatch

import (
	"errors"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ patterns, matches, misses string }{
		{"*.md", "a.md d/e/a.md", "a.mdx"},
		{"/a.md", "a.md", "d/a.md"},
		{"./src/*.ts", "src/a.ts", "src/d/a.ts d/src/a.ts"},
		{"docs", "docs docs/a d/docs/e/a", "docs2/a"},
		{"docs/", "docs/a", "docs"},
		{"src/**", "src/a src/d/a", "src d/src/a"},
		{"{a/b,c}", "a/b d/c", "d/a/b"},
		{"x{a,b{c,d},}.go", "xa.go xbd.go x.go", "xb.go"},
		{`[{]a \{b,c\}`, "{a {b,c}", "b"},
		{"src !src/gen", "src/a", "src/gen/a"},
		{"th\u00e9/ cafe\u0301", "the\u0301/a caf\u00e9", "the/a"},
		{"[ *.go", "a.go", "["},
	} {
		set, _, err := Compile(strings.Fields(c.patterns))
		if err != nil {
			t.Fatal(err)
		}
		for paths, want := range map[string]bool{c.matches: true, c.misses: false} {
			for _, path := range strings.Fields(paths) {
				if set.Match(path) != want {
					t.Errorf("%q on %q: want %t", c.patterns, path, want)
				}
			}
		}
	}
}

func TestPatternLimit(t *testing.T) {
	thousand := strings.Repeat("{0,1,2,3,4,5,6,7,8,9}", 3)
	if set, _, err := Compile([]string{thousand}); err != nil || len(set) != MaxPatterns {
		t.Errorf("%d patterns, %v", len(set), err)
	}
	for _, lines := range [][]string{{thousand, "one"}, {strings.Repeat("{a,b}", 200)}} {
		if _, _, err := Compile(lines); !errors.Is(err, ErrTooMany) {
			t.Errorf("%.40q: %v", lines, err)
		}
	}
}

func TestGitignore(t *testing.T) {
	set := Gitignore("# comment\r\nbuild/  \r\n{a,b}\n*.d\n!keep.d\n\\#x\n")
	for path, want := range map[string]bool{"x/build": true, "{a,b}": true, "a": false, "x.d": true, "keep.d": false, "#x": true, "# comment": false} {
		if ignored, _ := set.Decide(path, true); ignored != want {
			t.Errorf("%q: ignored is %t", path, ignored)
		}
	}
}
