package fantasyskills_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"charm.land/fantasy"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/fantasyskills"
)

// parrot stands in for a provider's model. It repeats the last line that it was sent.
type parrot struct{ fantasy.LanguageModel }

func (parrot) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	last := call.Prompt[len(call.Prompt)-1].Content[0].(fantasy.TextPart)
	lines := strings.Split(strings.TrimSpace(last.Text), "\n")
	return &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: lines[len(lines)-1]}}}, nil
}

func Example() {
	ctx, model := context.Background(), parrot{}

	// These five lines take the place of fantasy.NewAgent.
	catalog, err := (&skills.Loader{Sources: []skills.Source{{Dir: "testdata/skills"}}}).Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	agent, err := fantasyskills.New(ctx, catalog, model, &fantasyskills.Options{System: "Be brief."})
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close(ctx)

	result, err := agent.Generate(ctx, fantasy.AgentCall{Prompt: "/greet Ann"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Response.Content.Text())
	// Output: Say hello to Ann, and wish them a good day.
}

func ExampleOptions() {
	type viewInput struct {
		Path string `json:"path"`
	}
	view := fantasy.NewAgentTool("view", "Reads a file.", func(context.Context, viewInput, fantasy.ToolCall) (fantasy.ToolResponse, error) {
		return fantasy.NewTextResponse("the file's text"), nil
	})

	options := &fantasyskills.Options{Tools: []fantasy.AgentTool{view}}
	options.Session.HostTools = map[string]skills.HostTool{"view": {Tool: "Read", Field: "path"}}

	_, err := fantasyskills.New(context.Background(), nil, parrot{}, options)
	fmt.Println(err)
	// Output: <nil>
}
