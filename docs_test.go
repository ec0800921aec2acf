package skills_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, name := range append(must(fs.Glob(os.DirFS("."), "docs/*.md"))(t), "README.md") {
		pages[name] = string(must(os.ReadFile(name))(t))
	}
	return pages
}

// CI compiles every Go file of every module, so a snippet that is part of one compiles too.
func TestTheManualsSnippetsAreCompiledCode(t *testing.T) {
	words := func(code string) string { return " " + strings.Join(strings.Fields(code), " ") + " " }
	var compiled strings.Builder
	check(t, fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".go" && !strings.Contains(name, "testdata/") {
			compiled.WriteString(words(string(must(os.ReadFile(name))(t))))
		}
		return err
	}))
	snippets := 0
	for name, page := range manualPages(t) {
		for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
			snippets++
			if !strings.Contains(compiled.String(), words(match[1])) {
				t.Errorf("%s has a snippet that is in no Go file:\n%s", name, match[1])
			}
		}
	}
	equal(t, snippets > 0, true)
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	pages := manualPages(t)
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			for line := range strings.Lines(pages[target]) {
				anchor := strings.ReplaceAll(strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), "")), " ", "-")
				found = found || strings.HasPrefix(line, "#") && anchor == match[2]
			}
			if !found {
				t.Errorf("%s has a dead link: %s", name, match[0])
			}
		}
	}
}
