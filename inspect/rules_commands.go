package inspect

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skills/skills"
	"github.com/skills/skills/internal/shell"
)

// checkCommands finds the commands that would fail before they start.
func (s *subject) checkCommands() {
	if s.front.Shell == skills.ShellBash {
		for _, command := range s.commands {
			s.checkSyntax(command.Text, scriptLine(s.body, command))
		}
	}
}

// scriptLine is the line where a command's script starts, which for a block is below its fence.
func scriptLine(body skills.Body, command skills.Span) int {
	before, _, _ := strings.Cut(body.Text[command.Offset:], command.Text)
	return command.Line + strings.Count(before, "\n")
}

func (s *subject) checkSyntax(script string, line int) {
	script = strings.ReplaceAll(script, "${user_config.", "${user_config:-") // bash never sees that placeholder
	var mistake syntax.ParseError
	if _, err := shell.ParseBash(script); errors.As(err, &mistake) {
		s.warn(codeShellSyntax, line+max(int(mistake.Pos.Line()), 1)-1, "bash cannot parse the command (%s): mend it, or move it to a script", mistake.Text)
	}
}
