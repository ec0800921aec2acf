package inspect_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheManualListsEveryCode(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	collect := func(into map[string]bool, pattern, text string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			into[match[1]] = true
		}
	}
	declared, listed := map[string]bool{}, map[string]bool{}
	for _, pattern := range []string{"../internal/diag/*.go", "internal/rules/*.go"} {
		sources, _ := filepath.Glob(pattern)
		for _, source := range sources {
			if !strings.HasSuffix(source, "_test.go") {
				collect(declared, `\b[cC]ode[A-Z]\w*\s+= "([^"]+)"`, read(source))
			}
		}
	}
	_, section, _ := strings.Cut(read("../docs/authoring.md"), "\n## Codes")
	collect(listed, "(?m)^\\| `([a-z-]+)` \\|", section)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(declared)), slices.Sorted(maps.Keys(listed))); diff != "" || len(declared) == 0 {
		t.Errorf("docs/authoring.md (-missing +stale):\n%s", diff)
	}
}
