package mcpskills

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/git"
	"github.com/skills/skills/internal/toolcall"
)

// runScript answers the script tool. The script runs on the server, so here the hooks and restrictions do apply.
func (s *server) runScript(ctx context.Context, o *offer, input []byte) *mcp.CallToolResult {
	session, err := s.sessionForScript(ctx, o, input)
	if err != nil {
		return toolFailure(s.forClient(err).Error())
	}
	answer, _ := session.CallTool(ctx, skills.ToolSkillScript, input)
	closeErr := session.Close(ctx)
	for _, err := range append([]error{answer.Err, closeErr}, answer.Hooks.Failures...) {
		if err != nil {
			s.report(err.Error())
		}
	}
	content := answer.Content
	if answer.Hooks.Context != "" {
		content = strings.TrimRight(content, "\n") + "\n\n" + answer.Hooks.Context
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: content}}, IsError: answer.Err != nil}
}

// sessionForScript returns a session in which the script's skill is in force. The request that invoked the skill
// had a session of its own, and its hooks and disallowed tools ended with that.
func (s *server) sessionForScript(ctx context.Context, o *offer, input []byte) (*skills.Session, error) {
	session := s.newSession(o)
	in, _ := toolcall.Read[toolcall.ScriptInput](input)
	skill, _ := o.catalog.Lookup(in.Skill)
	if skill == nil || o.hidden[placeOf(skill)] {
		return session, nil // it refuses the call, without naming what is kept from the model
	}
	files, err := o.supportingFiles(ctx, skill, new(git.Ignores))
	if err != nil {
		return nil, err
	}
	if name := fileName(skill, in.Path); !slices.Contains(files, name) {
		return nil, notServed(skill, name)
	}
	renderer := s.options.Session.Renderer
	renderer.Withhold |= skills.PowerCommands | skills.PowerAttachments // only its effects are wanted
	inv, err := renderer.Render(ctx, skill, skills.Request{Caller: skills.CallerModel})
	if err != nil {
		return nil, err
	}
	return session.Fork(inv), nil
}
