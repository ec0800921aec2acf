package skills

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/skills/skills/internal/toolcall"
)

// The names of the tools that a session gives the model.
const (
	ToolSkill       = "Skill"
	ToolSkillFile   = "SkillFile"   // with [SessionOptions.FileTool]
	ToolSkillSearch = "SkillSearch" // with [SessionOptions.Search]
	ToolSkillScript = "SkillScript" // with [SessionOptions.ScriptTool]
)

// A Tool is a tool definition that any provider's API can be given.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"` // JSON Schema
}

// A ToolResult is the answer to a tool call.
type ToolResult struct {
	// Content goes back to the model. For a refusal, it says what to do next.
	Content string
	// Err is set for a refusal or a failure: mark the result as an error.
	Err error
	// Invocation is set if a skill was invoked. If it has a Fork, run that and send its answer
	// in place of Content.
	Invocation *Invocation
	// Hooks is what the PreToolUse hooks for Bash said of a script. Their decision has been applied.
	Hooks HookResult
}

// A Dialect is the subset of JSON Schema that a provider takes. The zero Dialect suits Anthropic and MCP.
type Dialect string

// The other dialects.
const (
	DialectOpenAIStrict Dialect = "openai-strict" // every property is required, and an optional one may be null
	DialectGemini       Dialect = "gemini"        // no additionalProperties, which Gemini's Parameters field refuses
)

// Tools returns the definitions of the session's tools. They depend on its options alone, so they
// never change, whatever skills come and go.
func (s *Session) Tools() []Tool {
	definitions := []toolcall.Definition{toolcall.Skill()}
	if s.options.FileTool {
		definitions = append(definitions, toolcall.File())
	}
	if s.options.Search != nil {
		definitions = append(definitions, toolcall.Search())
	}
	if s.options.ScriptTool {
		definitions = append(definitions, toolcall.Script())
	}
	allRequired := s.options.Dialect == DialectOpenAIStrict
	open := s.options.Dialect == DialectGemini
	return convert(definitions, func(d toolcall.Definition) Tool {
		return Tool{Name: d.Name, Description: d.Description, InputSchema: d.Schema(allRequired, open)}
	})
}

// CallTool answers the model's call of one of the session's Tools. ok is false for any other
// name, which is the host's own to answer.
func (s *Session) CallTool(ctx context.Context, name string, input []byte) (result ToolResult, ok bool) {
	var run func(context.Context, toolcall.Input) (ToolResult, error)
	switch {
	case name == ToolSkill:
		run = s.callSkill
	case name == ToolSkillFile && s.options.FileTool:
		run = s.callFile
	case name == ToolSkillSearch && s.options.Search != nil:
		run = s.callSearch
	case name == ToolSkillScript && s.options.ScriptTool:
		return s.callScript(ctx, input), true
	default:
		return ToolResult{}, false
	}
	in, err := toolcall.Read[toolcall.Input](input)
	if err == nil && name != ToolSkillSearch && strings.TrimSpace(in.Skill) == "" {
		err = newError(ErrRequest, "", "the input has no skill")
	}
	if err == nil {
		result, err = run(ctx, in)
		if err == nil {
			return result, true
		}
		if name == ToolSkill { // a failed invocation has told the observer already
			return refusal(name, err), true
		}
	}
	err = publicError(err, "")
	s.options.Renderer.refuse(ctx, nil, err)
	return refusal(name, err), true
}

// refusal keeps from the model the text of an error that is not this package's own.
func refusal(tool string, err error) ToolResult {
	known := &Error{Message: "the host could not answer the call"}
	errors.As(err, &known)
	return ToolResult{Content: known.forModel() + "\n\n" + advice(tool, known.Code), Err: err}
}

// advice tells the model what to do after a refusal.
func advice(tool string, code ErrorCode) string {
	switch {
	case code == ErrRequest:
		return "Correct the input and call the tool again."
	case tool == ToolSkillFile && code != ErrHidden:
		return "Call the tool with a listed skill and no path to see which files you can read."
	case tool == ToolSkillScript && code == ErrUnknown:
		return "Give the name of a listed skill, and the path of a script that its instructions mention."
	case tool == ToolSkillScript && code == ErrCommand:
		return "If the arguments or the input were wrong, correct them. Otherwise tell the user what went wrong."
	case code == ErrUnknown:
		return "Use a name exactly as it is listed, or go on without a skill."
	case code == ErrHidden, code == ErrDenied, code == ErrUntrusted:
		return "Do not call it again or work around this. Go on without the skill, and tell the user if the task needs it."
	case code == ErrUnsafe:
		return "Call it again with plainer arguments, or go on without it."
	}
	return "Tell the user what went wrong, and go on without the skill if you can."
}

func (s *Session) callSkill(ctx context.Context, in toolcall.Input) (ToolResult, error) {
	inv, err := s.Invoke(ctx, in.Skill, in.Args)
	if err != nil {
		return ToolResult{}, err
	}
	return ToolResult{Content: cmp.Or(inv.Message, "The skill has no instructions."), Invocation: inv}, nil
}
