package skills_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skills/skills"
)

var update = flag.Bool("update", false, "rewrite the .golden files")

// TestGolden plays each testdata/golden/*.txt and compares the result with its .golden file.
// A case is a script, a line for each step ("list", "list xml", "touch PATH", "compact" or what a
// user types), and then the files of a project, each after a line "-- path --".
func TestGolden(t *testing.T) {
	cases := must(filepath.Glob("testdata/golden/*.txt"))(t)
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			sections := strings.Split(string(must(os.ReadFile(path))(t)), "\n-- ")
			project := files{}
			for _, section := range sections[1:] {
				name, text, _ := strings.Cut(section, " --\n")
				project[name] = text
			}
			got, golden := play(t, sections[0], project), strings.TrimSuffix(path, ".txt")+".golden"
			if *update {
				check(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			equal(t, got, string(must(os.ReadFile(golden))(t)))
		})
	}
}

func play(t *testing.T, script string, project files) string {
	loader := skills.Loader{Dir: "/project", ProjectFS: mapFS(project), Trust: func(string) bool { return true }}
	s := skills.NewSession(must(loader.Load(t.Context()))(t), &skills.SessionOptions{Renderer: skills.Renderer{Runner: echoRunner(), SessionID: "session"}})
	var out strings.Builder
	for step := range strings.SplitSeq(strings.TrimSpace(script), "\n") {
		out.WriteString("=== " + step + "\n")
		var invocations []*skills.Invocation
		switch path, touch := strings.CutPrefix(step, "touch "); {
		case touch:
			out.WriteString(must(s.Touch(t.Context(), path))(t).Note + "\n")
		case step == "list":
			out.WriteString(s.Prompt() + "\n")
		case step == "list xml":
			out.WriteString(skills.Lister{Format: skills.FormatXML}.List(s.Catalog()).Text + "\n")
		case step == "compact":
			invocations = s.Compact()
		default:
			invocations = must(s.Slash(t.Context(), step))(t)
		}
		for _, inv := range invocations {
			out.WriteString(inv.Message + "\n")
		}
	}
	return out.String()
}
