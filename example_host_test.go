package skills_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/skills/skills"
	"github.com/skills/skills/search"
)

// hostCatalog has skills with a command, a hook and an agent.
func hostCatalog() *skills.Catalog {
	project := mapFS(files{
		".claude/settings.json": `{"permissions": {"deny": ["Read(./.env)"]}}`,
		".claude/skills/release/SKILL.md": "---\ndescription: Tag and publish a release\narguments: version\nmodel: opus\n---\n" +
			"!`git tag $version`\nFollow @RELEASING.md",
		".claude/skills/careful/SKILL.md": "---\ndescription: Guard against deletions\n" +
			"hooks: {PreToolUse: [{matcher: Bash, hooks: [{command: ./guard.sh}]}]}\n---\nBe careful.",
		".claude/skills/research/SKILL.md": "---\ndescription: Study a part of the code, and report how it works and what depends on it\n" +
			"context: fork\nagent: reader\n---\nStudy $ARGUMENTS.",
		".claude/agents/reader.md": "---\nname: reader\ntools: Read, Grep\n---\nYou read and never write.",
		"RELEASING.md":             "Write the notes first.",
	})
	loader := skills.Loader{Dir: "/app", ProjectFS: project, Trust: func(string) bool { return true }}
	catalog, err := loader.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	return catalog
}

// standInRunner stands in for a real runner. Its guard.sh blocks rm.
func standInRunner() skills.Runner {
	return skills.RunnerFunc(func(_ context.Context, command skills.Command) (skills.CommandResult, error) {
		if strings.Contains(command.Process.Stdin, `"command":"rm `) {
			return skills.CommandResult{ExitCode: 2, Stderr: "Move it to the trash instead."}, nil
		}
		return skills.CommandResult{Output: "done"}, nil
	})
}

