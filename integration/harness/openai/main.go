// Command openai is the same coding agent as the harness above it, on the official OpenAI SDK. It suits any
// server that has the Chat Completions API.
//
//	OPENAI_API_KEY=... go run ./harness/openai -model NAME -dir /path/to/project -plugin-dir /path/to/plugin
//
// This file only translates to and from the provider's types. The tests drive it against a scripted
// endpoint. With a key it talks to the real API, and that path is untested here.
package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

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
	client  openai.Client
	model   string
	History []openai.ChatCompletionMessageParamUnion `json:"history"`
}

func newChat(baseURL, model string) agent.Chat {
	var options []option.RequestOption
	if baseURL != "" {
		options = append(options, option.WithBaseURL(baseURL))
	}
	return &chat{client: openai.NewClient(options...), model: cmp.Or(model, openai.ChatModelGPT6_2Sol)}
}

// Send leaves the request's Model aside, since skills name Anthropic's models.
func (c *chat) Send(ctx context.Context, request loop.Request) (answer string, calls []loop.Call, err error) {
	for _, message := range request.Messages {
		parts := []openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(message.Text)}
		for _, image := range message.Images {
			url := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
			parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: url}))
		}
		c.History = append(c.History, openai.UserMessage(parts))
	}
	params := openai.ChatCompletionNewParams{
		Model:           c.model,
		Messages:        append([]openai.ChatCompletionMessageParamUnion{openai.SystemMessage(request.System)}, c.History...),
		ReasoningEffort: openai.ReasoningEffort(request.Effort),
	}
	for _, tool := range request.Tools {
		function := openai.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		if err := json.Unmarshal(tool.InputSchema, &function.Parameters); err != nil {
			return "", nil, err
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(function))
	}
	completion, err := c.client.Chat.Completions.New(ctx, params)
	if err != nil {
		return "", nil, err
	}
	if len(completion.Choices) == 0 {
		return "", nil, errors.New("the API gave no reply")
	}
	reply := completion.Choices[0].Message
	c.History = append(c.History, reply.ToParam())
	for _, call := range reply.ToolCalls {
		calls = append(calls, loop.Call{ID: call.ID, Name: call.Function.Name, Input: []byte(call.Function.Arguments)})
	}
	return reply.Content, calls, nil
}

func (c *chat) AddResults(results []loop.Result) {
	for _, result := range results {
		c.History = append(c.History, openai.ToolMessage(result.Content, result.ID))
	}
}
