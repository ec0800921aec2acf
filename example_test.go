package skills_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skills/skills"
)

// exampleProject stands in for a project on disk.
func exampleProject() fstest.MapFS {
	return mapFS(files{
		".claude/skills/review-pr/SKILL.md": "---\ndescription: Review a pull request\nallowed-tools: Bash(gh pr *)\n---\nReview #$0.",
		".claude/skills/status/SKILL.md":    "---\ndescription: Sum up the work in progress\n---\nChanged: !`git status --short`",
		"web/.claude/skills/style/SKILL.md": "Style the site",
	})
}

func exampleCatalog() *skills.Catalog {
	loader := skills.Loader{Dir: "/app", ProjectFS: exampleProject(), Trust: func(string) bool { return true }}
	catalog, err := loader.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	return catalog
}

// This reads the user's own folders, so it is compiled and not run.
func Example() {
	ctx := context.Background()
	loader, err := skills.NewLoader(".") // the folders that Claude Code reads
	if err != nil {
		log.Fatal(err)
	}
	catalog, err := loader.Load(ctx) // a bad skill is a diagnostic, not an error
	if err != nil {
		log.Fatal(err)
	}
	session := skills.NewSession(catalog, &skills.SessionOptions{
		Renderer: skills.Renderer{Runner: skills.LocalShell{}}, // without a runner, no command runs
	})
	fmt.Println(session.Prompt()) // for the system prompt, with session.Tools()

	invocations, err := session.Slash(ctx, "/review-pr 456") // at each user message
	if err != nil {
		log.Fatal(err)
	}
	for _, inv := range invocations {
		fmt.Println(inv.Message) // for the model
	}
}

func ExampleParse() {
	file := []byte("---\ndescription: Use when: the user wants tea\n---\nBrew $0.")
	skill, err := skills.Parse("brew", file, &skills.ParseOptions{Path: "SKILL.md"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(skill.Description())
	for _, d := range skill.Diagnostics() {
		fmt.Println(d.Path, d.Line, d.Code)
	}
	// Output:
	// Use when: the user wants tea
	// SKILL.md 2 repaired
}

func ExampleLoader() {
	own := fstest.MapFS{"status/SKILL.md": {Data: []byte("The host's own")}}
	loader := skills.Loader{
		Dir: "/app", ProjectFS: exampleProject(),
		Sources: []skills.Source{{Name: "host", FS: own, Scope: skills.ScopePersonal, Trusted: true}},
	}
	catalog, err := loader.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, skill := range catalog.Skills() {
		fmt.Println(skill.Name(), skill.Scope(), skill.Trusted())
	}
	for _, skill := range catalog.Shadowed() {
		fmt.Println(skill.Path(), "loses to the", skill.ShadowedBy().Scope(), "skill")
	}
	// Output:
	// status personal true
	// review-pr project false
	// /app/.claude/skills/status/SKILL.md loses to the personal skill
}

func ExampleCatalog_Lookup() {
	_, err := exampleCatalog().Lookup("review-rp")
	fmt.Println(errors.Is(err, skills.ErrUnknown), err)
	// Output: true there is no skill named "review-rp": did you mean "review-pr"?
}

func ExampleLister() {
	listing := skills.Lister{Budget: 50, Pinned: []string{"status"}}.List(exampleCatalog())
	fmt.Println(listing.Text)
	fmt.Println(listing.Cost, "of", listing.FullCost, "without", listing.Dropped())
	// Output:
	// - review-pr
	// - status: Sum up the work in progress
	// 49 of 72 without [review-pr]
}

func ExampleRenderer() {
	skill, err := exampleCatalog().Lookup("status")
	if err != nil {
		log.Fatal(err)
	}
	renderer := skills.Renderer{
		Runner: skills.RunnerFunc(func(context.Context, skills.Command) (skills.CommandResult, error) {
			return skills.CommandResult{Output: "M main.go\n"}, nil // or run it in a sandbox
		}),
		Approve: func(_ context.Context, question skills.Approval) (bool, error) {
			fmt.Println("May it run", question.Command+"?")
			return true, nil
		},
	}
	inv, err := renderer.Render(context.Background(), skill, skills.Request{Caller: skills.CallerModel})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inv.Message)
	// Output:
	// May it run git status --short?
	// Base directory for this skill: /app/.claude/skills/status
	//
	// Changed: M main.go
}

func ExampleSession() {
	ctx := context.Background()
	session := skills.NewSession(exampleCatalog(), nil)

	result, _ := session.CallTool(ctx, skills.ToolSkill, []byte(`{"skill": "review-pr", "args": "456"}`))
	fmt.Println(result.Invocation.Content)

	view := skills.ToolUse{Tool: "Bash", Input: "gh pr view 456"}
	fmt.Println(session.Permit(ctx, view).Decision)
	session.BeginTurn()
	fmt.Println(session.Permit(ctx, view).Decision)

	change, err := session.Touch(ctx, "web/index.html")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(change.Note)
	// Output:
	// Review #456.
	// allow
	// none
	// These skills are new or changed, and available with the Skill tool:
	//
	// - style: Style the site (for work on files under web/)
}

func ExampleResumeSession() {
	ctx := context.Background()
	session := skills.NewSession(exampleCatalog(), nil)
	if _, err := session.Slash(ctx, "/review-pr 456"); err != nil {
		log.Fatal(err)
	}
	saved, err := session.Save()
	if err != nil {
		log.Fatal(err)
	}

	resumed, err := skills.ResumeSession(ctx, exampleCatalog(), saved, nil)
	if err != nil {
		log.Fatal(err)
	}
	inv, err := resumed.Invoke(ctx, "review-pr", "456")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(inv.Repeat, resumed.Prompt() == session.Prompt())
	// Output: true true
}
