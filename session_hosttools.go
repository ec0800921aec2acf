package skills

import (
	"cmp"

	"github.com/skills/skills/internal/diag"
	"github.com/skills/skills/internal/toolcall"
)

// A HostTool says which of the tools that skills know one of the host's own is.
type HostTool struct {
	Tool  string // such as Read or Bash
	Field string // of its JSON input, for the path, the command or the URL; the default is Claude Code's
}

func (s *Session) hostTool(name string) HostTool {
	mapped := s.options.HostTools[name]
	mapped.Tool = cmp.Or(mapped.Tool, name)
	mapped.Field = cmp.Or(mapped.Field, toolcall.Field(mapped.Tool))
	return mapped
}

// ToolUse takes from a call's JSON input the text that rules are about. It fails with [ErrRequest]
// for input that a tool might read otherwise than the rules do, which the host should not run.
func (s *Session) ToolUse(tool string, input []byte) (ToolUse, error) {
	mapped := s.hostTool(tool)
	subject, err := toolcall.Text(input, mapped.Field)
	if _, own := s.options.HostTools[tool]; own && err == nil && subject == "" && toolcall.NeedsField(mapped.Tool) {
		err = diag.Fail(diag.Request, "the input of %s has no %q", tool, mapped.Field) // as when HostTools has the wrong Field
	}
	return ToolUse{tool, subject}, publicError(err, "")
}
