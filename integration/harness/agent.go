package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

const maxRounds = 25

// An agent is one conversation.
type agent struct {
	client     anthropic.Client
	model, dir string
	skills     *skillSession
	history    []anthropic.MessageParam

	forked  bool
	prompt  string   // in place of the usual system prompt
	notes   []string // to send with the next request
	stopped error    // why a hook has ended this turn
}

// send adds a message from the user, and returns the model's answer.
func (a *agent) send(ctx context.Context, line string) (string, error) {
	if strings.TrimSpace(line) == "" {
		return "", nil
	}
	a.stopped, a.notes = nil, nil
	if err := a.beforeMessage(ctx, line); err != nil {
		return "", err
	}
	texts, err := a.expand(ctx, line)
	if err != nil {
		return "", err
	}
	return a.run(ctx, texts...)
}

// run calls the model, and the tools it asks for, until it answers.
func (a *agent) run(ctx context.Context, texts ...string) (string, error) {
	var blocks []anthropic.ContentBlockParamUnion
	a.notes = append(a.notes, texts...)
	continued := false
	for round := 0; ; round++ {
		for _, text := range slices.DeleteFunc(a.notes, func(text string) bool { return text == "" }) {
			blocks = append(blocks, anthropic.NewTextBlock(text))
		}
		a.history, a.notes = append(a.history, anthropic.NewUserMessage(blocks...)), nil
		if a.stopped != nil {
			return "", a.stopped
		} else if round == maxRounds {
			return "", errors.New("the model is still at work: send a message to let it go on")
		}
		request := anthropic.MessageNewParams{
			Model: a.model, MaxTokens: 8192, Messages: a.history, Tools: ownTools(),
			System: []anthropic.TextBlockParam{{Text: cmp.Or(a.prompt, "You are a coding agent working in "+a.dir+".")}},
		}
		a.offerSkills(&request)
		reply, err := a.client.Messages.New(ctx, request)
		if err != nil {
			return "", err
		}
		a.history, blocks = append(a.history, reply.ToParam()), nil
		var answer strings.Builder
		for _, block := range reply.Content {
			switch block := block.AsAny().(type) {
			case anthropic.TextBlock:
				answer.WriteString(block.Text)
			case anthropic.ToolUseBlock:
				output, err := a.callTool(ctx, block.Name, block.Input)
				if err != nil && output == "" {
					output = err.Error()
				}
				blocks = append(blocks, anthropic.NewToolResultBlock(block.ID, output, err != nil))
			}
		}
		if blocks == nil {
			if continued, err = a.mustGoOn(ctx, continued); !continued {
				return answer.String(), err
			}
		}
	}
}

// modelID turns the short name of a model into one that the API takes.
func modelID(name string) string {
	ids := map[string]string{"opus": anthropic.ModelClaudeOpus5_5, "sonnet": anthropic.ModelClaudeSonnet5_5, "haiku": anthropic.ModelClaudeHaiku5_5}
	return cmp.Or(ids[name], name)
}
