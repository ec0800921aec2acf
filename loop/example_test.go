package loop_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/skills/skills"
	"github.com/skills/skills/loop"
)

// A chat stands in for a provider's client and the history of one conversation.
type chat struct{ replies int }

// Send adds the request's messages to the history, and calls the model. This one follows a script.
func (c *chat) Send(_ context.Context, request loop.Request) (answer string, calls []loop.Call, err error) {
	for _, message := range request.Messages {
		fmt.Printf("user: %q\n", message.Text)
	}
	c.replies++
	if c.replies == 1 {
		return "", batch(`bash{"command":"git log"}`, `bash{"command":"git push"}`), nil
	}
	return "The notes are written.", nil, nil
}

// AddResults adds the results of tools to the history.
func (c *chat) AddResults(results []loop.Result) {
	for _, result := range results {
		fmt.Println("tool:", result.Content)
	}
}

func runBash(context.Context, loop.Call) (string, error) { return "3 commits", nil }

func askUser(_ context.Context, question loop.Question) (bool, error) {
	fmt.Println("may", question.Tool, "run", question.Input+"?")
	return false, nil
}

// converse lets the model work until it has an answer.
func converse(ctx context.Context, l *loop.Loop, model *chat) (string, error) {
	for {
		request, err := l.Request(ctx) // the system prompt, the tools and the new messages
		if err != nil {
			return "", err
		}
		answer, calls, err := model.Send(ctx, request) // your provider, and your history
		if err != nil {
			return "", err
		}
		if len(calls) > 0 {
			model.AddResults(l.Calls(ctx, calls)) // hooks, rules, questions, skills, agents, your tools
		} else if done, err := l.Stop(ctx, answer); done || err != nil {
			return answer, err
		}
	}
}

// answer has a whole conversation of one message.
func answer(ctx context.Context, catalog *skills.Catalog, tools []loop.Tool, line string) (string, error) {
	options := loop.Options{System: "You are a coding agent.", Tools: tools, Ask: askUser}
	options.Session.Renderer.Runner = skills.LocalShell{} // without a runner, no command or hook runs
	options.Subagent = func(ctx context.Context, child *loop.Loop) (string, error) { return converse(ctx, child, &chat{}) }
	l, err := loop.New(ctx, catalog, options)
	if err != nil {
		return "", err
	}
	defer l.Close(ctx)
	if err := l.User(ctx, line); err != nil { // at each message that the user types
		return "", err
	}
	return converse(ctx, l, &chat{})
}

func exampleCatalog() *skills.Catalog {
	return load(files{"notes": "---\nallowed-tools: Bash(git log *)\n---\nWrite the notes for $0."}.fs())
}

func Example() {
	bash := loop.Tool{
		Name:        "bash",
		Description: "Runs a command.",
		InputSchema: json.RawMessage(`{"type": "object", "properties": {"command": {"type": "string"}}}`),
		As:          "Bash",
		Run:         runBash,
	}
	fmt.Println(answer(context.Background(), exampleCatalog(), []loop.Tool{bash}, "/notes v1.2"))
	// Output:
	// user: "/notes v1.2"
	// user: "Base directory for this skill: /project/.claude/skills/notes\n\nWrite the notes for v1.2."
	// may bash run {"command":"git push"}?
	// tool: 3 commits
	// tool: The tool did not run: the user declined
	// The notes are written. <nil>
}

func ExampleTool() {
	move := loop.Tool{
		Name:        "move",
		InputSchema: json.RawMessage(`{"type": "object", "properties": {"from": {"type": "string"}, "to": {"type": "string"}}}`),
		As:          "Edit",
		Fields:      map[string]string{"from": "file_path", "to": "file_path"},
	}
	_, err := loop.New(context.Background(), nil, loop.Options{Tools: []loop.Tool{move}})
	fmt.Println(err)

	delete(move.Fields, "to")
	_, err = loop.New(context.Background(), nil, loop.Options{Tools: []loop.Tool{move}})
	fmt.Printf("%.59s\n", err)
	// Output:
	// <nil>
	// the tool move: rules and hooks would not see its field "to"
}

func ExampleLoop_Compact() {
	ctx := context.Background()
	l, err := loop.New(ctx, exampleCatalog(), loop.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := l.User(ctx, "/notes v1.2"); err != nil {
		log.Fatal(err)
	}
	if _, err := l.Request(ctx); err != nil {
		log.Fatal(err)
	}

	err = l.Compact(ctx, loop.Auto, func(context.Context) (string, error) {
		return "Half of the notes are written.", nil // ask the model for this, and then empty the history
	})
	if err != nil {
		log.Fatal(err)
	}

	request, err := l.Request(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range request.Messages {
		fmt.Printf("%.35s\n", message.Text)
	}
	// Output:
	// The conversation so far was replace
	// The skill notes was invoked earlier
}

func ExampleLoop_Save() {
	ctx, options := context.Background(), loop.Options{PerRequest: true}
	l, err := loop.New(ctx, exampleCatalog(), options)
	if err != nil {
		log.Fatal(err)
	}
	if err := l.User(ctx, "/notes v1.2"); err != nil {
		log.Fatal(err)
	}
	if options.Saved, err = l.Save(); err != nil {
		log.Fatal(err)
	}

	l, err = loop.New(ctx, exampleCatalog(), options) // in another request, or another process
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(l.Session().Turn().AllowedTools)
	// Output: [Bash(git log *)]
}
