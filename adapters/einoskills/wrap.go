package einoskills

import (
	"context"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"
)

// Eino has four kinds of tool. Each goes through the same [run.admit] and [call.finish].

func (m *middleware) WrapInvokableToolCall(
	_ context.Context, next adk.InvokableToolCallEndpoint, tc *adk.ToolContext,
) (adk.InvokableToolCallEndpoint, error) {
	return func(ctx context.Context, input string, opts ...tool.Option) (string, error) {
		if strings.HasPrefix(tc.CallID, stopCallMark) && tc.Name == stopTool {
			return next(ctx, input, opts...)
		}
		c, refusal, err := m.run(ctx).admit(ctx, tc, input)
		if c == nil {
			return refusal, err
		}
		output, failure := next(context.WithValue(ctx, callKey{}, c), string(c.Input), opts...)
		if refusal, ok := refusalIn(failure); ok { // of one of the loop's own tools
			return refusal, c.report(ctx, "", failure)
		}
		return output, c.finish(ctx, output, failure)
	}, nil
}

func (m *middleware) WrapStreamableToolCall(
	_ context.Context, next adk.StreamableToolCallEndpoint, tc *adk.ToolContext,
) (adk.StreamableToolCallEndpoint, error) {
	return func(ctx context.Context, input string, opts ...tool.Option) (*schema.StreamReader[string], error) {
		c, refusal, err := m.run(ctx).admit(ctx, tc, input)
		if c == nil {
			return schema.StreamReaderFromArray([]string{refusal}), err
		}
		output, err := next(ctx, string(c.Input), opts...)
		return finishStream(ctx, c, output, err, func(chunk string) string { return chunk })
	}, nil
}

func (m *middleware) WrapEnhancedInvokableToolCall(
	_ context.Context, next adk.EnhancedInvokableToolCallEndpoint, tc *adk.ToolContext,
) (adk.EnhancedInvokableToolCallEndpoint, error) {
	return func(ctx context.Context, input *schema.ToolArgument, opts ...tool.Option) (*schema.ToolResult, error) {
		c, refusal, err := m.run(ctx).admit(ctx, tc, input.Text)
		if c == nil {
			return textResult(refusal), err
		}
		output, err := next(ctx, &schema.ToolArgument{Text: string(c.Input)}, opts...)
		return output, c.finish(ctx, resultText(output), err)
	}, nil
}

func (m *middleware) WrapEnhancedStreamableToolCall(
	_ context.Context, next adk.EnhancedStreamableToolCallEndpoint, tc *adk.ToolContext,
) (adk.EnhancedStreamableToolCallEndpoint, error) {
	return func(ctx context.Context, input *schema.ToolArgument, opts ...tool.Option) (*schema.StreamReader[*schema.ToolResult], error) {
		c, refusal, err := m.run(ctx).admit(ctx, tc, input.Text)
		if c == nil {
			return schema.StreamReaderFromArray([]*schema.ToolResult{textResult(refusal)}), err
		}
		output, err := next(ctx, &schema.ToolArgument{Text: string(c.Input)}, opts...)
		return finishStream(ctx, c, output, err, resultText)
	}, nil
}

// finishStream finishes a call when its output has ended or failed.
func finishStream[T any](
	ctx context.Context, c *call, output *schema.StreamReader[T], err error, text func(T) string,
) (*schema.StreamReader[T], error) {
	if err != nil {
		return nil, c.finish(ctx, "", err)
	}
	var all strings.Builder
	see := func(chunk T) { all.WriteString(text(chunk)) }
	end := func(failure error) (any, error) { return nil, c.finish(ctx, all.String(), failure) }
	return watch(output, see, end), nil
}

func textResult(text string) *schema.ToolResult {
	return &schema.ToolResult{Parts: []schema.ToolOutputPart{{Type: schema.ToolPartTypeText, Text: text}}}
}

func resultText(result *schema.ToolResult) string {
	var text strings.Builder
	if result != nil {
		for _, part := range result.Parts {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}
