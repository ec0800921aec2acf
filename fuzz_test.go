package skills_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skills/skills"
)

// These fuzzers go through the public API, for faults that show only where the parts meet.

func loadInMemory(t *testing.T, content map[string][]byte) *skills.Catalog {
	project := fstest.MapFS{".git/HEAD": {}, ".claude/skills/good/SKILL.md": {Data: []byte("Good $0")}}
	for name, data := range content {
		project[name] = &fstest.MapFile{Data: data}
	}
	loader := skills.Loader{Dir: "/project", ProjectFS: project, PowerShell: true, Trust: func(string) bool { return true }}
	return must(loader.Load(t.Context()))(t)
}

// withoutShell checks each command, and runs none.
func withoutShell() *skills.SessionOptions {
	runner := skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
		return skills.CommandResult{Output: "output"}, nil
	})
	return &skills.SessionOptions{Renderer: skills.Renderer{Runner: runner}}
}

// converse takes a session through one turn and a compaction, and checks that it can be resumed.
func converse(t *testing.T, catalog *skills.Catalog, s *skills.Session, input string) {
	ctx := t.Context()
	_, touchErr := s.Touch(ctx, "web/src/a.go", input)
	_, userErr := s.Slash(ctx, "/odd "+input)
	_, modelErr := s.Invoke(ctx, "odd", input)
	for _, err := range []error{touchErr, userErr, modelErr} {
		if refusal := new(skills.Error); err != nil && !errors.As(err, &refusal) {
			t.Fatalf("an error without a code: %v", err)
		}
	}
	for _, tool := range []string{"Bash", "PowerShell", "Read", "WebFetch"} {
		s.Permit(ctx, skills.ToolUse{Tool: tool, Input: input})
	}
	s.Menu()
	s.Catalog().Diagnostics()
	if listing := s.Listing(); listing.Text != "" && strings.Count(listing.Text, "\n")+1 != len(listing.Entries) {
		t.Fatalf("the listing is not one line for each skill:\n%s", listing.Text)
	}
	s.Compact()
	resumed := must(skills.ResumeSession(ctx, catalog, must(s.Save())(t), withoutShell()))(t)
	if resumed.Prompt() != s.Prompt() {
		t.Fatalf("the prompt %q was resumed as %q", s.Prompt(), resumed.Prompt())
	}
}

func FuzzSkillFile(f *testing.F) {
	for _, seed := range [][2]string{
		{"---\narguments: a dir\\\nallowed-tools: Bash(git * ${CLAUDE_SKILL_DIR}), Read(src/**)\n---\n$dir\\$0 !`git log \"$a\" '$1' $(cat $ARGUMENTS)`", `x "y; z"`},
		{"---\nname: n\ndescription: >\n  <a>\npaths: ['**/*.{go,ts}']\n---\n```!\ncat <<E # $0\n$ARGUMENTS ${x:-$1}\nE\necho $(($0)) | sh -c $1\n```", "1 2"},
		{"---\nshell: powershell\ndisallowed-tools: [WebFetch(domain:a.test)]\n---\n!`echo \"$0 $($1)\" @'\n$0\n'@ <# $1 #>`", "it's a|b"},
		{"\xff\xfe-\x00-\x00-\x00\n\x00", "/good /odd"},
		{"---\ncontext: fork\nmetadata: &m {a: 1}\nhooks: *m\nargument-hint: [a] [b]\n---\n", "../x"},
	} {
		f.Add([]byte(seed[0]), seed[1])
	}
	f.Fuzz(func(t *testing.T, file []byte, input string) {
		catalog := loadInMemory(t, map[string][]byte{".claude/skills/odd/SKILL.md": file})
		s := skills.NewSession(catalog, withoutShell())
		converse(t, catalog, s, input)
		if inv, err := s.Slash(t.Context(), "/good day"); err != nil || inv[0].Content != "Good day" {
			t.Fatalf("the file cost another skill: %v", err)
		}
	})
}

func FuzzConfiguration(f *testing.F) {
	f.Add(
		[]byte(`{"skillOverrides": {"good": "name-only"}, "skillListingMaxDescChars": 2, "skillListingBudgetFraction": 1e-5,
			"enabledPlugins": {"kit@x": true}, "permissions": {"allow": ["Bash(ls *)"], "ask": ["Read(/a/**)"], "deny": ["Skill(kit:*)"]}}`),
		[]byte(`{"name": "kit", "skills": ["./more", "../good"], "commands": "./c.md"}`),
		[]byte("/web/*\n!src/\n\\#[a-z]*.log \n"))
	f.Fuzz(func(t *testing.T, settings, manifest, ignored []byte) {
		skill := []byte("Lists !`ls $0`")
		catalog := loadInMemory(t, map[string][]byte{
			".claude/settings.json": settings, ".claude/skills/kit/.claude-plugin/plugin.json": manifest, ".gitignore": ignored,
			".claude/skills/odd/SKILL.md": skill, ".claude/skills/kit/more/a/SKILL.md": skill, ".claude/skills/kit/c.md": skill,
			"web/src/.claude/skills/odd/SKILL.md": skill,
		})
		converse(t, catalog, skills.NewSession(catalog, withoutShell()), "a")
	})
}

func FuzzSavedSession(f *testing.F) {
	sample, err := os.ReadFile("testdata/state/v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, saved []byte) {
		catalog := loadInMemory(t, map[string][]byte{".claude/skills/odd/SKILL.md": []byte("Odd")})
		if s, err := skills.ResumeSession(t.Context(), catalog, saved, withoutShell()); err == nil {
			s.Compact()
			converse(t, catalog, s, "a")
		}
	})
}