func ExampleSession_RunHooks() {
	ctx := context.Background()
	session := skills.NewSession(hostCatalog(), &skills.SessionOptions{Renderer: skills.Renderer{Runner: standInRunner()}})
	if _, err := session.Slash(ctx, "/careful"); err != nil {
		log.Fatal(err)
	}

	result, err := session.RunHooks(ctx, skills.HookEvent{
		Name: "PreToolUse", Tool: "Bash", ToolInput: []byte(`{"command": "rm -r build"}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Decision, result.Reason)
	// Output: deny Move it to the trash instead.
}

func ExampleSession_Fork() {
	session := skills.NewSession(hostCatalog(), nil)
	inv, err := session.Invoke(context.Background(), "research", "the parser")
	if err != nil {
		log.Fatal(err)
	}

	child := session.Fork(inv)
	if agent := inv.Fork.Definition; agent != nil {
		fmt.Println(agent.Prompt) // for the subagent's system prompt, with child.Prompt()
	}
	fmt.Println(inv.Content, child.Turn().Removes("Write"))
	// Output:
	// You read and never write.
	// Study the parser. true
}

func ExampleHostTool() {
	ctx, catalog := context.Background(), hostCatalog()

	session := skills.NewSession(catalog, &skills.SessionOptions{
		HostTools: map[string]skills.HostTool{"read_file": {Tool: "Read", Field: "path"}},
	})
	use, err := session.ToolUse("read_file", []byte(`{"path": ".env"}`))
	if err != nil {
		log.Fatal(err) // do not run the tool
	}
	answer := session.Permit(ctx, use)
	fmt.Println(answer.Decision, answer.Rule, answer.Origin)
	// Output: deny Read(./.env) /app/.claude/settings.json
}

func ExampleDialect() {
	catalog := hostCatalog()

	session := skills.NewSession(catalog, &skills.SessionOptions{Dialect: skills.DialectOpenAIStrict})
	for _, tool := range session.Tools() {
		fmt.Println(tool.Name, strings.Contains(string(tool.InputSchema), `"required":["skill","args"]`))
	}
	// Output: Skill true
}

func ExampleSession_Forget() {
	ctx, session := context.Background(), skills.NewSession(hostCatalog(), nil)
	run := func() error {
		inv, err := session.Invoke(ctx, "careful", "")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("repeat:", inv.Repeat)
		return os.ErrDeadlineExceeded
	}

	for range 2 {
		if run() == nil {
			break
		}
		session.Forget() // the failed run's messages are gone, and the skill's text with them
	}
	// Output:
	// repeat: false
	// repeat: false
}

func ExampleSession_Plan() {
	ctx, approved := context.Background(), map[string]bool{}
	options := &skills.SessionOptions{Renderer: skills.Renderer{Runner: standInRunner()}}

	options.Renderer.Approve = func(_ context.Context, question skills.Approval) (bool, error) {
		return question.ReadOnly || approved[question.Command], nil
	}
	session := skills.NewSession(hostCatalog(), options)
	steps, err := session.Plan(ctx, "release", skills.Request{Args: "v1.2"})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range steps {
		if step.NeedsApproval {
			approved[step.Command] = true // once the user has said so, in another request
		}
	}

	inv, err := session.Invoke(ctx, "release", "v1.2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(approved, inv.Attachments[0].Text)
	// Output: map[git tag v1.2:true] Write the notes first.
}

func ExamplePowers() {
	skill, err := hostCatalog().Lookup("release")
	if err != nil {
		log.Fatal(err)
	}
	reviewed, err := skill.Digest(context.Background()) // when someone has read the folder
	if err != nil {
		log.Fatal(err)
	}
	vetted := map[string]bool{reviewed: true}

	renderer := skills.Renderer{
		Runner: standInRunner(),
		Trust: func(ctx context.Context, skill *skills.Skill, _ string) (skills.Powers, error) {
			digest, err := skill.Digest(ctx)
			if err != nil || !vetted[digest] {
				return 0, err
			}
			return skills.AllPowers &^ skills.PowerModel, nil
		},
	}

	inv, err := renderer.Render(context.Background(), skill, skills.Request{Args: "v1.2", Caller: skills.CallerUser})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q, model %q\n", inv.Content, inv.Model)
	// Output: "done\nFollow @RELEASING.md", model ""
}

func ExampleEvent() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "took" { // so that the output is the same each time
			return slog.Attr{}
		}
		return a
	}}))
	renderer := skills.Renderer{Runner: standInRunner(), SessionID: "s1"}

	renderer.Observe = func(ctx context.Context, e skills.Event) {
		attrs := []any{"session", e.SessionID}
		switch e.Kind {
		case skills.EventInvocation:
			attrs = append(attrs, "skill", e.Invocation.Name)
		case skills.EventRefusal:
			attrs = append(attrs, "error", e.Err)
		case skills.EventCommand, skills.EventHook:
			attrs = append(attrs, "script", e.Command.Script, "exit", e.ExitCode, "took", e.Duration)
		case skills.EventPermission:
			attrs = append(attrs, "tool", e.ToolUse.Tool, "decision", e.Permission.Decision)
		}
		logger.InfoContext(ctx, string(e.Kind), attrs...)
	}

	session := skills.NewSession(hostCatalog(), &skills.SessionOptions{Renderer: renderer})
	if _, err := session.InvokeAsUser(context.Background(), "release", "v1.2"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// level=INFO msg=permission session=s1 tool=Bash decision=allow
	// level=INFO msg=permission session=s1 tool=Read decision=none
	// level=INFO msg=command session=s1 script="git tag v1.2" exit=0
	// level=INFO msg=invocation session=s1 skill=release
}

func ExampleSession_Suggest() {
	ctx, catalog := context.Background(), hostCatalog()

	var index search.Index // share one between all sessions
	session := skills.NewSession(catalog, &skills.SessionOptions{
		Lister: skills.Lister{Fit: true, Budget: 115, Pinned: []string{"careful", "research"}},
		Search: index.Search,
	})
	note, err := session.Suggest(ctx, "please publish the release")
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(session.Listing().Text)
	fmt.Println(note)
	// Output:
	// - careful: Guard against deletions
	// Not listed: 2 more. Call the SkillSearch tool to find a skill for your task.
	// These skills may fit the request, and are available with the Skill tool:
	//
	// - release: Tag and publish a release
}
