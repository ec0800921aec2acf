package mcpskills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/text"
	"github.com/skills/skills/internal/toolcall"
	"github.com/skills/skills/internal/tree"
)

// freeArguments is the argument of a prompt that takes text as a user would type it.
const freeArguments = "args"

func (s *server) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	o, err := s.refresh(ctx)
	if err != nil {
		return nil, err
	}
	if request.Params.Name == skills.ToolSkillScript {
		return s.runScript(ctx, o, request.Params.Arguments), nil
	}
	return s.answer(ctx, o, request.Params), nil
}

// answer runs a tool. A failure is a result too, which the model reads.
func (s *server) answer(ctx context.Context, o *offer, call *mcp.CallToolParamsRaw) *mcp.CallToolResult {
	answer, _ := s.newSession(o).CallTool(ctx, call.Name, call.Arguments)
	// The session counts files that are never served, so past its limit the screen still has to look.
	needsScreen := call.Name == skills.ToolSkillFile && (answer.Err == nil || errors.Is(answer.Err, skills.ErrLimit))
	if needsScreen {
		var err error
		if answer, err = o.screen(ctx, call.Arguments, answer); err != nil {
			return toolFailure(s.forClient(err).Error())
		}
	}
	if answer.Err != nil {
		s.report(answer.Err.Error())
		return toolFailure(answer.Content)
	}
	if answer.Invocation == nil {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer.Content}}}
	}
	result := &mcp.CallToolResult{Content: s.contentOf(answer.Invocation)}
	if err := checkSize("the skill "+answer.Invocation.Name, result); err != nil {
		return toolFailure(s.forClient(err).Error())
	}
	return result
}

// toolFailure cuts a message that might not fit in a reply, since it may quote the request or a command's output.
func toolFailure(message string) *mcp.CallToolResult {
	const maxCharacters = 1 << 20
	message, _ = text.Ellipsize(message, maxCharacters, "...")
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: message}}, IsError: true}
}

// screen keeps an answer of the file tool to the files that the extension would serve.
func (o *offer) screen(ctx context.Context, input []byte, answer skills.ToolResult) (skills.ToolResult, error) {
	in, err := toolcall.Read[toolcall.Input](input)
	if err != nil {
		return skills.ToolResult{}, err
	}
	skill, err := o.catalog.Lookup(in.Skill)
	if err != nil {
		return skills.ToolResult{}, err
	}
	files, err := o.supportingFiles(ctx, skill, new(git.Ignores))
	if err != nil {
		return skills.ToolResult{}, err
	}
	files = append([]string{ownFile(skill)}, files...)
	if in.Path == "" || in.Path == "." {
		for i, name := range files {
			files[i] = text.QuoteIfControl(name)
		}
		page, err := toolcall.Page(strings.Join(files, "\n"), int(in.Offset))
		return skills.ToolResult{Content: page}, err
	}
	if name := fileName(skill, in.Path); !slices.Contains(files, name) {
		return skills.ToolResult{}, notServed(skill, name)
	}
	return answer, nil
}

// fileName turns a path as the model gave it into the name of a file in the skill's folder.
func fileName(skill *skills.Skill, given string) string {
	name := path.Clean(strings.ReplaceAll(given, `\`, "/"))
	if below, ok := tree.Below(tree.Slash(skill.Dir()), name); ok && skill.Dir() != "" {
		return below
	}
	return name
}

func notServed(skill *skills.Skill, name string) error {
	message := fmt.Sprintf("%.200q is not served: call %s without a path to see the files that are", name, skills.ToolSkillFile)
	return &skills.Error{Code: skills.ErrDenied, Skill: skill.Name(), Message: message}
}

func promptFor(item skills.MenuEntry) *mcp.Prompt {
	prompt := &mcp.Prompt{Name: item.Name, Description: item.Description}
	named := item.Skill.Frontmatter().Arguments
	for _, name := range named {
		prompt.Arguments = append(prompt.Arguments, &mcp.PromptArgument{Name: name})
	}
	if !slices.Contains(named, freeArguments) {
		prompt.Arguments = append(prompt.Arguments, &mcp.PromptArgument{
			Name: freeArguments, Description: strings.TrimSpace("Arguments, as you would type them. " + item.ArgumentHint),
		})
	}
	return prompt
}

func (s *server) getPrompt(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	o, err := s.refresh(ctx)
	if err != nil {
		return nil, err
	}
	skill, err := o.catalog.Lookup(request.Params.Name)
	if err != nil {
		return nil, s.forClient(err)
	}
	args, err := joinArguments(skill, request.Params.Arguments)
	if err != nil {
		return nil, s.forClient(err)
	}
	inv, err := s.newSession(o).InvokeAsUser(ctx, skill.Name(), args)
	if err != nil {
		return nil, s.forClient(err)
	}
	result := &mcp.GetPromptResult{Description: text.OneLine(skill.Description())}
	for _, content := range s.contentOf(inv) {
		result.Messages = append(result.Messages, &mcp.PromptMessage{Role: "user", Content: content})
	}
	if err := checkSize("the skill "+inv.Name, result); err != nil {
		return nil, s.forClient(err)
	}
	return result, nil
}

// joinArguments puts the named arguments first, and the free text after them.
func joinArguments(skill *skills.Skill, given map[string]string) (string, error) {
	named := maps.Clone(given)
	free := ""
	maps.DeleteFunc(named, func(_, value string) bool { return value == "" }) // a form sends its empty fields too
	if !slices.Contains(skill.Frontmatter().Arguments, freeArguments) {
		free = named[freeArguments]
		delete(named, freeArguments)
	}
	joined, err := skill.JoinArguments(named)
	return joined + " " + free, err
}

// contentOf returns an invocation's text and images. What a host would enforce, it can only ask of the model.
func (s *server) contentOf(inv *skills.Invocation) []mcp.Content {
	for _, problem := range inv.Diagnostics {
		s.note(inv.Skill, "%s", problem)
	}
	var parts []string
	if inv.Fork != nil {
		parts = append(parts, "What follows is a task for a subagent. Hand it to one if you can; otherwise do it yourself.")
		if agent := inv.Fork.Definition; agent != nil {
			parts = append(parts, agent.Prompt)
			for _, preloaded := range agent.Preloaded {
				parts = append(parts, preloaded.Message)
			}
			if agent.Tools != nil {
				parts = append(parts, "Use only these tools for it: "+listRules(agent.Tools))
			}
			if agent.MaxTurns > 0 {
				parts = append(parts, fmt.Sprintf("Take at most %d turns for it.", agent.MaxTurns))
			}
			if agent.Tools != nil || agent.MaxTurns > 0 || agent.Hooks != nil || len(inv.DisallowedTools) > 0 {
				s.note(inv.Skill, "the tools, hooks and maxTurns of its agent %s are not enforced", inv.Fork.Agent)
			}
		}
	}
	parts = append(parts, cmp.Or(inv.Message, "The skill has no instructions."))
	if len(inv.DisallowedTools) > 0 {
		parts = append(parts, "While you follow this skill, do not use these tools: "+listRules(inv.DisallowedTools))
	}
	content := []mcp.Content{&mcp.TextContent{Text: strings.Join(parts, "\n\n")}}
	for _, attachment := range inv.Attachments {
		if attachment.MediaType != "" {
			content = append(content, &mcp.ImageContent{MIMEType: attachment.MediaType, Data: attachment.Data})
		}
	}
	return content
}

func listRules(rules []skills.Rule) string {
	var written []string
	for _, rule := range rules {
		written = append(written, rule.String())
	}
	return cmp.Or(text.Inline(strings.Join(written, ", ")), "none")
}
