// Command harness is a small coding agent with skills and plugins, on the official Anthropic SDK.
//
//	ANTHROPIC_API_KEY=... go run ./harness -dir /path/to/project -plugin-dir /path/to/plugin
//
// This file only translates to and from the provider's types. The agent is in the folder agent, and all of
// its skill support in agent/skills.go. The tests drive it against a scripted endpoint. With a key it talks
// to the real API, and that path is untested here.
package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/skills/skills/integration/harness/agent"
	"github.com/skills/skills/loop"
)

func main() {
	if err := agent.Run(context.Background(), newChat, os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type chat struct {
	client  anthropic.Client
	model   string
	History []anthropic.MessageParam `json:"history"`
}

func newChat(baseURL, model string) agent.Chat {
	var options []option.RequestOption
	if baseURL != "" {
		options = append(options, option.WithBaseURL(baseURL))
	}
	return &chat{client: anthropic.NewClient(options...), model: cmp.Or(model, "sonnet")}
}

// modelID turns the short name of a model into one that the API takes.
func modelID(name string) string {
	ids := map[string]string{
		"opus":   anthropic.ModelClaudeOpus5_5,
		"sonnet": anthropic.ModelClaudeSonnet5_5,
		"haiku":  anthropic.ModelClaudeHaiku5_5,
	}
	return cmp.Or(ids[name], name)
}

func (c *chat) Send(ctx context.Context, request loop.Request) (answer string, calls []loop.Call, err error) {
	for _, message := range request.Messages { // the API joins neighbours in one role
		blocks := []anthropic.ContentBlockParamUnion{anthropic.NewTextBlock(message.Text)}
		for _, image := range message.Images {
			blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)))
		}
		c.History = append(c.History, anthropic.NewUserMessage(blocks...))
	}
	params := anthropic.MessageNewParams{
		Model:     modelID(cmp.Or(request.Model, c.model)),
		MaxTokens: 8192,
		System:    []anthropic.TextBlockParam{{Text: request.System}},
		Messages:  c.History,
	}
	params.OutputConfig.Effort = anthropic.OutputConfigEffort(request.Effort)
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        tool.Name,
			Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.InputSchema),
		}})
	}
	reply, err := c.client.Messages.New(ctx, params)
	if err != nil {
		return "", nil, err
	}
	c.History = append(c.History, reply.ToParam())
	for _, block := range reply.Content {
		switch block := block.AsAny().(type) {
		case anthropic.TextBlock:
			answer += block.Text
		case anthropic.ToolUseBlock:
			calls = append(calls, loop.Call{ID: block.ID, Name: block.Name, Input: block.Input})
		}
	}
	return answer, calls, nil
}

func (c *chat) AddResults(results []loop.Result) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.ID, cmp.Or(result.Content, "(no output)"), result.Err != nil))
	}
	c.History = append(c.History, anthropic.NewUserMessage(blocks...))
}
