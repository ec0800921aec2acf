package einoskills_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/skills/skills"
	"github.com/skills/skills/adapters/einoskills"
)

// parrot stands in for a provider's model. It repeats the last line that it was sent.
type parrot struct{ model.BaseChatModel }

func (parrot) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	lines := strings.Split(strings.TrimSpace(input[len(input)-1].Content), "\n")
	return schema.AssistantMessage(lines[len(lines)-1], nil), nil
}

func Example() {
	ctx := context.Background()
	config := &adk.ChatModelAgentConfig{Name: "assistant", Instruction: "Be brief.", Model: parrot{}}

	// These five lines are all that skills add.
	catalog, err := (&skills.Loader{Sources: []skills.Source{{Dir: "testdata/skills"}}}).Load(ctx)
	if err != nil {
		log.Fatal(err)
	}
	config.Handlers = append(config.Handlers, einoskills.New(catalog, config, nil))

	agent, err := adk.NewChatModelAgent(ctx, config)
	if err != nil {
		log.Fatal(err)
	}
	history := []*schema.Message{schema.UserMessage("/greet Ann")}
	events := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent}).Run(ctx, history)
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		if event.Err != nil {
			log.Fatal(event.Err)
		}
		if message, _, err := adk.GetMessage(event); err == nil && message != nil {
			history = append(history, message) // for the next run
		}
	}
	fmt.Println(history[len(history)-1].Content)
	// Output: Say hello to Ann, and wish them a good day.
}
