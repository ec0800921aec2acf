// Package golden shows how to golden-test your own skills: no home folder, no shell, and the same
// paths on every machine. Copy it, and put os.DirFS("your/skills") in the place of the MapFS.
package golden

import (
	"context"
	"flag"
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/skills/skills"
)

var update = flag.Bool("update", false, "rewrite the .golden files")

func TestSkills(t *testing.T) {
	files := fstest.MapFS{"triage/SKILL.md": {Data: []byte("---\n" +
		"description: Triage an issue\n" +
		"allowed-tools: Bash(gh issue view *)\n" +
		"---\n" +
		"Triage issue $0 by ${CLAUDE_SKILL_DIR}/labels.md:\n\n" +
		"!`gh issue view $0`\n")}}
	outputs := map[string]string{"gh issue view 12": "The kettle does not boil."}

	loader := skills.Loader{Sources: []skills.Source{{FS: files, Path: "/skills", Trusted: true}}}
	catalog, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, diagnostic := range catalog.Diagnostics() {
		t.Error(diagnostic)
	}
	fake := skills.RunnerFunc(func(_ context.Context, command skills.Command) (skills.CommandResult, error) {
		output, expected := outputs[command.Script]
		if !expected {
			return skills.CommandResult{}, fmt.Errorf("the test has no output for %q", command.Script)
		}
		return skills.CommandResult{Output: output}, nil
	})
	session := skills.NewSession(catalog, &skills.SessionOptions{Renderer: skills.Renderer{Runner: fake, SessionID: "test"}})
	compare(t, "testdata/listing.golden", session.Listing().Text)

	// Invoking as the model also checks that allowed-tools covers the skill's commands.
	inv, err := session.Invoke(t.Context(), "triage", "12")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, "testdata/triage.golden", inv.Message)
}

func compare(t *testing.T, golden, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got); run with -update if that is meant:\n%s", golden, diff)
	}
}
