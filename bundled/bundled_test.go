package bundled_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills"
	"github.com/skills/skills/bundled"
	"github.com/skills/skills/inspect"
)

func load(t *testing.T, others ...skills.Source) *skills.Catalog {
	t.Helper()
	loader := skills.Loader{Sources: append(others, bundled.Source())}
	catalog, err := loader.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func slash(t *testing.T, session *skills.Session, line string) *skills.Invocation {
	t.Helper()
	invocations, err := session.Slash(t.Context(), line)
	if err != nil || len(invocations) != 1 {
		t.Fatalf("%s gives %d invocations and error %v, want one", line, len(invocations), err)
	}
	return invocations[0]
}

func TestEachSkillIsPlainText(t *testing.T) {
	catalog := load(t)
	for _, skill := range catalog.Skills() {
		t.Run(skill.Name(), func(t *testing.T) {
			body, err := skill.Body(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			if commands := body.Commands(); len(commands) > 0 {
				t.Errorf("it runs commands: %v", commands)
			}
			// Any other placeholder is an example that arguments would garble.
			if spans := body.Placeholders(); len(spans) != 1 || spans[0].Text != "$ARGUMENTS" {
				t.Errorf("placeholders are %v, want $ARGUMENTS once", spans)
			}
			inv := slash(t, skills.NewSession(catalog, nil), "/"+skill.Name()+" the request")
			if len(inv.AllowedTools) > 0 {
				t.Errorf("it grants %v", inv.AllowedTools)
			}
			if forks := inv.Fork != nil; forks != (skill.Name() == "code-review") {
				t.Errorf("forks = %v", forks)
			}
		})
	}
}

// They are in every listing of a host that opts in, and must leave room for the user's own.
func TestListingTakesUnderAQuarterOfTheBudget(t *testing.T) {
	if listing := (skills.Lister{}).List(load(t)); listing.FullCost > listing.Budget/4 {
		t.Errorf("the listing costs %d of %d", listing.FullCost, listing.Budget)
	}
}

func TestLoopTakesASkillAsItsArguments(t *testing.T) {
	inv := slash(t, skills.NewSession(load(t), nil), "/loop /debug 5m")
	if inv.Name != "loop" || !strings.Contains(inv.Content, "Request: /debug 5m\n") {
		t.Errorf("invoked %s with %q, want loop with the rest of the line", inv.Name, inv.Args)
	}
}

func TestEachSkillPassesLint(t *testing.T) {
	source := bundled.Source()
	result, err := inspect.Lint(t.Context(), []string{source.Folder}, &inspect.LintOptions{FS: source.FS})
	if err != nil {
		t.Fatal(err)
	}
	if want := len(load(t).Skills()); result.Files != want || len(result.Diagnostics) > 0 {
		t.Errorf("lint checked %d files of %d, and found:\n%s", result.Files, want, result)
	}
}

func TestDoctorGetsTheLiveReportWithoutAShell(t *testing.T) {
	project := fstest.MapFS{"fine/SKILL.md": {Data: []byte("Does nothing.")}}
	lister := skills.Lister{Budget: 321}
	session := skills.NewSession(load(t, skills.Source{FS: project}), &skills.SessionOptions{Lister: lister})

	project["unclosed/SKILL.md"] = &fstest.MapFile{Data: []byte("---\ndescription: Never ends.\n")}
	project["closer/SKILL.md"] = &fstest.MapFile{Data: []byte("---\neffort: </report>\n---\n")}
	if _, err := session.Refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	content := slash(t, session, "/doctor").Content
	report, err := inspect.Doctor(t.Context(), session.Catalog(), lister)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{strings.ReplaceAll(report.String(), "</", "&lt;/"), "unclosed/SKILL.md", "321", "&lt;/report>"} {
		if !strings.Contains(content, want) {
			t.Errorf("the content lacks %q:\n%s", want, content)
		}
	}
}
